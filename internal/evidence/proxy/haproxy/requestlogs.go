package haproxy

import (
	"slices"
	"strings"

	"guardian/gen"
	"guardian/internal/evidence/proxy"
)

// connectionFormat stands for the formats that log a connection and nothing of its requests, as HAProxy does unless told otherwise.
const connectionFormat = "%ci:%cp [%t]"

// requestLogs returns the log of a frontend, whose block starts with the lines of its defaults.
func (r *reader) requestLogs(frontend proxy.Directive) []gen.RequestLog {
	var targets []proxy.Directive
	format := connectionFormat
	conditional := false
	for _, d := range frontend.Block {
		switch words := strings.Join(d.Words(), " "); {
		case words == "no log":
			targets = nil
		case words == "log global":
			targets = append(targets, r.global.Block...)
		case d.Name == "log":
			targets = append(targets, d)
		case d.Name == "log-format":
			format = d.Arg(0)
		case words == "option httplog", words == "option httpslog", words == "option httplog clf":
			format = ""
		case words == "option tcplog":
			format = connectionFormat
		case strings.HasSuffix(words, "option dontlog-normal"):
			conditional = d.Name != "no"
		}
	}
	var logs []gen.RequestLog
	for _, d := range targets {
		if d.Name != "log" || dropsRequests(d) {
			continue
		}
		log := gen.RequestLog{To: gen.RequestLogToElsewhere, Format: format, Conditional: conditional || slices.Contains(d.Args, "sample")}
		if slices.Contains([]string{"stdout", "stderr", "fd@1", "fd@2"}, d.Arg(0)) {
			log.To = gen.RequestLogToOutput
		} else if proxy.IsOwnSyslog(strings.TrimPrefix(d.Arg(0), "unix@")) {
			log.To = gen.RequestLogToSyslog
		}
		logs = append(logs, log)
	}
	return proxy.BestRequestLog(logs)
}

// dropsRequests reports whether a log line's level is above info, at which requests are logged.
func dropsRequests(log proxy.Directive) bool {
	levels := []string{"emerg", "alert", "crit", "err", "warning", "notice", "info", "debug"}
	first := slices.IndexFunc(log.Args, func(word string) bool { return slices.Contains(levels, word) })
	return first >= 0 && log.Arg(first) != "info" && log.Arg(first) != "debug"
}
