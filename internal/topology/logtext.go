package topology

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"guardian/gen"
	"guardian/internal/lazy"
	"guardian/internal/pick"
)

// What the text of an error names: paths, addresses and protocols.

const (
	hostName = `([A-Za-z][\w.-]*|\d+\.\d+\.\d+\.\d+|::1)`
	port     = `(\d{2,5})(?:$|[^\d.]|\.\D|\.$)`
)

var (
	absolutePath = lazy.Regexp(`(?:^|[\s"'‘“(=:]|unix://)(/[\w.@+-]+(?:/[\w.@+-]+)*)(:\d+|: \d+:|: line \d+| on line \d+)?`)
	timeOfDay    = lazy.Regexp(`(?:\b|T)\d\d:\d\d:\d\d(?:\b|Z)`)
	anyPort      = lazy.Regexp(`(?i)(?::|port(?:\(s\))?\W{0,3}|', )(\d{1,5})\b`)
	socketPath   = lazy.Regexp(`(?i)(?:unix:(?://)?|socket:? ["']?)(/[^\s:"',]+)|(/[^\s:"',]+\.sock(?:et)?)\b`)

	// Each has a host and then a port. The first that matches wins, so a name comes before the address that it resolved to.
	hostAndPort = []func() *regexp.Regexp{
		lazy.Regexp(`at "` + hostName + `"(?: \([^)]*\))?, port ` + port),
		lazy.Regexp(`(?i)host\W{1,3}` + hostName + `\W{1,4}port\W{1,3}` + port),
		lazy.Regexp(`\('` + hostName + `', ` + port),
		lazy.Regexp(`(?i)` + hostName + `\]?(?:/[\d.]+)?(?::| port |, port )` + port),
	}
	hostAlone = lazy.Regexp(`(?i)(?:host name|ENOTFOUND|EAI_AGAIN|lookup|getaddrinfo for|not found in upstream|resolve host:?|server host|` +
		`server on|UnknownHostException:|resolve address|failed to resolve|unknown host)\s+["']?` + hostName +
		`|` + hostName + ` could not be resolved`)
	loopbackHost = lazy.Regexp(`(?i)127\.\d+\.\d+\.\d+|localhost|::1|0\.0\.0\.0`)
	sourceFile   = lazy.Regexp(`\.(js|mjs|ts|py|rb|go|php|java|c|cc|rs|conf|cfg|cs)$`)
)

// wireWords are what the drivers of each database put in their errors.
var wireWords = []struct {
	wire  gen.Wire
	words []string
}{
	{gen.WirePostgres, []string{
		"postgres", "psycopg", "pq: ", "pg::", "pg_", "pgsql", "sqlstate[08006]", "asyncpg", "too many clients", "connection slots",
	}},
	{gen.WireMysql, []string{"mysql", "mariadb", "sqlstate[hy000]", "sqlstate[08004]", "er_con_count", "resource (current value", "innodb"}},
	{gen.WireRedis, []string{"redis", "valkey", "misconf", "max number of clients", "read only replica", "maxmemory"}},
	{gen.WireMemcached, []string{"memcache"}},
}

// PathsIn lists the absolute paths of a message, but for the program or script that is complaining.
func PathsIn(message string) (paths []string) {
	for _, match := range absolutePath().FindAllStringSubmatch(message, -1) {
		if match[2] == "" && !strings.Contains(match[1], "bin/") {
			paths = append(paths, strings.TrimSuffix(match[1], "."))
		}
	}
	return pick.Distinct(paths)
}

// ProgramsIn lists every absolute path of a message.
func ProgramsIn(message string) []string {
	return pick.Distinct(pick.Each(absolutePath().FindAllStringSubmatch(message, -1), func(match []string) string { return match[1] }))
}

func socketsIn(message string) []gen.Address {
	return pick.Each(socketPath().FindAllStringSubmatch(message, -1), func(match []string) gen.Address {
		return gen.Address{Socket: strings.TrimSuffix(match[1]+match[2], ".")}
	})
}

// portsIn lists whatever looks like a port, for a line that is known to be about listening.
func portsIn(message string) []gen.Address {
	message = timeOfDay().ReplaceAllLiteralString(message, "")
	return pick.Each(anyPort().FindAllStringSubmatch(message, -1), func(match []string) gen.Address {
		number, _ := strconv.ParseInt(match[1], 10, 64)
		return gen.Address{Port: number}
	})
}

// addressIn returns the address that an error says its writer connected to. It may lack a port.
func addressIn(message string) (_ gen.Address, found bool) {
	if sockets := socketsIn(message); sockets != nil {
		return sockets[0], true
	}
	if PasswordInHost(message) {
		return gen.Address{}, false
	}
	message = timeOfDay().ReplaceAllLiteralString(message, "")
	if match := hostAlone().FindStringSubmatch(message); match != nil && !IsIP(match[1]) {
		name := match[1] + match[2] // one of the two is empty
		if !strings.Contains(message, name+":") {
			return gen.Address{Host: strings.TrimSuffix(name, ".")}, true
		}
	}
	for _, pattern := range hostAndPort {
		for _, match := range pattern().FindAllStringSubmatch(message, -1) {
			if number, _ := strconv.ParseInt(match[2], 10, 64); !sourceFile().MatchString(match[1]) {
				return gen.Address{Host: match[1], Port: number}, true
			}
		}
	}
	host := loopbackHost().FindString(message)
	return gen.Address{Host: host}, host != ""
}

var hostWithAt = lazy.Regexp(`(?i)(host name|ENOTFOUND|EAI_AGAIN|lookup|server on|server host)\s+["']?[^\s"']*@`)

// PasswordInHost reports whether an error is about a host name that has an @ in it, and so begins with the end of a URL's password.
func PasswordInHost(message string) bool { return hostWithAt().MatchString(message) }

// wireIn returns the protocol of the database that an error is about, or "".
func wireIn(message string) gen.Wire {
	message = strings.ToLower(message)
	for _, each := range wireWords {
		if slices.ContainsFunc(each.words, func(word string) bool { return strings.Contains(message, word) }) {
			return each.wire
		}
	}
	return ""
}
