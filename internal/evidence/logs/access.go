package logs

import (
	"cmp"
	"net"
	"strings"

	"guardian/gen"
)

// readAccess reads a line of an access log. Its message is only the method, the path and the status, since a stranger wrote the
// rest and could make it read like an error.
func (l *line) readAccess() bool {
	before, rest, quoted := strings.Cut(l.text, `"`)
	if !quoted {
		return false
	}
	requestLine, after, _ := strings.Cut(rest, `"`)
	method, path, isRequest := cutRequestLine(requestLine)
	found := stampInAccessPrefix(before)
	status, hasStatus := leadingStatus(after)
	request := gen.LoggedRequest{Path: path, Status: int64(status)}
	switch {
	case hasStatus && !found.found() && isErrorLevel(levelIn(before)): // an error that only mentions a request
		return false
	case hasStatus && (isRequest || found.found()): // what a scanner sends need not be a request
		request.Host = virtualHost(before)
		request.Own = isOwnAgent(userAgent(after))
		l.text = accessMessage(method, path, after[1:4])
	case found.found() && !hasStatus && (isRequest || requestLine == "<BADREQ>"):
		if !l.readHAProxyFields(before, method, &request) {
			return false
		}
	default:
		return false
	}
	l.stamp = cmp.Or(l.stamp, found)
	l.level = gen.JournalEntryLevelInfo
	l.request = new(request)
	l.complete = true
	return true
}

// accessMessage returns the message of a record for a request, such as "GET /cart 502".
func accessMessage(method, path, status string) string {
	return cmp.Or(method, "-") + " " + cmp.Or(path, "-") + " " + status
}

// cutRequestLine reads "GET /path?query HTTP/1.1".
func cutRequestLine(text string) (method, path string, ok bool) {
	method, rest, _ := strings.Cut(text, " ")
	switch method {
	case "GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS", "CONNECT", "PROPFIND", "REPORT":
		target, _, _ := strings.Cut(rest, " ")
		return method, pathOf(target), true
	}
	return "", "", false
}

// pathOf returns the path of a request's target, without the query, scheme and host.
func pathOf(target string) string {
	target, _, _ = strings.Cut(target, "?")
	if hasAnyPrefix(target, "http://", "https://") {
		_, rest, _ := strings.Cut(target, "://")
		_, path, _ := strings.Cut(rest, "/")
		return "/" + path
	}
	return target
}

// hostOf returns the name in a Host header, in lower case and without the port.
func hostOf(header string) string {
	if host, _, err := net.SplitHostPort(header); err == nil {
		header = host
	}
	return strings.ToLower(strings.Trim(header, "[]"))
}

// isOwnAgent reports whether a User-Agent is that of Guardian's probes and checks.
func isOwnAgent(agent string) bool {
	const own = "guardian"
	return len(agent) >= len(own) && strings.EqualFold(agent[:len(own)], own)
}

// leadingStatus reads a space and a status of three digits at the start of a text.
func leadingStatus(text string) (status int, ok bool) {
	s := scanner{rest: text}
	ok = s.skip(" ") && s.numberInto(&status, 3, 3)
	return status, ok
}

// stampInAccessPrefix finds the stamp among the words before the request. PHP-FPM writes it without brackets.
func stampInAccessPrefix(text string) writtenTime {
	for rest, more := text, true; more; _, rest, more = strings.Cut(rest, " ") {
		if found, _, ok := cutStamp(strings.TrimPrefix(rest, "[")); ok {
			return found
		}
	}
	return writtenTime{}
}

// virtualHost reads the "example.com:443" that comes before the client's address in the format vhost_combined.
func virtualHost(before string) string {
	first, rest, _ := strings.Cut(before, " ")
	client, rest, _ := strings.Cut(rest, " ")
	if client == "-" || !strings.HasPrefix(rest, "- ") || strings.HasSuffix(first, ":") || !strings.ContainsAny(client, ".:") {
		return ""
	}
	return hostOf(first)
}

// userAgent returns the second quoted field after the request, which follows the referrer.
func userAgent(after string) string {
	_, rest, _ := strings.Cut(after, `" "`)
	return rest
}

// readHAProxyFields reads what the format httplog has between its stamp and the request:
//
//	frontend backend/server 0/0/0/1/1 200 75 - - ---- 1/1/0/0/0 0/0 {captured|headers}
func (l *line) readHAProxyFields(before, method string, request *gen.LoggedRequest) bool {
	const server, timers, status, termination = 1, 2, 3, 7
	_, rest, _ := strings.Cut(before, "] ")
	fields := strings.Fields(rest)
	if len(fields) <= termination || strings.Count(fields[timers], "/") != 4 {
		return false
	}
	code, _ := leadingStatus(" " + fields[status])
	request.Status = int64(code)
	_, captured, _ := strings.Cut(rest, "{")
	for header := range strings.SplitSeq(captured, "|") {
		request.Own = request.Own || isOwnAgent(header)
	}
	l.text = accessMessage(method, request.Path, fields[status]) + " " + fields[server] + " " + fields[termination]
	return true
}
