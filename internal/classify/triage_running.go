package classify

import (
	"slices"
	"strings"
	"time"

	"guardian/gen"
)

// Services that run can be failing all the same. Only their logs tell, and a log also holds what is long over.

func (t *triage) judgeRunningServices() {
	// Servers with a log file of their own go first, so that their clients find them judged.
	hasFile := func(s gen.Service) bool {
		return slices.ContainsFunc(s.Log, func(e gen.JournalEntry) bool { return e.OwnFile })
	}
	for _, s := range slices.Concat(filter(t.services.Units, hasFile), filter(t.services.Units, func(s gen.Service) bool { return !hasFile(s) })) {
		if s.ActiveState != "active" || s.ReloadFailed {
			continue
		}
		const mostLines = 30
		lines := filter(s.Log, func(e gen.JournalEntry) bool { return !bySystemd(e) && e.Time >= orZero(s.StartedAt) })
		clues := make([]clue, min(len(lines), mostLines))
		for i, e := range lines[len(lines)-len(clues):] {
			if mayBeFault(e.Message) {
				clues[i] = readClue(e)
			}
			clues[i].entry = e
		}
		t.judgeLog(s, clues)
	}
}

var faultWords = strings.Fields(`err fail cannot can't couldn unable refus denied many space time exhaust not bad only limit
	unknown max fatal eno emf eai eac full reach no out unavail invalid`)

// mayBeFault spares most lines of a service that works the hundreds of log rules.
func mayBeFault(message string) bool {
	message = strings.ToLower(message)
	if strings.Contains(message, "level=info") || strings.Contains(message, "level=debug") {
		return false
	}
	return slices.ContainsFunc(faultWords, func(word string) bool { return strings.Contains(message, word) })
}

func (t *triage) judgeLog(s gen.Service, clues []clue) {
	of := unitSubject(s.Name)
	var judged []string
	for i, c := range slices.Backward(clues) {
		key := string(c.kind) + string(c.category)
		if !c.found() || slices.Contains(judged, key) || !counts(s.Name, c) {
			continue
		}
		judged = append(judged, key)
		first, recurs := t.recurs(clues, c)
		latest := !t.old(c) && !slices.ContainsFunc(clues[i+1:], func(later clue) bool { return !later.found() })
		fresh := latest && c.entry.OwnFile
		// A client may have given up on an address, and a server may have taken another port.
		if (c.kind == gen.FindingKindUpstreamDown || c.kind == gen.FindingKindPortTaken) && !recurs && !latest && !proxies(s, c) {
			continue
		}
		cause, own := t.behind(c, of, s.Workload), t.find(of, c.kind)
		switch {
		case own != nil:
			own.quote(c.entry).since(first)
		case cause != nil:
			if f := t.suffers(s.Name, cause.since(first)).quote(c.entry).since(first); cause.Severity == critical {
				f.Severity = critical
			}
		case (recurs || fresh) && !t.disproved(s, c):
			t.complains(of, c).quote(c.entry).since(first)
		}
	}
}

// strangersReach are the services whose logs hold what anyone on the internet did.
var strangersReach = []string{"ssh", "nginx", "apache", "httpd", "caddy", "haproxy", "traefik", "postfix", "exim", "dovecot", "fail2ban"}

// aboutRequest finds a line about what some client did: it names a request or a 4xx status, or its own level is below error.
var aboutRequest = lazily(`\b(GET|POST|PUT|PATCH|DELETE|HEAD) /|(?i:\b(status|code|http)\W{1,3}4\d\d\b|\b(client|remote|peer)(_?(ip|addr))?\W{1,3}\d+\.\d|level\W{1,3}(warn|info|notice))|\b(WARN|WARNING|INFO|NOTICE)\b`)

