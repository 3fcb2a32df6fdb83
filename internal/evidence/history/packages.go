package history

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"
	"time"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/evidence"
	"guardian/internal/stamp"
)

// RPMLogs are the logs of dnf 4 and 5, the older files first.
var RPMLogs = []string{"/var/log/dnf.rpm.log", "/var/log/dnf5.log.1", "/var/log/dnf5.log"}

// Packages returns the installs, upgrades and removals at the end of each package manager's log.
func Packages(ctx context.Context, files *evidence.Files) ([]gen.Event, error) {
	return PackagesIn(ctx, files, append([]string{"/var/log/dpkg.log.1", "/var/log/dpkg.log", "/var/log/pacman.log"}, RPMLogs...))
}

// PackagesIn reads some of those logs. It fails if none exists, or if one cannot be read.
func PackagesIn(ctx context.Context, files *evidence.Files, logs []string) ([]gen.Event, error) {
	type read struct {
		events []gen.Event
		err    error
	}
	zone := files.Target.Login(ctx).Zone
	reads, err := evidence.Each(ctx, logs, len(logs), func(ctx context.Context, file string) (read, error) {
		text, err := files.Tail(ctx, file, limit.PackageLogBytes)
		return read{parsePackages(path.Base(file), text, zone), err}, nil
	})
	reads = slices.DeleteFunc(reads, func(r read) bool { return errors.Is(r.err, fs.ErrNotExist) })
	if err == nil && len(reads) == 0 {
		return nil, fs.ErrNotExist
	}
	var events []gen.Event
	for _, r := range reads {
		events = append(events, r.events...)
		err = errors.Join(err, r.err)
	}
	return events, err
}

func parsePackages(file, text string, zone *time.Location) (events []gen.Event) {
	if strings.HasPrefix(file, "dnf5") {
		return parseDNF5(text)
	}
	for line := range strings.Lines(text) {
		if event, ok := parsePackage(file, line, zone); ok {
			events = append(events, event)
		}
	}
	return events
}

const withOffset = "2006-01-02T15:04:05Z0700"

// parseDNF5 reads lines such as: TIME [PID] INFO RPM callback install stop "NAME-EPOCH:VERSION-RELEASE.ARCH" amount 1 total 1.
// An upgrade is an install, and then the same process's uninstall of that name.
func parseDNF5(text string) (events []gen.Event) {
	type install struct {
		index   int
		version string
	}
	installs := map[string]install{} // by process and name
	for line := range strings.Lines(text) {
		prefix, rest, _ := strings.Cut(line, " INFO RPM callback ")
		verb, rest, _ := strings.Cut(rest, ` stop "`)
		full, _, quoted := strings.Cut(rest, `"`)
		written, process, _ := strings.Cut(prefix, " ")
		at, err := time.Parse(withOffset, written)
		if !quoted || err != nil {
			continue
		}
		name, version := splitRPM(full)
		version = strings.TrimPrefix(version, "0:")
		event := gen.Event{Time: stamp.At(at), Kind: gen.EventKindPackage, Subject: name}
		switch newer, replaced := installs[process+name]; {
		case verb == "install":
			installs[process+name] = install{len(events), version}
			event.What = "installed " + version
		case verb == "uninstall" && replaced:
			events[newer.index].What = "changed from " + version + " to " + newer.version
		case verb == "uninstall":
			event.What = "removed"
		}
		if event.What != "" {
			events = append(events, event)
		}
	}
	return events
}

// splitRPM takes NAME-VERSION-RELEASE.ARCH apart.
func splitRPM(full string) (name, version string) {
	parts := strings.Split(strings.TrimSuffix(full, path.Ext(full)), "-")
	cut := max(1, len(parts)-2)
	return strings.Join(parts[:cut], "-"), strings.Join(parts[cut:], "-")
}

var verbs = map[string]string{
	"install": "installed", "upgrade": "upgraded to", "remove": "removed", // dpkg
	"Installed:": "installed", "Upgrade:": "upgraded to", "Downgrade:": "downgraded to", "Erase:": "removed", // dnf
	"installed": "installed", "upgraded": "upgraded to", "downgraded": "downgraded to", "removed": "removed", // pacman
}

func parsePackage(file, line string, zone *time.Location) (e gen.Event, ok bool) {
	f := strings.Fields(line)
	if len(f) < 4 || verbs[f[2]] == "" {
		return e, false
	}
	layout := withOffset
	written := strings.Trim(f[0], "[]")
	name := f[3]
	version := strings.Trim(f[len(f)-1], "()")
	switch {
	case strings.HasPrefix(file, "dpkg"): // DATE TIME upgrade NAME:ARCH OLD NEW
		layout, written = time.DateTime, f[0]+" "+f[1]
		name, _, _ = strings.Cut(name, ":")
	case strings.HasPrefix(file, "dnf"): // TIME SUBDEBUG Upgrade: NAME-VERSION-RELEASE.ARCH
		name, version = splitRPM(name)
	}
	at, err := time.ParseInLocation(layout, written, zone)
	e.What = verbs[f[2]]
	if e.What != "removed" {
		e.What += " " + version
	}
	e.Time = stamp.At(at)
	e.Kind = gen.EventKindPackage
	e.Subject = name
	return e, err == nil
}
