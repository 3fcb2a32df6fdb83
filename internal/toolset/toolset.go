// Package toolset joins evidence to classifiers, behind the interfaces that the specs generate.
package toolset

import (
	"context"
	"time"

	"guardian/gen"
	"guardian/gen/limit"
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
	"guardian/internal/pick"
	"guardian/internal/share"
	"guardian/internal/store"
	"guardian/internal/supervise"
	"guardian/internal/target"
)

// Sources are the evidence of one machine. None is opened until a tool reads it.
type Sources struct {
	Host     *host.Source
	Release  *statefile.Source[gen.ReleaseState]
	Docker   *statefile.Source[gen.DockerState]
	Logs     *statefile.Source[gen.LogState]
	Live     *Live               // nil when sealed, so that no tool can reach a socket or a program
	Gate     *gate.Gate          // nil when sealed
	Controls *supervise.Controls // nil when sealed
	Guards   *guard.Set
	Now      func() time.Time // by the host's clock, once it has been reached

	localNow func() time.Time // by this machine's clock, which the store goes by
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

// NewSources returns the sources of the settings' host. Close them when done. When sealed, a remote host is never reached.
func NewSources(s config.Settings, sealed bool, localNow func() time.Time) Sources {
	all := &hosts{audit: &store.Audit{Path: s.Store}, history: store.NewHistory(s.Store), controls: &supervise.Controls{}}
	sources := all.open(s, sealed, localNow)
	all.controls.Supervisor = &supervise.Supervisor{
		Policy: supervise.Policy{SupervisionSettings: s.Supervision}, Gate: sources.Gate, History: all.history,
	}
	all.byName = map[string]Sources{s.Host.Key(): sources}
	return sources
}

// open returns the sources of one host. It connects to nothing.
func (all *hosts) open(s config.Settings, sealed bool, localNow func() time.Time) Sources {
	var machine target.Target = target.Local{Procfs: s.Procfs, Sysfs: s.Sysfs}
	now := localNow
	if s.Host.Remote() {
		// A call of the shortest class has time left to say that the host did not answer.
		patience := percentOf(time.Duration(s.Neverhang.StatusTimeoutMS)*time.Millisecond, limit.SSHConnectPercent)
		remote := target.NewSSH(target.SSHOptions{Address: s.Host.Address, Config: s.SSHConfig, ConnectWait: patience})
		machine = remote
		now = func() time.Time { return localNow().Add(remote.Skew()) }
		if sealed {
			remote.Close()
		}
	}
	sources := Sources{
		Host:    host.NewSource(machine),
		Release: statefile.NewSource(statefile.Release, machine, s.Release.Path, s.Release.MaxAge, now),
		Docker:  statefile.NewSource(statefile.Docker, machine, s.Docker.Path, s.Docker.MaxAge, now),
		Logs:    statefile.NewSource(statefile.Logs, machine, s.Logs.Path, s.Logs.MaxAge, now),
		Guards:  guard.NewSet(s.Host.Key(), s.Neverhang, s.Store, localNow),
		Now:     now, localNow: localNow, settings: s, target: machine, hosts: all, shared: &share.Queue{},
	}
	if sealed {
		return sources
	}
	sources.Live = sources.newLive()
	sources.Controls = all.controls
	return sources.withGate()
}

// Reach connects to a remote host. It fails with a *target.Unreachable, unless the context is cancelled.
func (s Sources) Reach(ctx context.Context) error { return s.target.Reach(ctx) }

// UID returns the id of the user whom Guardian reads the host as, or -1 if the host cannot be reached.
func (s Sources) UID(ctx context.Context) int { return s.target.Login(ctx).UID }

// UserName returns that user's name on a remote host.
func (s Sources) UserName(ctx context.Context) string { return s.target.Login(ctx).Name }

// ago returns the time that long ago by the host's clock. It reaches the host first, since its clock is not known before.
func (s Sources) ago(ctx context.Context, d time.Duration) time.Time {
	_ = s.Reach(ctx) // the read that follows fails in the same way
	return s.Now().Add(-d)
}

// New returns an implementation of every tool.
func New(sources Sources) *gen.Toolsets {
	m := sources.hostTools()
	return &gen.Toolsets{
		VPS: &vps{sources: sources, thresholds: m.thresholds}, Systemd: m.systemdTools, Host: m, Devops: m, Fleet: sources.Fleet(),
		Supervisor: sources.Controls, Act: sources.act,
	}
}

func (s Sources) hostTools() hostTools { return hostTools{&systemdTools{s, s.settings.Thresholds}} }

func (s Sources) newLive() *Live {
	settings := s.settings
	files := &evidence.Files{Target: s.target}
	live := &Live{
		System: systemd.NewSource(s.target, s.Guards, systemd.Manager{
			Source: gen.SourceSystemd, Socket: settings.SystemBus, RuntimeDir: "/run/systemd/system", UnitDirs: unitDirs("system"),
		}),
		User: systemd.NewSource(s.target, s.Guards, systemd.Manager{
			Source: gen.SourceSystemdUser, Socket: settings.UserBus, RuntimeDir: settings.UserBus,
			UnitDirs: append([]string{settings.UserUnitDir}, unitDirs("user")...),
		}),
		Journal:   journal.NewSource(s.target, s.Guards),
		Runtime:   docker.NewSource(s.target, s.Guards, settings.DockerSockets, !settings.DockerNamed, s.Now),
		Recorded:  &recorded.Source{History: s.hosts.history, Host: settings.Host.Key(), Now: s.localNow},
		target:    s.target,
		files:     files,
		disks:     disk.NewSource(files),
		processes: process.NewSource(s.target),
		sockets:   socket.NewSource(s.target),
	}
	live.collector = &collect.Collector{
		Files: files, System: live.System, Journal: live.Journal, Runtime: live.Runtime,
		Disks: live.disks, Processes: live.processes, Sockets: live.sockets, Settings: settings, Now: s.Now,
		LogTimeout: func() time.Duration { return percentOf(s.Guards.Deadline(guard.Query), limit.TriageLogsPercent) },
	}
	return live
}

// unitDirs returns the directories of the "system" or the "user" units, in systemd's order of precedence.
func unitDirs(kind string) []string {
	roots := []string{"/etc", "/run", "/usr/local/lib", "/usr/lib", "/lib"}
	return pick.Each(roots, func(root string) string { return root + "/systemd/" + kind })
}
