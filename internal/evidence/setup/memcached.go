package setup

import (
	"cmp"
	"slices"

	"guardian/gen"
)

// readMemcached records the listeners of memcached and its limit on connections.
func (r *reader) readMemcached() {
	c := r.serverCall()
	sources := map[string]string{} // of the flags that are in a file
	if c.program == "systemd-memcached-wrapper" || c.program == "" && r.launch.isUnit() {
		name := "/etc/memcached.conf"
		if len(c.arguments) > 0 {
			name = c.arguments[0]
		}
		for _, config := range r.open(name) { // Debian's file has a flag on each line
			for line, source := range config.lines() {
				if words := splitWords(line); len(words) > 0 {
					c.arguments = slices.Concat(c.arguments, words)
					sources[words[0]] = source
				}
			}
		}
	}
	flag := func(names string) setting {
		found := c.flag(names)
		return setting{found.value, cmp.Or(sources[found.source], found.source)}
	}
	r.setup.MaxConnections = flag("-c --conn-limit").number()
	if socket := flag("-s --unix-socket"); socket.value != "" { // a socket turns TCP off
		r.listenAt(c.directory, socket, gen.WireMemcached)
		return
	}
	wire := gen.WireMemcached
	if c.has("-Z --enable-ssl -S --enable-sasl") || c.flag("-B --protocol").value == "binary" {
		wire = gen.WireOther
	}
	var hosts []string
	for _, list := range c.flags("-l --listen") {
		hosts = append(hosts, splitList(list.value)...)
	}
	if hosts == nil {
		hosts = []string{"*"}
	}
	for _, host := range hosts {
		if address, hasPort := parseListen(setting{host, flag("-l --listen").source}, ""); hasPort {
			address.Wire = wire
			r.addListens(address)
		} else {
			r.listenOn([]string{host}, cmp.Or(flag("-p --port"), setting{"11211", sourceDefault}), wire)
		}
	}
}
