package proxy

import (
	"cmp"
	"net"
	"net/netip"
	"strconv"
	"strings"

	"guardian/gen"
)

// SplitURL returns a URL's scheme in lower case, and its host and port. It drops credentials, the path and the query.
func SplitURL(url string) (scheme, hostPort string) {
	scheme, rest, found := strings.Cut(url, "://")
	if !found || strings.ContainsAny(scheme, "/?@") {
		scheme, rest = "", url
	}
	if end := strings.IndexAny(rest, "/?#"); end >= 0 {
		// A password may hold these characters unescaped. Then what is before them is no host and port.
		_, isAddress := parseHostPort(rest[:end], 1)
		if isAddress || !strings.Contains(rest[end:], "@") {
			rest = rest[:end]
		}
	}
	rest = rest[strings.LastIndexByte(rest, '@')+1:]
	if end := strings.IndexAny(rest, "/?#"); end >= 0 {
		rest = rest[:end]
	}
	return strings.ToLower(scheme), rest
}

// WireOf returns the protocol that a URL's scheme stands for. No scheme means HTTP.
func WireOf(scheme string) gen.Wire {
	switch scheme {
	case "", "http", "ws":
		return gen.WireHTTP
	case "https", "wss":
		return gen.WireHTTPS
	case "fcgi":
		return gen.WireFastcgi
	}
	return gen.WireOther
}

// DefaultPort returns the port of a URL that names none, or 0 if its protocol has no default.
func DefaultPort(wire gen.Wire) int64 {
	switch wire {
	case gen.WireHTTP:
		return 80
	case gen.WireHTTPS:
		return 443
	default:
		return 0
	}
}

// ParsePort reads a TCP port. It returns 0 for anything else.
func ParsePort(text string) int64 {
	port, err := strconv.ParseUint(text, 10, 16)
	if err != nil {
		return 0
	}
	return int64(port)
}

// ParseListen reads "port", "host" or "host:port". The hosts * and 0.0.0.0 become "".
func ParseListen(text string, defaultPort int64) (_ gen.Address, valid bool) {
	if ParsePort(text) != 0 {
		text = ":" + text
	}
	address, valid := parseHostPort(text, defaultPort)
	if address.Host == "*" || address.Host == "0.0.0.0" {
		address.Host = ""
	}
	return address, valid
}

// ParseBackend reads "host" or "host:port". An unspecified host becomes the loopback address, which is where it leads.
func ParseBackend(text string, defaultPort int64) (_ gen.Address, valid bool) {
	address, valid := parseHostPort(text, defaultPort)
	switch address.Host {
	case "", "0.0.0.0", "*":
		address.Host = "127.0.0.1"
	case "::":
		address.Host = "::1"
	}
	return address, valid && text != ""
}

// ParseURL reads the backend that a URL names.
func ParseURL(url string) (_ gen.Address, valid bool) {
	scheme, hostPort := SplitURL(url)
	address, valid := ParseBackend(hostPort, DefaultPort(WireOf(scheme)))
	address.Wire = WireOf(scheme)
	return address, valid
}

func parseHostPort(text string, defaultPort int64) (_ gen.Address, valid bool) {
	host, port, err := net.SplitHostPort(text)
	if err != nil {
		host = strings.Trim(text, "[]")
	}
	number := ParsePort(cmp.Or(port, strconv.FormatInt(defaultPort, 10)))
	isHost := host == "*" || IsIP(host) || strings.Trim(strings.ToLower(host), "abcdefghijklmnopqrstuvwxyz0123456789-_.") == ""
	if number == 0 || !isHost {
		return gen.Address{}, false
	}
	return gen.Address{Host: host, Port: number}, true
}

// IsIP reports whether a host is an address and not a name.
func IsIP(host string) bool {
	_, err := netip.ParseAddr(host)
	return err == nil
}

// HasName reports whether an address has a host that has to be looked up.
func HasName(address gen.Address) bool {
	return address.Host != "" && !IsIP(address.Host)
}

// KeyPairs pairs each certificate with the key at the same position. It passes over certificates that are "".
func KeyPairs(certificates, keys []string) (pairs []gen.KeyPair) {
	for i, certificate := range certificates {
		pair := gen.KeyPair{Certificate: certificate}
		if len(keys) == len(certificates) {
			pair.Key = keys[i]
		}
		if certificate != "" {
			pairs = append(pairs, pair)
		}
	}
	return pairs
}

// WithoutQuery returns the path of a URL or request target, without the host and the query.
func WithoutQuery(target string) string {
	target, _, _ = strings.Cut(target, "?")
	if _, rest, isURL := strings.Cut(target, "://"); isURL {
		_, target, _ = strings.Cut(rest, "/")
		return "/" + target
	}
	return target
}
