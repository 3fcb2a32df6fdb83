package target

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"strconv"
	"strings"
	"time"

	"guardian/internal/crash"
)

// An account is what a host says of itself when the connection is made.
type account struct {
	Login
	shell            int // the process, and so the session, that answers
	home, runtimeDir string
}

// A clock is one reading of the host's clocks.
type clock struct {
	at           time.Time // here, when it arrived
	uptime, skew time.Duration
}

func (l *link) greet(hello string) (account, error) {
	a, c, err := parseHello(hello, time.Now())
	if err == nil {
		l.clock.Store(c)
	}
	return a, err
}

func parseHello(hello string, now time.Time) (a account, _ *clock, _ error) {
	lines := strings.SplitN(hello, "\n", 7)
	if len(lines) < 7 {
		return a, nil, errGarbled
	}
	shell, shellErr := strconv.Atoi(lines[0])
	number, name, _ := strings.Cut(lines[1], " ")
	uid, uidErr := strconv.Atoi(number)
	c, clockErr := parseClock(lines[4], now)
	offset, zoneErr := time.Parse("-0700", lines[5])
	if errors.Join(shellErr, uidErr, clockErr, zoneErr) != nil {
		return a, nil, errGarbled
	}
	_, seconds := offset.Zone()
	a = account{Login{uid, name, time.FixedZone("", seconds)}, shell, lines[2], cmp.Or(lines[3], "/run/user/"+number)}
	rules, _ := base64.StdEncoding.DecodeString(lines[6]) // without them, today's offset stands for all dates
	if zone, err := time.LoadLocationFromTZData("", rules); err == nil {
		a.Zone = zone
	}
	return a, c, nil
}

func parseClock(text string, now time.Time) (*clock, error) {
	up, date, _ := strings.Cut(strings.TrimSpace(text), " ")
	whole, fraction, _ := strings.Cut(date, ".")
	uptime, upErr := time.ParseDuration(up + "s")
	seconds, err := strconv.ParseInt(whole, 10, 64)
	if upErr != nil || err != nil {
		return nil, errGarbled
	}
	nanoseconds, _ := strconv.ParseInt(fraction, 10, 64) // busybox may not know %N
	// The uptime is rounded down to a hundredth, and must not come before a timestamp that was taken earlier.
	c := &clock{at: now, uptime: uptime + 10*time.Millisecond, skew: time.Unix(seconds, nanoseconds).Sub(now)}
	if c.skew < 0 && c.skew > -1500*time.Millisecond { // whole seconds and the way here explain that much
		c.skew = 0
	}
	return c, nil
}

// keepTime reads the clocks again, in the background, once a minute while the link is in use.
func (l *link) keepTime() {
	last := l.clock.Load()
	if time.Now().Round(0).Sub(last.at).Abs() < time.Minute {
		return
	}
	age := time.Since(last.at)
	if l.clock.CompareAndSwap(last, &clock{at: last.at.Add(age), uptime: last.uptime + age, skew: last.skew}) {
		crash.Go("reading the host's clock", func() {
			if answer, err := l.ask(l.life, "clock"); err == nil {
				if c, err := parseClock(answer.output, time.Now()); err == nil {
					l.clock.Store(c)
				}
			}
		})
	}
}

// Skew is how far the host's clock is ahead of this machine's. It is 0 until the host has been reached.
func (s *SSH) Skew() time.Duration {
	if c := s.clock.Load(); c != nil {
		return c.skew
	}
	return 0
}

// Monotonic goes by the host's uptime, and takes no round trip.
func (s *SSH) Monotonic(ctx context.Context) time.Duration {
	if l, err := s.link(ctx); err == nil {
		l.keepTime()
	}
	if c := s.clock.Load(); c != nil {
		return c.uptime + time.Since(c.at)
	}
	return 0
}

// Login is the remote user's.
func (s *SSH) Login(ctx context.Context) Login {
	l, err := s.link(ctx)
	if err != nil {
		return Login{UID: -1, Zone: time.UTC}
	}
	return l.account.Login
}

// ClockInSync believes a yes for an hour, since to ask timedatectl starts a service on the host.
func (s *SSH) ClockInSync(ctx context.Context) (bool, error) {
	const unknownError = 16_000_000 // microseconds
	if time.Since(time.Unix(s.syncedAt.Load(), 0)).Abs() < time.Hour {
		return true, nil
	}
	ctx, cancel := context.WithTimeout(Unbatched(ctx), 2*time.Second)
	defer cancel()
	output, err := s.ask(ctx, "", func(*link) string { return "synced" })
	inSync := strings.Contains(output, "NTPSynchronized=yes")
	if _, rest, found := strings.Cut(output, "maxerror:"); found {
		bound, err := strconv.Atoi(append(strings.Fields(rest), "")[0])
		inSync = err == nil && bound < unknownError
	}
	if inSync {
		s.syncedAt.Store(time.Now().Unix())
	}
	return inSync, err
}
