package setup

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/lazy"
)

// A webServer is a program that certainly speaks HTTP. Its lists are separated by spaces.
type webServer struct {
	programs      string
	verbs         string // if it has any, it serves only with one of these arguments
	bindFlags     string // beside the usual ones
	hostFlags     string
	portFlags     string
	hostVariables string
	portVariables string
	operand       bool // an argument without a flag may be its address
	host, port    string
}

const loopback = "127.0.0.1"

var webServers = []webServer{
	{programs: "gunicorn gunicorn.app.wsgiapp", bindFlags: "-b", host: loopback, port: "8000"},
	{programs: "uvicorn", hostVariables: "UVICORN_HOST", portVariables: "UVICORN_PORT", host: loopback, port: "8000"},
	{programs: "fastapi", verbs: "run", portVariables: "PORT", port: "8000"},
	{programs: "fastapi", verbs: "dev", portVariables: "PORT", host: loopback, port: "8000"},
	{programs: "hypercorn", bindFlags: "-b", host: loopback, port: "8000"},
	{programs: "daphne", bindFlags: "-u", hostFlags: "-b", portFlags: "-p", host: loopback, port: "8000"},
	{programs: "waitress waitress-serve", port: "8080"},
	{programs: "granian", hostVariables: "GRANIAN_HOST", portVariables: "GRANIAN_PORT", host: loopback, port: "8000"},
	{
		programs: "flask", verbs: "run", hostFlags: "-h", portFlags: "-p",
		hostVariables: "FLASK_RUN_HOST", portVariables: "FLASK_RUN_PORT", host: loopback, port: "5000",
	},
	{programs: "manage.py django-admin django", verbs: "runserver runserver_plus", operand: true, host: loopback, port: "8000"},
	{programs: "http.server SimpleHTTPServer", hostFlags: "-b", operand: true, port: "8000"},
	{programs: "streamlit", verbs: "run", hostFlags: "--server.address", portVariables: "STREAMLIT_SERVER_PORT", port: "8501"},
	{programs: "uwsgi", verbs: "--http --http-socket --http11-socket --https --https-socket"},
	{programs: "puma", bindFlags: "-b", portFlags: "-p", portVariables: "PORT", port: "9292"},
	{programs: "unicorn unicorn_rails", bindFlags: "-l", hostFlags: "-o", portFlags: "-p", port: "8080"},
	{programs: "thin", verbs: "start server", bindFlags: "-S", hostFlags: "-a", portFlags: "-p", port: "3000"},
	{programs: "rackup", hostFlags: "-o", portFlags: "-p", port: "9292"},
	{
		programs: "rails", verbs: "s server", hostFlags: "-b --binding", portFlags: "-p",
		hostVariables: "BINDING", portVariables: "PORT", port: "3000",
	},
	{programs: "php", verbs: "-S", bindFlags: "-S"},
	{
		programs: "artisan", verbs: "serve octane:start octane:swoole octane:roadrunner octane:frankenphp",
		hostVariables: "SERVER_HOST", portVariables: "SERVER_PORT OCTANE_PORT", host: loopback, port: "8000",
	},
	{programs: "busybox", verbs: "httpd", bindFlags: "-p", port: "80"},
	{programs: "lighttpd", port: "80"},
	{programs: "next", verbs: "start dev", hostFlags: "-H", portFlags: "-p", portVariables: "PORT", port: "3000"},
	{programs: "next-server", portVariables: "PORT", port: "3000"},
	{programs: "nuxt nuxi", verbs: "start preview", portFlags: "-p", hostVariables: "HOST", portVariables: "NITRO_PORT PORT", port: "3000"},
	{programs: "http-server", hostFlags: "-a", portFlags: "-p", portVariables: "PORT", port: "8080"},
}

// webServer returns the known web server that a call runs.
func (c call) webServer() (_ webServer, found bool) {
	if c.program == "httpd" && c.isBusyboxHTTPD() {
		return webServer{bindFlags: "-p", port: "80"}, true
	}
	for _, server := range webServers {
		if isOneOf(c.program, server.programs) && (server.verbs == "" || c.has(server.verbs) || c.flags(server.verbs) != nil) {
			return server, true
		}
	}
	return webServer{}, false
}

// isBusyboxHTTPD reports whether an httpd is BusyBox's. It goes by the flags: Apache's httpd has no -p, and its -f takes a file.
func (c call) isBusyboxHTTPD() bool {
	return c.flags("-p -h") != nil || c.has("-fv -vf -fp -vv") || c.has("-f") && (c.flags("-f") == nil || isFlag(c.flag("-f").value))
}

