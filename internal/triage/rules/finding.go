// Package rules holds triage's rules, a file for each subject. A rule reads the map and gives findings. It sees no other
// rule's findings: which explains which is decided afterwards, by one walk over the map.
package rules

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"guardian/gen"
	"guardian/internal/topology"
)

// A Rule finds one kind of trouble, or a few related kinds.
type Rule func(*topology.Graph) []*Finding

// All lists the rules. Effects of one cause are listed in this order.
var All = []Rule{
	hostResources, hungSources, dockerDaemon, disks, unmountedVolumes, certificateFiles, servedCertificates,
	descriptorLimits, taskLimits, stalledListeners, frozenProcesses, upkeep,
	databaseRefusals, refusedClients, databasesAtClientLimit, lockWaits, failingArchives,
	units, containers, programs, memoryKills,
	takenPorts, brokenLinks, publishedPorts, notListening, silentBackends,
	proxyConfigs, runningWorkloads, proxyErrors, sites, unexposedSites,
	checks, release, trends,
	diskErrors, kernelLimits, inotifyLimits, forwardingOff, denials, throttles, contention, firewallBlocks, dockerRules,
}

// The severities. A rule may give only those that its kind's spec lists.
const (
	critical = gen.FindingSeverityCritical
	warning  = gen.FindingSeverityWarning
)

// A Finding is something that is wrong, and what the walk needs to place it.
type Finding struct {
	Kind     gen.FindingKind
	Severity gen.FindingSeverity
	Subject  gen.Subject
	Summary  string
	Facts    []Fact
	Quote    *Fact // the record that shows it
	// What it quotes only if nothing explains it.
	AloneQuote *Fact
	Since      time.Time
	Next       gen.NextStep
	Blocker    *gen.LockBlocker

	Node gen.Subject     // where it is on the map, if not at its subject
	Via  []topology.Edge // along which its evidence says that the cause lies
	// Nothing states its cause, so that may be in anything that its node depends on.
	Unexplained bool
	Sites       []gen.Subject // the only sites that it can explain, if it does not concern all
	Users       []gen.Subject // the nodes that depend on its subject, where the map has no edge to say so
	Role        Role
	AsEffect    *Wording                  // what it is if another finding explains it
	YieldsTo    func(other *Finding) bool // it is left out if any finding fits

	Symptom bool        // it says what is lost and not why, so any other root comes before it
	Down    bool        // its subject does not run
	Culprit gen.Subject // what to restart, if not the subject

	Meant *topology.Listener // the one listener that a wrong address can have meant
}

// A Role says when a finding is reported.
type Role int

// The roles.
const (
	Always   Role = iota
	IfEffect      // only if another finding explains it, since what shows it may be long over
	IfCause       // only if it explains another finding, since it may do no harm
)

// A Wording is a kind with its summary. An empty summary is made from the cause.
type Wording struct {
	Kind    gen.FindingKind
	Summary string
}

// A Fact is a piece of evidence in words.
type Fact struct {
	Text string
	From gen.Subject // the workload whose log or settings it quotes, if it does
}

func newFinding(kind gen.FindingKind, severity gen.FindingSeverity, of gen.Subject, summary string, step gen.NextStep) *Finding {
	return &Finding{Kind: kind, Severity: severity, Subject: of, Summary: summary, Next: step}
}

// At returns the node of the map that the finding is placed at.
func (f *Finding) At() gen.Subject { return cmp.Or(f.Node, f.Subject) }

// Add adds the facts that the finding does not have yet.
func (f *Finding) Add(facts ...Fact) *Finding {
	for _, fact := range facts {
		if fact.Text != "" && !slices.Contains(f.Facts, fact) {
			f.Facts = append(f.Facts, fact)
		}
	}
	return f
}

func (f *Finding) fact(text string) *Finding { return f.Add(Fact{Text: text}) }

// since sets when the finding began, unless that is set already.
func (f *Finding) since(at time.Time) *Finding {
	if f.Since.IsZero() {
		f.Since = at
	}
	return f
}

// quote sets the log record that the finding shows, unless it has one already. The record came from the given workload.
func (f *Finding) quote(from gen.Subject, e gen.JournalEntry) *Finding {
	if f.Quote != nil || e.Message == "" {
		return f
	}
	text := e.Message
	if e.Identifier != "" && !strings.HasPrefix(text, e.Identifier+": ") {
		text = e.Identifier + ": " + text
	}
	f.Quote = &Fact{Text: text, From: from}
	return f
}

// each applies a rule for one workload to all of them, and returns the findings that are not nil.
func each(g *topology.Graph, rule func(*topology.Graph, *topology.Workload) *Finding) (found []*Finding) {
	for _, w := range g.Workloads {
		if f := rule(g, w); f != nil {
			found = append(found, f)
		}
	}
	return found
}
