package supervise

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/stamp"
	"guardian/internal/store"
)

type tier struct {
	name string
	from int64
}

var tiers = [...]tier{
	{"Probation", 0},
	{"Junior", limit.TrustJuniorFrom},
	{"Trusted", limit.TrustTrustedFrom},
	{"Senior", limit.TrustSeniorFrom},
}

// TierOf returns the tier of a score, from 0 to 3.
func TierOf(score int64) (reached int64) {
	for i, t := range tiers {
		if score >= t.from {
			reached = int64(i)
		}
	}
	return reached
}

var scoreChanges = gen.GetPolicyScoreChanges{
	Completed: limit.TrustGainCompleted,
	Approved:  limit.TrustGainApproved,
	Rejected:  -limit.TrustLossRejected,
	Killed:    -limit.TrustLossKilled,
	Tripped:   -limit.TrustLossTripped,
	Injection: -limit.TrustLossInjection,
}

func scoreChange(event gen.TrustEventEvent) int64 {
	return map[gen.TrustEventEvent]int64{
		gen.TrustEventEventCompleted: scoreChanges.Completed,
		gen.TrustEventEventApproved:  scoreChanges.Approved,
		gen.TrustEventEventRejected:  scoreChanges.Rejected,
		gen.TrustEventEventKilled:    scoreChanges.Killed,
		gen.TrustEventEventTripped:   scoreChanges.Tripped,
		gen.TrustEventEventInjection: scoreChanges.Injection,
	}[event]
}

// trustHistory returns an agent's trust events and the score that they add up to. The score is kept within its range after each, so
// no credit is saved up beyond the top.
func trustHistory(l store.Tx, agent string) (entries []gen.TrustEvent, score int64, _ error) {
	entries, err := l.Trust(agent)
	score = limit.TrustStartScore
	for i, e := range entries {
		score = max(0, min(limit.TrustHighestScore, score+e.Delta))
		entries[i].ScoreAfter = score
	}
	return entries, score, err
}

// recordTrust adds a trust event for a run. Nothing else changes a score. A run that is only observed neither earns nor loses.
func recordTrust(l store.Tx, r *gen.RunState, event gen.TrustEventEvent, reason string, now time.Time) error {
	r.Blemished = r.Blemished || scoreChange(event) < 0
	if !r.Enforced {
		return nil
	}
	return l.AddTrust(gen.TrustEvent{
		AgentID: r.AgentID, RunID: r.RunID, Event: event, Delta: scoreChange(event), Reason: reason, Ts: stamp.At(now),
	})
}

// reward credits a clean run, unless the agent has had the day's rewards.
func (p Policy) reward(l store.Tx, r *gen.RunState, now time.Time) error {
	entries, err := l.Trust(r.AgentID)
	since := stamp.At(now.Add(-limit.TrustRewardPeriod))
	today := slices.DeleteFunc(entries, func(e gen.TrustEvent) bool {
		return e.Event != gen.TrustEventEventCompleted || e.Ts.Before(since.Time)
	})
	if err != nil || r.Blemished || int64(len(today)) >= p.RewardedRuns {
		return err
	}
	return recordTrust(l, r, gen.TrustEventEventCompleted, "A run ended cleanly.", now)
}

// Answered updates a run and its agent's trust for a person's answer. The gate calls it in the transaction that records the answer,
// wherever that was given. Its error undoes the answer, which is how the request of an agent that has gone is refused by every way
// of approving.
func Answered(l store.Tx, record gen.AuditRecord) error {
	now := record.Time.Time
	if record.Event == gen.AuditEventApproved {
		if err := refuseOrphan(l, record, now); err != nil {
			return err
		}
	}
	stored, err := l.Run(*record.Run)
	if errors.Is(err, store.ErrNoRun) {
		return nil
	} else if err != nil {
		return err
	}
	event, decision := gen.TrustEventEventApproved, "approve"
	if record.Event == gen.AuditEventRejected {
		event, decision = gen.TrustEventEventRejected, "reject"
	}
	stored.Decision = &decision
	askedByPerson := slices.ContainsFunc(stored.Interventions, func(i gen.RunInterventions) bool { return byOverride(i.Who) == record.Who })
	if !askedByPerson {
		reason := fmt.Sprintf("%s %s was %s by %s.", record.Steps[0].Verbs[0], record.Steps[0].Name, event, *record.Approver)
		err = recordTrust(l, &stored.RunState, event, reason, now)
	}
	return errors.Join(err, l.SaveRun(stored.RunState, record.Time))
}

// explainTrust returns an agent's score and tier, with a sentence on how it got there.
func explainTrust(agent string, entries []gen.TrustEvent, score int64) gen.Standing {
	reached := TierOf(score)
	s := gen.Standing{AgentID: agent, Score: score, Tier: reached, TierName: tiers[reached].name}
	var parts []string
	for _, event := range gen.TrustEventEventValues {
		if n := len(slices.DeleteFunc(slices.Clone(entries), func(e gen.TrustEvent) bool { return e.Event != event })); n > 0 {
			parts = append(parts, fmt.Sprintf("%d %s (%+d each)", n, event, scoreChange(event)))
		}
	}
	s.Explanation = fmt.Sprintf("It has the starting score of %d.", limit.TrustStartScore)
	if parts != nil {
		s.Explanation = fmt.Sprintf("From %d, after %s.", limit.TrustStartScore, strings.Join(parts, ", "))
	}
	if int(reached) < len(tiers)-1 {
		next := tiers[reached+1]
		s.NextTierAt = &next.from
		s.Explanation = fmt.Sprintf("%s It is %d short of %s.", s.Explanation, next.from-score, next.name)
	}
	return s
}

// Describe returns the rules of trust and the settings, for get_policy.
func (p Policy) Describe() gen.GetPolicyResult {
	result := gen.GetPolicyResult{StartScore: limit.TrustStartScore, ScoreChanges: scoreChanges, Settings: p.SupervisionSettings}
	for i, t := range tiers {
		described := gen.GetPolicyTiers{Tier: int64(i), Name: t.name, MinScore: t.from}
		for _, rule := range p.Tools {
			refunds := rule.Decision == gen.DecisionAllow &&
				slices.ContainsFunc(rule.Names, func(name string) bool { return strings.Contains(strings.ToLower(name), "refund") })
			for _, bound := range rule.Limits {
				if refunds && bound.Max != nil && described.Tier >= max(1, rule.Tier, bound.Tier) {
					described.RefundLimitWithoutApproval = max(described.RefundLimitWithoutApproval, *bound.Max)
				}
			}
		}
		result.Tiers = append(result.Tiers, described)
	}
	return result
}
