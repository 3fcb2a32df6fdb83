package classify

import (
	"cmp"
	"fmt"
	"strings"

	"guardian/gen"
	"guardian/internal/next"
	"guardian/internal/phrase"
	"guardian/internal/pick"
)

// DatabaseGaps returns what was not seen of a running server, and how to fix that. A gap with an area could hide a fault.
func DatabaseGaps(s gen.DatabaseServer) (gaps []gen.Unchecked) {
	if s.State != gen.DatabaseServerStateRunning {
		return nil
	}
	hiding := new(gen.UncheckedAreaSubject)
	if s.Report == nil {
		why := strings.TrimSuffix(cmp.Or(s.Obstacle, gen.DatabaseServerObstacleFailed).Meaning(), ".")
		if s.Reply.Said != "" {
			why += " (" + s.Reply.Said + ")"
		}
		return []gen.Unchecked{{What: "the inside of " + s.Name, Why: why + ". " + loginFix(s), Area: hiding}}
	}
	unseen := pick.Distinct(s.Report.Unseen)
	for _, gap := range pick.Distinct(pick.Each(unseen, func(u gen.DatabaseReportUnseen) gen.Gap { return u.Gap })) {
		var parts []string
		entry := gen.Unchecked{Why: "It " + gap.Meaning() + "."}
		for _, u := range pick.Where(unseen, func(u gen.DatabaseReportUnseen) bool { return u.Gap == gap }) {
			parts = append(parts, u.Part.Meaning())
			if u.Part == gen.DatabaseReportUnseenPartSessions || u.Part == gen.DatabaseReportUnseenPartReplication {
				entry.Area = hiding
			}
		}
		entry.What = s.Name + ": " + phrase.List(parts)
		if gap == gen.GapDenied {
			entry.Why = "The login may not see that. Run: " + asAdministrator(s, readGrant(s, accountOf(s, s.Report.User)))
		}
		if gap == gen.GapNotConfigured {
			entry.Why = "The server does not keep track of that. Turn track_activities on."
		}
		gaps = append(gaps, entry)
	}
	return gaps
}

// loginFix says how to give Guardian a login.
func loginFix(s gen.DatabaseServer) string {
	switch {
	case s.Obstacle == gen.DatabaseServerObstacleNoPassword:
		return "Correct it, or its login under databases in the config."
	case s.Obstacle == gen.DatabaseServerObstacleUnproven:
		return fmt.Sprintf("Add port: %d to its login in the config.", s.Port)
	case s.Obstacle == gen.DatabaseServerObstacleNotForwarded:
		return "Turn on AllowTcpForwarding and AllowStreamLocalForwarding."
	case s.Obstacle == gen.DatabaseServerObstacleProbesOff, s.Obstacle == gen.DatabaseServerObstacleFail2ban:
		return fmt.Sprintf("Add to the config: databases: [{name: %q}]", s.Name)
	case s.Obstacle == gen.DatabaseServerObstacleTimedOut, s.Reply.Refusal != "":
		return "Its log may say why."
	case s.Configured:
		return "Check that it listens, and its login under databases in the config."
	case s.Runtime == "" && s.User != "root" && s.Product != gen.DatabaseServerProductRedis:
		return "Run: " + asAdministrator(s, socketAccount(s))
	}
	return "Choose a PASSWORD, save it in a FILE, and run: " + asAdministrator(s, passwordAccount(s)) +
		fmt.Sprintf(" Then add to the config: databases: [{name: %q, user: guardian, passwordFile: FILE}]", s.Name)
}

// socketAccount returns the statements that make an account which Guardian's user can log in to over the server's socket.
func socketAccount(s gen.DatabaseServer) string {
	account := accountOf(s, s.User)
	switch s.Product {
	case gen.DatabaseServerProductPostgresql:
		return "CREATE ROLE " + account + " LOGIN IN ROLE pg_monitor"
	case gen.DatabaseServerProductMariadb:
		return "CREATE USER " + account + " IDENTIFIED VIA unix_socket; " + readGrant(s, account)
	default:
		return "CREATE USER " + account + " IDENTIFIED WITH auth_socket; " + readGrant(s, account)
	}
}

