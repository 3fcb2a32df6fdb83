package proxy

import (
	"cmp"
	"slices"
	"strings"

	"guardian/gen"
)

// RequestLogAt is an access log at a place that a config names.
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

// IsOwnSyslog tells a syslog server's address that is on the proxy's own host.
func IsOwnSyslog(address string) bool {
	return strings.HasPrefix(address, "/") || strings.Contains(address, "127.0.0.1") || strings.Contains(address, "localhost")
}

// BestRequestLog picks one of several logs that get the same requests: one that can be read, has them all, and times them.
// timing is what a format holds if it does.
func BestRequestLog(logs []gen.RequestLog, timing ...string) []gen.RequestLog {
	if logs == nil {
		return nil
	}
	faults := func(log gen.RequestLog) (weight int) {
		isTimed := slices.ContainsFunc(timing, func(word string) bool { return strings.Contains(log.Format, word) })
		for _, fault := range []bool{log.To == gen.RequestLogToElsewhere, log.Conditional, !isTimed, log.To != gen.RequestLogToFile} {
			if weight *= 2; fault {
				weight++
			}
		}
		return weight
	}
	return []gen.RequestLog{slices.MinFunc(logs, func(a, b gen.RequestLog) int { return cmp.Compare(faults(a), faults(b)) })}
}
