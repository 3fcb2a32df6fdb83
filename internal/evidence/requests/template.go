package requests

import (
	"net/netip"
	"strconv"
	"strings"
)

// A meaning is what a field of a format holds.
type meaning uint8

const (
	ignored meaning = iota
	client
	forwardedFor
	loggedAt
	requestLine
	method
	target
	hostAndTarget
	status
	host
	agent
	duration
	upstream
	captures // HAProxy's headers in braces, which are absent unless its config captures some
)

// A field is one variable of a format, and the fixed text after it.
type field struct {
	meaning   meaning
	unit      float64 // of a duration, in seconds
	spaces    int     // how many its value holds
	textAfter string
}

// A template reads the lines of one format. It serves formats that spell out JSON as well, since their keys are fixed text.
type template struct {
	start  string
	fields []field
}

// addText appends fixed text to the format.
func (t *template) addText(text string) {
	switch last := len(t.fields) - 1; {
	case last < 0:
		t.start += text
	case t.fields[last].meaning == captures && t.fields[last].textAfter == "": // the space is absent with them
		t.fields[last].textAfter = strings.TrimPrefix(text, " ")
	default:
		t.fields[last].textAfter += text
	}
}

// addField appends a field. It joins the field to the one before if no text is between them, as in $uri$is_args$args.
func (t *template) addField(f field) {
	last := len(t.fields) - 1
	switch {
	case last < 0 || t.fields[last].textAfter != "" || t.fields[last].meaning == captures:
		t.fields = append(t.fields, f)
	case t.fields[last].meaning == host && f.meaning == target:
		t.fields[last].meaning = hostAndTarget
	case t.fields[last].meaning == ignored:
		t.fields[last] = f
	}
}

// has reports whether the format has a field with any of the meanings.
func (t *template) has(meanings ...meaning) bool {
	for _, f := range t.fields {
		for _, m := range meanings {
			if f.meaning == m {
				return true
			}
		}
	}
	return false
}

// read fills in a request. Text after the format's end is allowed, since operators add their fields there.
func (t *template) read(line string, r *request) bool {
	rest, fits := strings.CutPrefix(line, t.start)
	for i := 0; fits && i < len(t.fields); i++ {
		f := &t.fields[i]
		if f.meaning == captures {
			rest = strings.TrimPrefix(skipCaptures(rest), f.textAfter)
			continue
		}
		end := f.end(rest)
		if end < 0 {
			return false
		}
		fits = f.meaning == ignored || f.set(r, strings.Trim(rest[:end], `"`))
		rest = rest[end+len(f.textAfter):]
	}
	return fits
}

// skipCaptures returns a text without the {captured headers} at its start.
func skipCaptures(text string) string {
	if !strings.HasPrefix(text, "{") {
		return text
	}
	_, rest, _ := strings.Cut(text, "}")
	return strings.TrimPrefix(rest, " ")
}

// end finds where a field's value ends in the rest of a line, or gives -1.
func (f *field) end(text string) int {
	if f.textAfter == "" {
		return len(text)
	}
	for from := f.shortest(text); ; {
		at := strings.Index(text[from:], f.textAfter)
		if at < 0 {
			return -1
		}
		at += from
		// nginx lists its tries as "0.1, 0.2" and "0.1 : 0.2".
		inList := f.textAfter == " " && at > 0 &&
			(text[at-1] == ',' || strings.HasPrefix(text[at:], " : ") || strings.HasSuffix(text[:at], " :"))
		if !inList && (f.textAfter[0] != '"' || !isEscaped(text, at)) {
			return at
		}
		from = at + 1
	}
}

// shortest returns how many bytes of a text surely belong to the field, even if they hold the text that ends it.
func (f *field) shortest(text string) (length int) {
	switch {
	case f.textAfter[0] == '"':
	case strings.HasPrefix(text, `"`): // HAProxy adds quotes by a flag
		return 1 + strings.IndexByte(text[1:], '"') + 1
	case f.meaning == client && f.textAfter == ":": // an IPv6 address before a port
		word, _, _ := strings.Cut(text, " ")
		return max(0, strings.LastIndexByte(word, ':'))
	case f.textAfter[0] == ' ':
		for range f.spaces {
			length += strings.IndexByte(text[length:], ' ') + 1
		}
	}
	return length
}

// isEscaped reports whether an odd number of backslashes comes before the byte at an index.
func isEscaped(text string, at int) bool {
	return (at-len(strings.TrimRight(text[:at], `\`)))%2 == 1
}

// set stores a field's value in a request, and reports whether the value is one that the field can hold.
func (f *field) set(r *request, value string) bool {
	switch f.meaning {
	case client:
		r.client = value
	case forwardedFor:
		r.forwardedFor = value
	case loggedAt:
		if r.loggedAt == "" {
			r.loggedAt = value
		}
	case requestLine:
		r.method, value, _ = strings.Cut(value, " ")
		r.target, _, _ = strings.Cut(value, " ")
	case method:
		r.method = value
	case target:
		if r.target == "" { // a later one may have been rewritten
			r.target = value
		}
	case hostAndTarget:
		r.target = "http://" + value
	case status:
		return r.setStatus(value)
	case host:
		if r.host == "" || r.host == "-" || r.host == "_" {
			r.host = value
		}
	case agent:
		r.agent = value
	case duration:
		r.seconds = max(r.seconds, sumOfTimes(value, f.unit))
	case upstream:
		r.upstreamSeconds = max(r.upstreamSeconds, sumOfTimes(value, f.unit))
	case ignored, captures:
	}
	return true
}

func (r *request) setStatus(value string) bool {
	value, _, _ = strings.Cut(value, " ")
	if value == "-1" || value == "-" || value == "0" { // the client left before there was an answer
		r.status = 0
		return true
	}
	code, err := strconv.Atoi(value)
	r.status = code
	return err == nil && len(value) == 3 && code >= 0
}

// sumOfTimes adds up a list of durations, in seconds. It is untimed if there is none, as for "-" and HAProxy's -1.
func sumOfTimes(text string, unit float64) float64 {
	const implausible = 1e15
	sum := float64(untimed)
	for rest, more := text, true; more; {
		var word string
		word, rest, more = strings.Cut(rest, " ")
		if word == "-" || word == ":" || word == "" {
			continue
		}
		if value, err := strconv.ParseFloat(strings.TrimSuffix(word, ","), 64); err == nil && value >= 0 && value < implausible {
			sum = max(sum, 0) + value*unit
		}
	}
	return sum
}

// isLocal reports whether an address is of this host or its private networks. It is also true if there is no address.
func isLocal(address string) bool {
	ip, err := netip.ParseAddr(address)
	return err != nil || ip.Unmap().IsLoopback() || ip.Unmap().IsPrivate()
}
