package systemd

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"guardian/gen"
	"guardian/internal/guard"
	"guardian/internal/redact"
	"guardian/internal/unitname"
)

// ErrNoUnit is a name that no unit has.
var ErrNoUnit = errors.New("there is no such unit")

// typeInterface names the D-Bus interface with the properties of a unit's type, such as Service.
func typeInterface(name string) string {
	kind := unitname.Type(name)
	if kind == "" {
		return "Service"
	}
	return strings.ToUpper(kind[:1]) + kind[1:]
}

// getUnit reads properties of a unit, with its own name and load state. A name that systemd refuses to load, such as a
// template's, counts as not found.
func (b *bus) getUnit(ctx context.Context, name string, properties ...property) (id, loadState string, err error) {
	id, loadState = name, "not-found"
	if !unitname.Valid(name, false) {
		return id, loadState, nil
	}
	err = b.get(ctx, unitPath(name), append(properties, property{"Unit", "Id", &id}, property{"Unit", "LoadState", &loadState})...)
	if refusal := errorName(err); refusal == "UnknownObject" || refusal == "InvalidArgs" {
		err = nil
	}
	return id, loadState, err
}

// readLoaded reads properties of a unit that has to exist, and returns its own name.
func (s *Source) readLoaded(ctx context.Context, name string, properties ...property) (string, error) {
	id, err := read(ctx, s, guard.Status, func(ctx context.Context, b *bus) (string, error) {
		id, loadState, err := b.getUnit(ctx, name, properties...)
		if loadState == "not-found" {
			id = ""
		}
		return id, err
	})
	if err == nil && id == "" {
		err = ErrNoUnit
	}
	return id, err
}

// A command is one ExecStart line and how it last went.
type command struct {
	Path                                               string
	Arguments                                          []string
	IgnoreFailure                                      bool
	Started, StartedMonotonic, Exited, ExitedMonotonic uint64
	PID                                                uint32
	Code, Status                                       int32
}

// How a process ended, as waitid says.
const (
	exited = 1
	killed = 2
	dumped = 3
)

// Unit reads a unit's state. With why, it adds what explains a failure, which takes several times as long.
func (s *Source) Unit(ctx context.Context, name string, why bool) (gen.Unit, error) {
	return read(ctx, s, guard.Status, func(ctx context.Context, b *bus) (u gen.Unit, err error) {
		var (
			pid, restarts         uint32
			started, startedSince uint64
			memory, cpu           uint64 = untracked, untracked
			of                           = typeInterface(name)
		)
		state := []property{
			{"Unit", "ActiveState", &u.ActiveState}, {"Unit", "SubState", &u.SubState}, {"Unit", "UnitFileState", &u.FileState},
			{"Unit", "ActiveEnterTimestamp", &started}, {"Unit", "ActiveEnterTimestampMonotonic", &startedSince},
			{of, "MainPID", &pid}, {of, "NRestarts", &restarts}, {of, "MemoryCurrent", &memory}, {of, "CPUUsageNSec", &cpu},
		}
		if why {
			err = b.explain(ctx, name, &u, state)
		} else {
			u.Name, u.LoadState, err = b.getUnit(ctx, name, state...)
		}
		u.PID = processID(pid)
		u.Restarts = int64(restarts)
		u.StartedAt = timestamp(started)
		if u.MemoryLimitBytes != nil && (u.Signal != nil || u.ExitCode != nil) { // it matters only then
			u.KillsRecorded = s.target.Exists(ctx, "/sys/fs/cgroup/cgroup.controllers")
		}
		u.MemoryBytes, u.CPUNanoseconds = counter(memory), counter(cpu)
		if u.ActiveState == "active" && startedSince > 0 {
			u.UpSeconds = new((s.target.Monotonic(ctx) - time.Duration(startedSince)*time.Microsecond).Seconds())
		}
		return u, err
	})
}

func processID(pid uint32) *int64 {
	if pid == 0 {
		return nil
	}
	return new(int64(pid))
}

