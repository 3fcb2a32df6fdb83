package setup

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"guardian/gen"
	"guardian/internal/evidence"
)

// A Unit is what the files of a service say.
type Unit struct {
	Launch
	Type      string   // such as simple or oneshot; empty if it is not set
	Restart   string   // such as always; empty if it is not set
	Outputs   []string // the files that its standard error and output go to
	Omissions []gen.Omission
}

// An Owner is the user whose own systemd runs a unit. Units refer to these as %u, %U and %h.
type Owner struct{ Name, UID, Home string }

// ReadUnit reads a unit from its files, without asking systemd. The name is that of a system unit, or the path of a unit file.
// The owner is empty for a system unit.
func ReadUnit(ctx context.Context, view evidence.View, name string, owner Owner) (Unit, error) {
	directories := []string{"/etc/systemd/system", "/lib/systemd/system", "/usr/lib/systemd/system"}
	if path.IsAbs(name) {
		directories = []string{path.Dir(name)}
	}
	unit := path.Base(name)
	names := []string{unit}
	if prefix, _, isInstance := strings.Cut(unit, "@"); isInstance {
		names = appendNew(names, prefix+"@"+path.Ext(unit))
	}
	main, err := findUnitFile(ctx, view, directories, names)
	if err != nil {
		return Unit{}, fmt.Errorf("reading the unit %s: %w", unit, err)
	}
	if strings.HasSuffix(path.Dir(name), "lib/systemd/system") {
		directories = []string{"/etc/systemd/system", path.Dir(name)}
	}
	r := &reader{ctx: ctx, view: view}
	// /usr/lib is the same as /lib, unless the unit was found only there.
	isDuplicate := func(d string) bool { return d == "/usr/lib/systemd/system" && d != path.Dir(main.path) }
	directories = slices.DeleteFunc(directories, isDuplicate)
	service := serviceSettings(append([]file{main}, r.open(r.dropIns(directories, names)...)...))
	return r.describeUnit(unit, service, owner), nil
}

// findUnitFile reads the first file that exists with one of the names, in one of the directories.
func findUnitFile(ctx context.Context, view evidence.View, directories, names []string) (file, error) {
	for _, name := range names {
		for _, directory := range directories {
			text, err := view.Text(ctx, path.Join(directory, name))
			if !evidence.IsAbsent(err) {
				return file{path.Join(directory, name), text}, err
			}
		}
	}
	return file{}, fs.ErrNotExist
}

// dropIns lists a unit's drop-ins in the order of their names. Of two with one name, the earlier directory's counts.
func (r *reader) dropIns(directories, names []string) (paths []string) {
	byName := map[string]string{}
	for _, directory := range directories {
		for _, name := range names {
			pattern := path.Join(directory, name+".d", "*.conf")
			matches, err := r.view.Glob(r.ctx, pattern)
			r.omit(pattern, err)
			for _, match := range matches {
				byName[path.Base(match)] = cmp.Or(byName[path.Base(match)], match)
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		paths = append(paths, byName[name])
	}
	return paths
}

// serviceSettings returns the values of each key in [Service]. An empty value drops those before it.
func serviceSettings(files []file) map[string][]string {
	service := map[string][]string{}
	for _, f := range files {
		section, pending := "", ""
		for line := range f.lines() {
			if start, continues := strings.CutSuffix(line, `\`); continues {
				pending += start + " "
				continue
			}
			line, pending = pending+line, ""
			name, value, _ := strings.Cut(line, "=")
			name = strings.TrimSpace(name)
			value = strings.TrimSpace(value)
			switch {
			case strings.HasPrefix(line, "["):
				section = line
			case section != "[Service]":
			case value == "":
				delete(service, name)
			default:
				service[name] = append(service[name], value)
			}
		}
	}
	return service
}

// describeUnit returns the Unit that the settings of a [Service] section describe, with its environment files read.
func (r *reader) describeUnit(name string, service map[string][]string, owner Owner) Unit {
	specifiers := specifiersOf(name, owner)
	last := func(key string) string {
		if values := service[key]; values != nil {
			return specifiers.Replace(values[len(values)-1])
		}
		return ""
	}
	unit := Unit{Launch: Launch{Name: name}, Type: last("Type"), Restart: last("Restart")}
	unit.Directory = cmp.Or(within("", strings.TrimPrefix(last("WorkingDirectory"), "-")), owner.Home)
	environment := variables{}
	for _, line := range service["Environment"] {
		maps.Copy(environment, parseVariables(splitWords(specifiers.Replace(line))))
	}
	for _, pattern := range service["EnvironmentFile"] {
		r.opened = nil // a file that is named again wins again
		for _, f := range r.openMatches(specifiers.Replace(strings.TrimPrefix(pattern, "-"))) {
			maps.Copy(environment, parseEnvironmentFile(f))
		}
	}
	unit.Environment = environment.list()
	command := strings.TrimLeft(last("ExecStart"), "@-:+!|")
	unit.Command = splitWords(command)
	prefixes := strings.TrimSuffix(last("ExecStart"), command)
	if strings.Contains(prefixes, "@") && len(unit.Command) > 1 {
		unit.Command = slices.Delete(unit.Command, 1, 2) // the word after the program is its argv[0]
	}
	for _, key := range []string{"StandardError", "StandardOutput"} {
		if _, output, _ := strings.Cut(last(key), ":"); isStored(output) {
			unit.Outputs = appendNew(unit.Outputs, output)
		}
	}
	unit.Omissions = r.setup.Omissions
	return unit
}

// parseEnvironmentFile reads an EnvironmentFile as systemd does. Unlike a .env file, it expands nothing and has no comments behind
// values.
func parseEnvironmentFile(f file) variables {
	v := variables{}
	for line := range f.lines() {
		name, value, found := strings.Cut(line, "=")
		name = strings.TrimSpace(name)
		if found && isAssignment(name+"=") {
			v[name] = plainValue(value, "")
		}
	}
	return v
}

// specifiersOf returns a replacer for the specifiers in a unit's settings, such as %i and %h.
func specifiersOf(unit string, owner Owner) *strings.Replacer {
	name := strings.TrimSuffix(unit, path.Ext(unit))
	prefix, instance, _ := strings.Cut(name, "@")
	runtime := "/run"
	state := "/var/lib"
	logs := "/var/log"
	configs := "/etc"
	if owner.Home != "" {
		runtime = "/run/user/" + owner.UID
		state = owner.Home + "/.local/state"
		configs = owner.Home + "/.config"
		logs = state + "/log"
	}
	return strings.NewReplacer(
		"%%", "%", "%n", unit, "%N", name, "%p", prefix, "%i", instance, "%I", strings.ReplaceAll(instance, "-", "/"),
		"%u", cmp.Or(owner.Name, "root"), "%U", cmp.Or(owner.UID, "0"), "%h", cmp.Or(owner.Home, "/root"),
		"%t", runtime, "%S", state, "%L", logs, "%E", configs,
	)
}
