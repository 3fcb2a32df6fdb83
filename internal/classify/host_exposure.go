package classify

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/measure"
	"guardian/internal/phrase"
	"guardian/internal/pick"
)

// The parts of an exposure whose gaps have advice of their own.
const (
	ExposureFirewall = "firewall"
	ExposureUpdates  = "security updates"
)

// byOpenness lists the values of Reach, the most open first.
var byOpenness = []gen.Reach{gen.ReachOpen, gen.ReachUnknown, gen.ReachRestricted, gen.ReachProbablyClosed, gen.ReachClosed, ""}

func compareReach(a, b gen.Reach) int {
	return slices.Index(byOpenness, a) - slices.Index(byOpenness, b)
}

// MostOpen returns the most open of one or more reaches.
func MostOpen(reaches ...gen.Reach) gen.Reach { return slices.MinFunc(reaches, compareReach) }

// PortReach returns the more open of a port's reach over IPv4 and over IPv6.
func PortReach(p gen.ExposedPort) gen.Reach {
	return MostOpen(pick.OrZero(p.Ipv4), pick.OrZero(p.Ipv6))
}

// LockOf returns what protects Redis or memcached, from its answer to a client that gave no password.
func LockOf(reply gen.Reply) gen.PortLock {
	switch {
	case reply.Outcome != gen.ReplyOutcomeAnswered, reply.Refusal == gen.ReplyRefusalFull:
		return gen.PortLockUnknown
	case reply.Refusal == gen.ReplyRefusalProtected:
		return gen.PortLockProtectedMode
	case strings.HasPrefix(reply.Said, "NOAUTH"), strings.Contains(reply.Said, "unauthenticated"):
		return gen.PortLockPassword
	case reply.Said == "", reply.Refusal != "": // Redis asks for the password before any other refusal
		return gen.PortLockNone
	}
	return gen.PortLockUnknown
}

// HostExposure judges the ways into a host.
func HostExposure(e gen.Exposure, in gen.HostExposureInput, t gen.Thresholds) gen.HostExposureResult {
	r := gen.NewHostExposureResult(t)
	r.Rules, r.Ports = e.Rules, slices.Clone(e.Ports)
	r.SSH, r.Logins = e.SSH, e.Logins
	r.Updates, r.Stale = e.Updates, e.Stale
	slices.SortStableFunc(r.Ports, func(a, b gen.ExposedPort) int { return compareReach(PortReach(a), PortReach(b)) })
	r.Problems = slices.Concat(portProblems(r.Ports), sshProblems(e.SSH), guessedPasswords(e.Logins, t), updateProblems(e))
	slices.SortStableFunc(r.Problems, func(a, b gen.ExposureProblem) int { return cmp.Compare(a.Severity, b.Severity) }) // CRITICAL is first
	missing, details := exposureGaps(e, t)
	r.NotChecked = slices.Concat(missing, details)

	switch {
	case len(r.Problems) > 0:
		r.Status, r.Summary = r.Problems[0].Severity, r.Problems[0].Summary
		if more := len(r.Problems) - 1; more > 0 {
			r.Summary += " " + phrase.Count(more, "more problem is", "more problems are") + " listed."
		}
	case missing != nil:
		parts := pick.Each(missing, func(u gen.Unchecked) string { return u.What })
		r.Status = gen.StatusUnknown
		r.Summary = "Nothing was found, but this was not checked: " + phrase.List(pick.AtMost(parts, limit.NamesInShortList)) + "."
	default:
		r.Status, r.Summary = gen.StatusHealthy, "Nothing is more open than is usual, and no security update is pending."
	}
	r.Summary += openPortsInWords(e)
	if l := e.Logins; l != nil {
		r.Summary += fmt.Sprintf(" SSH logins in %s: %d failed, %d accepted.", strings.TrimPrefix(in.Since, "-"), l.Failed, l.Accepted)
	}
	r.Omitted = capList(&r.Problems, limit.ExposureProblemsListed) + capList(&r.Ports, limit.ExposedPortsListed) +
		capList(&r.SSH, limit.SSHAccessListed) + capList(&r.Stale, limit.StaleServicesListed)
	return r
}

