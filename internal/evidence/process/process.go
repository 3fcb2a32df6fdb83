// Package process reads the process table from procfs: who runs, under which unit, and what each holds open.
package process

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/prometheus/procfs"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/evidence"
	"guardian/internal/evidence/disk"
	"guardian/internal/redact"
	"guardian/internal/target"
)

// A Source is one machine's processes.
type Source struct {
	target target.Target
	lane   target.Lane
}

// NewSource returns a Source for a target. It opens nothing until it is read.
func NewSource(t target.Target) *Source { return &Source{target: t} }

// A Table is the processes, with what other sources need to know of them.
type Table struct {
	gen.Processes
	Sockets map[uint64]int     // from a socket's inode to the index of its oldest holder
	Deleted []disk.Open        // by any of them
	Details map[int64]*Details // by process

	readAt time.Time
}

// CatchUp brings the processes' ages up to now. A process's start is worked out from its age, and would else move with the
// time that the other sources took.
func (t *Table) CatchUp() {
	now := time.Now()
	for i := range t.Processes.Processes {
		t.Processes.Processes[i].AgeSeconds += now.Sub(t.readAt).Seconds()
	}
	t.readAt = now
}

// Details are the facts about a process that Guardian uses and never shows.
type Details struct {
	Command  []string
	Path     string   // its directory in procfs, on its machine
	Outputs  []string // the files that its standard output and error go to
	Logs     []string // the other files that it holds open and that are named like logs
	UserUnit string   // its unit in a user's own systemd
	UserID   int64    // whose systemd that is, or -1

	group string // the directory in sysfs that holds its unit's or container's limits
}

const (
	ticksPerSecond = 100 // USER_HZ, on every architecture that Go runs on
	kernelThread   = 0x00200000
)

var batch = target.Batch{
	Proc:  []string{"uptime", "pressure/*", "[0-9]*/stat", "[0-9]*/cgroup", "[0-9]*/limits", "[0-9]*/cmdline"},
	Links: []string{"[0-9]*/cwd", "[0-9]*/fd/*"},
}

// Read returns the process table. It skips a process that ends while it is being read.
func (s *Source) Read(ctx context.Context) *Table {
	table, err := target.Within(ctx, &s.lane, func() (*Table, error) { return s.read(ctx) })
	if err != nil {
		return &Table{Processes: gen.Processes{Gap: evidence.GapIf(err)}}
	}
	return table
}

func (s *Source) read(ctx context.Context) (*Table, error) {
	began := time.Now()
	snapshot, err := s.target.Snapshot(ctx, batch)
	if err != nil {
		return nil, err
	}
	defer snapshot.Release()
	stats, uptime, err := readStats(snapshot, nil)
	if err != nil {
		return nil, err
	}
	t := &Table{Sockets: map[uint64]int{}, Details: map[int64]*Details{}, readAt: began}
	groups := map[string]gen.Owner{}
	for _, stat := range stats {
		dir := snapshot.Procfs + "/" + strconv.Itoa(stat.PID)
		p := gen.Process{
			Owner: gen.Owner{PID: int64(stat.PID), Process: redact.Line(stat.Comm)}, Parent: int64(stat.PPID), State: stat.State,
			AgeSeconds: uptime - float64(stat.Starttime)/ticksPerSecond, CPUSeconds: stat.CPUTime(), MemoryBytes: int64(stat.ResidentMemory()),
		}
		membership, _ := evidence.KernelText(dir, "cgroup")
		command, _ := evidence.KernelText(dir, "cmdline")
		details := &Details{
			Command: strings.FieldsFunc(command, func(r rune) bool { return r == 0 }),
			Path:    snapshot.OnTarget(strconv.Itoa(stat.PID)),
			group:   setOwner(&p.Owner, membership),
		}
		details.UserID, details.UserUnit = userUnit(membership)
		if details.group != "" {
			groups[details.group] = p.Owner
		}
		t.Details[p.PID] = details
		p.Title = strings.TrimSpace(strings.Join(details.Command, " "))
		p.Title = p.Title[:min(len(p.Title), limit.ProcessTitleBytes)]
		p.Directory = snapshot.Link(strconv.Itoa(stat.PID) + "/cwd")
		t.Processes.Processes = append(t.Processes.Processes, p)
		if p.State != "Z" {
			t.readDescriptors(snapshot, strconv.Itoa(stat.PID))
		}
	}
	t.Pressure = readPressure(snapshot.Procfs)
	return t, s.readLimits(ctx, t, groups)
}

