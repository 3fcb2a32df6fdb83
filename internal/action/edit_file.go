package action

import (
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/collect"
	"guardian/internal/config"
	"guardian/internal/evidence"
	"guardian/internal/evidence/readable"
	"guardian/internal/lazy"
	"guardian/internal/pick"
	"guardian/internal/redact"
	"guardian/internal/target"
	"guardian/internal/unitname"
)

// A configFile is a file that may be edited, as it is now.
type configFile struct {
	configText
	path, hash string
	modified   time.Time
	owners     []mappedConfig // the workloads that read it
	nearby     []mappedConfig // the configs whose directories hold it
	evidence   collect.Result // the evidence that the owners were found in
}

// A mappedConfig is a workload's config, and where that is on the host.
type mappedConfig struct {
	readable.Entry
	onHost string // with no link in it. It is empty for a file in a container's image.
}

var lineSuffix = lazy.Regexp(`^(.+):([1-9]\d{0,6})$`)

// cutLine splits file:LINE. The line is 0 if there is none.
func cutLine(typed string) (name string, line int) {
	if match := lineSuffix().FindStringSubmatch(typed); match != nil {
		line, _ = strconv.Atoi(match[2])
		return match[1], line
	}
	return typed, 0
}

// openConfig describes the task, and reads the file. Of one that may not be edited it tells nothing, not even whether it exists.
func (a Actor) openConfig(ctx context.Context, name string, t *Task) (file configFile, err error) {
	file.path, err = a.editablePath(ctx, name, t)
	if err != nil {
		return file, err
	}
	look, list, configs, err := a.mapConfigs(ctx)
	if err != nil {
		return file, err
	}
	file.evidence = look
	file.owners = pick.Where(configs, func(c mappedConfig) bool { return c.onHost == file.path && c.Of.Name != "" })
	file.nearby = pick.Where(configs, func(c mappedConfig) bool { return c.directoryHolds(file.path) })
	part, err := a.readConfig(ctx, list, file.path)
	if evidence.IsAbsent(err) {
		return file, missingFileError(file.path, configs)
	}
	if err != nil {
		return file, err
	}
	secrets := look.Secrets().In(gen.Subject{Type: gen.SubjectTypeSite}) // a file of no known workload may hold those of any
	if file.owners != nil {
		secrets = slices.Concat(pick.Each(file.owners, func(c mappedConfig) []string { return look.Secrets().In(c.Of) })...)
	}
	file.configText = newConfigText(string(part.Content), secrets...)
	file.hash = hashOf(part.Content)
	file.modified = part.Modified
	return file, nil
}

// editablePath follows a path's links, such as that of an enabled site, and returns where they lead. That is the path which
// permissions.edit must cover.
func (a Actor) editablePath(ctx context.Context, name string, t *Task) (string, error) {
	t.Describe(gen.TargetTypeFile, redact.Line(name), gen.VerbEdit)
	if !path.IsAbs(name) || strings.ContainsFunc(name, unicode.IsControl) || slices.Contains(strings.Split(name, "/"), "..") {
		return "", errors.New("give the file's path from the root, without .. or control characters")
	}
	resolved, err := evidence.View{Files: a.Files}.Resolve(ctx, name)
	named := config.Covers(a.Policy.Edit, path.Clean(name))
	switch {
	case err == nil && config.Covers(a.Policy.Edit, resolved):
		t.Describe(gen.TargetTypeFile, resolved, gen.VerbEdit)
		return resolved, a.refuseToEdit(ctx, resolved)
	case !named:
		return "", WordedError("permissions.edit does not cover it. The operator can list its path there. " +
			"For a container's file, give the host's path.")
	case err != nil:
		return "", fmt.Errorf("its links could not be followed: %w", err)
	}
	return "", errors.New("it is a link to " + resolved + ", which permissions.edit does not cover")
}

// grantsRights matches the files through which Guardian gets its rights, and its own programs.
var grantsRights = lazy.Regexp(`^/(?:etc|run|usr/share|usr/local/share)/polkit-1/|/guardian(?:ctl)?$|/(?:sysusers|tmpfiles)\.d/guardian`)

// refuseToEdit refuses a file that is never edited, judging by its path alone. No pattern in permissions.edit lifts the refusal.
func (a Actor) refuseToEdit(ctx context.Context, name string) error {
	isOwn := func(own string) bool {
		resolved, err := filepath.EvalSymlinks(own)
		return name == own || err == nil && name == resolved
	}
	_, local := a.Files.Target.(target.Local)
	if grantsRights().MatchString(name) || local && slices.ContainsFunc(a.Own, isOwn) {
		return notEditable(readable.Refusal(gen.FileRefusalSystem))
	}
	denied, err := a.deniedUnits(ctx)
	if err != nil {
		return err
	}
	return notEditable((&readable.List{Denied: denied}).Forbids(name))
}

// deniedUnits returns a function that reports whether a unit is on the deny list, by any of its names.
func (a Actor) deniedUnits(ctx context.Context) (func(unit string) bool, error) {
	aliases, err := a.Systemd.Aliases(ctx)
	if err != nil {
		return nil, errors.New("the deny list cannot be applied, since the units' names " + evidence.GapOf(err).Meaning())
	}
	return func(unit string) bool {
		return !a.Policy.Bypass && unitname.DenyList(a.Policy.Blacklist).Covers(aliases, unit)
	}, nil
}

