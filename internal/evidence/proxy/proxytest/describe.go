package proxytest

import (
	"fmt"
	"net"
	"strconv"
	"strings"

	"guardian/gen"
)

const noAddress = "<no\x00address>"

// Describe returns a line for each site, route and omission, so that a spec can show all that it expects at a glance.
// The text starts with a line break, as a raw string does.
func Describe(found gen.Proxy) string {
	var text strings.Builder
	for _, site := range found.Sites {
		fmt.Fprintf(&text, "\n%v", site.Names)
		for _, listen := range site.Listens {
			text.WriteString(" " + Address(listen))
		}
		for _, route := range site.Routes {
			text.WriteString("\n  " + describeRoute(route))
		}
	}
	for _, omission := range found.Omissions {
		fmt.Fprintf(&text, "\n%s: %s", omission.Gap, omission.What)
	}
	return text.String()
}

// Address writes an address like a URL.
func Address(address gen.Address) string {
	switch {
	case address.Socket != "":
		return string(address.Wire) + "://" + address.Socket
	case address.Port == 0:
		return noAddress
	}
	return string(address.Wire) + "://" + net.JoinHostPort(address.Host, strconv.FormatInt(address.Port, 10))
}

// describeRoute returns a route's path, followed by its backends and a word for each flag that is set.
func describeRoute(route gen.SiteRoute) string {
	words := []string{route.Path}
	add := func(holds bool, word string) {
		if holds {
			words = append(words, word)
		}
	}
	add(route.Pattern, "pattern")
	add(route.Group != "", "group="+route.Group)
	for _, backend := range route.Backends {
		words = append(words, Address(backend.Address))
		add(backend.Backup, "(backup)")
	}
	add(route.Root != "", "root="+route.Root)
	add(route.HealthCheck != "", "check="+route.HealthCheck)
	add(route.Fixed, "fixed")
	add(route.Streams, "streams")
	add(route.Restricted, "restricted")
	add(route.DropsHost, "dropsHost")
	add(route.ResolvesOnce, "resolvesOnce")
	return strings.Join(words, " ")
}
