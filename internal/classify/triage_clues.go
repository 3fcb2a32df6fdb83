package classify

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"guardian/gen"
)

// A clue is what a log line says is wrong.
type clue struct {
	kind     gen.FindingKind // that it points to, if any
	category gen.LogCategory
	stated   bool // it gives a cause, and not only a consequence
	entry    gen.JournalEntry
}

func (c clue) found() bool { return c.category != "" }

func (c clue) meaning() string {
	if c.kind != "" && !slices.Contains(findingRule(c.kind).LogCategories, c.category) { // one of the kind's own patterns matched
		return c.kind.Meaning()
	}
	return c.category.Meaning()
}

type kindPattern struct {
	*pattern
	kind gen.FindingKind
}

var kindPatterns = sync.OnceValue(func() (patterns []kindPattern) {
	for _, rule := range gen.FindingRules {
		for _, source := range rule.LogPatterns {
			patterns = append(patterns, kindPattern{wholeWords(source), rule.Kind})
		}
	}
	return patterns
})

// readClue gives none for a line that says only that a process exited, which is known already.
func readClue(e gen.JournalEntry) clue {
	if bySystemd(e) && !strings.Contains(e.Message, "Failed to ") { // the rest of what systemd says follows from the failure
		return clue{}
	}
	message, _, _ := strings.Cut(e.Message, ", client: ") // what follows in nginx's log is the stranger's request
	line := readable(message)
	s := firstSign(line)
	c := clue{category: s.category, stated: s.stated, entry: e}
	if c.kind = firstOf(kindPatterns(), func(p kindPattern) bool { return p.matches(line) }).kind; c.kind != "" {
		c.stated = true
		return c
	}
	if s.category == gen.LogCategoryUnknown || s.category == gen.LogCategoryProcessExit {
		return clue{}
	}
	c.kind = firstOf(gen.FindingRules, func(r gen.FindingRule) bool { return slices.Contains(r.LogCategories, s.category) }).Kind
	return c
}

func bySystemd(e gen.JournalEntry) bool { return e.Identifier == "systemd" }

// lastClue prefers the newest line that states a cause to the complaints that follow it, such as "configuration test failed".
func lastClue(entries []gen.JournalEntry) (best clue) {
	for _, e := range slices.Backward(entries) {
		if c := readClue(e); c.stated {
			return c
		} else if !best.found() {
			best = c
		}
	}
	return best
}

func (f *finding) quote(e gen.JournalEntry) *finding {
	if text := e.Message; f.Log == nil && text != "" {
		if e.Identifier != "" && !strings.HasPrefix(text, e.Identifier+": ") {
			text = e.Identifier + ": " + text
		}
		f.Log = &text
	}
	return f
}

// behind holds a clue against the host's state, and gives the finding that explains it, or nil.
func (t *triage) behind(c clue, of gen.Subject, w gen.Workload) *finding {
	switch c.kind {
	case gen.FindingKindDiskFull, gen.FindingKindMountReadOnly:
		return t.diskBehind(c, of, w)
	case gen.FindingKindPortTaken:
		return t.holderBehind(c, of, w)
	case gen.FindingKindUpstreamDown:
		return t.upstreamBehind(c, w)
	case gen.FindingKindNotAnswering:
		return t.silenceBehind(c)
	case gen.FindingKindCertificateKeyMismatch:
		return t.only(func(f *finding) bool { return f.Kind == c.kind && slices.Contains(f.Facts, usedBy(of.Name)) })
	case gen.FindingKindConnectionLimit:
		return t.crowdBehind(c, of)
	case gen.FindingKindServiceErrors:
		return t.only(func(f *finding) bool { return f.Subject != of && strings.HasSuffix(f.Summary, refusesWrites) })
	}
	if c.category == gen.LogCategoryTimeout {
		for _, port := range localPorts(c.entry.Message, w) {
			if l := t.listener(port); l != nil && listenerSubject(*l) != of {
				return t.find(listenerSubject(*l), gen.FindingKindNotAnswering)
			}
		}
	}
	return nil
}

func lazily(source string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(source) })
}

const loopback = `(?:127\.\d+\.\d+\.\d+|localhost|::1|0\.0\.0\.0)`

var (
	absolutePath  = lazily(`(?:^|[\s"'‘“(=:])(/[\w.@+-]+(?:/[\w.@+-]+)*)(:\d+|: \d+:|: line \d+)?`)
	timeOfDay     = lazily(`\b\d\d:\d\d:\d\d\b`)
	anyPort       = lazily(`(?i)(?::|port\W{0,3}|', )(\d{1,5})\b`)
	loopbackHost  = lazily(`(?i)` + loopback)
	loopbackPort  = lazily(`(?i)` + loopback + `[^\w.]{1,4}(?:port\W{0,3})?(\d{2,5})(?:$|[^\d.]|\.\D|\.$)`)
	upstreamField = lazily(`, upstream: "([^"]*)`)
	unixAddress   = lazily(`unix:(/[^\s:"]+)`)
)

// pathsIn leaves out the program or script that is complaining.
func pathsIn(message string) (paths []string) {
	for _, match := range absolutePath().FindAllStringSubmatch(message, -1) {
		if match[2] == "" && !strings.Contains(match[1], "bin/") {
			paths = append(paths, strings.TrimSuffix(match[1], "."))
		}
	}
	return paths
}

func portsIn(re *regexp.Regexp, message string) (ports []int64) {
	for _, match := range re.FindAllStringSubmatch(timeOfDay().ReplaceAllLiteralString(message, ""), -1) {
		port, _ := strconv.ParseInt(match[1], 10, 64)
		ports = append(ports, port)
	}
	return ports
}

// localPorts gives the ports on this host that a line says its writer connected to. If it names this host and no port,
// and the writer's settings name one, it is that one.
func localPorts(message string, w gen.Workload) []int64 {
	if field := upstreamField().FindStringSubmatch(message); field != nil {
		message = field[1]
	}
	ports, known := portsIn(loopbackPort(), message), slices.Compact(slices.Sorted(slices.Values(w.Ports)))
	if ports == nil && len(known) == 1 && loopbackHost().MatchString(message) {
		return known
	}
	return ports
}
