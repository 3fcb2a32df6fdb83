package readable

import (
	"path"
	"slices"
	"strings"

	"guardian/gen"
	"guardian/internal/lazy"
	"guardian/internal/unitname"
)

var (
	// rotation is what logrotate and its like add to a name: .1, .2.gz, -20260131 or .2026-01-31.gz.
	rotation = lazy.Regexp(`(?:[.-]\d[\d_-]*)?(?:\.gz)?$`)
	// systemPath is the kernel's, or Guardian's own in one of its usual places.
	systemPath = lazy.Regexp(`^/(?:proc|sys|dev)/|(?:^/etc|^/run|^/var/lib|/\.config|/\.local/state)/(?:guardian|systemd-mcp)(?:-root)?/|` +
		`/guardian\.db[^/]*$|/guardian(?:-root)?@?\.(?:service|socket)(?:\.d/|$)`)
	secretDirectory = lazy.Regexp(`/\.(?:ssh|gnupg|aws|kube)/|/\.docker/config\.json$|` +
		`^/(?:var/)?run/(?:secrets|credentials)/|` +
		`^/etc/(?:default|sysconfig|credstore[^/]*|ssl/private|pki/tls/private|wireguard|letsencrypt/(?:keys|accounts))/`)
	secretName = lazy.Regexp(`(?i)^(?:g?shadow|opasswd|passwd|\.?htpasswd|\.(?:pgpass|netrc|my\.cnf|git-credentials|npmrc)|debian\.cnf|` +
		`\.env.*|environment|envvars|acme\.json|dump\.pm2|id_(?:rsa|dsa|ecdsa|ed25519)\w*|ssh_host_\w+_key|\.\w+_history|` +
		`.*\.(?:env|key|pem|p12|pfx|jks|keystore|keytab|gpg|htpasswd))(?:[-~]|\.(?:bak|old|orig|save))?$|\.env\.\w+$`)
	logName = lazy.Regexp(`(?i)(?:^|[/._-])(?:sys)?logs?(?:[._-][^/]*)?$|\.(?:out|err)$|/logs?/`)
	// ownedPath returns the name of the service that a config's directory or a log is called after.
	ownedPath = lazy.Regexp(`^(?:/etc|/var/log)/([\w-]+?)(?:-1)?(?:\.conf|\.log|/|$)`)
)

// unrotated returns a log's name without what rotation added to it.
func unrotated(name string) string { return name[:rotation().FindStringIndex(name)[0]] }

// NamedLikeLog reports whether a file or one of its directories has a log's name.
func NamedLikeLog(name string) bool { return logName().MatchString(unrotated(name)) }

// Forbids returns a [Refusal] if a path may not be shown because of its name alone, and otherwise nil.
func (l *List) Forbids(name string) error {
	current := unrotated(name)
	switch {
	case systemPath().MatchString(name), slices.ContainsFunc(l.Own, func(dir string) bool { return isBelow(name, dir) }):
		return Refusal(gen.FileRefusalSystem)
	case secretDirectory().MatchString(name), secretName().MatchString(path.Base(current)):
		return Refusal(gen.FileRefusalSecrets)
	case slices.ContainsFunc(unitsOf(current), l.Denied):
		return Refusal(gen.FileRefusalDenied)
	}
	return nil
}

// unitsOf returns the units that a path belongs to by its name, whether or not they run.
func unitsOf(name string) (units []string) {
	if match := ownedPath().FindStringSubmatch(name); match != nil {
		units = append(units, match[1]+".service")
	}
	for _, unit := range []string{path.Base(name), strings.TrimSuffix(path.Base(path.Dir(name)), ".d")} {
		if unitname.Type(unit) != "" {
			units = append(units, unit)
		}
	}
	return units
}

func isBelow(name, directory string) bool {
	return strings.HasPrefix(name, strings.TrimSuffix(directory, "/")+"/")
}
