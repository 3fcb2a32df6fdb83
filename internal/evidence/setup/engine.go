package setup

import (
	"path"
	"slices"
	"strings"

	"guardian/gen"
)

// Engine returns the known server that a workload runs, or the outermost of several. It reads no file.
func Engine(l Launch) gen.Engine { return identify(l, commandCalls(l), titleCalls(l)) }

// identify returns the server among the running calls, or else among those of the command, or else the one that the workload's name
// suggests.
func identify(l Launch, started, running []call) gen.Engine {
	if engine := outermost(running); engine != "" {
		return engine
	}
	if engine := outermost(started); engine != "" {
		return engine
	}
	// A name says what should run. It counts only while no other program is seen to.
	isOtherProgram := func(c call) bool { return !c.mayStartServer() && c.program != "sleep" } // a script sleeps between its tries
	if slices.ContainsFunc(running, isOtherProgram) {
		return ""
	}
	if l.isUnit() && !slices.ContainsFunc(started, call.isTool) {
		return engineOfUnit(l.Name)
	}
	if !slices.ContainsFunc(started, func(c call) bool { return !c.mayStartServer() }) {
		return engineOfImage(l.Name)
	}
	return ""
}

// outermost returns the server that stands in front of the others among some calls. It prefers a manager of programs, then a proxy,
// and then what comes first.
func outermost(calls []call) (outer gen.Engine) {
	order := []gen.Engine{
		gen.EngineTraefik, gen.EngineHaproxy, gen.EngineCaddy, gen.EngineApache, gen.EngineNginx, gen.EnginePm2, gen.EngineSupervisor,
	}
	for _, c := range calls {
		if engine := c.engine(); outer == "" || slices.Index(order, engine) > slices.Index(order, outer) {
			outer = engine
		}
	}
	return outer
}

// engine returns the known server that a call runs, or "".
func (c call) engine() gen.Engine {
	if c.isOneOff() {
		return ""
	}
	if _, found := c.webServer(); found {
		return gen.EngineWeb
	}
	switch c.program {
	case "nginx", "nginx-debug", "openresty":
		return gen.EngineNginx
	case "apache2", "httpd", "apachectl", "apache2ctl", "apache2-foreground", "httpd-foreground", "httpd-prefork":
		return gen.EngineApache
	case "caddy", "frankenphp":
		return gen.EngineCaddy
	case "haproxy":
		return gen.EngineHaproxy
	case "traefik":
		return gen.EngineTraefik
	case "php-fpm":
		return gen.EnginePHPFPM
	case "postgres", "postmaster", "pg_ctl", "pg_ctlcluster":
		return gen.EnginePostgres
	case "mysqld", "mariadbd", "mysqld_safe", "mariadbd-safe":
		return gen.EngineMysql
	case "redis-server", "valkey-server", "redis-stack-server":
		return gen.EngineRedis
	case "memcached", "systemd-memcached-wrapper":
		return gen.EngineMemcached
	case "supervisord", "supervisor.supervisord":
		return gen.EngineSupervisor
	case "PM2", "pm2", "pm2-runtime", "pm2-docker":
		return gen.EnginePm2
	}
	return ""
}

// isOneOff reports whether a server's program is run for something else than to serve, as in nginx -t.
func (c call) isOneOff() bool {
	switch c.program {
	case "nginx", "nginx-debug", "openresty":
		return c.has("-t -T -tq -qt -s -v -V")
	case "apache2", "httpd", "apachectl", "apache2ctl":
		return c.has("-t -S -M -V configtest graceful graceful-stop stop status")
	case "caddy", "frankenphp":
		return len(c.arguments) > 0 && !c.has("run start reverse-proxy file-server php-server")
	case "haproxy":
		return c.has("-c -v -vv")
	case "traefik":
		return c.has("healthcheck version")
	case "php-fpm":
		return c.has("-t -tt --test -v")
	case "postgres", "pg_ctl", "pg_ctlcluster":
		return !c.isRetitled() && c.has("--single --version stop reload status promote initdb")
	case "mysqld", "mariadbd":
		return c.has("--initialize --initialize-insecure --bootstrap --help --version --validate-config")
	case "redis-server", "valkey-server":
		return c.has("--sentinel [sentinel] --version")
	case "pm2":
		return !c.has("start resurrect startOrRestart startOrReload")
	case "gunicorn":
		return c.has("--check-config --print-config")
	}
	return false
}

// isTool reports whether a program is known to be no server. Its --host and --port name what it connects to.
func (c call) isTool() bool {
	const tools = `true sleep tail docker docker-compose podman nerdctl kubectl systemctl ssh autossh scp rsync curl wget nc ping
		psql pgbench vacuumdb mysql mysqldump mysqladmin mysqlcheck mariadb mariabackup mongodump mongosh
		redis-cli redis-benchmark redis-sentinel valkey-cli valkey-sentinel supervisorctl`
	return c.isOneOff() || isOneOf(c.program, tools) ||
		c.engine() == "" && (strings.HasPrefix(c.program, "pg_") || strings.HasPrefix(c.program, "mariadb-"))
}

// mayStartServer reports whether a call is an image's own start, behind which its server may be.
func (c call) mayStartServer() bool {
	if c.path == "" || path.Ext(c.program) == ".conf" {
		return true
	}
	isScript := path.Ext(c.program) == ".sh" || strings.Contains(c.program, "entrypoint")
	return isScript && !containsAny(c.program, "backup dump restore migrat seed")
}

// engineOfUnit returns the server that a unit's name suggests, or "".
func engineOfUnit(unit string) gen.Engine {
	name, _, _ := strings.Cut(strings.TrimSuffix(unit, ".service"), "@")
	if strings.HasPrefix(name, "pm2-") {
		return gen.EnginePm2
	}
	if version, found := strings.CutSuffix(strings.TrimPrefix(name, "php"), "-fpm"); found && strings.Trim(version, "0123456789.") == "" {
		return gen.EnginePHPFPM
	}
	if strings.HasPrefix(name, "postgresql-") {
		name = strings.TrimRight(name, "0123456789.-")
	}
	return engineOfName(name)
}

// engineOfImage returns the server that an image's name and tag suggest, or "".
func engineOfImage(image string) gen.Engine {
	image, _, _ = strings.Cut(image, "@")
	name, tag, _ := strings.Cut(path.Base(image), ":")
	variants := strings.Split(tag, "-")
	switch {
	case slices.Contains(variants, "fpm"):
		return gen.EnginePHPFPM
	case slices.Contains(variants, "apache"):
		return gen.EngineApache
	}
	return engineOfName(name)
}

// engineOfName returns the server that packages or makers of images call by a name, or "".
func engineOfName(name string) gen.Engine {
	switch name {
	case "nginx", "openresty", "nginx-unprivileged":
		return gen.EngineNginx
	case "apache2", "httpd":
		return gen.EngineApache
	case "caddy":
		return gen.EngineCaddy
	case "haproxy":
		return gen.EngineHaproxy
	case "traefik":
		return gen.EngineTraefik
	case "php-fpm":
		return gen.EnginePHPFPM
	case "postgres", "postgresql", "postgis", "pgvector", "timescaledb":
		return gen.EnginePostgres
	case "mysql", "mysqld", "mysql-server", "mariadb", "percona", "percona-server":
		return gen.EngineMysql
	case "redis", "redis-server", "redis-stack-server", "valkey", "valkey-server":
		return gen.EngineRedis
	case "memcached":
		return gen.EngineMemcached
	case "supervisor", "supervisord":
		return gen.EngineSupervisor
	}
	return ""
}
