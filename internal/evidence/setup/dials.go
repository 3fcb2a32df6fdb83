package setup

import (
	"cmp"
	"net"
	"path"
	"slices"
	"strconv"
	"strings"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/lazy"
)

// dials returns what the variables tell a program to connect to. Of a value only the host and the port are kept.
func dials(v variables) (addresses []gen.Address) {
	names := v.names()
	for _, name := range names {
		found := v.hostDial(name)
		if found == nil && isConnectionString(name) {
			found = connectionDials(name, v[name])
		}
		for _, address := range found {
			address.Source = name
			if !v.isUnusedTemplate(address.Wire) {
				addresses = append(addresses, address)
			}
		}
	}
	for _, name := range names { // a port that is set without its host
		prefix, isPort := strings.CutSuffix(name, "PORT")
		wire, isPeer := v.peerWire(prefix)
		port := portOf(v[name])
		isKnown := slices.ContainsFunc(addresses, func(a gen.Address) bool { return a.Port == port || strings.HasPrefix(a.Source, prefix) })
		if isPort && isPeer && port > 0 && !isKnown && !strings.HasPrefix(name, "FORWARD_") && !v.isUnusedTemplate(wire) {
			addresses = append(addresses, gen.Address{Port: port, Wire: wire, Source: name})
		}
	}
	return distinctAddresses(addresses)
}

// isUnusedTemplate reports whether a protocol's variables are only left over from Laravel's stock .env file, which names Redis and
// memcached even when no driver is set to them.
func (v variables) isUnusedTemplate(wire gen.Wire) bool {
	const drivers = "CACHE_DRIVER CACHE_STORE SESSION_DRIVER QUEUE_CONNECTION QUEUE_DRIVER BROADCAST_DRIVER BROADCAST_CONNECTION"
	if wire != gen.WireRedis && wire != gen.WireMemcached || v["APP_KEY"] == "" || v.first(drivers).value == "" {
		return false
	}
	return !slices.ContainsFunc(strings.Fields(drivers), func(name string) bool { return v[name] == string(wire) })
}

// wireNamed returns the protocol of a product that a variable's name, a driver or a scheme names.
func wireNamed(text string) gen.Wire {
	text = strings.ToLower(text)
	switch {
	case containsAny(text, "postgres pgsql postgis") || isOneOf(strings.Trim(text, "_"), "pg psql") || strings.HasPrefix(text, "pg_"):
		return gen.WirePostgres
	case containsAny(text, "mysql mariadb wordpress_db"):
		return gen.WireMysql
	case containsAny(text, "rediss valkeys sentinel mongo amqp rabbit nats kafka sqlserver mssql"):
		return gen.WireOther
	case containsAny(text, "redis valkey"):
		return gen.WireRedis
	case strings.Contains(text, "memcache"):
		return gen.WireMemcached
	}
	return ""
}

// peerWire reports whether the start of a variable's name, such as DB_, stands for a server that the program needs. It also returns
// that server's protocol, if it is known.
func (v variables) peerWire(prefix string) (_ gen.Wire, isPeer bool) {
	if wire := wireNamed(prefix); wire != "" {
		return wire, true
	}
	words := strings.FieldsFunc(strings.ToUpper(prefix), func(r rune) bool { return r == '_' })
	if len(words) == 0 {
		return "", false
	}
	switch words[len(words)-1] {
	case "DB", "DATABASE", "SQL":
		var driver string
		for suffix := range strings.FieldsSeq("CONNECTION TYPE DB_TYPE ENGINE DRIVER CLIENT ADAPTER DIALECT VENDOR") {
			driver = cmp.Or(driver, v[prefix+suffix])
		}
		return wireNamed(driver), !strings.Contains(driver, "sqlite")
	case "CACHE", "BROKER", "QUEUE", "ELASTICSEARCH", "OPENSEARCH", "UPSTREAM":
		return "", true
	}
	return "", false
}

// hostDial reads a variable such as DB_HOST, with the DB_PORT beside it.
func (v variables) hostDial(name string) []gen.Address {
	for suffix := range strings.FieldsSeq("HOST HOSTNAME SERVER SERVERS ADDR ADDRESS SOCKET") {
		prefix, found := strings.CutSuffix(name, suffix)
		if !found || strings.HasSuffix(prefix, "ROOT_") { // MYSQL_ROOT_HOST says who may log in
			continue
		}
		wire, isPeer := v.peerWire(prefix)
		if !isPeer {
			continue
		}
		if strings.Contains(v[name], "://") {
			return connectionDials(name, v[name])
		}
		return peers(v[name], v[prefix+"PORT"], wire)
	}
	return nil
}

// peers reads a list of hosts, each with or without a port, or the path of a socket.
func peers(hosts, port string, wire gen.Wire) (addresses []gen.Address) {
	usual := map[gen.Wire]int64{
		gen.WirePostgres: 5432, gen.WireMysql: 3306, gen.WireRedis: 6379, gen.WireMemcached: 11211, gen.WireHTTP: 80, gen.WireHTTPS: 443,
	}
	for host := range strings.SplitSeq(hosts, ",") {
		address := gen.Address{Host: strings.Trim(host, " []"), Port: cmp.Or(portOf(port), usual[wire]), Wire: wire}
		name, afterColon, err := net.SplitHostPort(strings.TrimSpace(host))
		switch {
		case err != nil: // it has no port of its own
		case path.IsAbs(afterColon): // localhost:/run/mysqld/mysqld.sock
			address.Host = afterColon
		case portOf(afterColon) == 0:
			continue
		default:
			address.Host = name
			address.Port = portOf(afterColon)
		}
		switch socket := address.Host; {
		case path.IsAbs(socket) && wire == gen.WirePostgres && !strings.Contains(socket, ".s.PGSQL."):
			addresses = append(addresses, gen.Address{Socket: postgresSocket(socket, address.Port), Wire: wire})
		case path.IsAbs(socket):
			addresses = append(addresses, gen.Address{Socket: socket, Wire: wire})
		case isHost(address.Host) && !isOneOf(address.Host, "null none false"):
			addresses = append(addresses, address)
		}
	}
	return addresses
}

