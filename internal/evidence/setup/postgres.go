package setup

import (
	"cmp"
	"maps"
	"path"
	"strings"

	"guardian/gen"
	"guardian/internal/lazy"
)

// readPostgres records the listeners, data directory, logs and limit on connections of PostgreSQL.
func (r *reader) readPostgres() {
	c := r.serverCall()
	c = c.withFlags(c.flag("-o --options").value)
	flags := postgresFlags(c)
	data := within(c.directory, cmp.Or(c.flag("-D --pgdata").value, c.variables["PGDATA"]))
	configFile := within(c.directory, flags["config_file"].value)
	if version, name := r.debianCluster(c, configFile); name != "" {
		data = cmp.Or(data, path.Join("/var/lib/postgresql", version, name))
		configFile = cmp.Or(configFile, path.Join("/etc/postgresql", version, name, "postgresql.conf"))
		r.addLogs("/var/log/postgresql/postgresql-" + version + "-" + name + ".log")
	} else if r.launch.isUnit() {
		data = cmp.Or(data, "/var/lib/pgsql/data")
	}
	data = cmp.Or(data, "/var/lib/postgresql/data")

	config := settings{}
	files := r.open(cmp.Or(configFile, path.Join(data, "postgresql.conf")))
	r.readPostgresFiles(files, config)
	data = cmp.Or(within(data, cmp.Or(flags["data_directory"], config["data_directory"]).value), data)
	r.readPostgresFiles(r.open(path.Join(data, "postgresql.auto.conf")), config)
	maps.Copy(config, flags)

	hosts := "*" // without the config, nothing shows that it is bound to one address
	if files != nil {
		hosts = "localhost"
		r.setup.MaxConnections = 100 // the server's default
	}
	port := cmp.Or(config["port"], c.variables.first("PGPORT"), setting{"5432", sourceDefault})
	r.listenOn(splitList(config.or("listen_addresses", hosts).value), port, gen.WirePostgres)
	sockets := config.or("unix_socket_directories", "/var/run/postgresql")
	for _, directory := range splitList(sockets.value) {
		r.listenAt("", setting{postgresSocket(directory, portOf(port.value)), sockets.source}, gen.WirePostgres)
	}
	r.setup.MaxConnections = cmp.Or(config["max_connections"].number(), r.setup.MaxConnections)
	r.addData(data)
	if c.program == "pg_ctl" {
		r.addLogs(within(c.directory, c.flag("-l --log").value))
	}
	if config["logging_collector"].isOn() || files == nil && r.launch.isUnit() && r.setup.LogFiles == nil {
		pattern := timeFields().ReplaceAllString(config.or("log_filename", "%Y.log").value, "*")
		r.addLogs(within(within(data, config.or("log_directory", "log").value), pattern))
	}
}

// timeFields matches a run of strftime's fields in the name of a log.
var timeFields = lazy.Regexp(`%\w(?:[-_.]?%\w)*`)

// postgresFlags returns the settings on the command line, which win over those in files.
func postgresFlags(c call) settings {
	flags := settings{}
	for i, word := range c.arguments {
		assignment, isSetting := strings.CutPrefix(word, "--")
		if !isSetting {
			assignment, isSetting = strings.CutPrefix(word, "-c")
		}
		if word == "-c" && i+1 < len(c.arguments) {
			assignment = c.arguments[i+1]
		}
		if name, value, found := strings.Cut(assignment, "="); found && isSetting {
			name = strings.ToLower(strings.ReplaceAll(name, "-", "_"))
			flags[name] = setting{strings.Trim(value, `'"`), "-c " + name}
		}
	}
	short := map[string]string{"-p": "port", "-h": "listen_addresses", "-k": "unix_socket_directories", "-N": "max_connections"}
	for flag, name := range short {
		if value := c.flag(flag); value.source != "" && c.program != "pg_ctlcluster" {
			flags[name] = value
		}
	}
	return flags
}

// debianCluster returns the version and the name of a cluster that Debian's tools manage.
func (r *reader) debianCluster(c call, configFile string) (version, name string) {
	cluster := ""
	if rest, found := strings.CutPrefix(path.Dir(configFile), "/etc/postgresql/"); found {
		cluster = strings.Replace(rest, "/", "-", 1)
	} else if instance, found := strings.CutPrefix(r.launch.Name, "postgresql@"); found && r.launch.isUnit() {
		cluster = strings.TrimSuffix(instance, ".service")
	} else if c.program == "pg_ctlcluster" {
		cluster = strings.Replace(firstGroup(clusterOperands(), strings.Join(c.arguments, " ")), " ", "-", 1)
	}
	version, name, _ = strings.Cut(strings.Replace(cluster, "/", "-", 1), "-")
	return version, name
}

var clusterOperands = lazy.Regexp(`(?:^| )(\d[\d.]*[ /-]\S+)`)

// readPostgresFiles adds the settings in some files, and in those that they include, to a config.
func (r *reader) readPostgresFiles(files []file, config settings) {
	for _, f := range files {
		for line, source := range f.lines() {
			end := strings.IndexAny(line+" ", " \t=")
			name := strings.ToLower(line[:end])
			value := plainValue(strings.TrimLeft(line[end:], " \t="), "#")
			switch name {
			case "include", "include_if_exists":
				r.readPostgresFiles(r.open(within(path.Dir(f.path), value)), config)
			case "include_dir":
				r.readPostgresFiles(r.openMatches(within(path.Dir(f.path), path.Join(value, "*.conf"))), config)
			default:
				config[name] = setting{value, source}
			}
		}
	}
}
