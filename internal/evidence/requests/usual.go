package requests

import (
	"cmp"
	"fmt"
	"strings"
	"time"
)

// InUsualFormat returns a function that rewrites a request in one of a log's own formats as nginx's combined format has it, so
// that triage's reader of logs knows it. If sites share the log, the host comes first. Other lines stay as they are.
func InUsualFormat(log Log) func(line string, logged time.Time) string {
	const stampLayout = "02/Jan/2006:15:04:05 -0700"
	p := newParser(log)
	p.templates = p.templates[:len(p.templates)-len(builtInTemplates(log.Engine))]
	escape := strings.NewReplacer(`"`, "%22", " ", "%20").Replace
	return func(line string, logged time.Time) string {
		var r request
		if len(p.templates) == 0 {
			return line
		}
		if result := p.read(line, logged, &r); result != understood {
			return line
		}
		host, path := r.hostAndPath()
		prefix := ""
		if host != "" && len(log.Sites) > 1 {
			prefix = escape(host) + ":0 "
		}
		agent := "-"
		if r.isOwn() {
			agent = "guardian"
		}
		// The client is left out, since triage has no use for it.
		return fmt.Sprintf(`%s0.0.0.0 - - [%s] "%s %s HTTP/1.1" %03d 0 "-" "%s"`,
			prefix, time.UnixMilli(r.at).UTC().Format(stampLayout), escape(cmp.Or(r.method, "GET")), escape(path), r.status, agent)
	}
}