// postgresSocket returns the path of the socket that PostgreSQL makes in a directory for a port.
func postgresSocket(directory string, port int64) string {
	return path.Join(directory, ".s.PGSQL."+strconv.FormatInt(port, 10))
}

// isConnectionString reports whether a variable's name suggests a URL or a DSN, as DATABASE_URL does.
func isConnectionString(name string) bool {
	name = strings.ToUpper(name)
	last := name[strings.LastIndexByte(name, '_')+1:]
	return isOneOf(last, "URL URI DSN CONNINFO CONN DB DATABASE") || containsAny(name, "CONNECTION RESULT_BACKEND")
}

// isOwnURL reports whether a variable holds a URL for browsers or for building an image, which the program does not fetch.
func isOwnURL(name string) bool {
	words := strings.FieldsFunc(strings.ToUpper(name), func(r rune) bool { return r == '_' })
	const anywhere = `PUBLIC EXTERNAL FRONTEND CALLBACK REDIRECT RETURN LOGIN LOGOUT ORIGIN CORS CANONICAL VITE REACT
		ASSET ASSETS STATIC MEDIA CDN DOWNLOAD PIP ASC REPO SOURCE SENTRY`
	if len(words) < 2 || slices.ContainsFunc(words, func(word string) bool { return isOneOf(word, anywhere) }) {
		return true
	}
	subject := words[len(words)-2]
	return isOneOf(subject, "APP APPLICATION SITE ROOT NEXTAUTH WEB WEBSITE WEBAPP HOME HOST DOMAIN CLIENT PHP") ||
		isOneOf(subject, "BASE SERVER") && !slices.Contains(words, "API")
}

// connectionDials reads a URL, a string of key=value pairs, or the DSN of Go's MySQL driver.
func connectionDials(name, value string) []gen.Address {
	value = strings.TrimPrefix(strings.Trim(value, ` "'`), "jdbc:")
	if match := urlScheme().FindStringSubmatch(value); match != nil {
		return urlDials(name, strings.ToLower(match[1]), value[len(match[0]):])
	}
	if address := firstGroup(mysqlDSN(), value); address != "" {
		return peers(address, "", gen.WireMysql)
	}
	wire := wireNamed(name)
	if driver, pairs, found := strings.Cut(value, ":"); found && isOneOf(driver, "mysql pgsql") { // PHP's PDO
		wire = wireNamed(driver)
		value = pairs
	} else if wire == "" && !strings.Contains(value, ";") && containsAny(value, "dbname= sslmode=") {
		wire = gen.WirePostgres
	}
	pairs := map[string]string{}
	for _, match := range keyValue().FindAllStringSubmatch(value, limit.ConnectionStringPairs) {
		pairs[strings.ToLower(match[1])] = strings.Trim(match[2], `'"`)
	}
	return peers(cmp.Or(pairs["unix_socket"], pairs["hostaddr"], pairs["host"], pairs["server"]), pairs["port"], wire)
}

// urlDials returns the addresses in a URL, whose scheme is already cut off. It takes the URL apart by hand, since passwords often
// hold characters that a URL must not.
func urlDials(name, scheme, rest string) []gen.Address {
	wire := wireNamed(scheme)
	isHTTP := scheme == "http" || scheme == "https"
	switch {
	case isHTTP && isOwnURL(name), strings.HasSuffix(scheme, "+srv"):
		return nil
	case isHTTP:
		wire = gen.Wire(scheme)
	case scheme == "unix" || scheme == "tcp":
		wire = wireNamed(name)
	}
	var query string
	if at := queryStart().FindStringIndex(rest); at != nil {
		rest, query = rest[:at[0]], rest[at[0]:]
	}
	login := strings.LastIndexByte(rest, '@')
	// An @ after a slash or in the query leaves it open which part is the password.
	isAmbiguous := isHTTP && strings.Contains(rest[:login+1], "/") || !strings.ContainsAny(rest, "@/") && strings.Contains(query, "@")
	if wire == "" || isAmbiguous {
		return nil
	}
	rest = rest[login+1:]
	if containsAny(scheme, "unix socket") {
		return peers(rest, "", wire)
	}
	hosts := rest[:strings.IndexAny(rest+"/", "/?#;")]
	if !isHTTP {
		hosts = cmp.Or(firstGroup(queryHost(), query), hosts)
	}
	usual := map[string]string{"rediss": "6379", "valkeys": "6379", "mongodb": "27017", "amqp": "5672", "amqps": "5671", "nats": "4222"}
	port := usual[scheme]
	return peers(strings.NewReplacer("%2F", "/", "%2f", "/").Replace(hosts), cmp.Or(firstGroup(queryPort(), query), port), wire)
}

var (
	urlScheme  = lazy.Regexp(`^([A-Za-z][\w+.:-]*)://`)
	queryStart = lazy.Regexp(`[?;]\w+=`)
	queryHost  = lazy.Regexp(`[?&](?:host|socket|unix_socket)=([^&]+)`)
	queryPort  = lazy.Regexp(`[?&]port=(\d+)`)
	mysqlDSN   = lazy.Regexp(`(?:^|@)(?:tcp|unix)\(([^()]+)\)/`)
	keyValue   = lazy.Regexp(`(\w+)\s*=\s*('(?:\\.|[^'])*'|"[^"]*"|[^\s;]*)`)
)
