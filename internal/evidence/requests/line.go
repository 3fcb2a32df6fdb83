package requests

import (
	"net"
	"strings"
	"time"

	"guardian/gen"
	"guardian/internal/lazy"
)

// untimed stands for a duration that was not logged. So does any other negative duration.
const untimed = -1

const highestStatus = 999

// A request is one line of an access log. Its strings are parts of the block that was read, so clone any that is kept.
type request struct {
	at                       int64 // in Unix milliseconds
	loggedAt                 string
	client, forwardedFor     string
	method, host, target     string
	agent                    string
	status                   int
	seconds, upstreamSeconds float64
}

// An outcome is what a line turned out to be.
type outcome uint8

const (
	notUnderstood outcome = iota
	understood
	other // something else that the proxy logs
)

// otherIf returns other if the line is known to be another message of the proxy's, and otherwise notUnderstood.
func otherIf(isOther bool) outcome {
	if isOther {
		return other
	}
	return notUnderstood
}

// A parser reads the lines of one log.
type parser struct {
	engine            gen.Engine
	templates         []*template
	caddyUnit         float64
	mixed             bool // the proxy's other messages are in the log too
	hasUnusableFormat bool // one of its formats cannot be used
	zone              *time.Location

	lastStamp string // most lines have the time of the one before
	lastAt    int64
}

// newParser returns a parser for a log's own formats and the built-in ones. A format is usable if it has the status and the target,
// and in a file also the time.
func newParser(log Log) *parser {
	p := &parser{engine: log.Engine, mixed: log.Mixed, zone: log.Zone, caddyUnit: second}
	for _, format := range log.Formats {
		if format == "" {
			continue
		}
		if log.Engine == gen.EngineCaddy {
			p.caddyUnit = unitNamed(format)
			continue
		}
		t := compile(log.Engine, format)
		if t.has(status) && t.has(requestLine, target, hostAndTarget) && (log.Stream != nil || t.has(loggedAt)) {
			p.templates = append(p.templates, t)
		} else {
			p.hasUnusableFormat = true
		}
	}
	p.templates = append(p.templates, builtInTemplates(log.Engine)...)
	return p
}

// read fills in a request. A line of a stream comes with its time, and one of a file with the zero time.
func (p *parser) read(line string, logged time.Time, r *request) outcome {
	line = strings.TrimRight(strings.TrimPrefix(strings.TrimLeft(line, "\x00"), "\ufeff"), "\r\n ") // copytruncate can leave NULs
	if line == "" {
		return other
	}
	result := notUnderstood
	if strings.IndexByte(line, '\r') < 0 { // no proxy writes one, so it joins several lines
		result = p.readFields(line, r)
	}
	if result == understood {
		if r.status < 0 || r.status > highestStatus {
			return notUnderstood
		}
		isDated := p.setTime(r, logged)
		if !isDated {
			return notUnderstood
		}
	}
	if result == notUnderstood && p.mixed && !looksLikeRequest(line) {
		return other
	}
	return result
}

// syslogHeader finds what syslog puts before a message: perhaps a priority, a time and a host, and then the program.
var syslogHeader = lazy.Regexp(`^(?:<\d+>)?(?:[\w:.+-]+ +){0,4}[a-zA-Z][\w.-]*(?:\[\d+\])?: `)

// readFields fills in a request from the first format that fits a line. It does not yet parse the time.
func (p *parser) readFields(line string, r *request) outcome {
	empty := request{seconds: untimed, upstreamSeconds: untimed}
	*r = empty
	switch {
	case p.engine == gen.EngineCaddy && strings.HasSuffix(line, "}"):
		return readCaddy(line, p.caddyUnit, r)
	case p.engine == gen.EngineTraefik && line[0] == '{':
		return readTraefik(line, r)
	case p.mixed:
		line = line[len(syslogHeader().FindString(line)):]
	}
	for _, t := range p.templates {
		*r = empty
		if t.read(line, r) {
			return understood
		}
	}
	return notUnderstood
}

// looksLikeRequest reports whether a line was meant for an access log, and is not one of the proxy's other messages.
func looksLikeRequest(line string) bool {
	return strings.Contains(line, " HTTP/") && !strings.Contains(line, `, request: "`) || strings.Contains(line, `"status"`)
}

// setTime sets a request's time from logged, or else from the request's own stamp. It reports whether there was a valid one.
func (p *parser) setTime(r *request, logged time.Time) bool {
	if !logged.IsZero() {
		r.at = logged.UnixMilli()
		return true
	}
	if r.loggedAt != p.lastStamp || r.loggedAt == "" {
		at, valid := parseStamp(r.loggedAt, p.zone)
		if !valid {
			return false
		}
		p.lastStamp = r.loggedAt
		p.lastAt = at.UnixMilli()
	}
	r.at = p.lastAt
	return true
}

// hostAndPath returns the host that was asked for, without its port, and the target without a scheme or host.
func (r *request) hostAndPath() (name, path string) {
	name, path = r.host, r.target
	if strings.HasPrefix(path, "http://") || strings.HasPrefix(path, "https://") {
		_, afterScheme, _ := strings.Cut(path, "://")
		name, path, _ = strings.Cut(afterScheme, "/")
		path = "/" + path
	}
	if strings.Contains(name, ":") {
		if bare, _, err := net.SplitHostPort(name); err == nil {
			name = bare
		}
	}
	if name == "-" {
		name = ""
	}
	return strings.ToLower(name), path
}

// visitor returns the client's address. A forwarded one counts only from the host's own networks, since anyone can send the header.
func (r *request) visitor() string {
	if len(r.forwardedFor) > 1 && isLocal(r.client) {
		return r.forwardedFor[strings.LastIndexAny(r.forwardedFor, ", ")+1:]
	}
	return r.client
}

// isOwn reports whether the request is one of Guardian's probes or checks.
func (r *request) isOwn() bool {
	const own = "guardian"
	return len(r.agent) >= len(own) && strings.EqualFold(r.agent[:len(own)], own) && isLocal(r.visitor())
}
