package apache

import (
	"slices"
	"strings"

	"guardian/gen"
	"guardian/internal/evidence/proxy"
)

// requestLogs returns the access log of a virtual host, which is the main server's unless it names any.
func (r *reader) requestLogs(main, host proxy.Directive) []gen.RequestLog {
	formats := map[string]string{} // by nickname. That of TransferLog has none.
	for _, d := range slices.Concat(main.Block, host.Block) {
		if d.Name == "logformat" {
			formats[strings.ToLower(d.Arg(1))] = d.Arg(0)
		}
	}
	if !host.Has("customlog") && !host.Has("transferlog") {
		host = main
	}
	var logs []gen.RequestLog
	for _, d := range host.Block {
		if d.Name != "customlog" && d.Name != "transferlog" || d.Arg(0) == "/dev/null" {
			continue
		}
		log := proxy.RequestLogAt(r.serverRoot, d.Arg(0))
		log.Format = d.Arg(1)
		if !strings.Contains(log.Format, "%") { // it is a nickname
			log.Format = formats[strings.ToLower(d.Arg(1))]
		}
		log.Conditional = d.Arg(2) != ""
		logs = append(logs, log)
	}
	return proxy.BestRequestLog(logs, "%D", "%T", "}T")
}