func counts(unit string, c clue) bool {
	switch c.kind {
	case "", gen.FindingKindPathMissing, gen.FindingKindPermissionDenied, gen.FindingKindConfigError:
		return c.stated && !aboutRequest().MatchString(c.entry.Message) && !slices.ContainsFunc(strangersReach, func(name string) bool { return strings.HasPrefix(unit, name) })
	}
	return !strings.HasPrefix(unit, "ssh") && !strings.HasPrefix(unit, "fail2ban")
}

func proxies(s gen.Service, c clue) bool {
	return len(s.Upstreams) > 0 && upstreamField().MatchString(c.entry.Message)
}

// recurs tells whether a fault has a rhythm that has not been broken: it was logged on two occasions or more, little else
// was logged between them, no more has followed the last, and the next is not overdue. first is when it began.
func (t *triage) recurs(clues []clue, fault clue) (first time.Time, _ bool) {
	const sameOccasion, mostBetween = 200 * time.Millisecond, 3
	var (
		latest, previous        time.Time
		longest                 time.Duration
		lines, occasions, usual int // of other things: since the latest fault, and the most lines between two
	)
	for _, c := range clues {
		at := parseTime(&c.entry.Time)
		switch {
		case c.kind != fault.kind || c.category != fault.category:
			if lines++; at.Sub(previous) > sameOccasion {
				occasions++
			}
		case latest.IsZero() || occasions > mostBetween:
			first, latest, longest, lines, occasions, usual = at, at, 0, 0, 0, 0
		default:
			latest, longest, lines, occasions, usual = at, max(longest, at.Sub(latest)), 0, 0, max(usual, lines)
		}
		previous = at
	}
	return first, longest > sameOccasion && lines <= usual && t.now.Sub(latest) <= 2*longest+time.Second
}

// disproved tells a fault that the host's state would still show if it were not over.
func (t *triage) disproved(s gen.Service, c clue) bool {
	switch c.kind {
	case gen.FindingKindUpstreamDown, gen.FindingKindNotAnswering:
		return localPorts(c.entry.Message, s.Workload) != nil || unixAddress().MatchString(c.entry.Message)
	case gen.FindingKindDiskFull:
		return c.entry.OwnFile && t.disks.Gap == nil
	case gen.FindingKindPortTaken:
		return c.entry.OwnFile
	case gen.FindingKindConnectionLimit:
		own := filter(t.ports.Listeners, func(l gen.Listener) bool { return listenerSubject(l) == unitSubject(s.Name) })
		return own != nil && !slices.ContainsFunc(own, hasClients)
	}
	return false
}

// complains makes the finding of a fault that only the log shows.
func (t *triage) complains(of gen.Subject, c clue) *finding {
	kind := gen.FindingKindServiceErrors
	limits := []gen.FindingKind{gen.FindingKindConnectionLimit, gen.FindingKindDescriptorLimit, gen.FindingKindTaskLimit}
	if slices.Contains(limits, c.kind) || c.kind == gen.FindingKindDNSFailure {
		kind = c.kind
	}
	return t.add(kind, criticalIf(slices.Contains(limits, kind)), of, of.Name+" runs, but logs a fault. "+c.meaning(), inspect(of))
}

// suffers makes the finding of a service that runs and is hurt by a cause.
func (t *triage) suffers(unit string, cause *finding) *finding {
	what := "gets no answer from " + cause.Subject.Name
	switch cause.Subject.Type {
	case gen.SubjectTypeMount:
		what = "cannot write to " + cause.Subject.Name
	case gen.SubjectTypePort:
		what = "cannot use " + addressInWords(cause.Subject)
	}
	f := t.add(gen.FindingKindServiceErrors, warning, unitSubject(unit), unit+" runs, but "+what+".", inspect(unitSubject(unit)))
	if f.causedBy(cause) && cause.Kind == gen.FindingKindUpstreamDown && !strings.Contains(cause.Summary, ", which ") {
		cause.Summary = strings.TrimSuffix(cause.Summary, ".") + ", which " + unit + " connects to."
	}
	return f
}