// notEditable turns host_read's refusal to show a file into a refusal to edit it. Any other error is returned as it is.
func notEditable(err error) error {
	switch refusal := readable.RefusalOf(err); {
	case refusal == nil:
		return err
	case *refusal == gen.FileRefusalSecrets:
		return errors.New("it holds keys, passwords or an environment, and is never edited")
	case *refusal == gen.FileRefusalSystem:
		return errors.New("it belongs to the kernel or to Guardian itself, or gives Guardian its rights, and is never edited")
	case *refusal == gen.FileRefusalHardlink:
		return errHardLinked
	default:
		return errors.New("it " + refusal.Meaning())
	}
}

// mapConfigs lists every workload's configs, with their paths on the host. It fails if a source of workloads does not answer,
// since the file's program might then go untested.
func (a Actor) mapConfigs(ctx context.Context) (look collect.Result, _ *readable.List, _ []mappedConfig, _ error) {
	denied, err := a.deniedUnits(ctx)
	if err != nil {
		return look, nil, nil, err
	}
	ctx, end := target.BatchReads(ctx, a.Files.Target)
	defer end()
	look = a.Collector.MapWithSecrets(ctx, "")
	for _, gap := range []*gen.Gap{look.Services.Gap, look.Containers.Gap} {
		if gap != nil && slices.Contains([]gen.Gap{gen.GapTimedOut, gen.GapCancelled, gen.GapUnreachable}, *gap) {
			return look, nil, nil, errors.New("it is not known which program reads it, since systemd or the container runtime " + gap.Meaning())
		}
	}
	list, _ := look.Readable(ctx, func(of gen.Subject) bool {
		return denied(unitname.Full(of.Name)) && of.Type != gen.SubjectTypeContainer
	})
	const atOnce = 16
	entries := pick.Where(list.Entries, func(e readable.Entry) bool { return !e.Kind.IsLog() })
	configs, _ := evidence.Each(ctx, entries, atOnce, func(ctx context.Context, e readable.Entry) (mappedConfig, error) {
		onHost, _ := e.View.Resolve(ctx, e.Path) // one that cannot be followed cannot be edited either
		if e.Inside != "" {
			onHost = e.View.Mounted(onHost)
			if onHost != "" {
				onHost, _ = evidence.View{Files: a.Files}.Resolve(ctx, onHost)
			}
		}
		return mappedConfig{e, onHost}, nil
	})
	return look, list, configs, ctx.Err()
}

// directoryHolds reports whether a file is beside or below a unit's config that has a directory of its own, such as /etc/nginx.
func (c mappedConfig) directoryHolds(name string) bool {
	directory := path.Dir(c.onHost)
	isConfigOfUnit := c.Kind == readable.Config && c.Of.Type == gen.SubjectTypeUnit
	return isConfigOfUnit && strings.Count(directory, "/") >= 2 && strings.HasPrefix(name, directory+"/")
}

// readConfig applies host_read's rules, and returns the file's own bytes.
func (a Actor) readConfig(ctx context.Context, list *readable.List, name string) (part target.Part, _ error) {
	entry := readable.Entry{Path: name, View: evidence.View{Files: a.Files}, Listed: true}
	err := list.Check(ctx, entry)
	if pick.OrZero(readable.RefusalOf(err)) == gen.FileRefusalHardlink { // the link may be that of an edit that was killed
		_, _ = Perform(ctx, a, WriteConfig{Path: name, CheckOnly: true})
		err = list.Check(ctx, entry)
	}
	if err == nil {
		part, err = a.Files.ReadExact(ctx, "", name, target.Window{End: limit.EditedFileBytes, Bytes: limit.EditedFileBytes})
	}
	text := string(part.Content)
	switch {
	case readable.RefusalOf(err) != nil, evidence.IsAbsent(err):
		return part, notEditable(err)
	case err != nil:
		return part, errors.New("it " + evidence.GapOf(err).Meaning())
	case part.Linked:
		return part, errHardLinked
	case part.Size > limit.EditedFileBytes:
		return part, errors.New("it is larger than " + editedFileLimit())
	case strings.ContainsRune(text, 0):
		return part, errors.New("it is not text, or is saved as UTF-16, which servers do not read")
	case readable.HoldsSecrets(strings.TrimPrefix(text, byteOrderMark)):
		return part, notEditable(readable.Refusal(gen.FileRefusalSecrets))
	}
	return part, nil
}

// missingFileError returns the error for a missing file. If the caller named it as a container sees it, the error gives the host's path.
func missingFileError(name string, configs []mappedConfig) error {
	if inside := pick.First(configs, func(c mappedConfig) bool { return c.Path == name && c.Inside != "" }); inside.onHost != "" {
		return errors.New("there is no such file on the host. That of the container " + inside.Inside + " is " + inside.onHost)
	}
	return errors.New("there is no such file")
}

// EditedUnits returns the units that have a config under permissions.edit, and so may be reloaded or started by an edit.
func (a Actor) EditedUnits(ctx context.Context) ([]string, error) {
	if !editsAllowed(a.Policy) {
		return nil, nil
	}
	_, _, configs, err := a.mapConfigs(ctx)
	configs = pick.Where(configs, func(c mappedConfig) bool {
		return c.Kind == readable.Config && c.Of.Type == gen.SubjectTypeUnit && config.Covers(a.Policy.Edit, c.onHost)
	})
	return pick.Distinct(pick.Each(configs, func(c mappedConfig) string { return c.Of.Name })), err
}
