package systemd

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"github.com/godbus/dbus/v5"

	"guardian/gen"
	"guardian/internal/evidence"
	"guardian/internal/guard"
	"guardian/internal/redact"
	"guardian/internal/unitname"
)

// A Surveyed is a service, and its command if it was examined.
type Surveyed struct {
	gen.Service
	Examined bool
	Command  []string // never shown
	Secrets  []string // to hide in its log
}

// mostExamined bounds the time that a host with hundreds of failed units takes.
const mostExamined = 40

var surveyed = []string{"*.service", "*.timer", "*.target", "*.mount", "*.socket", "*.path", "*.swap"}

// States is a text that changes when a unit fails, or a service starts or stops. It asks only for those that are failed or
// have a process, since each unit in the answer costs all three processes on its way.
func (s *Source) States(ctx context.Context) (string, error) {
	listed, err := read(ctx, s, guard.Status, func(ctx context.Context, b *bus) ([]gen.ListedUnit, error) {
		return b.list(ctx, "ListUnitsByPatterns", []string{"failed", "running", "activating"}, surveyed)
	})
	var states strings.Builder
	for _, l := range listed {
		if !unitname.Fleeting(l.Unit) {
			states.WriteString(l.Unit + " " + l.Sub + "\n")
		}
	}
	return states.String(), err
}

// Survey names the services that run, and examines each unit that may be in trouble and those that it waits for.
func (s *Source) Survey(ctx context.Context) (units []Surveyed, omitted int, err error) {
	units, err = read(ctx, s, guard.Status, func(ctx context.Context, b *bus) ([]Surveyed, error) {
		listed, err := b.list(ctx, "ListUnitsByPatterns", []string{}, surveyed)
		if err != nil {
			return nil, err
		}
		wanted := s.wanted(ctx, listed)
		listed = slices.DeleteFunc(listed, func(l gen.ListedUnit) bool {
			runs := l.Active != "inactive" && l.Sub != "exited" && unitname.Type(l.Unit) == "service"
			return unitname.Fleeting(l.Unit) || (!runs && l.Active != "failed" && (l.Active != "inactive" || !wanted[l.Unit] || l.Load == "not-found"))
		})
		return evidence.Each(ctx, listed, mostAwaited/2, func(ctx context.Context, l gen.ListedUnit) (Surveyed, error) { return b.glance(ctx, l, wanted[l.Unit]) })
	})
	units = slices.DeleteFunc(units, func(u Surveyed) bool { return u.Name == "" })
	var suspects []string
	for _, u := range units {
		if u.ActiveState != "active" || u.LoadState != "loaded" || u.Restarts >= 2 {
			suspects = append(suspects, u.Name)
		}
	}
	if err != nil {
		return nil, 0, err
	}
	if omitted = max(0, len(suspects)-mostExamined); omitted > 0 {
		units = slices.DeleteFunc(units, func(u Surveyed) bool { return slices.Contains(suspects[mostExamined:], u.Name) })
	}
	units, err = s.Examine(ctx, units, suspects[:len(suspects)-omitted])
	return units, omitted, err
}

// wanted reads the links that systemctl enable makes, since ListUnitFiles would open every unit file on the host.
func (s *Source) wanted(ctx context.Context, listed []gen.ListedUnit) map[string]bool {
	wanted := map[string]bool{}
	links, _ := s.target.Glob(ctx, "/etc/systemd/system/*.wants/*", "/etc/systemd/system/*.requires/*",
		"/run/systemd/system/*.wants/*", "/run/systemd/generator/*.service.wants/*")
	for _, link := range links {
		dir, name := path.Base(path.Dir(link)), path.Base(link)
		by := strings.Replace(strings.TrimSuffix(dir, path.Ext(dir)), "default.target", "multi-user.target", 1)
		if kind := unitname.Type(name); kind == "service" || kind == "timer" {
			wanted[name] = wanted[name] || slices.ContainsFunc(listed, func(l gen.ListedUnit) bool { return l.Unit == by && l.Active == "active" })
		}
	}
	return wanted
}

