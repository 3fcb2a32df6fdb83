package action

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/classify"
	"guardian/internal/collect"
	"guardian/internal/evidence"
	"guardian/internal/evidence/database"
	"guardian/internal/hint"
	"guardian/internal/phrase"
	"guardian/internal/pick"
	"guardian/internal/redact"
	"guardian/internal/unitname"
)

// A blocker is a session that holds up others, as one login saw it.
type blocker struct {
	gen.DatabaseSession
	server  gen.DatabaseServer
	waiters []gen.DatabaseSession
	guessed bool // the server does not say who holds the lock
}

// DatabaseCancel cancels the statement of a session that holds up others, or ends the session.
func (a Actor) DatabaseCancel(ctx context.Context, in gen.DatabaseCancelInput, t *Task) (Change, error) {
	verb := gen.VerbCancel
	if in.End {
		verb = gen.VerbEnd
	}
	db, found := a.Collector.Database(ctx, in.Database)
	if !found {
		return Change{}, errors.New("no database server has that name. host_databases lists them")
	}
	t.Describe(gen.TargetTypeSession, "session "+t.Target+" of "+db.Name, verb)
	t.Mends = append(t.Mends, db.Subject)
	if err := a.mayTouch(ctx, db.Subject, verb); err != nil {
		return Change{}, err
	}
	var seen blocker
	err := withBlocker(ctx, db, t.Target, func(b blocker, _ database.Stopper) error {
		seen = b
		return nil
	})
	if err != nil {
		return Change{}, err
	}
	seen.describe(t, in.End, db.Secrets().In(db.Subject))
	return Change{
		Check: func(context.Context) error { return a.mayStop(seen, in.End) },
		Apply: func(ctx context.Context) (verify Verify, err error) {
			err = withBlocker(ctx, db, t.Target, func(b blocker, login database.Stopper) error {
				if b.binding() != seen.binding() {
					return errors.New("the session has gone on to another transaction, and was left alone")
				}
				err := login.StopSession(ctx, b.DatabaseSession, in.End)
				_, refused := errors.AsType[database.QueryError](err)
				verify = b.waitersGoOn(db, time.Now())
				return commandError(err, refused)
			})
			return verify, err
		},
	}, nil
}

// mayTouch refuses a server that the policy keeps from every action. The gate itself judges only the session.
func (a Actor) mayTouch(ctx context.Context, server gen.Subject, verb gen.Verb) error {
	aliases, err := a.Systemd.Aliases(ctx)
	if err != nil {
		return fmt.Errorf("the deny list could not be checked: %w", err)
	}
	covers := func(units, containers []string) bool {
		if server.Type == gen.SubjectTypeUnit {
			return unitname.DenyList(units).Covers(aliases, server.Name)
		}
		return slices.ContainsFunc(containers, func(pattern string) bool { return unitname.Match(pattern, server.Name) })
	}
	denies := func(rule gen.Rule) bool {
		isForVerb := len(rule.Actions) == 0 || slices.Contains(rule.Actions, verb)
		return rule.Decision == gen.DecisionDeny && isForVerb && covers(rule.Units, rule.Containers)
	}
	switch {
	case a.Policy.Bypass:
	case covers(a.Policy.Blacklist, nil):
		return errors.New("its server is on the deny list")
	case slices.ContainsFunc(a.Policy.Rules, denies):
		return errors.New("a rule denies changes to its server")
	}
	return nil
}

// withBlocker logs in, finds the session with an identity, and keeps the login open while it is used.
func withBlocker(ctx context.Context, db collect.Database, identity string, use func(blocker, database.Stopper) error) error {
	ctx, cancel := context.WithTimeout(ctx, limit.DatabaseCancelLoginTime)
	defer cancel()
	server, conn := db.LogIn(ctx)
	if conn == nil {
		return noLogin(server)
	}
	defer conn.Close()
	login, canStop := conn.(database.Stopper)
	if !canStop {
		return errors.New("only the sessions of PostgreSQL, MySQL and MariaDB can be stopped")
	}
	if !classify.SeesAllSessions(*server.Report) {
		return errors.New("the login may not see other users' sessions. " + hint.Quoted("doctor") + " prints the grant")
	}
	b := blocker{server: server}
	b.DatabaseSession = pick.First(server.Report.Sessions, func(s gen.DatabaseSession) bool { return s.Identity == identity })
	if b.Identity == "" {
		return errors.New("there is no such session: it has ended. host_databases shows who blocks now")
	}
	b.waiters, b.guessed = classify.HeldUpBy(server.Report.Sessions, b.DatabaseSession)
	if b.waiters == nil {
		return errors.New("the session holds up no other, and is left alone")
	}
	return use(b, login)
}

