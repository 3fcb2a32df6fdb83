package requests

import (
	"net"
	"strconv"
	"strings"
	"time"

	"guardian/gen"
	"guardian/internal/lazy"
)

// untimed stands for a duration that was not logged. Any negative one does.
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

func otherIf(isOther bool) outcome {
	if isOther {
		return other
	}
	return notUnderstood
}

// A parser reads the lines of one log.
type parser struct {
	engine    gen.Engine
	templates []*template
	caddyUnit float64
	mixed     bool // the proxy's other messages are in the log too
	lacking   bool // one of its formats cannot be used
	zone      *time.Location

	lastStamp string // most lines have the time of the one before
	lastAt    int64
}

func newParser(log Log) *parser {
	p := &parser{engine: log.Engine, mixed: log.Mixed, zone: log.Zone, caddyUnit: second}
	for _, format := range log.Formats {
		if log.Engine == gen.EngineCaddy && format != "" {
			p.caddyUnit = unitNamed(format)
		} else if format != "" {
			t := compile(log.Engine, format)
			if t.has(status) && t.has(requestLine, target, hostAndTarget) && (log.Stream != nil || t.has(loggedAt)) {
				p.templates = append(p.templates, t)
			} else {
				p.lacking = true
			}
		}
	}
	p.templates = append(p.templates, builtIn(log.Engine)...)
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
		result = p.fields(line, r)
	}
	if result == understood && (r.status < 0 || r.status > highestStatus || !p.date(r, logged)) {
		return notUnderstood
	}
	if result == notUnderstood && p.mixed && !looksLikeRequest(line) {
		return other
	}
	return result
}

// syslogHeader finds what syslog puts before a message: perhaps a priority, a time and a host, and then the program.
var syslogHeader = lazy.Regexp(`^(?:<\d+>)?(?:[\w:.+-]+ +){0,4}[a-zA-Z][\w.-]*(?:\[\d+\])?: `)

func (p *parser) fields(line string, r *request) outcome {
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
		if *r = empty; t.read(line, r) {
			return understood
		}
	}
	return notUnderstood
}

// looksLikeRequest tells a line that was meant for an access log from a proxy's other messages.
func looksLikeRequest(line string) bool {
	return strings.Contains(line, " HTTP/") && !strings.Contains(line, `, request: "`) || strings.Contains(line, `"status"`)
}

func (p *parser) date(r *request, logged time.Time) bool {
	if !logged.IsZero() {
		r.at = logged.UnixMilli()
		return true
	}
	if r.loggedAt != p.lastStamp || r.loggedAt == "" {
		at, valid := parseStamp(r.loggedAt, p.zone)
		if !valid {
			return false
		}
		p.lastStamp, p.lastAt = r.loggedAt, at.UnixMilli()
	}
	r.at = p.lastAt
	return true
}

// layouts also fit with a fraction after the seconds.
var layouts = []string{
	"02/Jan/2006:15:04:05 -0700", time.RFC3339, "02/Jan/2006:15:04:05", "02/Jan/2006 15:04:05", "2006-01-02T15:04:05Z0700",
	"2006-01-02T15:04:05", time.DateTime, "2006-01-02 15:04:05 -0700", "2006-01-02 15:04:05Z0700", "2006/01/02 15:04:05",
}

func parseStamp(text string, zone *time.Location) (_ time.Time, valid bool) {
	if !strings.Contains(text, ":") {
		return parseEpoch(text)
	}
	for _, layout := range layouts {
		if at, err := time.ParseInLocation(layout, text, zone); err == nil {
			return at, true
		}
	}
	return time.Time{}, false
}

// parseEpoch reads seconds since 1970, or thousandths, millionths or billionths of them.
func parseEpoch(text string) (_ time.Time, valid bool) {
	const earliest, latest = 1e9, 1e10
	count, err := strconv.ParseFloat(text, 64)
	for range 4 {
		if err == nil && count >= earliest && count < latest {
			return time.UnixMilli(int64(count * 1000)), true
		}
		count /= 1000
	}
	return time.Time{}, false
}

// place gives the host that was asked for, without its port, and the target without a scheme or host.
func (r *request) place() (name, path string) {
	name, path = r.host, r.target
	if strings.HasPrefix(path, "http://") || strings.HasPrefix(path, "https://") {
		_, name, _ = strings.Cut(path, "://")
		if path = "/"; strings.Contains(name, "/") {
			name, path = name[:strings.IndexByte(name, '/')], name[strings.IndexByte(name, '/'):]
		}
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

// visitor is the client's address. A forwarded one counts only from the host's own networks, since anyone can send the header.
func (r *request) visitor() string {
	if len(r.forwardedFor) > 1 && isLocal(r.client) {
		return r.forwardedFor[strings.LastIndexAny(r.forwardedFor, ", ")+1:]
	}
	return r.client
}

// isOwn tells a probe or a check of Guardian's.
func (r *request) isOwn() bool {
	const own = "guardian"
	return len(r.agent) >= len(own) && strings.EqualFold(r.agent[:len(own)], own) && isLocal(r.visitor())
}