// passwordAccount returns the statements that make an account with a password.
func passwordAccount(s gen.DatabaseServer) string {
	switch s.Product {
	case gen.DatabaseServerProductPostgresql:
		return "CREATE ROLE guardian LOGIN PASSWORD $$PASSWORD$$ IN ROLE pg_monitor"
	case gen.DatabaseServerProductRedis:
		return "ACL SETUSER guardian on >PASSWORD +ping +info +client|list"
	default:
		account := "guardian@localhost"
		if s.Runtime != "" {
			account = "guardian" // from any address, since Guardian's on the container's network can change
		}
		return "CREATE USER " + account + ` IDENTIFIED BY "PASSWORD"; ` + readGrant(s, account)
	}
}

// readGrant returns the statements that let an account see all that host_databases reads, and no table's rows.
func readGrant(s gen.DatabaseServer, account string) string {
	const schema = "; GRANT SELECT ON performance_schema.* TO "
	switch s.Product {
	case gen.DatabaseServerProductPostgresql:
		return "GRANT pg_monitor TO " + account
	case gen.DatabaseServerProductRedis:
		return "ACL SETUSER " + account + " +ping +info +client|list"
	case gen.DatabaseServerProductMariadb:
		return "GRANT PROCESS, SLAVE MONITOR ON *.* TO " + account + schema + account
	default:
		return "GRANT PROCESS, REPLICATION CLIENT ON *.* TO " + account + schema + account
	}
}

// CancelGrant returns the command that lets the login of a server's report stop other users' sessions.
func CancelGrant(s gen.DatabaseServer) string {
	return asAdministrator(s, map[gen.DatabaseServerProduct]string{
		gen.DatabaseServerProductPostgresql: "GRANT pg_signal_backend TO ",
		gen.DatabaseServerProductMariadb:    "GRANT CONNECTION ADMIN ON *.* TO ",
		gen.DatabaseServerProductMysql:      "GRANT CONNECTION_ADMIN ON *.* TO ",
	}[s.Product]+accountOf(s, s.Report.User))
}

// accountOf writes a user as the server's statements take it. MySQL's own name for one ends in its host.
func accountOf(s gen.DatabaseServer, user string) string {
	quoted := func(name, quote string) string {
		if name != "" && strings.Trim(name, "abcdefghijklmnopqrstuvwxyz_") == "" {
			return name
		}
		return quote + strings.ReplaceAll(name, quote, quote+quote) + quote
	}
	if s.Product == gen.DatabaseServerProductPostgresql || s.Product == gen.DatabaseServerProductRedis {
		return quoted(user, `"`)
	}
	host := "localhost"
	if at := strings.LastIndexByte(user, '@'); at >= 0 {
		user, host = user[:at], user[at+1:]
	}
	return quoted(user, "`") + "@" + quoted(host, "`")
}

// asAdministrator returns the command with which a person runs statements on a server.
func asAdministrator(s gen.DatabaseServer, statements string) string {
	inside := s.Runtime + " exec -it " + next.ShellWord(s.Name) + " "
	port := func(usual int64) string {
		if s.Port == 0 || s.Port == usual {
			return ""
		}
		return fmt.Sprint(" -p ", s.Port)
	}
	switch {
	case s.Product == gen.DatabaseServerProductRedis:
		if s.Runtime == "" {
			inside = ""
		}
		return inside + "redis-cli" + port(6379) + " --askpass " + strings.Join(pick.Each(strings.Fields(statements), next.ShellWord), " ")
	case s.Product == gen.DatabaseServerProductPostgresql && s.Runtime != "":
		return inside + "psql" + port(5432) + " -U " + next.ShellWord(s.Administrator) + " postgres -c " + next.ShellWord(statements)
	case s.Product == gen.DatabaseServerProductPostgresql:
		return "sudo -u postgres psql" + port(5432) + " -c " + next.ShellWord(statements)
	case s.Runtime != "":
		return inside + string(s.Product) + " -p -e " + next.ShellWord(statements)
	}
	return "sudo " + string(s.Product) + " -e " + next.ShellWord(statements)
}
