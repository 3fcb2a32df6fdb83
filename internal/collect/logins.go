package collect

import (
	"cmp"
	"context"
	"errors"
	"os/user"
	"slices"
	"strings"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/classify"
	"guardian/internal/document"
	"guardian/internal/evidence"
	"guardian/internal/evidence/database"
	"guardian/internal/evidence/probe"
	"guardian/internal/pick"
	"guardian/internal/target"
	"guardian/internal/topology"
)

// serviceUser is whom the packaged service runs as.
const serviceUser = "guardian"

// A loginMethod opens one login to a database server.
type loginMethod func(context.Context) (database.Conn, error)

var openers = map[gen.Engine]func(context.Context, database.Login) (database.Conn, error){
	gen.EnginePostgres: database.OpenPostgres, gen.EngineMysql: database.OpenMySQL, gen.EngineRedis: database.OpenRedis,
}

// logIn tries each way in to a server, and puts the report of the first that works into the server's evidence. If none does, it
// puts the obstacle there and gives nil. The caller closes the login.
func (l *loader) logIn(ctx context.Context, g *topology.Graph, w *topology.Workload, server *gen.DatabaseServer) database.Conn {
	ctx = target.ForwardOnly(ctx)
	methods, password := l.loginMethods(ctx, g, w, server)
	defer func() {
		l.memory.noteRefusal(w.Subject, server.Obstacle == gen.DatabaseServerObstacleRefused && server.Reply.Refusal == "", l.Now())
	}()
	for _, open := range methods {
		conn, err := open(ctx)
		if err == nil {
			var report gen.DatabaseReport
			var reply gen.Reply
			report, reply, err = conn.Read(ctx)
			if err == nil {
				nameClients(g, &report)
				server.Report = &report
				server.Reply = reply
				server.Obstacle = ""
				return conn
			}
			conn.Close()
		}
		if server.Reply.Outcome == "" { // the server's own refusal says more than a later failure
			noteFailure(server, cmp.Or(ctx.Err(), err), password)
		}
	}
	return nil
}

// noteFailure records in a server's evidence why a login failed, with the password taken out of the server's words.
func noteFailure(server *gen.DatabaseServer, err error, password string) {
	said := err.Error()
	switch rejection, isRejection := errors.AsType[*database.Rejection](err); {
	case isRejection:
		said = rejection.Said
		server.Obstacle = gen.DatabaseServerObstacleRefused
		server.Reply = gen.Reply{Outcome: gen.ReplyOutcomeAnswered, Refusal: rejection.Refusal}
	case evidence.GapOf(err) == gen.GapNotForwarded:
		said = ""
		server.Obstacle = gen.DatabaseServerObstacleNotForwarded
	case evidence.GapOf(err) == gen.GapTimedOut:
		said = ""
		server.Obstacle = gen.DatabaseServerObstacleTimedOut
	default:
		server.Obstacle = gen.DatabaseServerObstacleFailed
	}
	if password != "" {
		said = strings.ReplaceAll(said, password, "…")
	}
	server.Reply.Said = probe.OneLine(said)
}

// loginMethods returns the configured login if there is one, and else those that need no password. It notes in server whom
// they log in as, and why there are none.
func (l *loader) loginMethods(ctx context.Context, g *topology.Graph, w *topology.Workload, server *gen.DatabaseServer,
) (_ []loginMethod, password string) {
	addresses := g.LoginAddresses(w)
	login := database.Login{Database: "postgres"}
	if w.Engine != gen.EngineRedis {
		login.User = l.userName(ctx)
	}
	server.User = login.User
	server.Obstacle = gen.DatabaseServerObstacleNoWay
	configured := pick.First(l.Settings.Databases, func(c gen.DatabaseLogin) bool { return classify.IsCalled(w.Subject, c.Name) })
	server.Configured = configured.Name != ""
	if !server.Configured {
		return l.loginsWithoutPassword(ctx, w, addresses, login, server), ""
	}
	login.User = *cmp.Or(configured.User, &login.User)
	login.Database = configured.Database
	server.User = login.User
	if configured.PasswordFile == nil && configured.PasswordEnv == nil {
		return l.loginsAt(w, addresses, login), ""
	}
	login.Password = l.password(configured)
	if login.Password == "" {
		server.Obstacle = gen.DatabaseServerObstacleNoPassword
		return nil, ""
	}
	trusted := pick.Where(addresses, func(d topology.LoginAddress) bool {
		return d.Proven || (configured.Port != nil && d.Port == *configured.Port)
	})
	if trusted == nil && addresses != nil {
		server.Obstacle = gen.DatabaseServerObstacleUnproven
	}
	if w.Engine == gen.EnginePostgres {
		slices.Reverse(trusted) // its socket usually takes no password
	}
	return l.loginsAt(w, trusted, login), login.Password
}

