package systemd

import (
	"cmp"
	"context"
	"net"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/godbus/dbus/v5"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/evidence"
	"guardian/internal/guard"
	"guardian/internal/pick"
	"guardian/internal/redact"
	"guardian/internal/unitname"
)

// A Surveyed is a service, and how it is started if it was examined.
type Surveyed struct {
	gen.Service
	Examined bool
	Launch   Launch
}

// surveyed matches the types of unit that a survey lists.
var surveyed = []string{"*.service", "*.timer", "*.target", "*.mount", "*.socket", "*.path", "*.swap"}

// States returns a text that changes when a unit fails, or a service starts or stops. It asks only for the units that are
// failed or have a process, since each one in the answer costs time in systemd, in the bus and in Guardian.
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
		wanted, own := s.installed(ctx, listed)
		listed = slices.DeleteFunc(listed, func(l gen.ListedUnit) bool {
			runs := l.Active != "inactive" && l.Sub != "exited" && unitname.Type(l.Unit) == "service"
			missed := l.Active == "inactive" && wanted[l.Unit] && l.Load != "not-found"
			return unitname.Fleeting(l.Unit) || (!runs && l.Active != "failed" && !missed)
		})
		return evidence.Each(ctx, listed, limit.BusPropertiesAwaited/2, func(ctx context.Context, l gen.ListedUnit) (Surveyed, error) {
			u, err := b.readBriefly(ctx, l, wanted[l.Unit])
			u.Own = own[l.Unit] || own[template(l.Unit)]
			return u, err
		})
	})
	units = slices.DeleteFunc(units, func(u Surveyed) bool { return u.Name == "" })
	var suspects, jobs []string
	for _, u := range units {
		switch {
		case u.ActiveState == "active" && u.LoadState == "loaded" && u.Restarts < limit.UnitRestartsExamined:
		case u.Type == "oneshot" || !u.Wanted:
			jobs = append(jobs, u.Name)
		default:
			suspects = append(suspects, u.Name)
		}
	}
	suspects = append(suspects, jobs...) // so that no number of failed jobs hides a server
	if err != nil {
		return nil, 0, err
	}
	omitted = max(0, len(suspects)-limit.UnitsExamined)
	if omitted > 0 {
		units = slices.DeleteFunc(units, func(u Surveyed) bool { return slices.Contains(suspects[limit.UnitsExamined:], u.Name) })
	}
	units, err = s.Examine(ctx, units, suspects[:len(suspects)-omitted])
	return units, omitted, err
}

// ownDirectories hold the unit files that no package brought.
var ownDirectories = []string{"/etc/systemd/system", "/run/systemd/system", "/run/systemd/transient", "/usr/local/lib/systemd/system"}

// installed finds the units that are enabled, and those that the operator wrote. It reads the links that systemctl enable
// makes, since ListUnitFiles would open every unit file on the host.
func (s *Source) installed(ctx context.Context, listed []gen.ListedUnit) (wanted, own map[string]bool) {
	wanted, own = map[string]bool{}, map[string]bool{}
	active := map[string]bool{}
	for _, l := range listed {
		active[l.Unit] = l.Active == "active"
	}
	files, _ := s.target.Glob(ctx, append(pick.Each(ownDirectories, func(dir string) string { return dir + "/*.s[eo]*" }),
		"/etc/systemd/system/*.wants/*", "/etc/systemd/system/*.requires/*",
		"/run/systemd/system/*.wants/*", "/run/systemd/generator/*.wants/*")...)
	for _, file := range files {
		dir, name := path.Base(path.Dir(file)), path.Base(file)
		by := strings.Replace(strings.TrimSuffix(dir, path.Ext(dir)), "default.target", "multi-user.target", 1)
		kind := unitname.Type(name)
		if slices.Contains(ownDirectories, path.Dir(file)) {
			own[name] = true
		} else if kind == "service" || kind == "timer" || kind == "socket" {
			wanted[name] = wanted[name] || active[by]
		}
	}
	// A package may enable both a socket and its service, and then the service speaks for both.
	for name := range wanted {
		if stem, isSocket := strings.CutSuffix(name, ".socket"); isSocket && !own[name] && (wanted[stem+".service"] || active[stem+".service"]) {
			delete(wanted, name)
		}
	}
	return wanted, own
}

// template names the file that an instance such as app@1.service is made from.
func template(name string) string {
	prefix, _, _ := strings.Cut(name, "@")
	return prefix + "@" + path.Ext(name)
}