// glance reads just enough to tell whether a unit needs examining. It gives none for one that is plainly idle.
func (b *bus) glance(ctx context.Context, l gen.ListedUnit, wanted bool) (u Surveyed, err error) {
	u.Wanted, u.Unit = wanted, gen.Unit{Name: l.Unit, LoadState: l.Load, ActiveState: l.Active, SubState: l.Sub}
	switch {
	case l.Active == "active":
		var (
			restarts uint32
			started  uint64
		)
		err = b.get(ctx, unitPath(l.Unit), property{"Service", "NRestarts", &restarts}, property{"Unit", "ActiveEnterTimestamp", &started})
		u.Restarts, u.StartedAt = int64(restarts), timestamp(started)
	case l.Active == "inactive" && l.Load == "loaded":
		var (
			checked uint64
			met     bool
			job     struct {
				ID   uint32
				Path dbus.ObjectPath
			}
		)
		err = b.get(ctx, unitPath(l.Unit), property{"Unit", "ConditionTimestamp", &checked}, property{"Unit", "ConditionResult", &met},
			property{"Service", "Type", &u.Type}, property{"Unit", "Job", &job})
		if job.ID != 0 || (checked > 0 && (!met || u.Type == "oneshot")) {
			return Surveyed{}, err
		}
	}
	return u, err
}

// Examine reads the named units in full, then those that they require and that are not active, and puts them among units.
func (s *Source) Examine(ctx context.Context, units []Surveyed, names []string) ([]Surveyed, error) {
	find := func(name string) int { return slices.IndexFunc(units, func(u Surveyed) bool { return u.Name == name }) }
	for range 8 {
		names = slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(names))), func(name string) bool {
			return find(name) >= 0 && units[find(name)].Examined
		})
		examined, err := evidence.Each(ctx, names[:min(len(names), mostExamined)], 4, s.ExamineOne)
		if names = nil; err != nil {
			return nil, err
		}
		for _, u := range examined {
			if i := find(u.Name); i >= 0 {
				u.Wanted = units[i].Wanted
				units[i] = u
			} else {
				units = append(units, u)
			}
			for _, d := range u.Dependencies {
				if u.ActiveState != "active" && d.Active != "active" && d.Load != "not-found" {
					names = append(names, d.Unit)
				}
			}
		}
	}
	slices.SortFunc(units, func(a, b Surveyed) int { return cmp.Compare(a.Name, b.Name) })
	return units, nil
}

// ExamineOne reads a unit in full, and none that it requires.
func (s *Source) ExamineOne(ctx context.Context, name string) (u Surveyed, err error) {
	if u.Unit, err = s.Unit(ctx, name, true); err != nil || u.LoadState == "not-found" {
		return u, err
	}
	var (
		reload       string
		left, exited uint64
		listens      []struct{ Type, Address string }
	)
	properties := []property{{"Unit", "FragmentPath", &u.File}}
	if unitname.Type(name) == "socket" {
		properties = append(properties, property{"Socket", "Listen", &listens})
	}
	l, err := s.launch(ctx, u.Name, append(properties, property{"Service", "User", &u.User}, property{"Service", "Group", &u.Group},
		property{"Service", "WorkingDirectory", &u.Directory}, property{"Service", "ReloadResult", &reload},
		property{"Unit", "ActiveExitTimestampMonotonic", &left}, property{"Service", "ExecMainExitTimestampMonotonic", &exited})...)
	u.Examined, u.Command, u.Secrets, u.EnvironmentFiles = true, l.words, redact.Secrets(l.environment, l.words), l.missingFiles
	u.ReloadFailed, u.EndedItself = reload != "" && reload != "success", u.ExitCode != nil && exited <= left
	u.Directory = redact.Line(strings.TrimLeft(u.Directory, "!-"))
	for _, listen := range listens {
		l.words = append(l.words, listen.Address)
	}
	evidence.Mention(&u.Workload, append(l.words, u.Directory), l.environment)
	return u, err
}
