package setup

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"guardian/gen"
	"guardian/internal/lazy"
)

// uwsgiListens reads uWSGI's flags and its INI file, which have the same names.
func (r *reader) uwsgiListens(c call) (addresses []gen.Address) {
	var entries []entry
	configs := c.flags("--ini")
	for i, word := range c.arguments {
		if name, isLong := strings.CutPrefix(word, "--"); isLong || word == "-s" {
			name, value, joined := strings.Cut(name, "=")
			if !joined && i+1 < len(c.arguments) {
				value = c.arguments[i+1]
			}
			entries = append(entries, entry{"uwsgi", name, setting{value, "--" + strings.TrimPrefix(name, "-")}})
		} else if path.Ext(word) == ".ini" {
			configs = append(configs, setting{value: word})
		}
	}
	for _, name := range configs {
		for _, config := range r.open(within(c.directory, name.value)) {
			entries = append(entries, config.entries("", "#;")...)
		}
	}
	entries = slices.DeleteFunc(entries, func(e entry) bool { return e.section != "uwsgi" })
	options := settings{}
	for _, e := range entries {
		options[e.name] = e.setting
	}
	expand := func(value string) string {
		return uwsgiPlaceholder().ReplaceAllStringFunc(value, func(placeholder string) string {
			name := placeholder[2 : len(placeholder)-1]
			if placeholder[0] == '$' {
				return cmp.Or(c.variables[name], unknown)
			}
			return options.or(name, unknown).value
		})
	}
	directory := cmp.Or(within(c.directory, expand(options["chdir"].value)), c.directory)
	for _, e := range entries {
		e.value, _, _ = strings.Cut(expand(e.value), ",")
		if isOneOf(e.name, "logto logto2 daemonize") {
			r.addLogs(within(directory, e.value))
		}
		address, valid := parseListen(e.setting, directory)
		address.Wire = uwsgiWire(e.name, options["protocol"].value)
		if valid && address.Wire != "" {
			addresses = append(addresses, address)
		}
	}
	return addresses
}

// uwsgiWire returns the protocol of the socket that an option opens, or "" if it opens none.
func uwsgiWire(option, protocol string) gen.Wire {
	switch option {
	case "http", "http-socket", "http11-socket":
		return gen.WireHTTP
	case "https", "https-socket":
		return gen.WireHTTPS
	case "fastcgi-socket":
		return gen.WireFastcgi
	case "socket", "-s":
		if protocol == "http" {
			return gen.WireHTTP
		}
		return gen.WireOther
	case "uwsgi-socket":
		return gen.WireOther
	}
	return ""
}

var uwsgiPlaceholder = lazy.Regexp(`[%$]\([\w-]+\)`)
