// Package toolset joins evidence to classifiers, behind the interfaces that the specs generate.
package toolset

import (
	"time"

	"guardian/gen"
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
	"guardian/internal/store"
	"guardian/internal/target"
)

// Sources are the evidence of one machine. None is opened until a tool reads it.
type Sources struct {
	Host    *host.Source
	Release *statefile.Source[gen.ReleaseState]
	Docker  *statefile.Source[gen.DockerState]
	Logs    *statefile.Source[gen.LogState]
	Live    *Live      // nil when sealed, so that no tool can reach a socket or a program
	Gate    *gate.Gate // nil when sealed
	Guards  *guard.Host
	Now     func() time.Time

	settings config.Settings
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
}

// localHost is what the store calls the machine that Guardian runs on.
const localHost = "local"

// LocalSources are those of the machine that Guardian runs on. Close them when done.
func LocalSources(s config.Settings, sealed bool, now func() time.Time) Sources {
	machine := target.Local{Procfs: s.Procfs, Sysfs: s.Sysfs}
	sources := Sources{
		Host:    host.NewSource(machine),
		Release: statefile.NewSource(statefile.Release, machine, s.Release.Path, s.Release.MaxAge, now),
		Docker:  statefile.NewSource(statefile.Docker, machine, s.Docker.Path, s.Docker.MaxAge, now),
		Logs:    statefile.NewSource(statefile.Logs, machine, s.Logs.Path, s.Logs.MaxAge, now),
		Guards:  guard.NewHost(localHost, s.Neverhang, s.Store, now),
		Now:     now, settings: s,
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
			Source: gen.SourceSystemd, Socket: s.SystemBus, RuntimeDir: "/run/systemd/system", UnitDirs: unitDirs("system"), UID: s.UID,
		}),
		User: systemd.NewSource(machine, sources.Guards, systemd.Manager{
			Source: gen.SourceSystemdUser, Socket: s.UserBus, RuntimeDir: s.UserBus, UnitDirs: append([]string{s.UserUnitDir}, unitDirs("user")...), UID: s.UID,
		}),
		Journal:  journal.NewSource(machine, sources.Guards, s.UID),
		Runtime:  docker.NewSource(machine, sources.Guards, s.DockerSockets, now),
		Recorded: &recorded.Source{History: store.NewHistory(s.Store), Host: localHost, Now: now},
		target:   machine, files: files, disks: disk.NewSource(files), processes: process.NewSource(machine), sockets: socket.NewSource(machine),
	}
	sources.Gate = sources.newGate()
	return sources
}

// Close saves what is left to save.
func (s Sources) Close() {
	if s.Guards.Close(); s.Gate != nil {
		s.Gate.Audit.Close()
		s.Live.Recorded.History.Close()
	}
}

// New implements every tool.
func New(sources Sources) *gen.Toolsets {
	m := sources.machine()
	return &gen.Toolsets{VPS: &vps{sources: sources, thresholds: m.thresholds}, Systemd: m.units, Host: m, Devops: m, Fleet: sources.Fleet()}
}

func (s Sources) machine() machine { return machine{&units{s, s.settings.Thresholds}} }
