package classify

import (
	"fmt"
	"slices"
	"strings"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/pick"
)

// A TrustTier is a level of trust, and the score from which an agent has it.
type TrustTier struct {
	Name string
	From int64
}

// TrustTiers are the tiers by their number.
var TrustTiers = [...]TrustTier{
	{"Probation", 0},
	{"Junior", limit.TrustJuniorFrom},
	{"Trusted", limit.TrustTrustedFrom},
	{"Senior", limit.TrustSeniorFrom},
}

// TierOf returns the tier of a score, from 0 to 3.
func TierOf(score int64) (reached int64) {
	for i, t := range TrustTiers {
		if score >= t.From {
			reached = int64(i)
		}
	}
	return reached
}

// ScoreChange returns what an event adds to an agent's score. It is negative for a loss.
func ScoreChange(event gen.TrustEventEvent) int64 {
	return map[gen.TrustEventEvent]int64{
		gen.TrustEventEventCompleted: limit.TrustGainCompleted,
		gen.TrustEventEventApproved:  limit.TrustGainApproved,
		gen.TrustEventEventRejected:  -limit.TrustLossRejected,
		gen.TrustEventEventKilled:    -limit.TrustLossKilled,
		gen.TrustEventEventTripped:   -limit.TrustLossTripped,
		gen.TrustEventEventInjection: -limit.TrustLossInjection,
	}[event]
}

// TrustScore returns the score that an agent's events add up to.
func TrustScore(events []gen.TrustEvent) int64 {
	var score int64 = limit.TrustStartScore
	for _, e := range events {
		score = scoreAfter(score, e)
	}
	return score
}

// scoreAfter keeps a score within its range after each event, so no credit is saved up beyond the top.
func scoreAfter(score int64, e gen.TrustEvent) int64 {
	return max(0, min(limit.TrustHighestScore, score+e.Delta))
}

// GetAgentTrust gives an agent's standing, and its latest events with the score after each.
func GetAgentTrust(ledger gen.TrustLedger, _ gen.GetAgentTrustInput) gen.GetAgentTrustResult {
	history := slices.Clone(ledger.Events)
	var score int64 = limit.TrustStartScore
	for i, e := range history {
		score = scoreAfter(score, e)
		history[i].ScoreAfter = score
	}
	return gen.GetAgentTrustResult{Standing: standingOf(ledger), History: history[max(0, len(history)-limit.TrustHistoryEntries):]}
}

// ListAgents gives each agent's standing.
func ListAgents(all gen.TrustLedgers) gen.ListAgentsResult {
	return gen.ListAgentsResult{Agents: pick.Each(all.Agents, standingOf)}
}

// standingOf returns an agent's score and tier, with a sentence on how it got there.
func standingOf(ledger gen.TrustLedger) gen.Standing {
	score := TrustScore(ledger.Events)
	reached := TierOf(score)
	s := gen.Standing{AgentID: ledger.AgentID, Score: score, Tier: reached, TierName: TrustTiers[reached].Name, Demo: ledger.Demo}
	var parts []string
	for _, event := range gen.TrustEventEventValues {
		if n := len(pick.Where(ledger.Events, func(e gen.TrustEvent) bool { return e.Event == event })); n > 0 {
			parts = append(parts, fmt.Sprintf("%d %s (%+d each)", n, event, ScoreChange(event)))
		}
	}
	s.Explanation = fmt.Sprintf("It has the starting score of %d.", limit.TrustStartScore)
	if parts != nil {
		s.Explanation = fmt.Sprintf("From %d, after %s.", limit.TrustStartScore, strings.Join(parts, ", "))
	}
	if int(reached) < len(TrustTiers)-1 {
		next := TrustTiers[reached+1]
		s.NextTierAt = &next.From
		s.Explanation = fmt.Sprintf("%s It is %d short of %s.", s.Explanation, next.From-score, next.Name)
	}
	return s
}