// readBriefly reads just enough to tell whether a unit needs examining. It gives none for one that is plainly idle.
func (b *bus) readBriefly(ctx context.Context, l gen.ListedUnit, wanted bool) (u Surveyed, err error) {
	u.Wanted = wanted
	u.Unit = gen.Unit{Name: l.Unit, LoadState: l.Load, ActiveState: l.Active, SubState: l.Sub}
	switch {
	case l.Active == "active":
		var (
			restarts uint32
			started  uint64
		)
		err = b.get(ctx, unitPath(l.Unit), property{"Service", "NRestarts", &restarts}, property{"Unit", "ActiveEnterTimestamp", &started})
		u.Restarts = int64(restarts)
		u.StartedAt = timestamp(started)
	case l.Active == "failed":
		err = b.get(ctx, unitPath(l.Unit), property{"Service", "Type", &u.Type})
	case l.Active == "inactive" && l.Load == "loaded":
		var (
			checked  uint64
			restarts uint32
			met      bool
			job      struct {
				ID   uint32
				Path dbus.ObjectPath
			}
		)
		err = b.get(ctx, unitPath(l.Unit), property{"Unit", "ConditionTimestamp", &checked}, property{"Unit", "ConditionResult", &met},
			property{"Service", "Type", &u.Type}, property{"Unit", "Job", &job}, property{"Service", "NRestarts", &restarts})
		// One that waits for its start is on its way up, unless it is between two runs of a crash loop.
		if (job.ID != 0 && restarts == 0) || (checked > 0 && (!met || u.Type == "oneshot")) {
			return Surveyed{}, err
		}
	}
	return u, err
}

// Examine reads the named units in full, then those that they require and that are not active, and puts them among units.
func (s *Source) Examine(ctx context.Context, units []Surveyed, names []string) ([]Surveyed, error) {
	find := func(name string) int { return slices.IndexFunc(units, func(u Surveyed) bool { return u.Name == name }) }
	for range limit.UnitDependencyRounds {
		names = slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(names))), func(name string) bool {
			return find(name) >= 0 && units[find(name)].Examined
		})
		examined, err := evidence.Each(ctx, pick.AtMost(names, limit.UnitsExamined), limit.UnitsExaminedAtOnce, s.ExamineOne)
		if err != nil {
			return nil, err
		}
		names = nil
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
	u.Unit, err = s.Unit(ctx, name, true)
	if err != nil || u.LoadState == "not-found" {
		return u, err
	}
	var (
		reload       string
		left, exited uint64
	)
	u.Launch, err = s.launch(ctx, u.Name, property{"Unit", "FragmentPath", &u.File}, property{"Service", "User", &u.User},
		property{"Service", "Group", &u.Group}, property{"Service", "ReloadResult", &reload},
		property{"Unit", "ActiveExitTimestampMonotonic", &left}, property{"Service", "ExecMainExitTimestampMonotonic", &exited})
	u.Examined = true
	u.EnvironmentFiles = u.Launch.missingFiles
	u.Own = slices.Contains(ownDirectories, path.Dir(u.File))
	u.ReloadFailed = reload != "" && reload != "success"
	u.EndedItself = u.ExitCode != nil && exited <= left
	u.Directory = redact.Line(u.Launch.Directory)
	for _, unit := range append([]string{u.Name}, u.TriggeredBy...) {
		if err == nil && unitname.Type(unit) == "socket" {
			var listens []gen.Address
			listens, err = s.listens(ctx, unit)
			u.Listens = append(u.Listens, listens...)
		}
	}
	return u, err
}

// listens gives the stream sockets of a socket unit.
func (s *Source) listens(ctx context.Context, unit string) (addresses []gen.Address, _ error) {
	var listens []struct{ Type, Address string }
	_, err := s.readLoaded(ctx, unit, property{"Socket", "Listen", &listens})
	for _, l := range listens {
		host, port, _ := net.SplitHostPort(l.Address)
		number, _ := strconv.ParseInt(port, 10, 64)
		switch {
		case l.Type != "Stream":
		case path.IsAbs(l.Address):
			addresses = append(addresses, gen.Address{Socket: l.Address, Source: unit})
		case number > 0:
			addresses = append(addresses, gen.Address{Host: host, Port: number, Source: unit})
		}
	}
	return addresses, err
}
