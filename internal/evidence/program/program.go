// Package program knows where common servers keep their logs, and reads what their configs say of ports, upstreams and
// certificates.
package program

import (
	"context"
	"path"
	"slices"
	"strconv"
	"strings"

	"guardian/gen"
	"guardian/internal/evidence"
)

// A Setup is what is known of a service from its program.
type Setup struct {
	Logs         []string // patterns; the newest match of each is a log
	Certificates []Pair
	Upstreams    []gen.Upstream
	Paths        []string
	Ports        []int64
}

// A Pair is a certificate's file and, if it is known, its key's.
type Pair struct{ Certificate, Key string }

// Identify goes by the programs in a service's command, so it knows them under any unit name.
func Identify(ctx context.Context, files *evidence.Files, unit string, command []string) Setup {
	setup := describeProgram(ctx, files, evidence.Words(command))
	// Where the command does not lead to the log, the packages' own units have it in a known place.
	name := strings.TrimSuffix(unit, ".service")
	if cluster, found := strings.CutPrefix(name, "postgresql@"); found {
		setup.Logs = []string{"/var/log/postgresql/postgresql-" + cluster + ".log"}
	} else if server := strings.TrimSuffix(name, "-server"); setup.Logs == nil && (server == "redis" || server == "valkey") {
		setup.Logs = []string{"/var/log/" + server + "/" + name + ".log"}
	}
	return setup
}

func describeProgram(ctx context.Context, files *evidence.Files, words []string) Setup {
	for i, word := range words {
		if i > 0 && strings.HasPrefix(words[i-1], "-") && words[i-1] != "-c" && words[i-1] != "--" { // a value, as in --user postgres
			continue
		}
		switch arguments := words[i+1:]; path.Base(word) {
		case "nginx", "nginx:", "openresty":
			return describeNginx(ctx, files, after(arguments, "-c", "/etc/nginx/nginx.conf"))
		case "redis-server", "valkey-server":
			return describeRedis(ctx, files, arguments)
		case "postgres", "postmaster", "pg_ctl", "pg_ctlcluster":
			data := after(arguments, "-D", "/var/lib/pgsql/data")
			return Setup{Logs: []string{data + "/log/*.log"}, Paths: []string{data, "/var/lib/postgresql"}, Ports: []int64{5432}}
		case "mysqld", "mariadbd", "mysqld_safe":
			return Setup{
				Logs:  []string{"/var/log/mysql/error.log", "/var/log/mysql/mysqld.log", "/var/log/mysqld.log", "/var/log/mariadb/mariadb.log", "/var/lib/mysql/*.err"},
				Paths: []string{"/var/lib/mysql"}, Ports: []int64{3306},
			}
		}
	}
	return Setup{Certificates: namedCertificate(words)}
}

// after is the word that follows a flag.
func after(words []string, flag, otherwise string) string {
	if i := slices.Index(words, flag); i >= 0 && i+1 < len(words) {
		return words[i+1]
	}
	return otherwise
}

// namedCertificate reads flags such as --cert and --tls-key-file. One for a CA names no certificate of the service's own.
func namedCertificate(words []string) []Pair {
	var pair Pair
	for i := 1; i < len(words); i++ {
		flag := strings.ToLower(words[i-1])
		switch {
		case !strings.HasPrefix(flag, "-") || !path.IsAbs(words[i]):
		case strings.Contains(flag, "-ca") || strings.Contains(flag, "client") || strings.Contains(flag, "dir"):
		case strings.Contains(flag, "key"):
			pair.Key = words[i]
		case strings.Contains(flag, "cert") || strings.Contains(flag, "crt"):
			pair.Certificate = words[i]
		}
	}
	if pair.Certificate == "" {
		return nil
	}
	return []Pair{pair}
}

// describeRedis finds no config for a server that runs, since it overwrites its command line.
func describeRedis(ctx context.Context, files *evidence.Files, arguments []string) Setup {
	settings := map[string]string{"port": "6379"}
	if len(arguments) > 0 && path.IsAbs(arguments[0]) {
		text, _ := files.Text(ctx, arguments[0])
		for line := range strings.Lines(text) {
			if name, value, found := strings.Cut(strings.TrimSpace(line), " "); found && name[0] != '#' {
				settings[strings.ToLower(name)] = strings.Trim(value, ` "'`)
			}
		}
	}
	setting := func(name string) string { return after(arguments, "--"+name, settings[name]) }
	port, _ := strconv.ParseInt(setting("port"), 10, 64)
	setup := Setup{Ports: []int64{port}, Paths: []string{setting("dir")}}
	if path.IsAbs(setting("logfile")) {
		setup.Logs = []string{setting("logfile")}
	}
	return setup
}