// webListens returns where a known server listens. Its flags win over its config, and that over its variables and defaults.
func (r *reader) webListens(c call, server webServer) []gen.Address {
	isGunicorn := strings.HasPrefix(c.program, "gunicorn")
	if isGunicorn && c.flags("-b --bind") == nil {
		c = c.withFlags(c.variables["GUNICORN_CMD_ARGS"])
	}
	host := cmp.Or(c.hostFlag(server.hostFlags), c.variables.first(server.hostVariables), setting{value: server.host})
	if addresses := c.flagListens(server, host.value); addresses != nil {
		return addresses
	}
	if c.inheritsSocket() {
		return nil
	}
	if addresses, named := r.configuredListens(c); named {
		return addresses
	}
	port := c.variables.first(server.portVariables)
	if isGunicorn && c.variables["PORT"] != "" {
		host = setting{}
		port = c.variables.first("PORT")
	}
	if port.value == "" && c.hidesFlags() {
		return nil
	}
	return hostAndPort(host.value, cmp.Or(port, setting{server.port, sourceDefault}))
}

// inheritsSocket reports whether a server is handed its socket, or told an address that cannot be made out.
func (c call) inheritsSocket() bool {
	return c.variables["LISTEN_FDS"] != "" || c.flags("--fd --uds") != nil || slices.ContainsFunc(c.arguments, func(word string) bool {
		return strings.Contains(word, "fd://") || strings.Contains(word, unknown)
	})
}

// hidesFlags reports whether a title has replaced the flags, so that the default may not hold.
func (c call) hidesFlags() bool {
	return c.isRetitled() || c.program == "next-server"
}

// configuredListens returns the addresses in the config of a server that may have them there. named reports whether the config may
// set the address, which is also so if it cannot be read or computes the address.
func (r *reader) configuredListens(c call) (_ []gen.Address, named bool) {
	var name string
	var pattern *regexp.Regexp
	switch c.program {
	case "gunicorn", "gunicorn.app.wsgiapp":
		name = cmp.Or(strings.TrimPrefix(c.flag("-c --config").value, "file:"), "gunicorn.conf.py")
		pattern = gunicornBind()
	case "hypercorn":
		name = strings.TrimPrefix(c.flag("-c --config").value, "file:")
		pattern = gunicornBind()
	case "puma", "rails":
		name = cmp.Or(c.flag("-C --config").value, "config/puma.rb")
		pattern = rubyBind()
	case "unicorn", "unicorn_rails":
		name = c.flag("-c --config-file").value
		pattern = rubyBind()
	case "lighttpd":
		name = c.flag("-f").value
		pattern = lighttpdPort()
	}
	if strings.HasPrefix(name, "python:") {
		return nil, true
	}
	omitted := len(r.setup.Omissions)
	var values []setting
	for _, config := range r.open(within(c.directory, name)) {
		r.addConfiguredLogs(config, c.directory)
		for _, at := range pattern.FindAllStringSubmatchIndex(config.text, limit.WorkloadAddressMatches) {
			named = true
			for _, value := range literals(config.text[at[2]:at[3]], c.variables) {
				values = append(values, setting{value, config.sourceAt(at[2])})
			}
		}
	}
	return parseListens(values, c.projectDirectory()), named || len(r.setup.Omissions) > omitted
}

// addConfiguredLogs records the error logs that a config of gunicorn, Unicorn or lighttpd names.
func (r *reader) addConfiguredLogs(config file, directory string) {
	for _, match := range configuredLog().FindAllStringSubmatch(config.text, limit.WorkloadConfiguredLogs) {
		r.addLogs(within(directory, match[1]))
	}
}

// literals returns the strings and numbers in an expression of Python or Ruby. A variable that it names wins over its default.
func literals(expression string, v variables) (values []string) {
	expression = lookup().ReplaceAllStringFunc(expression, func(text string) string {
		match := lookup().FindStringSubmatch(text)
		return cmp.Or(v[match[1]], match[2], match[3], unknown)
	})
	expression = strings.NewReplacer("#{", "", "{", "", "}", "", `" + `, "", `' + `, "").Replace(expression)
	expression, _, _ = strings.Cut(expression, "#")
	for _, word := range strings.FieldsFunc(expression, func(r rune) bool { return strings.ContainsRune(" \t\r\n\"',()", r) }) {
		if strings.Contains(word, "backlog") {
			break
		}
		values = append(values, word)
	}
	return values
}

var (
	gunicornBind  = lazy.Regexp(`(?m)^bind\s*=\s*(\[\s*["'][^=]*?["'],?\s*\]|.*)`)
	rubyBind      = lazy.Regexp(`(?m)^[ \t]*(?:bind|port|listen)[ (](.*)`)
	lighttpdPort  = lazy.Regexp(`(?m)^[ \t]*server\.port\s*:?=(.*)`)
	configuredLog = lazy.Regexp(`(?m)^(?:errorlog\s*=|server\.errorlog\s*=|stderr_path)\s*["']([^"'#{\n-][^"'#{\n]*)["']`)
	// lookup matches os.getenv("PORT", 8000), ENV.fetch("PORT") { 3000 } and ENV["PORT"] || 3000.
	lookup = lazy.Regexp(`(?:os\.getenv|os\.environ(?:\.get)?|ENV(?:\.fetch)?)[(\[]["'](\w+)["'](?:,\s*["']?([^"')]*)["']?)?[)\]]` +
		`(?:\s*(?:\{|\|\||or)\s*["']?([\w.:/]+)["']?)?`)
)
