package setup

import (
	"cmp"
	"path"
	"strings"

	"guardian/gen"
)

// readMySQL records the listeners, data directory, logs and limit on connections of MySQL or MariaDB.
func (r *reader) readMySQL() {
	c := r.serverCall()
	config := settings{}
	if only := c.flag("--defaults-file").value; only != "" {
		r.readMySQLFiles(r.open(within(c.directory, only)), config)
	} else if !c.has("--no-defaults") {
		r.readMySQLFiles(r.open("/etc/my.cnf", "/etc/mysql/my.cnf", within(c.directory, c.flag("--defaults-extra-file").value)), config)
	}
	for i, word := range c.arguments {
		if option, found := strings.CutPrefix(word, "--"); found {
			name, value, joined := strings.Cut(option, "=")
			if !joined && i+1 < len(c.arguments) && !isFlag(c.arguments[i+1]) {
				value = c.arguments[i+1]
			}
			config[mysqlName(name)] = setting{value, "--" + name}
		}
	}

	data := cmp.Or(within(c.directory, config["datadir"].value), "/var/lib/mysql")
	skip, isSet := config["skip_networking"]
	if !isSet || skip.value != "" && !skip.isOn() {
		port := cmp.Or(c.flag("-P"), config["port"], c.variables.first("MYSQL_TCP_PORT"), setting{"3306", sourceDefault})
		r.listenOn(splitList(config.or("bind_address", "*").value), port, gen.WireMysql)
	}
	r.listenAt(data, config.or("socket", "/run/mysqld/mysqld.sock"), gen.WireMysql)
	r.setup.MaxConnections = config["max_connections"].number()
	if len(config) > 0 && r.setup.Omissions == nil {
		r.setup.MaxConnections = cmp.Or(r.setup.MaxConnections, 151) // the server's default
	}
	r.keepMySQLOptions(config)
	r.addData(data)
	switch log := config["log_error"].value; {
	case log == "" || log == "stderr":
		r.addLogs("/var/log/mysql/error.log", "/var/log/mysql/mysqld.log", "/var/log/mysqld.log", "/var/log/mariadb/mariadb.log")
	case path.Ext(log) == "" && isStored(within(data, log)):
		r.addLogs(within(data, log) + ".err")
	default:
		r.addLogs(within(data, log))
	}
	r.addLogs(path.Join(data, "*.err"))
}

// mysqlName returns one spelling for an option that has several.
func mysqlName(name string) string {
	return strings.TrimPrefix(strings.ReplaceAll(strings.ToLower(name), "-", "_"), "loose_")
}

// readMySQLFiles adds the server's options in some files, and in those that they include, to a config.
func (r *reader) readMySQLFiles(files []file, config settings) {
	for _, f := range files {
		for _, e := range f.entries("", "#") {
			if directory, found := strings.CutPrefix(e.name, "!includedir"); found {
				pattern := within(path.Dir(f.path), path.Join(strings.TrimSpace(directory), "*.cnf"))
				r.readMySQLFiles(r.openMatches(pattern), config)
			} else if name, found := strings.CutPrefix(e.name, "!include"); found {
				r.readMySQLFiles(r.open(within(path.Dir(f.path), strings.TrimSpace(name))), config)
			} else if isMySQLServerGroup(e.section) {
				config[mysqlName(e.name)] = e.setting
			}
		}
	}
}

// isMySQLServerGroup reports whether the server reads a group of options, such as [mysqld] or [mariadb-10.11].
func isMySQLServerGroup(group string) bool {
	const serverGroups = "mysqld server mariadb mariadbd mysqld_safe mariadbd-safe client-server galera"
	withoutVersion := strings.TrimRight(strings.ToLower(group), "0123456789.")
	return isOneOf(group, serverGroups) || isOneOf(withoutVersion, "mysqld- mariadb- mariadbd-")
}
