// Package toolset joins evidence to classifiers, behind the interfaces that the specs generate.
package toolset

import (
	"context"
	"time"

	"guardian/gen"
	"guardian/internal/collect"
	"guardian/internal/config"
	"guardian/internal/evidence"
	"guardian/internal/evidence/disk"
	"guardian/internal/evidence/docker"
	"guardian/internal/evidence/host"
	"guardian/internal/evidence/journal"
	"guardian/internal/evidence/process"
	"guardian/internal/evidence/recorded"
	"guardian/internal/evidence/socket"
	"guardian/internal/evidence/statefile"
	"guardian/internal/evidence/systemd"
	"guardian/internal/gate"
	"guardian/internal/guard"
	"guardian/internal/share"
	"guardian/internal/store"
	"guardian/internal/supervise"
	"guardian/internal/target"
)

// Sources are the evidence of one machine. None is opened until a tool reads it.
type Sources struct {
	Host    *host.Source
	Release *statefile.Source[gen.ReleaseState]
	Docker  *statefile.Source[gen.DockerState]
	Logs    *statefile.Source[gen.LogState]
	Live    *Live               // nil when sealed, so that no tool can reach a socket or a program
	Gate    *gate.Gate          // nil when sealed
	Desk    *supervise.Controls // nil when sealed
	Guards  *guard.Set
	Now     func() time.Time // by the host's clock, once it has been reached

	here     func() time.Time // by this machine's clock, which the store goes by
	settings config.Settings
	target   target.Target
	hosts    *hosts
	shared   *share.Queue
}

// Live are the sources that take a socket or a program to read.
type Live struct {
	System, User *systemd.Source
	Journal      *journal.Source
	Runtime      *docker.Source
	Recorded     *recorded.Source

	target    target.Target
	files     *evidence.Files
	disks     *disk.Source
	processes *process.Source
	sockets   *socket.Source
	collector *collect.Collector
}

// NewSources are those of the settings' host. Close them when done. Sealed, a remote host is never reached.
func NewSources(s config.Settings, sealed bool, here func() time.Time) Sources {
	all := &hosts{audit: &store.Audit{Path: s.Store}, history: store.NewHistory(s.Store), desk: &supervise.Controls{}}
	sources := all.open(s, sealed, here)
	all.desk.Supervisor = &supervise.Supervisor{Policy: supervise.Policy{SupervisionSettings: s.Supervision}, Gate: sources.Gate, History: all.history}
	all.byName = map[string]Sources{s.Host.Key(): sources}
	return sources
}

func (all *hosts) open(s config.Settings, sealed bool, here func() time.Time) Sources {
	var machine target.Target = target.Local{Procfs: s.Procfs, Sysfs: s.Sysfs}
	now := here
	if s.Host.Remote() {
		// A call of the shortest class has time left to say that the host did not answer.
		patience := time.Duration(s.Neverhang.StatusTimeoutMS) * time.Millisecond * 4 / 5
		remote := target.NewSSH(target.SSHOptions{Address: s.Host.Address, Config: s.SSHConfig, Patience: patience})
		if machine, now = remote, func() time.Time { return here().Add(remote.Skew()) }; sealed {
			remote.Close()
		}
	}
	sources := Sources{
		Host:    host.NewSource(machine),
		Release: statefile.NewSource(statefile.Release, machine, s.Release.Path, s.Release.MaxAge, now),
		Docker:  statefile.NewSource(statefile.Docker, machine, s.Docker.Path, s.Docker.MaxAge, now),
		Logs:    statefile.NewSource(statefile.Logs, machine, s.Logs.Path, s.Logs.MaxAge, now),
		Guards:  guard.NewHost(s.Host.Key(), s.Neverhang, s.Store, here),
		Now:     now, here: here, settings: s, target: machine, hosts: all, shared: &share.Queue{},
	}
	if sealed {
		return sources
	}
	unitDirs := func(kind string) []string {
		return []string{"/etc/systemd/" + kind, "/run/systemd/" + kind, "/usr/local/lib/systemd/" + kind, "/usr/lib/systemd/" + kind, "/lib/systemd/" + kind}
	}
	files := &evidence.Files{Target: machine}
	sources.Live = &Live{
		System: systemd.NewSource(machine, sources.Guards, systemd.Manager{
			Source: gen.SourceSystemd, Socket: s.SystemBus, RuntimeDir: "/run/systemd/system", UnitDirs: unitDirs("system"),
		}),
		User: systemd.NewSource(machine, sources.Guards, systemd.Manager{
			Source: gen.SourceSystemdUser, Socket: s.UserBus, RuntimeDir: s.UserBus, UnitDirs: append([]string{s.UserUnitDir}, unitDirs("user")...),
		}),
		Journal:  journal.NewSource(machine, sources.Guards),
		Runtime:  docker.NewSource(machine, sources.Guards, s.DockerSockets, !s.DockerNamed, now),
		Recorded: &recorded.Source{History: all.history, Host: s.Host.Key(), Now: here},
		target:   machine, files: files, disks: disk.NewSource(files), processes: process.NewSource(machine), sockets: socket.NewSource(machine),
	}
	live := sources.Live
	live.collector = &collect.Collector{
		Files: files, System: live.System, Journal: live.Journal, Runtime: live.Runtime, Disks: live.disks, Processes: live.processes, Sockets: live.sockets,
		Settings: s, Now: now, LogPatience: func() time.Duration { return sources.Guards.Deadline(guard.Query) / 3 },
	}
	sources.Desk = all.desk
	return sources.withGate()
}

// Reach connects to a remote host. It fails with a *target.Unreachable, unless the context is cancelled.
func (s Sources) Reach(ctx context.Context) error { return s.target.Reach(ctx) }

// UID is that of the user whom Guardian reads the host as, or -1 if the host cannot be reached.
func (s Sources) UID(ctx context.Context) int { return s.target.Login(ctx).UID }

// UserName is that user's name on a remote host.
func (s Sources) UserName(ctx context.Context) string { return s.target.Login(ctx).Name }

// ago is a moment on the host's clock, which is known only once the host has been reached.
func (s Sources) ago(ctx context.Context, d time.Duration) time.Time {
	_ = s.Reach(ctx) // the read that follows fails in the same way
	return s.Now().Add(-d)
}

// New implements every tool.
func New(sources Sources) *gen.Toolsets {
	m := sources.machine()
	return &gen.Toolsets{
		VPS: &vps{sources: sources, thresholds: m.thresholds}, Systemd: m.units, Host: m, Devops: m, Fleet: sources.Fleet(),
		Supervisor: sources.Desk, Act: sources.act,
	}
}

func (s Sources) machine() machine { return machine{&units{s, s.settings.Thresholds}} }
