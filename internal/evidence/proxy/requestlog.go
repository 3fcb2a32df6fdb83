package proxy

import (
	"cmp"
	"slices"
	"strings"

	"guardian/gen"
)

// RequestLogAt returns the access log for a destination that a config names, such as a file, standard output or syslog.
func RequestLogAt(directory, name string) gen.RequestLog {
	outputs := []string{"stdout", "stderr", "/dev/stdout", "/dev/stderr", "/dev/fd/1", "/dev/fd/2"}
	switch file := LogFile(directory, name); {
	case file != "":
		return gen.RequestLog{To: gen.RequestLogToFile, File: file}
	case slices.Contains(outputs, name), strings.HasPrefix(name, "/proc/"):
		return gen.RequestLog{To: gen.RequestLogToOutput}
	case strings.HasPrefix(name, "syslog:") && (strings.Contains(name, "server=unix:") || IsOwnSyslog(name)):
		return gen.RequestLog{To: gen.RequestLogToSyslog}
	}
	return gen.RequestLog{To: gen.RequestLogToElsewhere}
}

// IsOwnSyslog reports whether a syslog server's address is on the proxy's own host.
func IsOwnSyslog(address string) bool {
	return strings.HasPrefix(address, "/") || strings.Contains(address, "127.0.0.1") || strings.Contains(address, "localhost")
}

// BestRequestLog picks one of several logs that get the same requests. It prefers one that can be read, then one that has every
// request, then one that has durations, and then a file. A format has durations if it contains one of the timing words.
func BestRequestLog(logs []gen.RequestLog, timing ...string) []gen.RequestLog {
	if logs == nil {
		return nil
	}
	faults := func(log gen.RequestLog) (weight int) {
		isTimed := slices.ContainsFunc(timing, func(word string) bool { return strings.Contains(log.Format, word) })
		for _, fault := range []bool{log.To == gen.RequestLogToElsewhere, log.Conditional, !isTimed, log.To != gen.RequestLogToFile} {
			weight *= 2 // so that each fault outweighs all that follow it
			if fault {
				weight++
			}
		}
		return weight
	}
	return []gen.RequestLog{slices.MinFunc(logs, func(a, b gen.RequestLog) int { return cmp.Compare(faults(a), faults(b)) })}
}
