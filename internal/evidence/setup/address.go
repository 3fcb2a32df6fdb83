package setup

import (
	"net"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"guardian/gen"
)

// portOf returns the port in a text, or 0 if the text is none.
func portOf(text string) int64 {
	port, err := strconv.ParseUint(text, 10, 16)
	if err != nil {
		return 0
	}
	return int64(port)
}

func isIP(host string) bool {
	_, err := netip.ParseAddr(host)
	return err == nil
}

// isHost reports whether a text is shaped like an IP address or a host's name.
func isHost(host string) bool {
	const marks = "0123456789.-_"
	return isIP(host) || len(host) < 254 && !isFlag(host) && strings.Trim(host, marks) != "" &&
		strings.Trim(strings.ToLower(host), "abcdefghijklmnopqrstuvwxyz"+marks) == ""
}

// listenHost returns a host to listen on without its brackets. Every way to say "all addresses" becomes "".
func listenHost(host string) (_ string, valid bool) {
	host = strings.Trim(host, "[]")
	if host == "" || isOneOf(host, "* + 0 0.0.0.0 :: ::0 ::*") {
		return "", true
	}
	if !isHost(host) {
		return "", false
	}
	return host, true
}

// parseListen reads PORT, HOST:PORT, a URL, unix:PATH or the path of a socket.
func parseListen(s setting, directory string) (_ gen.Address, valid bool) {
	address := gen.Address{Source: s.source}
	text := s.value
	if strings.Contains(text, unknown) {
		return address, false
	}
	_, socket, found := strings.Cut(text, "unix:")
	if found || strings.HasPrefix(text, "/") || strings.HasSuffix(text, ".sock") {
		if !found {
			socket = text
		}
		socket, _, _ = strings.Cut(strings.TrimPrefix(socket, "//"), "?")
		address.Socket = within(directory, socket)
		return address, address.Socket != ""
	}
	if scheme, rest, found := strings.Cut(text, "://"); found {
		address.Wire = map[string]gen.Wire{"http": gen.WireHTTP, "https": gen.WireHTTPS, "ssl": gen.WireHTTPS}[scheme]
		text = rest[:strings.IndexAny(rest+"/", "/?")]
		if !isOneOf(scheme, "http https ssl tcp tcp4 tcp6") {
			return address, false
		}
	}
	host, port, err := net.SplitHostPort(text)
	if err != nil {
		host, port = "", text
	}
	address.Port = portOf(port)
	address.Host, valid = listenHost(host)
	return address, valid && address.Port > 0
}

// parseListens returns the addresses among some settings, and passes over the rest.
func parseListens(values []setting, directory string) (addresses []gen.Address) {
	for _, value := range values {
		if address, valid := parseListen(value, directory); valid {
			addresses = append(addresses, address)
		}
	}
	return addresses
}

// listenOn adds one port on each of a server's hosts. Port 0 is no listener.
func (r *reader) listenOn(hosts []string, port setting, wire gen.Wire) {
	for _, host := range hosts {
		if host, valid := listenHost(host); valid && portOf(port.value) > 0 {
			r.addListens(gen.Address{Host: host, Port: portOf(port.value), Wire: wire, Source: port.source})
		}
	}
}

// listenAt adds a server's socket, if it has one.
func (r *reader) listenAt(directory string, socket setting, wire gen.Wire) {
	if name := within(directory, socket.value); name != "" {
		r.addListens(gen.Address{Socket: name, Wire: wire, Source: socket.source})
	}
}

// distinctAddresses keeps the first mention of each address.
func distinctAddresses(addresses []gen.Address) (distinct []gen.Address) {
	for _, a := range addresses {
		if !slices.ContainsFunc(distinct, func(b gen.Address) bool { return a.Host == b.Host && a.Port == b.Port && a.Socket == b.Socket }) {
			distinct = append(distinct, a)
		}
	}
	return distinct
}
