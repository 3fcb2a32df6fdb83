package logs

import (
	"cmp"
	"strconv"
	"strings"

	"guardian/gen"
)

// fields are the values in a line of JSON or logfmt, whatever its logger calls them.
type fields struct {
	time, level, message, err, stack  string
	method, path, host, status, agent string
	others                            []string // as key=value
}

// set stores a value under its key's field. If a field comes twice, the first value counts.
func (f *fields) set(key, value string) {
	if field := f.fieldFor(key); field != nil {
		*field = cmp.Or(*field, value)
	} else if value != "" && belongsInDetail(key) {
		f.others = append(f.others, key+"="+value)
	}
}

// fieldFor returns the field that a logger's key stands for, or nil.
func (f *fields) fieldFor(key string) *string {
	switch key {
	case "time", "ts", "timestamp", "@timestamp", "@t", "t", "t.$date", "datetime", "asctime", "Timestamp", "time_iso8601", "time_local":
		return &f.time
	case "level", "lvl", "severity", "levelname", "level_name", "log.level", "s", "@l", "LogLevel", "Level", "error_severity":
		return &f.level
	case "msg", "message", "event", "@m", "@mt", "Message", "log":
		return &f.message
	case "error", "err", "err.message", "error.message", "exception.message", "context.exception.message",
		"attr.error", "attr.error.errmsg", "attr.errmsg", "attr.error.what":
		return &f.err
	case "stack", "err.stack", "error.stack", "error.stack_trace", "stack_trace", "stacktrace", "exc_info", "exception", "Exception", "@x":
		return &f.stack
	case "method", "request.method", "RequestMethod", "req.method", "request_method":
		return &f.method
	case "uri", "request.uri", "RequestPath", "req.url", "request_uri":
		return &f.path
	case "request.host", "RequestHost", "req.headers.host", "http_host":
		return &f.host
	case "status", "DownstreamStatus", "res.statusCode":
		return &f.status
	case "request.headers.User-Agent", "request_User-Agent", "req.headers.user-agent", "http_user_agent", "user_agent":
		return &f.agent
	}
	return nil
}

// belongsInDetail reports whether a further field goes in a record's detail. Top-level fields and those of the error do, and a
// request's headers do not.
func belongsInDetail(key string) bool {
	switch key {
	case "pid", "hostname", "caller", "v", "err_id", "err_trace", "duration":
		return false
	}
	return !strings.Contains(key, ".") || hasAnyPrefix(key, "err.", "error.", "attr.")
}

// record returns the record that the fields describe. If none of them holds a message, the whole line is the message.
func (f *fields) record(whole string) record {
	found := record{level: f.levelOf()}
	status, _ := strconv.ParseUint(f.status, 10, 10)
	if f.method != "" && f.path != "" {
		found.request = &gen.LoggedRequest{Path: pathOf(f.path), Host: hostOf(f.host), Own: isOwnAgent(f.agent)}
		if status != 0 && f.isAccess() {
			found.request.Status = int64(status)
			found.text = accessMessage(f.method, found.request.Path, f.status)
			found.level = gen.JournalEntryLevelInfo
			return found
		}
	}

	message := found.statementIn(f.message)
	problem := found.statementIn(f.err)
	if thrown := found.statementIn(f.stack); strings.Contains(thrown, problem) || problem == "" {
		problem = cmp.Or(thrown, problem)
	}
	switch {
	case strings.Contains(message, problem):
		found.text = cmp.Or(message, whole)
	case strings.Contains(problem, message):
		found.text = problem
	default:
		found.text = message + ": " + problem
	}
	if found.request != nil {
		found.request.Upstream = dialledAddress(found.text)
	} else if f.path != "" {
		f.others = append(f.others, "uri="+f.path)
	}
	if found.request == nil && f.status != "" {
		f.others = append(f.others, "status="+f.status)
	}
	found.addDetail(strings.Join(f.others, " "))
	return found
}

// isAccess reports whether the line is from an access log. A status does not show that, since Caddy's errors have one too.
func (f *fields) isAccess() bool {
	return f.err == "" && f.stack == "" && (f.message == "" || f.message == "handled request" || !isErrorLevel(f.levelOf()))
}

// statementIn returns the line of a field's value that states the error. If the value has several lines, the rest go in the record's
// detail.
func (r *record) statementIn(value string) string {
	value = strings.TrimSpace(withoutColour(value))
	if !strings.Contains(value, "\n") {
		return value
	}
	inner := mostSevere(value)
	r.trace = r.trace || inner.trace
	r.level = cmp.Or(r.level, inner.level)
	r.addDetail(inner.detail)
	if inner.trace || inner.text == "" {
		return strings.TrimSpace(inner.text)
	}
	first, rest, _ := strings.Cut(value, "\n")
	if inner.detail == "" {
		r.addDetail(rest)
	}
	return strings.TrimSpace(first)
}

// levelOf reads a level's name, MongoDB's letter, or the number of pino or Monolog.
func (f *fields) levelOf() gen.JournalEntryLevel {
	switch f.level {
	case "I", "D", "D1", "D2", "10", "20", "30", "100", "200", "250":
		return gen.JournalEntryLevelInfo
	case "W", "40", "300":
		return gen.JournalEntryLevelWarning
	case "E", "50", "400":
		return gen.JournalEntryLevelError
	case "F", "60", "500", "550", "600":
		return gen.JournalEntryLevelFatal
	}
	return levelNamed(f.level)
}
