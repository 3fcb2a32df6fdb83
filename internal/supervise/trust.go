package supervise

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/classify"
	"guardian/internal/stamp"
	"guardian/internal/store"
)

// scoreOf reads an agent's trust events, and returns the score that they add up to.
func scoreOf(l store.Tx, agent string) (int64, error) {
	events, err := l.Trust(agent)
	return classify.TrustScore(events), err
}

// recordTrust adds a trust event for a run. Nothing else changes a score. A run that is only observed neither earns nor loses.
func recordTrust(l store.Tx, r *gen.RunState, event gen.TrustEventEvent, reason string, now time.Time) error {
	r.Blemished = r.Blemished || classify.ScoreChange(event) < 0
	if !r.Enforced {
		return nil
	}
	return l.AddTrust(gen.TrustEvent{
		AgentID: r.AgentID, RunID: r.RunID, Event: event, Delta: classify.ScoreChange(event), Reason: reason, Ts: stamp.At(now),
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

// Describe returns the rules of trust and the settings, for get_policy.
func (p Policy) Describe() gen.GetPolicyResult {
	result := gen.GetPolicyResult{StartScore: limit.TrustStartScore, Settings: p.SupervisionSettings}
	result.ScoreChanges = gen.GetPolicyScoreChanges{
		Completed: classify.ScoreChange(gen.TrustEventEventCompleted),
		Approved:  classify.ScoreChange(gen.TrustEventEventApproved),
		Rejected:  classify.ScoreChange(gen.TrustEventEventRejected),
		Killed:    classify.ScoreChange(gen.TrustEventEventKilled),
		Tripped:   classify.ScoreChange(gen.TrustEventEventTripped),
		Injection: classify.ScoreChange(gen.TrustEventEventInjection),
	}
	for i, t := range classify.TrustTiers {
		described := gen.GetPolicyTiers{Tier: int64(i), Name: t.Name, MinScore: t.From}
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
