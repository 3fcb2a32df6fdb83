package setup

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"guardian/gen"
	"guardian/gen/limit"
)

// readApplication reads a workload that is neither a proxy nor a database.
func (r *reader) readApplication() {
	if r.started == nil {
		r.started = r.running
	}
	environment := parseVariables(r.launch.Environment)
	if main, found := mainCall(r.started); found {
		environment = main.variables
		if main.mayLoadDotenv() || r.setup.Engine == gen.EngineWeb {
			environment = r.withDotenv(environment, main.projectDirectory())
		}
	}
	r.setup.Listens = r.applicationListens(environment)
	if main, found := mainCall(r.started); found { // a wrapper may have led to another
		environment = main.variables.over(environment)
	}
	r.setup.Dials = dials(environment)
}

// mainCall returns the server among a command's calls, or else the last call that is no tool.
func mainCall(calls []call) (_ call, found bool) {
	for _, c := range calls {
		if c.engine() != "" {
			return c, true
		}
	}
	for _, c := range slices.Backward(calls) {
		if !c.isTool() && c.path != "" && !isOneOf(c.program, "echo tee logger wait exit cat rm") {
			return c, true
		}
	}
	return call{}, false
}

// projectDirectory returns the directory in which a program looks for its own files.
func (c call) projectDirectory() string {
	if directory := within(c.directory, c.flag("--chdir --prefix --cwd").value); directory != "" {
		return directory
	}
	if (c.directory == "" || c.directory == "/") && (c.isScript() || c.program == "artisan") && path.IsAbs(c.path) {
		return path.Dir(c.path)
	}
	return c.directory
}

// mayLoadDotenv reports whether a program is of a kind that often loads a .env file.
func (c call) mayLoadDotenv() bool {
	return c.isScript() || c.isPackageRunner() || isOneOf(c.program, "artisan console celery rq sidekiq rake rails uwsgi") ||
		c.flags("--config -config --env-file -jar") != nil
}

// applicationListens returns where an application listens. It tries the sources from the most certain to the least, and stops at the
// first that has an address.
func (r *reader) applicationListens(environment variables) []gen.Address {
	main, found := mainCall(r.started)
	if addresses, known := r.serverListens(environment); known {
		return addresses
	}
	var addresses []gen.Address
	for _, c := range slices.Concat(r.started, r.running) {
		c.variables = c.variables.over(environment)
		addresses = append(addresses, c.withFlags(c.variables["JAVA_TOOL_OPTIONS"]).unknownProgramListens()...)
	}
	if addresses != nil || !found && r.started != nil || main.isWorker() {
		return addresses
	}
	main.variables = main.variables.over(environment)
	host := cmp.Or(main.hostFlag("").value, main.variables.host())
	addresses = main.variables.listens(host)
	if addresses != nil {
		return addresses
	}
	if len(r.opened) >= limit.WorkloadScriptsFollowed {
		return nil
	}
	if inner := r.wrappedCalls(main); inner != nil {
		r.started = inner
		if outermost(inner) == gen.EngineWeb {
			r.setup.Engine = gen.EngineWeb
		}
		return r.applicationListens(environment)
	}
	return r.scriptListens(main)
}

// isWorker reports whether a call takes jobs or runs a task. It often shares the variables of the web server, PORT among them.
func (c call) isWorker() bool {
	return isOneOf(c.program, "celery rq sidekiq rake dramatiq cron crond") && !c.has("flower") ||
		c.has("work worker queue:work schedule:work schedule:run horizon messenger:consume migrate") ||
		c.isScript() && strings.HasPrefix(c.program, "worker")
}

// serverListens returns the addresses of the known servers among the calls. A title serves only if the command names none.
func (r *reader) serverListens(environment variables) (addresses []gen.Address, known bool) {
	for _, calls := range [][]call{r.started, r.running} {
		for _, c := range calls {
			c.variables = c.variables.over(environment)
			server, isWeb := c.webServer()
			switch {
			case c.program == "uwsgi":
				addresses = append(addresses, r.uwsgiListens(c)...)
			case isWeb && !c.isOneOff() && (!c.hidesFlags() || !r.hasWrapper()):
				addresses = append(addresses, withHTTPWire(r.webListens(c, server), c)...)
			default:
				continue
			}
			known = true
			break
		}
		if known && (addresses != nil || !slices.ContainsFunc(r.running, func(c call) bool { return c.program == "puma" })) {
			break
		}
	}
	return addresses, known
}

// hasWrapper reports whether the command is a script that is yet to be read, and may show the flags that a title hides.
func (r *reader) hasWrapper() bool {
	main, _ := mainCall(r.started)
	return main.isShellScript() || main.isPackageRunner()
}

// withHTTPWire marks a web server's addresses as HTTP, or as HTTPS if it is given a certificate. It keeps a protocol that is already
// set.
func withHTTPWire(addresses []gen.Address, c call) []gen.Address {
	wire := gen.WireHTTP
	if c.flags("--certfile --ssl-certfile --ssl-certificate --cert --tls-cert") != nil {
		wire = gen.WireHTTPS
	}
	for i := range addresses {
		addresses[i].Wire = cmp.Or(addresses[i].Wire, wire)
	}
	return addresses
}
