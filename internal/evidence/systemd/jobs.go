package systemd

import (
	"context"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/godbus/dbus/v5"

	"guardian/internal/guard"
	"guardian/internal/unitname"
)

// This file has what an action needs: to foresee a systemd job, to ask for one, and to see it end.

// A Node is a unit in systemd's graph.
type Node struct {
	ID, Load, Active, Type string
	Aliases                []string
	StopsWhenUnneeded      bool
	Action                 string // such as reboot, if its end can make systemd do that

	Pulls      []string // what a start starts
	Conflicts  []string // what a start stops
	Dependents []string // what a stop stops, and a restart restarts
	Reloads    []string // what a reload reloads
	Triggers   []string // what it starts while it is active
	Successors []string // what its end starts
}

// Node reads a unit's place in the graph. A unit that does not exist has the Load "not-found".
func (s *Source) Node(ctx context.Context, name string) (Node, error) {
	return read(ctx, s, guard.Status, func(ctx context.Context, b *bus) (n Node, err error) {
		var actions [4]string
		properties := []property{
			{"Unit", "ActiveState", &n.Active}, {"Unit", "Names", &n.Aliases}, {"Service", "Type", &n.Type},
			{"Unit", "StopWhenUnneeded", &n.StopsWhenUnneeded},
			{"Unit", "SuccessAction", &actions[0]}, {"Unit", "FailureAction", &actions[1]},
			{"Unit", "StartLimitAction", &actions[2]}, {"Unit", "JobTimeoutAction", &actions[3]},
		}
		edges := map[string]*[]string{
			"Requires": &n.Pulls, "BindsTo": &n.Pulls, "Wants": &n.Pulls, "Upholds": &n.Pulls,
			"Conflicts": &n.Conflicts, "ConflictedBy": &n.Conflicts,
			"RequiredBy": &n.Dependents, "RequisiteOf": &n.Dependents, "BoundBy": &n.Dependents,
			"ConsistsOf": &n.Dependents, "PropagatesStopTo": &n.Dependents,
			"PropagatesReloadTo": &n.Reloads, "Triggers": &n.Triggers, "OnSuccess": &n.Successors, "OnFailure": &n.Successors,
		}
		for kind := range edges {
			properties = append(properties, property{"Unit", kind, new([]string)})
		}
		n.ID, n.Load, err = b.getUnit(ctx, name, properties...)
		for _, p := range properties {
			if list := edges[p.name]; list != nil {
				*list = slices.Sorted(slices.Values(append(*list, *p.into.(*[]string)...)))
			}
		}
		for _, action := range actions {
			if action != "" && action != "none" {
				n.Action = action
			}
		}
		return n, err
	})
}

// Installs reads what enabling a unit also enables, and the names that it would gain. systemd tells neither over the bus.
func (s *Source) Installs(ctx context.Context, name string) (also, aliases []string, _ error) {
	files, err := s.Files(ctx, name)
	for _, file := range files.Paths {
		text, readErr := s.readFile(ctx, file)
		if file != "/dev/null" {
			err = errors.Join(err, readErr)
		}
		for line := range strings.Lines(strings.NewReplacer("\\\r\n", " ", "\\\n", " ").Replace(text)) {
			key, value, _ := strings.Cut(line, "=")
			names := strings.Fields(strings.NewReplacer(`"`, "", "'", "").Replace(unitname.Expand(value, name)))
			switch strings.TrimSpace(key) {
			case "Also":
				also = append(also, names...)
			case "Alias":
				aliases = append(aliases, names...)
			}
		}
	}
	return also, aliases, err
}

// Installed lists the units that have a file or are in memory. It takes long, and systemd answers nothing else meanwhile.
// So it has a connection of its own, which a health probe that runs out of time does not close.
func (s *Source) Installed(ctx context.Context) ([]string, error) {
	separate := &Source{Manager: s.Manager, Guard: s.Guard, target: s.target, connecting: make(chan struct{}, 1)}
	defer func() {
		if separate.current != nil {
			_ = separate.current.conn.Close()
		}
	}()
	return read(ctx, separate, guard.Heavy, func(ctx context.Context, b *bus) (names []string, _ error) {
		var files []struct{ Path, State string }
		loaded, err := b.list(ctx, "ListUnits")
		if err == nil {
			err = b.conn.Object(service, managerPath).CallWithContext(ctx, service+".Manager.ListUnitFiles", 0).Store(&files)
		}
		for _, file := range files {
			if file.State != "alias" && !strings.Contains(file.Path, "@.") {
				names = append(names, path.Base(file.Path))
			}
		}
		for _, unit := range loaded {
			if unit.Load == "loaded" {
				names = append(names, unit.Unit)
			}
		}
		slices.Sort(names)
		return slices.Compact(names), err
	})
}

// Command calls a method of systemd's that changes something. Only package action may call it, which the linter holds.
// It goes past the breaker, since a command that is refused says nothing of the bus.
func (s *Source) Command(ctx context.Context, method string, arguments ...any) error {
	return s.withBus(ctx, func(b *bus) error {
		return b.conn.Object(service, managerPath).CallWithContext(ctx, service+".Manager."+method, 0, arguments...).Err
	})
}

// Refused reports whether an error is an answer from systemd or its bus. Any other leaves open whether a command arrived.
func Refused(err error) bool {
	name := errorName(err)
	return name != "" && name != "NoReply" && name != "Timeout" && name != "Disconnected"
}

// Busy tells whether a unit has a job, queued or running.
func (s *Source) Busy(ctx context.Context, name string) (bool, error) {
	var job struct {
		ID   uint32
		Path dbus.ObjectPath
	}
	_, err := s.readLoaded(ctx, name, property{"Unit", "Job", &job})
	return job.ID != 0, err
}