// noLogin returns the reason why there is no login to a server.
func noLogin(server gen.DatabaseServer) error {
	if server.State != gen.DatabaseServerStateRunning {
		return errors.New("its server does not run")
	}
	return errors.New("there is no login to its server. " + server.Obstacle.Meaning() + " " + hint.Quoted("doctor") + " says more")
}

// binding returns what an approval is bound to. That includes the transaction, since a pool gives one session to many users,
// except for an advisory lock, which outlasts transactions.
func (b blocker) binding() string {
	if slices.ContainsFunc(b.waiters, classify.WaitsForAdvisoryLock) {
		return b.Identity
	}
	return b.Identity + " " + b.Transaction
}

// describe adds to the step what a person needs to know to approve it.
func (b blocker) describe(t *Task, end bool, secrets []string) {
	t.Binding = new(b.binding())
	waiting := phrase.Count(len(b.waiters), "session waits", "sessions wait")
	t.Detail = new(redact.Line(classify.SessionInWords(b.DatabaseSession)+"; "+waiting+" for it", secrets...))
	if b.Statement != "" {
		t.Preview = new(redact.Line(b.Statement, secrets...))
	}
	if end {
		t.Warnings = append(t.Warnings, "Its client loses the connection, and what it has not committed is rolled back.")
	} else {
		t.Warnings = append(t.Warnings, "Its client gets an error, and what the statement has done is rolled back.")
	}
	if b.guessed {
		t.Warnings = append(t.Warnings, "The server does not say who holds the lock. This session is only the likeliest.")
	}
}

// mayStop refuses a cancel that would not help, that the login may not make, or that rests on a guess which nobody has approved.
func (a Actor) mayStop(b blocker, end bool) error {
	switch {
	case !end && b.State != gen.SessionStateActive:
		return errors.New("the session runs no statement, so a cancel would free no lock. Ask again with end: true")
	case !b.server.Report.MayCancel:
		return errors.New("the login may not stop other users' sessions. " + hint.Quoted("doctor") + " prints the grant")
	case b.Protected:
		return errors.New("it is a superuser's session, which only a superuser's login may stop")
	case b.guessed && a.Policy.DatabaseCancel == gen.DecisionAllow && !a.Policy.Bypass:
		return errors.New("it is only a guess that this session blocks, which takes a person's approval. " +
			"Set permissions.database_cancel to ask")
	}
	return nil
}

// waitersGoOn returns a verification that polls until no waiter is still in the wait that it was in when the blocker was stopped.
func (b blocker) waitersGoOn(db collect.Database, stopped time.Time) Verify {
	const between = 300 * time.Millisecond // InnoDB shows old locks to whoever asks again within 100 ms
	waited := map[string]bool{}
	for _, s := range b.waiters {
		waited[fmt.Sprint(s.ID, s.Identity)] = true
	}
	return func(ctx context.Context) (string, error) {
		giveUp := time.Now().Add(limit.DatabaseCancelVerifyTime)
		for {
			if err := evidence.Sleep(ctx, between); err != nil {
				return "", unknownOutcome(err)
			}
			since := time.Since(stopped).Seconds() - 1 // MySQL counts whole seconds
			server, conn := db.LogIn(ctx)
			if conn == nil {
				return "", errors.Join(errUnknown, noLogin(server))
			}
			conn.Close()
			sessions := server.Report.Sessions
			still := pick.Where(sessions, func(s gen.DatabaseSession) bool {
				return waited[fmt.Sprint(s.ID, s.Identity)] && s.WaitsFor != "" && s.WaitSeconds >= since
			})
			if still == nil {
				return phrase.Count(len(waited), "session that waited has", "sessions that waited have") + " gone on", nil
			}
			if time.Now().After(giveUp) {
				return phrase.Count(len(still), "session still waits", "sessions still wait"), b.stillWaiting(sessions, still[0])
			}
		}
	}
}

// stillWaiting returns an error that says whom a session waits for now.
func (b blocker) stillWaiting(sessions []gen.DatabaseSession, waiter gen.DatabaseSession) error {
	head := pick.First(classify.LockQueues(sessions), func(q classify.LockQueue) bool {
		return slices.ContainsFunc(q.Waiters, func(s gen.DatabaseSession) bool { return s.ID == waiter.ID })
	}).Blocker
	switch {
	case head == nil:
		return errors.New("it was stopped, but the lock is still held")
	case head.Identity == b.Identity:
		return errors.New("it still holds the lock: it is rolling back, or its transaction is still open and takes end: true")
	}
	return errors.New("it was stopped, but they now wait behind " + classify.SessionInWords(*head))
}