// portsOf names the first few ports that fit.
func portsOf(ports []gen.ExposedPort, fits func(gen.ExposedPort) bool) string {
	names := pick.Distinct(pick.Each(pick.Where(ports, fits), func(p gen.ExposedPort) string {
		if p.Protocol == gen.ProtocolUDP {
			return fmt.Sprint(p.Port, "/udp")
		}
		return strconv.FormatInt(p.Port, 10)
	}))
	return phrase.ListUpTo(names, limit.NamesInLongList)
}

func hasReach(reach gen.Reach) func(gen.ExposedPort) bool {
	return func(p gen.ExposedPort) bool { return PortReach(p) == reach }
}

func openPortsInWords(e gen.Exposure) (words string) {
	basis := ""
	if e.Rules == gen.RuleSourceSaved {
		basis = ", by the saved rules of " + phrase.List(e.SavedBy)
	}
	if open := portsOf(e.Ports, hasReach(gen.ReachOpen)); open != "" || basis != "" {
		words = " Ports open to anyone" + basis + ": " + cmp.Or(open, "none") + "."
	}
	if unknown := portsOf(e.Ports, hasReach(gen.ReachUnknown)); unknown != "" {
		words += " Perhaps open: " + unknown + "."
	}
	return words
}

// exposureGaps returns the gaps that could hide a problem, and those that only make the answer less exact.
func exposureGaps(e gen.Exposure, t gen.Thresholds) (missing, details []gen.Unchecked) {
	const needsRoot = "Only root or CAP_NET_ADMIN can list the live rules"
	for _, gap := range e.Gaps {
		why := WhyUnread(gap.Gap)
		if gap.What == ExposureFirewall && gap.Gap == gen.GapDenied {
			why = needsRoot + ", and no saved ones of ufw, nftables or iptables-persistent are known to be in force."
		} else if gap.What == ExposureUpdates && gap.Gap == gen.GapUnsupported {
			why = "Only apt and dnf are asked."
		}
		missing = append(missing, gen.Unchecked{What: gap.What, Why: why})
	}
	if e.Rules == gen.RuleSourceSaved {
		note := gen.Unchecked{What: "live firewall rules", Why: needsRoot + ". They may differ from the saved ones."}
		if slices.ContainsFunc(e.Ports, func(p gen.ExposedPort) bool { return p.Service != nil }) {
			missing = append(missing, note)
		} else {
			details = append(details, note)
		}
	}
	if ports := portsOf(e.Ports, hasReach(gen.ReachUnknown)); ports != "" && e.Rules != gen.RuleSourceUnread {
		missing = append(missing, gen.Unchecked{What: "who reaches port " + ports, Why: "The rules that were read do not decide it."})
	}
	if ports := portsOf(e.Ports, func(p gen.ExposedPort) bool { return pick.OrZero(p.Lock) == gen.PortLockUnknown }); ports != "" {
		why := "It gave no clear answer at an address other than the loopback."
		if e.ProbesOff {
			why = "The config turns triage.probe off."
		}
		missing = append(missing, gen.Unchecked{What: "the password on port " + ports, Why: why})
	}
	if from := pick.OrZero(e.Logins).CountedFrom; from != nil {
		details = append(details, gen.Unchecked{What: "older logins", Why: "The log was read only back to " + from.String() + "."})
	}
	if why := cacheFault(e, t); why != "" {
		missing = append(missing, gen.Unchecked{What: ExposureUpdates, Why: why})
	}
	return missing, details
}

// cacheFault returns why the package manager's cache cannot show that the host is up to date, or "".
func cacheFault(e gen.Exposure, t gen.Thresholds) string {
	u := e.Updates
	if u == nil || slices.ContainsFunc(e.Gaps, func(gap gen.Omission) bool { return gap.What == ExposureUpdates }) {
		return ""
	}
	refresh := "Run sudo apt update."
	if u.Manager == gen.UpdatesManagerDnf {
		refresh = "Run sudo dnf makecache."
	}
	switch {
	case u.Security == nil:
		return "The cache has no list of security updates. " + refresh
	case u.CacheAgeDays == nil:
		return "The age of the cache is not known. " + refresh
	case measure.Over(u.CacheAgeDays, t.PackageCacheDays):
		return fmt.Sprintf("The cache is %.0f days old, so newer ones are missing. %s", *u.CacheAgeDays, refresh)
	}
	return ""
}
