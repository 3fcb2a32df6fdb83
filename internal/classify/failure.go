package classify

import (
	"cmp"

	"guardian/gen"
)

// cutShort follows the name of something that is not at fault for not being read.
const cutShort = "was not read, because the call was cancelled or Guardian's other reads used up its time."

// SourceFailure says why a live source gave nothing, and how to fix that.
func SourceFailure(source gen.Source, gap gen.Gap) gen.Failure {
	f := gen.Failure{Status: gen.StatusUnavailable, Source: source, Error: source.Meaning() + " " + gap.Meaning() + "."}
	daemon := map[gen.Source]string{gen.SourceDocker: "dockerd or Podman", gen.SourceJournal: "the journal's disk"}[source]
	daemon = cmp.Or(daemon, "dbus and systemd")
	switch gap {
	case gen.GapMissing, gen.GapUnsupported, gen.GapNotConfigured:
		f.Category, f.Error = gen.FailureCategoryUnavailable, source.Meaning()+" was not found on this host."
		f.Hint = cmp.Or(map[gen.Source]string{
			gen.SourceDocker:      "If there is one, set docker.socket in the config.",
			gen.SourceSystemdUser: "It runs while the user is logged in, or after `loginctl enable-linger`, and needs dbus-user-session.",
		}[source], "Run Guardian on a host that boots with systemd, outside any container.")
	case gen.GapDenied:
		f.Category = gen.FailureCategoryAuthFailed
		f.Hint = cmp.Or(map[gen.Source]string{
			gen.SourceDocker:  "Add the user to the docker group, which is as good as root, then log in again.",
			gen.SourceJournal: "Add the user to the systemd-journal group, then log in again.",
		}[source], "Run Guardian as a user who may read it.")
	case gen.GapTimedOut:
		f.Category, f.Hint = gen.FailureCategoryTimeout, "Ask for less, or look at the server's load and at "+daemon+"."
	case gen.GapRefused:
		f.Category, f.Hint = gen.FailureCategoryConnectionFailed, "See that "+daemon+" can start."
	case gen.GapUnreachable:
		f.Category = gen.FailureCategoryConnectionFailed
		f.Hint = "`guardian doctor` says whether it is the name, the route, the host key or the login."
	case gen.GapNotForwarded:
		f.Category = gen.FailureCategoryConnectionFailed
		f.Hint = "Allow AllowTcpForwarding and AllowStreamLocalForwarding for this user in the host's sshd_config."
	case gen.GapCircuitOpen:
		f.Category, f.Hint = gen.FailureCategoryCircuitOpen, "CIRCUIT_OPEN: do not retry at once. systemd_health shows when it is back."
	case gen.GapCancelled:
		f.Error = source.Meaning() + " " + cutShort
		f.Category, f.Hint = gen.FailureCategoryCancelled, "Call again if the answer is still wanted, with fewer calls at once."
	default:
		f.Category, f.Hint = gen.FailureCategoryCommandError, SeeDoctor
	}
	return f
}

// SourceProblem returns a SourceFailure as two sentences.
func SourceProblem(source gen.Source, gap gen.Gap) string {
	f := SourceFailure(source, gap)
	return f.Error + " " + f.Hint
}

const noSuchUnit = "There is no such unit."

// UnitNotFound returns the failure of a call about a unit that does not exist.
func UnitNotFound(source gen.Source) gen.Failure {
	return gen.Failure{
		Status: gen.StatusUnavailable, Source: source, Category: gen.FailureCategoryNotFound,
		Error: noSuchUnit, Hint: "systemd_list_units shows the names.",
	}
}

// ContainerNotFound returns the failure of a call about a container that does not exist.
func ContainerNotFound() gen.Failure {
	return gen.Failure{
		Status: gen.StatusUnavailable, Source: gen.SourceDocker, Category: gen.FailureCategoryNotFound,
		Error: "There is no such container.", Hint: "docker_containers shows the names.",
	}
}

// ContainerKeepsNoLog returns the failure of a call for the log of a container whose log driver cannot be read.
func ContainerKeepsNoLog() gen.Failure {
	return gen.Failure{
		Status: gen.StatusUnavailable, Source: gen.SourceDocker, Category: gen.FailureCategoryUnavailable,
		Error: "The container's log driver keeps nothing that the runtime can read back.",
		Hint:  "Look where that driver sends the lines, or make the container again with the driver local, json-file or journald.",
	}
}

// UnitDenied returns the failure of a call for the files or logs of a unit on the deny list.
func UnitDenied(source gen.Source) gen.Failure {
	return gen.Failure{
		Status: gen.StatusUnavailable, Source: source, Category: gen.FailureCategoryPermissionDenied,
		Error: "The unit is on the deny list, so its files and logs are withheld.",
		Hint:  "Its state still shows. The operator can change permissions.blacklist in the config.",
	}
}

// journalProblem returns why a unit's log was not read, or nil.
func journalProblem(j *gen.Journal) *string {
	switch {
	case j == nil:
	case j.Denied:
		return new(UnitDenied(gen.SourceJournal).Error)
	case j.Gap != nil:
		return new(SourceProblem(gen.SourceJournal, *j.Gap))
	}
	return nil
}
