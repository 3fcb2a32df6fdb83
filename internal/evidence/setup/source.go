package setup

import (
	"cmp"
	"path"
	"regexp"
	"strings"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/lazy"
)

// scriptListens looks for the address in the source of a program.
func (r *reader) scriptListens(c call) []gen.Address {
	if !c.isScript() || c.isShellScript() {
		return nil
	}
	script, found := r.openScript(c.directory, c.path)
	if !found {
		return nil
	}
	script.text = lineComment().ReplaceAllString(script.text, "")
	address, found := script.listenAddress(c)
	if !found {
		return nil
	}
	if speaksHTTP().MatchString(script.text) && !speaksMore().MatchString(script.text) {
		address.Wire = gen.WireHTTP
	}
	return []gen.Address{address}
}

// listenAddress finds the call that listens, and follows the names in it to their values.
func (f file) listenAddress(c call) (_ gen.Address, found bool) {
	for _, pattern := range []*regexp.Regexp{listenCall(), addressPair(), runCall(), portAssignment()} {
		for _, at := range pattern.FindAllStringSubmatchIndex(f.text, limit.WorkloadAddressMatches) {
			part := func(name string) string {
				if i := pattern.SubexpIndex(name); i >= 0 && at[2*i] >= 0 {
					return f.text[at[2*i]:at[2*i+1]]
				}
				return ""
			}
			port := part("port")
			host := strings.TrimRight(part("host"), ",)")
			if options := part("options"); options != "" {
				port = firstGroup(portOption(), options)
				host = firstGroup(hostOption(), options)
			}
			if pattern == portAssignment() && !serves().MatchString(f.text) {
				continue
			}
			port = f.valueOf(port, c.variables)
			// Python's socket.listen(5) takes a backlog.
			if pattern == listenCall() && path.Ext(f.path) == ".py" && !strings.Contains(f.text, "tornado") {
				continue
			}
			if address, valid := parseListen(setting{port, f.sourceAt(at[0])}, c.directory); valid {
				host = cmp.Or(c.hostFlag("").value, f.valueOf(host, c.variables))
				if address.Socket == "" && isLocal(host) {
					address.Host, _ = listenHost(host)
				}
				return address, true
			}
		}
	}
	return gen.Address{}, false
}

// valueOf returns the value of a literal, of a variable of the environment with its default, or of a name that has one of those.
func (f file) valueOf(expression string, v variables) string {
	expression = strings.TrimSpace(expression)
	if identifier().MatchString(expression) {
		name := expression
		assignment := regexp.MustCompile(`(?:^|[^\w.])` + regexp.QuoteMeta(name) + `(?:\s*:\s*\w+)?\s*=\s*((?:\([^)\n]*\)|[^,;}\n(])+)`)
		expression = ""
		for _, match := range assignment.FindAllStringSubmatch(f.text, 1) {
			expression = match[1]
		}
		if v[name] != "" && strings.Contains(f.text, "} = process.env") {
			return v[name]
		}
	}
	if name := firstGroup(environmentLookup(), expression); v[name] != "" {
		return v[name]
	}
	expression = environmentLookup().ReplaceAllString(expression, "")
	if strings.Contains(expression, "[") && !strings.Contains(expression, "||") { // an index, as in argv[1], is no port
		return ""
	}
	return firstGroup(literal(), indexed().ReplaceAllString(expression, ""))
}

// firstGroup returns the first group that has matched anything.
func firstGroup(pattern *regexp.Regexp, text string) string {
	if match := pattern.FindStringSubmatch(text); match != nil {
		return cmp.Or(match[1:]...)
	}
	return ""
}

// argument matches one argument of a call, which may hold a call itself.
const argument = `(?:\((?:[^()\n]|\([^()\n]*\))*\)|[^,(){}\n])+`

var (
	lineComment = lazy.Regexp(`(?m)^[ \t]*(?:#|//|/?\*).*`)

	listenCall = lazy.Regexp(`\.listen\(\s*(?:\{(?P<options>[^}]*)\}|(?P<port>` + argument + `)` +
		`(?:,\s*(?P<host>["'][^"']*["']|[\w.]+\s*[,)]))?)`)
	addressPair = lazy.Regexp(`(?:Server|\.bind|create_server)\(\(\s*(?P<host>` + argument + `),\s*(?P<port>` + argument + `)\)`)
	runCall     = lazy.Regexp(`\b(?:run|run_app|serve)\((?P<options>(?:[^()]|\((?:[^()]|\([^()]*\))*\))*)\)`)
	// portAssignment matches PORT = 8000, process.env.PORT || 3000 and Sinatra's set :port, 4567.
	portAssignment = lazy.Regexp(`(?:\bPORT["'\]]*\s*(?:=|\|\||\?\?)|set :port,)\s*(?P<port>["']?\d{2,5}\b["']?)`)
	portOption     = lazy.Regexp(`\bport\s*[:=]\s*(` + argument + `)|\b(port)\b`)
	hostOption     = lazy.Regexp(`\bhost(?:name)?\s*[:=]\s*(` + argument + `)|\b(host)\b`)

	identifier        = lazy.Regexp(`^[A-Za-z_]\w*$`)
	indexed           = lazy.Regexp(`\[\d+\]`)
	literal           = lazy.Regexp(`["']([^"']*)["']|(?:^|[^\w.])(\d{2,5})\b`)
	environmentLookup = lazy.Regexp(`env\.([A-Z_]+)|(?:getenv|environ(?:\.get)?|env(?:\.get)?|ENV(?:\.fetch)?)[(\[]["'](\w+)["']\]?`)

	serves     = lazy.Regexp(`(?i)listen|serve|sinatra|\.run\(`)
	speaksHTTP = lazy.Regexp(`["'](?:node:)?(?:http|express|fastify|koa|hono|sinatra|webrick)["']|HTTPServer|\b(?:Flask|FastAPI)\(|aiohttp`)
	speaksMore = lazy.Regexp(`["'](?:node:)?(?:https|http2|net|tls)["']|grpc|ssl_context|wrap_socket|ssl_certfile|socket\.socket\(`)
)
