package setup

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"guardian/gen"
)

// readRedis records the listeners, data directory, log and limit on connections of Redis or Valkey.
func (r *reader) readRedis() {
	c := r.redisCall()
	config := settings{}
	name := ""
	if len(c.arguments) > 0 && !isFlag(c.arguments[0]) {
		name = within(c.directory, c.arguments[0])
	}
	usualConfigs, usualLog := packagedRedis(r.launch)
	files := r.open(name)
	if name == "" {
		files = r.openFirst(usualConfigs...)
	}
	r.readRedisFiles(files, c.directory, config)
	for i, word := range c.arguments {
		if option, found := strings.CutPrefix(word, "--"); found {
			values := c.arguments[i+1:]
			if end := slices.IndexFunc(values, func(value string) bool { return strings.HasPrefix(value, "--") }); end >= 0 {
				values = values[:end]
			}
			option, value, _ := strings.Cut(strings.Join(append([]string{option}, values...), " "), " ")
			config[strings.ToLower(option)] = setting{value, "--" + option}
		}
	}
	r.applyRedisTitle(config)

	directory := cmp.Or(within(c.directory, config["dir"].value), c.directory)
	hosts := splitList(config.or("bind", "*").value)
	for i, host := range hosts {
		hosts[i] = strings.TrimPrefix(host, "-") // the mark of an address that may be missing
	}
	r.listenOn(hosts, config.or("port", "6379"), gen.WireRedis)
	r.listenOn(hosts, config["tls-port"], gen.WireOther)
	r.listenAt(directory, config["unixsocket"], gen.WireRedis)
	r.setup.MaxConnections = config["maxclients"].number()
	r.keepRedisOptions(c, config)
	r.addData(directory)
	r.addLogs(within(directory, config.or("logfile", usualLog).value))
}

// redisCall returns the call that still has its arguments. A server that runs has overwritten them with its address.
func (r *reader) redisCall() call {
	for _, c := range slices.Concat(r.started, r.running) {
		_, isTitle := c.redisAddress()
		if c.engine() == gen.EngineRedis && !isTitle {
			return c
		}
		if path.Ext(c.program) == ".conf" { // the image's entry point takes a config without the program
			c.arguments = slices.Concat([]string{c.path}, c.arguments)
			return c
		}
	}
	return r.flagsForImage()
}

// redisAddress returns the address in a title such as "redis-server *:6379".
func (c call) redisAddress() (_ string, isTitle bool) {
	if c.engine() != gen.EngineRedis || len(c.arguments) == 0 {
		return "", false
	}
	return c.arguments[0], strings.Contains(c.arguments[0], ":") && !isFlag(c.arguments[0])
}

// applyRedisTitle overrides a config with the address in a running server's title. The config may have changed since the start, or
// not be known.
func (r *reader) applyRedisTitle(config settings) {
	for _, c := range slices.Concat(r.running, r.started) {
		address, isTitle := c.redisAddress()
		if !isTitle {
			continue
		}
		if socket, found := strings.CutPrefix(address, "unixsocket:"); found {
			config["port"] = setting{"0", sourceTitle}
			config["unixsocket"] = setting{socket, sourceTitle}
			return
		}
		colon := strings.LastIndexByte(address, ':')
		host := address[:colon]
		port := address[colon+1:]
		if port != config["port"].value && port != config["tls-port"].value {
			config["port"] = setting{port, sourceTitle}
		}
		if !strings.Contains(config["bind"].value, host) {
			config["bind"] = setting{host, sourceTitle}
		}
		return
	}
}

// packagedRedis returns the usual configs and the usual log of a unit that a package installs.
func packagedRedis(l Launch) (configs []string, log string) {
	unit, instance, _ := strings.Cut(strings.TrimSuffix(l.Name, ".service"), "@")
	server := strings.TrimSuffix(unit, "-server")
	if !l.isUnit() || !isOneOf(server, "redis valkey") {
		return nil, ""
	}
	if instance != "" {
		instance = "-" + instance
	}
	name := server + instance + ".conf"
	return []string{"/etc/" + server + "/" + name, "/etc/" + name}, "/var/log/" + server + "/" + unit + instance + ".log"
}

// readRedisFiles adds the settings in some files, and in those that they include, to a config.
func (r *reader) readRedisFiles(files []file, directory string, config settings) {
	for _, f := range files {
		for line, source := range f.lines() {
			words := splitWords(line)
			if len(words) == 0 {
				continue
			}
			name := strings.ToLower(words[0])
			value := strings.Join(words[1:], " ")
			if name == "include" {
				r.readRedisFiles(r.openMatches(within(cmp.Or(directory, path.Dir(f.path)), value)), directory, config)
			} else {
				config[name] = setting{value, source}
			}
		}
	}
}
