package setup

import (
	"cmp"
	"slices"
	"strings"

	"guardian/gen"
)

// The flags that mean the same in most programs. A bind flag takes a whole address or a host.
const (
	bindFlags = `--bind -bind --listen -listen --addr -addr --address -address --listen-addr -listen-addr --listen-address -listen-address
		--bind-addr --bind-address --http -http --http-addr -http-addr --http-address --web.listen-address --urls
		--uds --unix-socket --server-address`
	hostFlags = "--host -host --hostname --ip --server.address -Dserver.address"
	portFlags = `--port -port --listen-port --http-port -http-port --httpPort --server.port -Dserver.port -Dhttp.port
		-Dquarkus.http.port -Djetty.http.port`
)

// hostFlag returns the host that a flag names apart from the port.
func (c call) hostFlag(ownFlags string) (host setting) {
	for _, value := range c.flags(ownFlags + " " + hostFlags + " " + bindFlags) {
		if _, valid := listenHost(value.value); valid && !isFlag(value.value) {
			host = value
		}
	}
	return host
}

// hostAndPort returns one address, or none if the setting is no port.
func hostAndPort(host string, port setting) []gen.Address {
	host, _ = listenHost(host)
	if portOf(port.value) == 0 {
		return nil
	}
	return []gen.Address{{Host: host, Port: portOf(port.value), Source: port.source}}
}

// flagListens returns the addresses that a program's flags name. The host is for a port that is named alone.
func (c call) flagListens(server webServer, host string) (addresses []gen.Address) {
	values := c.flags(strings.Join([]string{server.bindFlags, server.portFlags, bindFlags, portFlags}, " "))
	for _, value := range c.flags("-p -b -l -a --host") {
		if before, _, found := strings.Cut(value.value, ":"); found && (before == "" || isLocal(before) || isOneOf(before, "unix tcp")) {
			values = append(values, value)
		}
	}
	if server.operand {
		values = append(values, c.operands()...)
	}
	if c.program == "puma" { // its title is "puma 6.4.0 (tcp://0.0.0.0:3000,unix:///run/puma.sock) [shop]"
		for _, word := range c.arguments {
			if list, found := strings.CutPrefix(word, "("); found {
				values = append(values, splitSetting(setting{strings.TrimSuffix(list, ")"), sourceTitle})...)
			}
		}
	}
	for _, value := range values {
		if portOf(value.value) > 0 {
			addresses = append(addresses, hostAndPort(host, value)...)
		} else {
			addresses = append(addresses, parseListens(splitSetting(value), c.projectDirectory())...)
		}
	}
	return addresses
}

// sourceTitle is the source of an address that a process shows in its title.
const sourceTitle = "process title"

// operands returns the arguments that may be an address, as in "runserver 0:8000".
func (c call) operands() (values []setting) {
	for i, word := range c.arguments {
		isValue := i > 0 && isOneOf(c.arguments[i-1], "-d --directory -v --verbosity -p --protocol -b --bind")
		if !isFlag(word) && !isValue && !strings.HasPrefix(word, "/") {
			values = append(values, setting{word, c.program})
		}
	}
	return values
}

// splitSetting splits a list of addresses.
func splitSetting(s setting) (values []setting) {
	for _, value := range splitList(strings.ReplaceAll(s.value, ";", ",")) {
		values = append(values, setting{value, s.source})
	}
	return values
}

// isLocal reports whether a host is one that programs are told to listen on. Any other name is more likely a peer's.
func isLocal(host string) bool {
	host, valid := listenHost(host)
	return valid && (host == "" || host == "localhost" || isIP(host))
}

// unknownProgramListens returns where a program that is no known server is told to listen.
func (c call) unknownProgramListens() []gen.Address {
	host := c.hostFlag("")
	if c.isTool() || !isLocal(host.value) {
		return nil
	}
	addresses := c.flagListens(webServer{}, cmp.Or(host.value, c.variables.host()))
	for i, address := range addresses {
		if address.Wire == "" && containsAny(address.Source, "http server.port") {
			addresses[i].Wire = gen.WireHTTP
		}
	}
	return addresses
}

// host returns the host that the variables tell a program to listen on.
func (v variables) host() string {
	const names = `BIND BIND_HOST BIND_ADDR BIND_ADDRESS LISTEN_HOST LISTEN_ADDR LISTEN_ADDRESS
		HTTP_ADDR HTTP_HOST APP_HOST SERVER_ADDRESS HOST`
	for name := range strings.FieldsSeq(names) {
		if v[name] != "" && isLocal(v[name]) {
			return v[name]
		}
	}
	return ""
}

// listens returns the addresses that the variables tell a program to listen on. The host is for a port that is named alone.
func (v variables) listens(host string) (addresses []gen.Address) {
	for _, name := range v.names() {
		if !isListenVariable(name) {
			continue
		}
		for _, value := range splitSetting(setting{v[name], name}) {
			found := parseListens([]setting{value}, "")
			if portOf(value.value) > 0 {
				found = hostAndPort(host, value)
			}
			if found == nil || !isLocal(found[0].Host) {
				continue
			}
			if containsAny(name, "HTTP_PORT HTTP_ADDR") {
				found[0].Wire = cmp.Or(found[0].Wire, gen.WireHTTP)
			}
			addresses = append(addresses, found...)
		}
	}
	// PORT is what a program reads. APP_PORT beside it is often the port that Compose publishes.
	if i := slices.IndexFunc(addresses, func(a gen.Address) bool { return a.Source == "PORT" }); i >= 0 {
		addresses = slices.DeleteFunc(addresses, func(a gen.Address) bool { return isOneOf(a.Source, "APP_PORT WEB_PORT") })
	}
	return addresses
}

// isListenVariable reports whether a variable's name is one by which programs are told where to listen.
func isListenVariable(name string) bool {
	const exact = `PORT HTTP_PORT APP_PORT SERVER_PORT WEB_PORT NODE_PORT NITRO_PORT ROCKET_PORT ADDR HTTP_ADDR
		ASPNETCORE_URLS DOTNET_URLS ASPNETCORE_HTTP_PORTS LISTEN BIND`
	if isOneOf(name, exact) {
		return true
	}
	for _, verb := range []string{"LISTEN", "BIND"} {
		// LISTEN_FDS, LISTEN_PID and LISTEN_BACKLOG hold numbers that are no ports.
		if i := strings.LastIndex("_"+name, "_"+verb); i >= 0 {
			rest := strings.TrimPrefix(name[i+len(verb):], "_")
			return !strings.Contains(name, "LDAP") && (rest == "" || isOneOf(rest, "PORT ADDR ADDRESS ADDRESSES ON TO URL SOCKET HTTP"))
		}
	}
	return false
}
