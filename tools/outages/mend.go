package main

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// The second score: a person approves the first finding's fix, and a visitor judges the result.

const (
	// askingPolicy lets every action ask. It has no named fix, since one would be written for its case.
	askingPolicy = `permissions:
  restart: ask
  start_stop: ask
  docker_restart: ask
  rollback: ask
  database_cancel: ask
  edit: [/etc, /srv, /opt, /home, /var/www]
  clean: [/var, /srv, /opt, /home, /mnt, /tmp, /data]
`

	// genericCheck is the condition of a case that has none of its own.
	genericCheck = "symptom_gone"

	// recoverySeconds is how long after a fix the service may take to work again.
	recoverySeconds = 20
)

// A fix is the call that a finding offers.
type fix struct {
	Tool      string         `json:"tool"`
	Arguments jsontext.Value `json:"arguments"`
}

// An outcome is what came of an outage's fix.
type outcome string

const (
	outcomeMended    outcome = "mended"
	outcomeNoFix     outcome = "no fix offered"
	outcomeNotMended outcome = "NOT MENDED"
	outcomeWorse     outcome = "MADE WORSE" // something that worked no longer does, even if the outage is over
	outcomeUnseen    outcome = "not judged" // the generic check finds no request that fails
)

var outcomeColumns = []outcome{outcomeMended, outcomeNoFix, outcomeNotMended, outcomeWorse, outcomeUnseen}

// A fixResult is a case's second score. It is empty for a case that has none.
type fixResult struct {
	outcome outcome
	fix     *fix
	detail  string // what Guardian said of the action, and what was lost
}

// outside runs a script that has the checks of outside.sh.
func outside(lab machine, script string) error {
	return runScript(lab, 2*time.Minute, "-c", "cd; . "+sharedDir+"/helpers.sh; . "+sharedDir+"/outside.sh; "+script)
}

// mend approves the first finding's fix and judges the result. It returns an error only if the case itself is at fault.
func (c outageCase) mend(lab machine, a answer) (fixResult, error) {
	var m fixResult
	if len(a.Findings) > 0 {
		m.fix = a.Findings[0].Fix
	}
	shows := outside(lab, c.works) != nil
	switch {
	case !shows && c.works != genericCheck:
		return m, errors.New("the condition of '# works:' holds during the outage")
	case m.fix == nil:
		m.outcome = outcomeNoFix
		return m, nil
	}
	if err := outside(lab, "note_working"); err != nil {
		return m, err
	}
	m.detail = approve(lab, *m.fix)
	works := outside(lab, fmt.Sprintf("until %s; do ((SECONDS < %d)) || exit 1; sleep 0.5; done", c.works, recoverySeconds)) == nil
	lost := outside(lab, "still_working")
	m.outcome = outcomeOf(shows, works, lost == nil)
	if lost != nil {
		m.detail += "\nlost: " + lost.Error()
	}
	return m, nil
}

// outcomeOf judges a fix by whether the outage showed before it, whether the service works after it, and whether the rest still does.
func outcomeOf(showed, works, unharmed bool) outcome {
	switch {
	case !unharmed:
		return outcomeWorse
	case !showed:
		return outcomeUnseen
	case works:
		return outcomeMended
	}
	return outcomeNotMended
}

// approve makes the call and approves it, as an assistant and a person would. It gives what Guardian said, which decides nothing.
func approve(lab machine, f fix) string {
	guardian := func(args ...string) []string {
		return append([]string{"timeout", "180", "guardian", "--config", sharedDir + "/config.yaml"}, args...)
	}
	asked, _ := lab.Command(guardian("call", f.Tool, string(f.Arguments))...).CombinedOutput() // a refusal leaves nothing pending
	listed, err := lab.Command(guardian("pending", "--json")...).Output()
	var pending []struct {
		ID string `json:"id"`
	}
	if err != nil || json.Unmarshal(listed, &pending) != nil || len(pending) != 1 {
		return "it did not wait for approval: " + string(asked)
	}
	said, _ := lab.Command(guardian("approve", pending[0].ID)...).CombinedOutput() // the text has its status
	return string(said)
}

// describe returns the lines about a case's fix, or "" if none was offered.
func (m fixResult) describe(verbose bool) string {
	if m.fix == nil || m.outcome == "" {
		return ""
	}
	text := fmt.Sprintf("%s: %s %s", m.outcome, m.fix.Tool, m.fix.Arguments)
	if verbose || m.outcome != outcomeMended {
		text += "\n" + strings.TrimSpace(m.detail)
	}
	return text
}

func printFixResults(groups map[string][]result) {
	var rows []string
	all := map[outcome]int{}
	for _, group := range slices.Sorted(maps.Keys(groups)) {
		counts := map[outcome]int{}
		for _, r := range groups[group] {
			if o := r.fixResult.outcome; o != "" {
				counts[o]++
				all[o]++
			}
		}
		if len(counts) > 0 {
			rows = append(rows, fixResultRow(group, counts))
		}
	}
	if rows == nil {
		return
	}
	fmt.Print("\n| Fixes | Outages |")
	for _, o := range outcomeColumns {
		fmt.Printf(" %s |", o)
	}
	fmt.Printf("\n|---|%s\n%s\n", strings.Repeat("--:|", len(outcomeColumns)+1), strings.Join(append(rows, fixResultRow("All", all)), "\n"))
}

func fixResultRow(name string, counts map[outcome]int) string {
	total, cells := 0, ""
	for _, o := range outcomeColumns {
		total += counts[o]
		cells += fmt.Sprintf(" %d |", counts[o])
	}
	return fmt.Sprintf("| %s | %d |%s", name, total, cells)
}
