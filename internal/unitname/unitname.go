// Package unitname knows how systemd units are named, and which of them the deny list covers.
package unitname

import (
	"path"
	"slices"
	"strings"
)

var types = []string{"service", "socket", "target", "device", "mount", "automount", "swap", "timer", "path", "slice", "scope"}

// Type returns a unit's type, which is the ending of its full name, or nothing if the name has none.
func Type(name string) string {
	if ending := strings.TrimPrefix(path.Ext(name), "."); slices.Contains(types, ending) {
		return ending
	}
	return ""
}

// Full adds .service to a name that has no type, as systemctl does. php8.2-fpm has a dot and still has none.
func Full(name string) string {
	if Type(name) != "" || strings.HasSuffix(name, "*") {
		return name
	}
	return name + ".service"
}

// Valid reports whether a unit could have this name. With wildcards, it may be a pattern.
func Valid(name string, wildcards bool) bool {
	others := `:_.\@-`
	if wildcards {
		others += "*?[]"
	}
	return name != "" && len(name) <= 255 && name[0] != '@' && !strings.ContainsFunc(name, func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9') && !strings.ContainsRune(others, r)
	})
}

// IsPattern reports whether a name has wildcards.
func IsPattern(name string) bool { return strings.ContainsAny(name, "*?[") }

// Match reports whether a name matches a pattern. A backslash in the pattern stands for itself, since names hold escapes such as
// \x2d.
func Match(pattern, name string) bool {
	matched, _ := match(pattern, name)
	return matched
}

// Malformed reports whether a pattern can match nothing, as with a bracket left open.
func Malformed(pattern string) bool {
	_, err := match(pattern, "")
	return err != nil
}

func match(pattern, name string) (bool, error) {
	return path.Match(strings.ReplaceAll(pattern, `\`, `\\`), name)
}

// Fleeting reports whether a unit serves one login, one connection or one health check, so that its end is no news. The instance of
// a connection's is its number, and then its addresses or its peer's ids, as in 3-4097-812_813-0.
func Fleeting(name string) bool {
	if isHealthCheck(name) {
		return true
	}
	template, instance := split(name)
	number, _, joined := strings.Cut(instance, "-")
	onlyIDs := strings.Trim(strings.TrimSuffix(instance, "-unknown"), "0123456789-_") == ""
	templates := []string{"user@.service", "user-runtime-dir@.service", "getty@.service", "serial-getty@.service", "guardian-root@.service"}
	isConnection := joined && strings.Trim(number, "0123456789") == "" && (strings.Contains(instance, ":") || onlyIDs)
	return isConnection || slices.Contains(templates, template)
}

// isHealthCheck reports whether a unit is one that Podman makes to check a container. It is named after the container's id.
func isHealthCheck(name string) bool {
	const idLength = 64
	id, _, _ := strings.Cut(strings.TrimSuffix(name, path.Ext(name)), "-")
	return len(id) == idLength && strings.Trim(id, "0123456789abcdef") == ""
}

// Aliases maps each alias to the name that it stands for.
type Aliases map[string]string

// NewAliases picks the aliases from the links in systemd's unit directories.
func NewAliases(links map[string]string) Aliases {
	aliases := Aliases{}
	for name, to := range links {
		if name != to && Type(name) != "" && Type(name) == Type(to) { // a link to /dev/null is a mask
			aliases[name] = to
		}
	}
	return aliases
}

// Resolve returns the unit's own name for any of its names.
func (a Aliases) Resolve(name string) string {
	for range 8 { // links may form a loop
		template, instance := split(name)
		to, found := a[name]
		if !found {
			to, found = a[template]
			if !found {
				break
			}
		}
		name = strings.Replace(to, "@.", "@"+instance+".", 1)
	}
	return name
}

// split takes getty@tty1.service apart into getty@.service and tty1.
func split(name string) (template, instance string) {
	prefix, rest, found := strings.Cut(name, "@")
	if !found {
		return name, ""
	}
	return prefix + "@" + path.Ext(rest), strings.TrimSuffix(rest, path.Ext(rest))
}

// Of lists a unit's aliases.
func (a Aliases) Of(own string) (names []string) {
	for alias := range a {
		if a.Resolve(alias) == own {
			names = append(names, alias)
		}
	}
	return names
}

// A DenyList holds the patterns of the units that must not be touched.
type DenyList []string

// Covers reports whether the list covers a unit. It matches every name of the unit, since a list that matched only the typed one
// would be bypassed by typing another. An instance is covered by its template's pattern, and by that of the service of the same
// name.
func (d DenyList) Covers(aliases Aliases, names ...string) bool {
	own := aliases.Resolve(names[0])
	names = slices.Concat(names, []string{own}, aliases.Of(own))
	for _, name := range names {
		template, _ := split(name)
		names = append(names, template, strings.Replace(template, "@.", ".", 1))
	}
	if slices.Contains(names, "ssh.service") || slices.Contains(names, "sshd.service") { // Debian links them only while it is enabled
		names = append(names, "ssh.service", "sshd.service")
	}
	return slices.ContainsFunc(d, func(pattern string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return Match(Full(pattern), name) })
	})
}

// Expand fills in the specifiers that a unit file may use for parts of its unit's name.
func Expand(text, name string) string {
	template, instance := split(name)
	stem := func(name string) string { return strings.TrimSuffix(name, path.Ext(name)) }
	prefix := strings.TrimSuffix(stem(template), "@")
	lastPart := prefix[strings.LastIndexByte(prefix, '-')+1:]
	return strings.NewReplacer("%n", name, "%N", stem(name), "%p", prefix, "%i", instance, "%j", lastPart).Replace(text)
}
