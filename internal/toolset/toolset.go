// Package toolset joins evidence to classifiers, behind the interfaces that the specs generate.
package toolset

import (
	"time"

	"guardian/gen"
	"guardian/internal/config"
	"guardian/internal/evidence/host"
	"guardian/internal/evidence/statefile"
	"guardian/internal/target"
)

// Sources are the evidence of one machine. None is opened until a tool reads it.
type Sources struct {
	Host    *host.Source
	Release *statefile.Source[gen.ReleaseState]
	Docker  *statefile.Source[gen.DockerState]
	Logs    *statefile.Source[gen.LogState]
	Now     func() time.Time
}

// LocalSources are those of the machine that Guardian runs on.
func LocalSources(s config.Settings, now func() time.Time) Sources {
	machine := target.Local{Procfs: s.Procfs, Sysfs: s.Sysfs}
	return Sources{
		Host:    host.NewSource(machine),
		Release: statefile.NewSource(statefile.Release, machine, s.Release.Path, s.Release.MaxAge, now),
		Docker:  statefile.NewSource(statefile.Docker, machine, s.Docker.Path, s.Docker.MaxAge, now),
		Logs:    statefile.NewSource(statefile.Logs, machine, s.Logs.Path, s.Logs.MaxAge, now),
		Now:     now,
	}
}

// New implements every tool.
func New(sources Sources, thresholds gen.Thresholds) *gen.Toolsets {
	return &gen.Toolsets{VPS: &vps{sources: sources, thresholds: thresholds}}
}
