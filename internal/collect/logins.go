package collect

import (
	"cmp"
	"context"
	"errors"
	"os/user"
	"slices"
	"strings"

	"guardian/gen"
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

// A wayIn opens one login.
type wayIn func(context.Context) (database.Conn, error)

var openers = map[gen.Engine]func(context.Context, database.Login) (database.Conn, error){
	gen.EnginePostgres: database.OpenPostgres, gen.EngineMysql: database.OpenMySQL, gen.EngineRedis: database.OpenRedis,
}

// logIn tries each way in to a server, and puts the report of the first that works into the server's evidence. If none does, it
// puts the obstacle there and gives nil. The caller closes the login.
func (l *look) logIn(ctx context.Context, g *topology.Graph, w *topology.Workload, server *gen.DatabaseServer) database.Conn {
	ctx = target.ForwardOnly(ctx)
	ways, password := l.waysIn(ctx, g, w, server)
	defer func() {
		l.memory.noteRefusal(w.Subject, server.Obstacle == gen.DatabaseServerObstacleRefused && server.Reply.Refusal == "", l.Now())
	}()
	for _, open := range ways {
		conn, err := open(ctx)
		if err == nil {
			report, reply, readErr := conn.Read(ctx)
			if err = readErr; err == nil {
				nameClients(g, &report)
				server.Report, server.Reply, server.Obstacle = &report, reply, ""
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

func noteFailure(server *gen.DatabaseServer, err error, password string) {
	said := err.Error()
	switch rejection, isRejection := errors.AsType[*database.Rejection](err); {
	case isRejection:
		said, server.Obstacle = rejection.Said, gen.DatabaseServerObstacleRefused
		server.Reply = gen.Reply{Outcome: gen.ReplyOutcomeAnswered, Refusal: rejection.Refusal}
	case evidence.GapOf(err) == gen.GapNotForwarded:
		said, server.Obstacle = "", gen.DatabaseServerObstacleNotForwarded
	case evidence.GapOf(err) == gen.GapTimedOut:
		said, server.Obstacle = "", gen.DatabaseServerObstacleTimedOut
	default:
		server.Obstacle = gen.DatabaseServerObstacleFailed
	}
	if password != "" {
		said = strings.ReplaceAll(said, password, "…")
	}
	server.Reply.Said = probe.OneLine(said)
}

// waysIn are the configured login if there is one, and else those that need no password. It notes whom they log in as, and why
// there are none.
func (l *look) waysIn(ctx context.Context, g *topology.Graph, w *topology.Workload, server *gen.DatabaseServer,
) (_ []wayIn, password string) {
	addresses, login := g.LoginAddresses(w), database.Login{Database: "postgres"}
	if w.Engine != gen.EngineRedis {
		login.User = l.userName(ctx)
	}
	server.User, server.Obstacle = login.User, gen.DatabaseServerObstacleNoWay
	configured := pick.First(l.Settings.Databases, func(c gen.DatabaseLogin) bool { return classify.IsCalled(w.Subject, c.Name) })
	if server.Configured = configured.Name != ""; !server.Configured {
		return l.waysWithoutPassword(ctx, w, addresses, login, server), ""
	}
	login.User, login.Database = *cmp.Or(configured.User, &login.User), configured.Database
	server.User = login.User
	if configured.PasswordFile == nil && configured.PasswordEnv == nil {
		return l.through(w, addresses, login), ""
	}
	if login.Password = l.password(configured); login.Password == "" {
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
	return l.through(w, trusted, login), login.Password
}

// waysWithoutPassword go by who Guardian is, on the server's socket. Redis has no such login, and is asked at any address.
func (l *look) waysWithoutPassword(ctx context.Context, w *topology.Workload, addresses []topology.LoginAddress, login database.Login,
	server *gen.DatabaseServer,
) []wayIn {
	sockets := pick.Where(addresses, func(d topology.LoginAddress) bool { return d.Socket != "" })
	switch {
	case !l.Settings.Triage.Probe:
		server.Obstacle = gen.DatabaseServerObstacleProbesOff
		return nil
	case w.Engine == gen.EngineRedis:
		return l.through(w, addresses, login)
	case w.Engine == gen.EngineMysql && l.fail2banWatchesMySQL(ctx):
		server.Obstacle = gen.DatabaseServerObstacleFail2ban
		return nil
	case w.Within != nil: // the official image of PostgreSQL trusts whoever reaches its socket
		login.User, server.User = server.Administrator, server.Administrator
	case w.Engine == gen.EnginePostgres && sockets != nil && l.Files.Target.Login(ctx).UID == 0:
		if peer, known := l.serverAccount(ctx, w); known {
			peer.Socket = sockets[0].Socket
			return []wayIn{func(context.Context) (database.Conn, error) {
				return database.PostgresAsPeer(l.Files.Target, peer), nil
			}}
		}
	}
	return l.through(w, sockets, login)
}

func (l *look) through(w *topology.Workload, addresses []topology.LoginAddress, login database.Login) []wayIn {
	return pick.Each(addresses, func(d topology.LoginAddress) wayIn {
		at := login
		at.Dial, at.OnSocket = l.dialer(d.Request), d.Socket != ""
		return func(ctx context.Context) (database.Conn, error) { return openers[w.Engine](ctx, at) }
	})
}

// serverAccount is whom the process that listens runs as.
func (l *look) serverAccount(ctx context.Context, w *topology.Workload) (_ database.Peer, known bool) {
	for _, listener := range w.Listeners {
		if details := l.table.Details[pick.OrZero(listener.Owner).PID]; details != nil {
			if account, known := details.User(ctx, l.Files); known && account.ID != 0 && account.Groups != nil {
				return database.Peer{UID: account.ID, GID: account.Groups[0]}, true
			}
		}
	}
	return database.Peer{}, false
}

// userName is that of the user whom the server sees on its socket.
func (l *look) userName(ctx context.Context) string {
	if name := l.Files.Target.Login(ctx).Name; name != "" {
		return name
	}
	if account, err := user.Current(); err == nil {
		return account.Username
	}
	return serviceUser
}

// password is read anew for each login, so that a changed one takes no restart. It is empty if it cannot be read.
func (l *look) password(login gen.DatabaseLogin) string {
	const longest = 4096
	if login.PasswordEnv != nil {
		return l.Settings.Getenv(*login.PasswordEnv)
	}
	content, err := document.ReadFile(*login.PasswordFile, longest)
	if err == nil {
		content, err = document.ToUTF8(content)
	}
	if err != nil {
		return ""
	}
	return strings.TrimSpace(string(content))
}