// readStats reads the given processes, or with none all but Guardian's own and the kernel's, by id.
func readStats(snapshot target.Snapshot, pids []int) (stats []procfs.ProcStat, uptime float64, _ error) {
	proc, err := procfs.NewFS(snapshot.Procfs)
	if err != nil {
		return nil, 0, err
	}
	all, err := proc.AllProcs()
	if err == nil && len(all) == 0 {
		err = fs.ErrNotExist
	}
	for _, p := range all {
		if pids != nil && !slices.Contains(pids, p.PID) {
			continue
		}
		stat, err := p.Stat()
		own := snapshot.Self != 0 && (stat.PID == snapshot.Self || stat.PPID == snapshot.Self)
		if err == nil && !own && stat.Flags&kernelThread == 0 {
			stats = append(stats, stat)
		}
	}
	slices.SortFunc(stats, func(a, b procfs.ProcStat) int { return a.PID - b.PID })
	text, uptimeErr := evidence.KernelText(snapshot.Procfs, "uptime")
	text, _, _ = strings.Cut(text, " ")
	uptime, _ = strconv.ParseFloat(text, 64)
	return stats, uptime, errors.Join(err, uptimeErr)
}

// readDescriptors reads the open files and sockets of the process that was added last.
func (t *Table) readDescriptors(snapshot target.Snapshot, pid string) {
	index := len(t.Processes.Processes) - 1
	p := &t.Processes.Processes[index]
	details := t.Details[p.PID]
	names, err := snapshot.List(pid + "/fd")
	if err != nil {
		t.Partial = t.Partial || errors.Is(err, fs.ErrPermission)
		return
	}
	p.Descriptors = new(int64(len(names)))
	p.DescriptorLimit = descriptorLimit(snapshot.Procfs + "/" + pid)
	for _, name := range names[:min(len(names), limit.ProcessDescriptors)] {
		link := pid + "/fd/" + name
		to := snapshot.Link(link)
		if inode, isSocket := strings.CutPrefix(to, "socket:["); isSocket {
			t.holdSocket(strings.TrimSuffix(inode, "]"), index)
		} else if path, deleted := strings.CutSuffix(to, " (deleted)"); deleted && !strings.HasPrefix(path, "/memfd:") {
			t.Deleted = append(t.Deleted, disk.Open{Path: path, Link: snapshot.OnTarget(link), Owner: p.Owner})
		} else if strings.HasPrefix(to, "/") && !strings.HasPrefix(to, "/dev/") {
			details.holdFile(name, to)
		}
	}
}

func (d *Details) holdFile(descriptor, file string) {
	if descriptor == "1" || descriptor == "2" {
		d.Outputs = append(d.Outputs, file)
	} else if strings.HasSuffix(file, ".log") && len(d.Logs) < limit.ProcessLogFiles {
		d.Logs = append(d.Logs, file)
	}
}

// holdSocket records a process as a socket's holder. It prefers a server to its workers, and a service to systemd, which keeps
// the sockets that it hands on.
func (t *Table) holdSocket(inode string, index int) {
	n, _ := strconv.ParseUint(inode, 10, 64)
	all := t.Processes.Processes
	if holder, held := t.Sockets[n]; !held || all[holder].PID == 1 || all[holder].AgeSeconds < all[index].AgeSeconds {
		t.Sockets[n] = index
	}
}

// descriptorLimit returns a process's limit on open files, or nil. It does not use procfs, which runs a regular expression
// over all sixteen limits.
func descriptorLimit(dir string) *int64 {
	text, _ := evidence.KernelText(dir, "limits")
	_, text, _ = strings.Cut(text, "Max open files")
	text, _, _ = strings.Cut(strings.TrimSpace(text), " ")
	if limit, err := strconv.ParseInt(text, 10, 64); err == nil && limit > 0 {
		return &limit
	}
	return nil
}

func readPressure(root string) gen.Stalls {
	proc, _ := procfs.NewFS(root) // it has just been read
	some := func(resource string) *float64 {
		if stats, err := proc.PSIStatsForResource(resource); err == nil && stats.Some != nil {
			return &stats.Some.Avg10
		}
		return nil
	}
	return gen.Stalls{CPU: some("cpu"), Memory: some("memory"), IO: some("io")}
}
