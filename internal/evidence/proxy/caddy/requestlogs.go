package caddy

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"guardian/gen"
	"guardian/internal/evidence/proxy"
	"guardian/internal/pick"
)

// requestLogs returns the access log of a site block. One with no output goes where a global log takes it, or to standard error.
func (r *reader) requestLogs(site proxy.Directive) []gen.RequestLog {
	isLog := func(d proxy.Directive) bool { return d.Name == "log" }
	var logs []gen.RequestLog
	for _, d := range pick.Where(site.Block, isLog) {
		if !d.Has("output") {
			d = pick.First(r.options.Block, func(global proxy.Directive) bool {
				return isLog(global) && (!global.Has("include") || slices.ContainsFunc(global.Find("include").Args, takesRequests))
			})
		}
		output := d.Find("output")
		logs = append(logs, r.requestLog(output.Arg(0), output.Arg(1), d.Find("format").Find("duration_format").Arg(0))...)
	}
	return proxy.BestRequestLog(logs)
}

// takesRequests reports whether a logger's name is that of an access log.
func takesRequests(logger string) bool { return strings.HasPrefix(logger, "http.log.access") }

// requestLog returns the log for an output such as "file" or "stdout", or none for "discard".
func (r *reader) requestLog(output, file, durationFormat string) []gen.RequestLog {
	log := gen.RequestLog{To: gen.RequestLogToElsewhere}
	switch output {
	case "discard":
		return nil
	case "file":
		log = proxy.RequestLogAt(r.launch.Directory, r.replaceEnv(file))
	case "", "stdout", "stderr":
		log.To = gen.RequestLogToOutput
	}
	log.Format = durationFormat
	return []gen.RequestLog{log}
}

// jsonRequestLogs returns every log of a JSON config that takes requests, or else the default one. Their lines name the host.
func (r *reader) jsonRequestLogs(all map[string]jsonLog) (logs []gen.RequestLog) {
	isAccessLog := func(name string) bool { return slices.ContainsFunc(all[name].Include, takesRequests) }
	names := pick.Where(slices.Sorted(maps.Keys(all)), isAccessLog)
	if names == nil {
		names = []string{"default"}
	}
	for _, name := range names {
		log := all[name]
		logs = append(logs, r.requestLog(cmp.Or(log.Writer.Output, "stderr"), log.Writer.Filename, log.Encoder.DurationFormat)...)
	}
	return logs
}
