package target

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"strconv"
	"strings"
	"time"

	"guardian/gen/limit"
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

// readHello parses the remote shell's first answer, and stores the clock reading in it.
func (l *sshLink) readHello(hello string) (account, error) {
	a, c, err := parseHello(hello, time.Now())
	if err == nil {
		l.clock.Store(c)
	}
	return a, err
}

// parseHello parses seven lines: the shell's process, the user's ID and name, the home and runtime directories, the clocks,
// the offset from UTC, and the time zone's rules in base64.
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
	a = account{
		Login: Login{UID: uid, Name: name, Zone: time.FixedZone("", seconds)},
		shell: shell, home: lines[2], runtimeDir: cmp.Or(lines[3], "/run/user/"+number),
	}
	rules, _ := base64.StdEncoding.DecodeString(lines[6]) // without them, today's offset stands for all dates
	if zone, err := time.LoadLocationFromTZData("", rules); err == nil {
		a.Zone = zone
	}
	return a, c, nil
}

// parseClock parses the host's uptime and its Unix time, both in seconds, which arrived at now.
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
	if c.skew < 0 && c.skew > -limit.SSHClockLag { // whole seconds and the way here explain that much
		c.skew = 0
	}
	return c, nil
}

// refreshClock reads the host's clocks again, in the background, if the last reading is old.
func (l *sshLink) refreshClock() {
	last := l.clock.Load()
	if time.Now().Round(0).Sub(last.at).Abs() < limit.SSHClockRefresh {
		return
	}
	age := time.Since(last.at)
	if l.clock.CompareAndSwap(last, &clock{at: last.at.Add(age), uptime: last.uptime + age, skew: last.skew}) {
		crash.Go("reading the host's clock", func() {
			if answer, err := l.ask(l.lifetime, "clock"); err == nil {
				if c, err := parseClock(answer.output, time.Now()); err == nil {
					l.clock.Store(c)
				}
			}
		})
	}
}

// Skew returns how far the host's clock is ahead of this machine's. It is 0 until the host has been reached.
func (s *SSH) Skew() time.Duration {
	if c := s.clock.Load(); c != nil {
		return c.skew
	}
	return 0
}

// Monotonic works out the host's monotonic clock from its uptime, without a round trip.
func (s *SSH) Monotonic(ctx context.Context) time.Duration {
	if l, err := s.readyLink(ctx); err == nil {
		l.refreshClock()
	}
	if c := s.clock.Load(); c != nil {
		return c.uptime + time.Since(c.at)
	}
	return 0
}

// Login returns the remote user and the host's time zone.
func (s *SSH) Login(ctx context.Context) Login {
	l, err := s.readyLink(ctx)
	if err != nil {
		return Login{UID: -1, Zone: time.UTC}
	}
	return l.account.Login
}

// ClockInSync reports whether the host's clock is synchronised. A yes is cached, since asking timedatectl starts a service there.
func (s *SSH) ClockInSync(ctx context.Context) (bool, error) {
	const unknownError = 16_000_000 // microseconds
	if time.Since(time.Unix(s.syncedAt.Load(), 0)).Abs() < limit.SSHClockSyncCache {
		return true, nil
	}
	ctx, cancel := context.WithTimeout(Unbatched(ctx), limit.SSHClockSyncTimeout)
	defer cancel()
	output, err := s.ask(ctx, "", func(*sshLink) string { return "synced" })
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
