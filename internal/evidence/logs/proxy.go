package logs

import (
	"cmp"
	"net"
	"strconv"
	"strings"

	"guardian/gen"
)

// What nginx and Apache put before the words of a FastCGI backend.
const (
	nginxRelay  = `FastCGI sent in stderr: "`
	apacheRelay = "AH01071: Got error '"
)

// readProxyError reads a line of nginx's or Apache's error log that is about a request.
func readProxyError(first *line, next *cursor) (record, bool) {
	if first.level == "" || first.nested || first.text[0] != '[' {
		return record{}, false
	}
	found := first.record
	levelWord, message, _ := strings.Cut(found.text, " ")
	if strings.Contains(levelWord, ":") && first.stamp.found() {
		return readApacheError(found, message)
	}
	relays := strings.HasPrefix(message, nginxRelay)
	if relays {
		found.text = joinRelayedLines(found.text, next)
	}
	found.text, found.request = cutNginxRequest(found.text)
	if relays {
		_, said, _ := strings.Cut(found.text, nginxRelay)
		if end := strings.LastIndex(said, `" while `); end >= 0 {
			said = said[:end]
		}
		found.takeRelayedMessage(said)
	}
	return found, found.request != nil
}

// joinRelayedLines joins a backend's lines, which nginx logs as they come, up to the one that names the client.
func joinRelayedLines(text string, next *cursor) string {
	lines := []string{text}
	for l := next.peek(0); l != nil && !l.hasHeader() && !strings.Contains(next.last.text, ", client: "); l = next.peek(0) {
		lines = append(lines, next.take(l).text)
	}
	return strings.Join(lines, "\n")
}

// readApacheError returns the record for a line of Apache's error log. The message is the line without its level.
func readApacheError(found record, message string) (record, bool) {
	message, _, _ = strings.Cut(message, ", referer") // a stranger controls it
	// Apache escapes the ends of lines.
	if said, relays := strings.CutPrefix(message, apacheRelay); relays {
		found.takeRelayedMessage(strings.ReplaceAll(strings.TrimSuffix(said, "'"), `\n`, "\n"))
		return found, true
	}
	if strings.HasPrefix(message, "PHP ") {
		return mostSevere(strings.ReplaceAll(message, `\n`, "\n")), true
	}
	found.text, _, _ = strings.Cut(found.text, ", referer")
	return found, true
}

// takeRelayedMessage replaces the record with the most severe of the messages that a proxy passed on from its backend.
func (r *record) takeRelayedMessage(said string) {
	request := cmp.Or(r.request, &gen.LoggedRequest{})
	request.Relayed = true
	messages, fromPHP := strings.CutPrefix(said, "PHP message: ")
	messages = strings.NewReplacer("; PHP message: ", "\n", "PHP message: ", "\n").Replace(messages)
	own := mostSevere(messages)
	for line := range strings.Lines(messages) { // a warning often has the reason for the fatal error that follows it
		if strings.HasPrefix(line, "PHP Warning") && !strings.Contains(line, own.text) {
			own.addDetail(line)
		}
	}
	if !fromPHP { // such as "Primary script unknown"
		own.level = cmp.Or(own.level, r.level)
	}
	if own.text != "" {
		*r = own
	}
	r.request = request
}

// cutNginxRequest splits a message from the ", client: ..., request: ..." that follows it.
//
// A stranger writes the request, the host and the referrer, and so can imitate those fields. They are therefore read strictly in
// nginx's order, and not at all if they seem to come twice.
func cutNginxRequest(text string) (string, *gen.LoggedRequest) {
	message, fields, found := strings.Cut(text, ", client: ")
	if !found || !strings.Contains(fields, ", server: ") {
		return text, nil
	}
	request := &gen.LoggedRequest{}
	_, fields, found = strings.Cut(fields, `, request: "`)
	if !found || strings.Contains(fields, ", client: ") {
		return message, request
	}
	requestLine, fields, _ := strings.Cut(fields, `", `)
	_, request.Path, _ = cutRequestLine(strings.TrimSuffix(requestLine, `"`))
	cutField := func(name string) (value string) {
		if rest, has := strings.CutPrefix(fields, name+`: "`); has {
			value, fields, _ = strings.Cut(rest, `", `)
		}
		return strings.TrimSuffix(value, `"`)
	}
	cutField("subrequest")
	request.Upstream = nginxUpstream(cutField("upstream"))
	request.Host = hostOf(cutField("host"))
	return message, request
}

// nginxUpstream reads "http://127.0.0.1:8000/path" and "fastcgi://unix:/run/php.sock:".
func nginxUpstream(url string) *gen.Address {
	scheme, rest, found := strings.Cut(url, "://")
	if !found {
		return nil
	}
	var address *gen.Address
	if socket, is := strings.CutPrefix(rest, "unix:"); is {
		socket, _, _ = strings.Cut(socket, ":")
		address = &gen.Address{Socket: socket}
	} else {
		hostAndPort, _, _ := strings.Cut(rest, "/")
		address = tcpAddress(hostAndPort)
		if address == nil { // the name of a group with no live server
			return nil
		}
	}
	address.Wire = gen.WireOther
	if scheme == "http" || scheme == "https" || scheme == "fastcgi" {
		address.Wire = gen.Wire(scheme)
	}
	return address
}

// dialledAddress reads the address in Go's "dial tcp 127.0.0.1:8000: ..." or "dial unix /run/app.sock: ...".
func dialledAddress(text string) *gen.Address {
	if _, rest, found := strings.Cut(text, "dial unix "); found {
		socket, _, _ := strings.Cut(rest, ": ")
		return &gen.Address{Socket: socket}
	}
	_, rest, _ := strings.Cut(text, "dial tcp ")
	hostAndPort, _, _ := strings.Cut(rest, ": ")
	return tcpAddress(hostAndPort)
}

func tcpAddress(hostAndPort string) *gen.Address {
	host, digits, _ := net.SplitHostPort(hostAndPort)
	port, err := strconv.ParseUint(digits, 10, 16)
	if err != nil {
		return nil
	}
	return &gen.Address{Host: host, Port: int64(port)}
}