// explain reads what explains a unit's failure, and more properties in the same batch.
func (b *bus) explain(ctx context.Context, name string, u *gen.Unit, more []property) (err error) {
	var (
		last                                   command
		before, start, after                   []command
		attempted, changed, conditionAt        uint64
		limit, oldLimit                        uint64 = untracked, untracked
		conditionMet                           bool
		requires, requisite, bindsTo, triggers []string
		of                                     = typeInterface(name)
	)
	u.Name, u.LoadState, err = b.getUnit(ctx, name, append(more,
		property{"Unit", "Description", &u.Description}, property{"Unit", "InactiveExitTimestamp", &attempted},
		property{"Unit", "StateChangeTimestamp", &changed},
		property{"Unit", "ConditionResult", &conditionMet}, property{"Unit", "ConditionTimestamp", &conditionAt},
		property{"Unit", "Requires", &requires}, property{"Unit", "Requisite", &requisite}, property{"Unit", "BindsTo", &bindsTo},
		property{"Unit", "TriggeredBy", &triggers}, property{of, "Type", &u.Type}, property{of, "Result", &u.Result},
		property{of, "ExecMainPID", &last.PID}, property{of, "ExecMainCode", &last.Code}, property{of, "ExecMainStatus", &last.Status},
		property{of, "ExecMainStartTimestamp", &last.Started},
		property{of, "ExecStartPre", &before}, property{of, "ExecStart", &start}, property{of, "ExecStartPost", &after},
		property{of, "MemoryMax", &limit}, property{of, "MemoryLimit", &oldLimit},
	)...)
	if err != nil || u.LoadState == "not-found" {
		u.Description, u.Type, u.Result = "", "", "" // systemd makes them up
		return err
	}
	// When a check such as nginx -t fails, or a forking service's parent does, the main process never runs, and its status
	// is that of an earlier run.
	for _, c := range slices.Concat(before, start, after) {
		if c.Status != 0 && !c.IgnoreFailure && c.Started >= last.Started {
			last = c
		}
	}
	if len(start) > 0 {
		u.Program = redact.Line(cmp.Or(last.Path, start[0].Path))
	}
	switch last.Code {
	case exited:
		u.ExitCode = new(int64(last.Status))
	case killed, dumped:
		u.Signal = new(int64(last.Status))
	}
	// A start that fails before any process runs leaves no timestamp of its own, but its conditions were checked. That is
	// also done before the fork, while the unit's own timestamp may come after the process's first line.
	if conditionAt > 0 && conditionAt+uint64(time.Second.Microseconds()) > attempted {
		attempted = conditionAt
	}
	u.Description = redact.Text(u.Description)
	u.LastPID = processID(last.PID)
	u.MemoryLimitBytes = counter(min(limit, oldLimit))
	u.HasRun = attempted > 0
	u.ConditionFailed = conditionAt > 0 && !conditionMet
	u.AttemptedAt = timestamp(attempted)
	u.ChangedAt = timestamp(changed)

	needed := slices.Concat(requires, requisite, bindsTo)
	if len(needed)+len(triggers) == 0 {
		return nil
	}
	related, err := b.list(ctx, "ListUnitsByNames", slices.Concat(needed, triggers))
	for _, other := range related {
		if slices.Contains(triggers, other.Unit) && other.Active == "active" {
			u.TriggeredBy = append(u.TriggeredBy, other.Unit)
		}
		if slices.Contains(needed, other.Unit) && !slices.Contains(u.Dependencies, other) {
			u.Dependencies = append(u.Dependencies, other)
		}
	}
	return err
}

// Usage reads a unit's counters.
func (s *Source) Usage(ctx context.Context, name string) (u gen.Usage, err error) {
	counters := map[string]**int64{
		"TasksCurrent": &u.Tasks, "CPUUsageNSec": &u.CPUNS, "MemoryCurrent": &u.Memory, "MemoryPeak": &u.MemoryPeak,
		"IPIngressBytes": &u.Ingress, "IPEgressBytes": &u.Egress, "IOReadBytes": &u.Read, "IOWriteBytes": &u.Write,
	}
	var properties []property
	for counted := range counters {
		properties = append(properties, property{typeInterface(name), counted, new(uint64(untracked))})
	}
	u.Unit, err = s.readLoaded(ctx, name, properties...)
	for _, p := range properties {
		*counters[p.name] = counter(*p.into.(*uint64))
	}
	u.AtMS = s.target.Monotonic(ctx).Milliseconds()
	return u, err
}

// Dependencies reads what a unit pulls in and what pulls it in, as systemctl list-dependencies counts them.
func (s *Source) Dependencies(ctx context.Context, name string) (id string, requires, wantedBy []string, err error) {
	var properties []property
	for _, kind := range []string{
		"Requires", "Requisite", "Wants", "BindsTo", "Upholds", "ConsistsOf",
		"RequiredBy", "RequisiteOf", "WantedBy", "BoundBy", "UpheldBy", "PartOf",
	} {
		properties = append(properties, property{"Unit", kind, new([]string)})
	}
	id, err = s.readLoaded(ctx, name, properties...)
	merge := func(properties []property) []string {
		names := []string{}
		for _, p := range properties {
			names = append(names, *p.into.(*[]string)...)
		}
		slices.Sort(names)
		return slices.Compact(names)
	}
	return id, merge(properties[:6]), merge(properties[6:]), err
}