// loginsWithoutPassword returns the logins that go by who Guardian is, on the server's socket. Redis has no such login, and is
// asked at any address.
func (l *loader) loginsWithoutPassword(
	ctx context.Context, w *topology.Workload, addresses []topology.LoginAddress, login database.Login, server *gen.DatabaseServer,
) []loginMethod {
	sockets := pick.Where(addresses, func(d topology.LoginAddress) bool { return d.Socket != "" })
	switch {
	case !l.Settings.Triage.Probe:
		server.Obstacle = gen.DatabaseServerObstacleProbesOff
		return nil
	case w.Engine == gen.EngineRedis:
		return l.loginsAt(w, addresses, login)
	case w.Engine == gen.EngineMysql && l.fail2banWatchesMySQL(ctx):
		server.Obstacle = gen.DatabaseServerObstacleFail2ban
		return nil
	case w.Within != nil: // the official image of PostgreSQL trusts whoever reaches its socket
		login.User, server.User = server.Administrator, server.Administrator
	case w.Engine == gen.EnginePostgres && sockets != nil && l.Files.Target.Login(ctx).UID == 0:
		if peer, known := l.serverAccount(ctx, w); known {
			peer.Socket = sockets[0].Socket
			return []loginMethod{func(context.Context) (database.Conn, error) {
				return database.PostgresAsPeer(l.Files.Target, peer), nil
			}}
		}
	}
	return l.loginsAt(w, sockets, login)
}

// loginsAt returns a method for each address, all with the same credentials.
func (l *loader) loginsAt(w *topology.Workload, addresses []topology.LoginAddress, login database.Login) []loginMethod {
	return pick.Each(addresses, func(d topology.LoginAddress) loginMethod {
		at := login
		at.Dial = l.dialer(d.Request)
		at.OnSocket = d.Socket != ""
		return func(ctx context.Context) (database.Conn, error) { return openers[w.Engine](ctx, at) }
	})
}

// serverAccount returns whom the process that listens runs as.
func (l *loader) serverAccount(ctx context.Context, w *topology.Workload) (_ database.Peer, known bool) {
	for _, listener := range w.Listeners {
		if details := l.table.Details[pick.OrZero(listener.Owner).PID]; details != nil {
			if account, known := details.User(ctx, l.Files); known && account.ID != 0 && account.Groups != nil {
				return database.Peer{UID: account.ID, GID: account.Groups[0]}, true
			}
		}
	}
	return database.Peer{}, false
}

// userName returns the name of the user whom the server sees on its socket.
func (l *loader) userName(ctx context.Context) string {
	if name := l.Files.Target.Login(ctx).Name; name != "" {
		return name
	}
	if account, err := user.Current(); err == nil {
		return account.Username
	}
	return serviceUser
}

// password reads a login's password, anew each time so that a changed one takes no restart. It returns "" if that fails.
func (l *loader) password(login gen.DatabaseLogin) string {
	if login.PasswordEnv != nil {
		return l.Settings.Getenv(*login.PasswordEnv)
	}
	content, err := document.ReadFile(*login.PasswordFile, limit.DatabasePasswordBytes)
	if err == nil {
		content, err = document.ToUTF8(content)
	}
	if err != nil {
		return ""
	}
	return strings.TrimSpace(string(content))
}

// fail2banWatchesMySQL tells whether fail2ban runs, and the operator's own jails name its filter for MySQL.
func (l *loader) fail2banWatchesMySQL(ctx context.Context) bool {
	if !slices.ContainsFunc(l.table.Processes.Processes, func(p gen.Process) bool { return strings.HasPrefix(p.Process, "fail2ban") }) {
		return false
	}
	jails, _ := l.Files.Glob(ctx, "/etc/fail2ban/jail.local", "/etc/fail2ban/jail.d/*") // both are optional
	return slices.ContainsFunc(jails, func(file string) bool {
		text, err := l.Files.Text(ctx, file)
		return err != nil || strings.Contains(text, "mysqld-auth")
	})
}
