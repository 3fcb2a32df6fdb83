package requests

import (
	"regexp"
	"strings"

	"guardian/gen"
	"guardian/internal/lazy"
)

// The formats that the proxies have built in.
const (
	commonFormat   = `$remote_addr $ident $remote_user [$time_local] "$request" $status $body_bytes_sent`
	combinedFormat = commonFormat + ` "$http_referer" "$http_user_agent"`
	traefikFormat  = combinedFormat + ` $count "$router" "$server" ${milliseconds}ms`
	haproxyFormat  = `%ci:%cp [%tr] %ft %b/%s %TR/%Tw/%Tc/%Tr/%Ta %ST %B %CC %CS %tsc %ac/%fc/%bc/%sc/%rc %sq/%bq %hr %hs "%r"`
)

// The units in which logs write durations, in seconds.
const (
	second      = 1
	millisecond = 1e-3
	microsecond = 1e-6
	nanosecond  = 1e-9
)

// builtInTemplates returns the formats that a proxy has built in. They are tried after a log's own, since its older lines may be
// from before the config was changed.
func builtInTemplates(engine gen.Engine) []*template {
	usual := []*template{compile(gen.EngineNginx, combinedFormat), compile(gen.EngineNginx, commonFormat)}
	switch engine {
	case gen.EngineHaproxy:
		return append([]*template{compile(engine, haproxyFormat)}, usual...)
	case gen.EngineTraefik:
		return append([]*template{compile(engine, traefikFormat)}, usual...)
	default:
		return usual
	}
}

var (
	nginxVariable   = lazy.Regexp(`\$(?:\{(\w+)\}|(\w+))`)
	apacheVariable  = lazy.Regexp(`%[<>!\d,]*(?:\{([^}]*)\})?[<>]?(\^\w\w|[a-zA-Z%])`)
	haproxyVariable = lazy.Regexp(`%(?:\([^)]*\))?(\{[^}]*\})?(\[[^\]]*\]|[a-zA-Z]+|%)`)
)

// compile reads a format in the syntax of a proxy's config.
func compile(engine gen.Engine, format string) *template {
	var variable *regexp.Regexp
	var add func(t *template, first, second string)
	switch engine {
	case gen.EngineApache:
		variable = apacheVariable()
		add = addApacheField
	case gen.EngineHaproxy:
		variable = haproxyVariable()
		add = addHAProxyField
		format = strings.NewReplacer("${HAPROXY_HTTP_LOG_FMT}", haproxyFormat, "$HAPROXY_HTTP_LOG_FMT", haproxyFormat).Replace(format)
	default:
		variable = nginxVariable()
		add = addNginxField
	}
	t := &template{}
	rest := strings.NewReplacer(`\t`, "\t", `\n`, "", `\"`, `"`).Replace(format)
	for _, match := range variable.FindAllStringSubmatch(rest, -1) {
		var text string
		text, rest, _ = strings.Cut(rest, match[0])
		t.addText(text)
		add(t, match[1], match[2])
	}
	t.addText(strings.TrimRight(rest, " "))
	return t
}

// addNginxField adds the field for a variable of nginx's, which is written as ${braced} or as $bare.
func addNginxField(t *template, braced, bare string) {
	var f field
	switch braced + bare {
	case "remote_addr":
		f.meaning = client
	case "http_x_forwarded_for", "http_x_real_ip", "http_cf_connecting_ip":
		f.meaning = forwardedFor
	case "time_local":
		f = field{meaning: loggedAt, spaces: 1}
	case "time_iso8601", "msec":
		f.meaning = loggedAt
	case "request":
		f = field{meaning: requestLine, spaces: 2}
	case "request_method":
		f.meaning = method
	case "request_uri", "uri", "document_uri":
		f.meaning = target
	case "status":
		f.meaning = status
	case "host", "http_host", "server_name":
		f.meaning = host
	case "http_user_agent":
		f.meaning = agent
	case "request_time":
		f = field{meaning: duration, unit: second}
	case "milliseconds": // only in traefikFormat
		f = field{meaning: duration, unit: millisecond}
	case "upstream_response_time":
		f = field{meaning: upstream, unit: second}
	}
	t.addField(f)
}

// addApacheField adds the field for a directive of Apache's, which is written as %{argument}letter.
func addApacheField(t *template, argument, letter string) {
	var f field
	argument = strings.ToLower(argument)
	switch letter {
	case "%":
		t.addText("%")
		return
	case "t":
		addApacheTime(t, argument)
		return
	case "h", "a":
		f.meaning = client
	case "r":
		f = field{meaning: requestLine, spaces: 2}
	case "m":
		f.meaning = method
	case "U":
		f.meaning = target
	case "s":
		f.meaning = status
	case "v", "V":
		f.meaning = host
	case "i":
		f.meaning = headerMeaning(argument)
	case "D":
		f = field{meaning: duration, unit: microsecond}
	case "T":
		f = field{meaning: duration, unit: unitNamed(argument)}
	}
	t.addField(f)
}

func addApacheTime(t *template, layout string) {
	switch {
	case layout == "":
		t.addText("[")
		t.addField(field{meaning: loggedAt})
		t.addText("]")
	case strings.HasSuffix(layout, "_frac"), layout == "%z":
		t.addField(field{})
	default:
		t.addField(field{meaning: loggedAt, spaces: strings.Count(layout, " ")})
	}
}

// unitNamed returns the unit that Apache or Caddy calls by a name, in seconds.
func unitNamed(name string) float64 {
	switch name {
	case "ms", "milli", "millis":
		return millisecond
	case "us":
		return microsecond
	case "ns", "nano", "nanos":
		return nanosecond
	}
	return second
}

func headerMeaning(name string) meaning {
	switch name {
	case "host":
		return host
	case "user-agent":
		return agent
	case "x-forwarded-for", "x-real-ip", "cf-connecting-ip":
		return forwardedFor
	}
	return ignored
}

// addHAProxyField adds the field for a variable or sample of HAProxy's. Its flags are ignored.
func addHAProxyField(t *template, _, name string) {
	var f field
	switch name {
	case "%":
		t.addText("%")
		return
	case "o": // it only sets flags for the others, and takes the space after it along
		f.meaning = captures
	case "ci":
		f.meaning = client
	case "t", "tr", "Ts":
		f.meaning = loggedAt
	case "T", "Tl", "trg", "trl":
		f = field{meaning: loggedAt, spaces: 1}
	case "r":
		f = field{meaning: requestLine, spaces: 2}
	case "HM", "[capture.req.method]":
		f.meaning = method
	case "HU", "HP", "HPO", "[capture.req.uri]":
		f.meaning = target
	case "ST":
		f.meaning = status
	case "Ta", "Tt":
		f = field{meaning: duration, unit: millisecond}
	case "Tr":
		f = field{meaning: upstream, unit: millisecond}
	case "hr", "hs":
		f.meaning = captures
	default:
		if strings.HasPrefix(name, "[") && strings.Contains(strings.ToLower(name), "host") { // such as [var(txn.host)]
			f.meaning = host
		}
	}
	t.addField(f)
}
