package nginx

import (
	"path"
	"slices"
	"strings"

	"guardian/gen"
	"guardian/internal/evidence/proxy"
	"guardian/internal/pick"
)

// readLogFormats reads the log_format directives of an http block, by name.
func (r *reader) readLogFormats(http proxy.Directive) {
	r.logFormats = map[string]string{}
	for _, d := range http.Block {
		if d.Name == "log_format" && len(d.Args) > 1 {
			parts := pick.Where(d.Args[1:], func(part string) bool { return !strings.HasPrefix(part, "escape=") })
			r.logFormats[d.Arg(0)] = strings.Join(parts, "")
		}
	}
}

// defaultRequestLog returns the access log of a config that names none. Its path is compiled into nginx, so it is inferred from the
// layout.
func (r *reader) defaultRequestLog() []gen.RequestLog {
	file := path.Join(r.prefix, "logs/access.log")
	if r.prefix == "/usr/share/nginx" || r.prefix == "/etc/nginx" {
		file = "/var/log/nginx/access.log"
	}
	return []gen.RequestLog{{To: gen.RequestLogToFile, File: file}}
}

// ownRequestLog returns the access log of a block itself, which is the outer one unless the block names any.
func (r *reader) ownRequestLog(block proxy.Directive, outer []gen.RequestLog) []gen.RequestLog {
	if !block.Has("access_log") {
		return outer
	}
	var logs []gen.RequestLog
	for _, d := range pick.Where(block.Block, func(d proxy.Directive) bool { return d.Name == "access_log" }) {
		if d.Arg(0) == "off" {
			return nil
		}
		if d.Arg(0) == "/dev/null" {
			continue
		}
		log := proxy.RequestLogAt(r.prefix, d.Arg(0))
		log.Format = r.logFormats[d.Arg(1)]
		log.Conditional = slices.ContainsFunc(d.Args, func(argument string) bool { return strings.HasPrefix(argument, "if=") })
		logs = append(logs, log)
	}
	return proxy.BestRequestLog(logs, "request_time")
}

// requestLogs returns the access logs of a server or a location, and of the locations in it.
func (r *reader) requestLogs(block proxy.Directive, outer []gen.RequestLog) []gen.RequestLog {
	logs := slices.Clone(r.ownRequestLog(block, outer))
	for _, d := range block.Block {
		if d.Name == "location" || d.Name == "if" {
			logs = append(logs, r.requestLogs(d, nil)...)
		}
	}
	return pick.Distinct(logs)
}
