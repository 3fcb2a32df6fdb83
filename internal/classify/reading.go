package classify

import (
	"fmt"

	"guardian/gen"
	"guardian/internal/stamp"
)

// Configured reports whether the operator has set a source up.
func Configured(gap *gen.Gap) bool { return gap == nil || *gap != gen.GapNotConfigured }

// dockerAbsent reports whether there is no container runtime to read: the operator has named none, and Guardian found none. One that
// hangs, fails or may not be read is not absent.
func dockerAbsent(docker gen.DockerReading) bool {
	return !Configured(docker.Gap) || (docker.Discovered && !isOnHost(docker.Gap))
}

// isOnHost reports whether a live source is on the host, whether or not it answered.
func isOnHost(gap *gen.Gap) bool {
	return gap == nil || (*gap != gen.GapMissing && *gap != gen.GapUnsupported)
}

// The names that results give to the live sources which stand in for evidence files.
const (
	LiveDocker  = "docker-engine"
	LiveJournal = "journal"
)

// nameIfOnHost names a live source that is on the host and gave nothing, so that a program can tell it from an absent one.
func nameIfOnHost(reading gen.Reading, name string) *string {
	if reading.Live == nil || !isOnHost(reading.Gap) {
		return nil
	}
	return &name
}

// ConfigKey returns the key under which the config has the path of an evidence file.
func ConfigKey(file gen.File) string {
	return map[gen.File]string{
		gen.ReleaseStateFile: "evidence.releaseState.file",
		gen.DockerHealthFile: "evidence.dockerHealth.file",
		gen.LogEvidenceFile:  "evidence.logEvidence.file",
	}[file]
}

// whyUnavailable says why a file, or the live source in its place, gave no evidence, and what to do about it.
func whyUnavailable(file gen.File, reading gen.Reading) string {
	gap := gen.GapUnreadable
	if reading.Gap != nil {
		gap = *reading.Gap
	}
	setting := ConfigKey(file) + " in the config (or " + file.Variable + ")"
	if reading.Live != nil && gap == gen.GapMissing {
		return SourceProblem(*reading.Live, gap) + " Or set " + setting + " to the path of a " + file.Name + " file."
	} else if reading.Live != nil {
		return SourceProblem(*reading.Live, gap)
	}
	fix := SeeDoctor
	if gap == gen.GapNotConfigured {
		fix = "Set " + setting + " to its path."
	}
	return "The " + file.Name + " file " + gap.Meaning() + ". " + fix
}

// Staleness returns why evidence is too old to judge, or "". A date in the future counts too, or it would never expire.
func Staleness(evidence gen.Age) string {
	age, limit := evidence.EvidenceAgeSeconds, evidence.MaxEvidenceAgeSeconds
	switch {
	case age == nil || limit == nil:
	case *age > *limit:
		return fmt.Sprintf("The evidence is %d seconds old, past the maximum age of %d. Check what writes it.", *age, *limit)
	case -*age > *limit:
		return fmt.Sprintf("The evidence is dated %d seconds in the future. Check the clock of what writes it.", -*age)
	}
	return ""
}

func provenance(reading gen.Reading, source string, observedAt stamp.Time) gen.Provenance {
	return gen.Provenance{Source: &source, ObservedAt: &observedAt, Age: reading.Age}
}
