package collect

import (
	"context"
	"time"

	"guardian/gen"
	"guardian/internal/evidence/requests"
	"guardian/internal/pick"
)

// usualFormat gives a function that rewrites the lines of one of a proxy's access logs in the format that package logs knows.
// The log is a file, or the proxy's output if the name is empty. The function is nil if the config sets no format for it.
func (l *loader) usualFormat(ctx context.Context, m *mappedWorkload, file string) func(line string, logged time.Time) string {
	if m.Workload == nil || m.Proxy == nil || (m.Engine != gen.EngineNginx && m.Engine != gen.EngineApache) {
		return nil
	}
	log := requests.Log{Engine: m.Engine}
	for _, site := range m.Proxy.Sites {
		for _, written := range site.RequestLogs {
			// The official images link their log files to the output.
			if written.Format != "" && (written.File == file || file == "") {
				log.Formats = append(log.Formats, written.Format)
				log.Sites = append(log.Sites, requests.Site{})
			}
		}
	}
	if log.Formats == nil {
		return nil
	}
	log.Formats = pick.Distinct(log.Formats)
	log.Zone = l.zoneOf(ctx, m)
	return requests.InUsualFormat(log)
}
