package collect

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/classify"
	"guardian/internal/evidence"
	"guardian/internal/evidence/firewall"
	"guardian/internal/evidence/probe"
	"guardian/internal/evidence/sshd"
	"guardian/internal/evidence/updates"
	"guardian/internal/pick"
	"guardian/internal/target"
	"guardian/internal/topology"
)

// Exposure reads the ways into the host, and the logins since a moment.
func (c *Collector) Exposure(ctx context.Context, since time.Time) (e gen.Exposure) {
	l := &loader{Collector: c}
	pending := startPart(ctx, c.LogTimeout()*limit.ExposureSlowPartPercent/100, func(ctx context.Context) (*gen.Updates, error) {
		return updates.Read(ctx, c.Files, c.Now())
	})
	logins := startPart(ctx, c.LogTimeout()*limit.ExposureSlowPartPercent/100, func(ctx context.Context) (*gen.Logins, error) {
		return sshd.ReadLogins(ctx, c.Journal, c.Files, since, c.Now(), c.LogTimeout())
	})
	rules := startPart(ctx, c.LogTimeout()*limit.ExposureFirewallPercent/100, c.readRules)
	l.survey(ctx, evidence.Start(ctx, c.Processes.Read))
	stale := startPart(ctx, c.LogTimeout(), func(ctx context.Context) ([]gen.StaleService, error) { return l.table.Replaced(ctx, c.Files) })
	note := func(what string, gap *gen.Gap) {
		if gap != nil {
			e.Gaps = append(e.Gaps, gen.Omission{What: what, Gap: *gap})
		}
	}

	found, gap := rules()
	e.Rules = found.source
	e.SavedBy = found.savedBy
	l.scene.Firewall = found.Firewall
	note("saved firewall rules", gap)
	if e.Rules == gen.RuleSourceUnread {
		note(classify.ExposureFirewall, found.Gap)
	} else if pick.OrZero(found.Gap6) != gen.GapMissing {
		note("firewall for IPv6", found.Gap6)
	}
	g := l.graph()
	e.Ports = l.checkCachePasswords(ctx, g.Openings(e.Rules))
	e.ProbesOff = !c.Settings.Triage.Probe
	note("ports", g.Ports.Gap)
	if g.ContainersUnread() {
		note("containers' ports", cmp.Or(g.Containers.Gap, new(pick.Last(g.Containers.Unread).Gap)))
	}

	e.SSH, gap = l.readSSHConfig(ctx)
	note("sshd's config", gap)
	if e.SSH != nil || gap != nil {
		e.Logins, gap = logins()
		note("logins", gap)
	}
	e.Updates, gap = pending()
	note(classify.ExposureUpdates, gap)
	e.Stale, gap = stale()
	note("replaced libraries", cmp.Or(l.table.Gap, gap))
	_, err := c.Files.Stat(ctx, "/run/reboot-required")
	e.RebootAsked = err == nil
	return e
}

// startPart reads in the background, and gives up in time for the other parts to be shown.
func startPart[T any](ctx context.Context, timeout time.Duration, read func(context.Context) (T, error)) func() (T, *gen.Gap) {
	var err error
	wait := evidence.Start(ctx, func(ctx context.Context) (value T) {
		ctx, cancel := context.WithTimeout(ctx, timeout)
		defer cancel()
		value, err = read(ctx)
		return value
	})
	return func() (T, *gen.Gap) {
		value := wait()
		return value, evidence.GapIf(err)
	}
}

type foundRules struct {
	gen.Firewall
	source  gen.RuleSource
	savedBy []string
}

// readRules reads the firewall's live rules, or the saved ones if those cannot be listed. Its error is about the saved ones.
func (c *Collector) readRules(ctx context.Context) (foundRules, error) {
	live := firewall.Read(ctx, c.Files, true)
	switch pick.OrZero(live.Gap) {
	case "":
		return foundRules{Firewall: live, source: gen.RuleSourceLive}, nil
	case gen.GapMissing:
		return foundRules{Firewall: live, source: gen.RuleSourceAbsent}, nil
	default:
	}
	saved, err := firewall.ReadSaved(ctx, c.Files, func(name string) bool {
		unit, err := c.System.Unit(ctx, name, false)
		return err == nil && unit.ActiveState == "active" // rules that may not be loaded close no port
	})
	if saved.By == nil {
		return foundRules{Firewall: live, source: gen.RuleSourceUnread}, err
	}
	if !live.DockerWritesNone {
		saved.Chains = firewall.WithDocker(saved.Chains)
	}
	return foundRules{gen.Firewall{Read: true, Chains: saved.Chains, Chains6: saved.Chains6}, gen.RuleSourceSaved, saved.By}, nil
}

// checkCachePasswords asks each Redis and memcached, unless the live rules close its port, whether it wants a password.
func (l *loader) checkCachePasswords(ctx context.Context, openings []*topology.Opening) []gen.ExposedPort {
	ctx, cancel := context.WithTimeout(target.ForwardOnly(ctx), limit.ProbeGreetingTimeout)
	defer cancel()
	ports, _ := evidence.Each(ctx, openings, limit.ProbesAtOnce, func(ctx context.Context, o *topology.Opening) (gen.ExposedPort, error) {
		isCache := o.Protocol == gen.ProtocolTCP && (o.Wire == gen.WireRedis || o.Wire == gen.WireMemcached)
		if !isCache || classify.PortReach(o.ExposedPort) == gen.ReachClosed {
			return o.ExposedPort, nil
		}
		reply := probe.Untried(gen.GapNotConfigured)
		if l.Settings.Triage.Probe && o.Dial != "" {
			reply = greetings[o.Wire](ctx, l.dialer(topology.Request{Address: o.Dial}))
		}
		o.Lock = new(classify.LockOf(reply))
		return o.ExposedPort, nil
	})
	return ports
}

// readSSHConfig reads whom sshd lets in. It returns nothing for a host on which sshd neither runs nor has a config.
func (l *loader) readSSHConfig(ctx context.Context) ([]gen.SSHAccess, *gen.Gap) {
	server := pick.First(oldestFirst(l.table.Processes.Processes), func(p gen.Process) bool {
		return p.Process == "sshd" && p.Container == nil && slices.Contains([]string{"ssh.service", "sshd.service"}, pick.OrZero(p.Unit))
	})
	access, err := sshd.ReadConfig(ctx, l.hostView(), strings.Fields(server.Title))
	if evidence.IsAbsent(err) && server.PID == 0 && !l.Files.Target.Exists(ctx, "/usr/sbin/sshd") {
		return nil, nil
	}
	return access, evidence.GapIf(err)
}
