package classify

import (
	"fmt"
	"slices"
	"strings"

	"guardian/gen"
	"guardian/internal/phrase"
	"guardian/internal/pick"
)

// IsFailure reports whether systemd's Result, or that of a cron job, is known and is not success.
func IsFailure(result string) bool { return result != "" && result != "success" }

// FindingKindOf returns triage's kind for a failure that systemd itself explains, or "" if only the unit's log can tell.
func FindingKindOf(diagnosis gen.UnitFindingKind) gen.FindingKind {
	return pick.First(gen.UnitFailures, func(row gen.UnitFailure) bool { return row.Diagnosis == diagnosis }).Finding
}

// failureOf returns the row of spec/shared/unit_failures.yaml that fits a failed unit, and the detail for its words.
func failureOf(u gen.Unit) (row gen.UnitFailure, detail string) {
	const sigkill = 9
	// These results say more than the signal or the exit status that comes with them.
	for _, row := range []gen.UnitFailure{
		gen.UnitFailureOutOfMemory, gen.UnitFailureWatchdog, gen.UnitFailureTimeout, gen.UnitFailureResources,
	} {
		if u.Result == row.Result {
			return row, ""
		}
	}
	status, hitStartLimit := pick.OrZero(u.ExitCode), u.Result == gen.UnitFailureStartLimit.Result
	switch {
	case pick.OrZero(u.Signal) == sigkill && u.MemoryLimitBytes != nil && !u.KillsRecorded: // cgroup v1 reports no more than this
		return gen.UnitFailureKilledAtMemoryLimit, phrase.Bytes(*u.MemoryLimitBytes)
	case u.Signal != nil && !hitStartLimit:
		return gen.UnitFailureKilled, signalName(*u.Signal)
	case SetupStep(status) != "":
		return setupFailure(status), fmt.Sprintf("%d/%s", status, SetupStep(status))
	case status != 0:
		return gen.UnitFailureExited, fmt.Sprint(status)
	case hitStartLimit:
		return gen.UnitFailureStartLimit, ""
	}
	return gen.UnitFailureOther, u.Result
}

// setupFailure returns the row for an exit status of systemd's own.
func setupFailure(status int64) gen.UnitFailure {
	for _, row := range gen.UnitFailures {
		if slices.Contains(row.Statuses, status) {
			return row
		}
	}
	return gen.UnitFailureSetup
}

// howJobFailed returns the words that follow the name of a job whose latest run failed.
func howJobFailed(job gen.ScheduledJob) string {
	if job.Result == gen.UnitFailureExited.Result {
		return withDetail(gen.UnitFailureExited.JobWords, fmt.Sprint(job.ExitCode))
	}
	return withDetail(gen.UnitFailureOther.JobWords, job.Result)
}

func withDetail(words, detail string) string { return strings.Replace(words, "{detail}", detail, 1) }

var signalNames = map[int64]string{
	1: "HUP", 2: "INT", 3: "QUIT", 4: "ILL", 6: "ABRT", 7: "BUS", 8: "FPE", 9: "KILL", 11: "SEGV", 13: "PIPE", 15: "TERM", 31: "SYS",
}

func signalName(signal int64) string {
	if name, known := signalNames[signal]; known {
		return "SIG" + name
	}
	return fmt.Sprint("signal ", signal)
}

// SetupStep names the step of starting a process that an exit status of systemd's own stands for, or is empty.
func SetupStep(status int64) string { return setupSteps[status] }

// setupSteps are the exit statuses of systemd.exec(5), with which systemd says which step of starting a process failed.
var setupSteps = map[int64]string{
	200: "CHDIR", 201: "NICE", 202: "FDS", 203: "EXEC", 204: "MEMORY", 205: "LIMITS", 206: "OOM_ADJUST", 207: "SIGNAL_MASK",
	208: "STDIN", 209: "STDOUT", 210: "CHROOT", 211: "IOPRIO", 212: "TIMERSLACK", 213: "SECUREBITS", 214: "SETSCHEDULER",
	215: "CPUAFFINITY", 216: "GROUP", 217: "USER", 218: "CAPABILITIES", 219: "CGROUP", 220: "SETSID", 221: "CONFIRM",
	222: "STDERR", 224: "PAM", 225: "NETWORK", 226: "NAMESPACE", 227: "NO_NEW_PRIVILEGES", 228: "SECCOMP",
	229: "SELINUX_CONTEXT", 230: "PERSONALITY", 231: "APPARMOR", 232: "ADDRESS_FAMILIES", 233: "RUNTIME_DIRECTORY", 235: "CHOWN",
	236: "SMACK_PROCESS_LABEL", 237: "KEYRING", 238: "STATE_DIRECTORY", 239: "CACHE_DIRECTORY", 240: "LOGS_DIRECTORY",
	241: "CONFIGURATION_DIRECTORY", 242: "NUMA_POLICY", 243: "CREDENTIALS", 244: "BPF",
}
