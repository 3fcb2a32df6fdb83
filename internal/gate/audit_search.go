package gate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/classify"
	"guardian/internal/config"
	"guardian/internal/pick"
	"guardian/internal/stamp"
	"guardian/internal/store"
	"guardian/internal/unitname"
)

// This file reads the audit log for people: searching it, wording its records and verifying its chain.

// errPageFull ends a walk through the log early.
var errPageFull = errors.New("enough records")

// SearchAudit returns one page of the records that a query picks.
func (g *Gate) SearchAudit(ctx context.Context, q gen.AuditQuery) (gen.AuditPage, error) {
	selection := store.Selection{Action: q.ID, Event: pick.OrZero(q.Event), After: q.After}
	page := &gen.AuditPage{}
	selection.Newest = pick.OrZero(q.Order) == gen.AuditQueryOrderNewest
	if q.Before != nil {
		selection.Before = max(1, *q.Before)
	}
	if q.Since != nil {
		selection.Since = stamp.At(g.Now().Add(-config.ParseDuration(*q.Since)))
	}
	err := g.search(ctx, func(l store.Tx) error {
		return l.Each(selection, func(e store.Entry) error {
			if !matchesQuery(q, e.AuditRecord) {
				return nil
			}
			page.More = len(page.Lines) > 0 && int64(len(page.Lines)) == q.Limit
			if page.More {
				return errPageFull
			}
			news, err := g.describeRecord(l, e.AuditRecord)
			page.Lines = append(page.Lines, auditLine(e, news))
			return err
		})
	})
	switch {
	case err == nil, errors.Is(err, errPageFull):
		return *page, nil
	case errors.Is(err, store.ErrBroken): // the records before the break can still be read
		return *page, err
	}
	return gen.AuditPage{}, err
}

// auditLine returns a record as a line of the log. It names each target by its own name, where the request has only a fix or an
// alias.
func auditLine(e store.Entry, news string) gen.AuditLine {
	line := gen.AuditLine{Record: e.AuditRecord, Text: string(e.Text), Hash: e.Hash, News: news}
	var deeds []string
	for _, step := range e.Steps {
		verbs := strings.Join(pick.Each(step.Verbs, func(v gen.Verb) string { return string(v) }), " and ")
		line.Subjects = append(line.Subjects, step.Name)
		deeds = append(deeds, cmp.Or(verbs, e.Tool)+" "+step.Name)
	}
	line.What = cmp.Or(strings.Join(deeds, ", "), e.Tool)
	return line
}

// search is Read with time enough for the whole log.
func (g *Gate) search(ctx context.Context, work func(store.Tx) error) error {
	return g.useStore(ctx, limit.AuditSearchTime, func(ctx context.Context) error { return g.Audit.Read(ctx, work) })
}

// matchesQuery reports whether a record passes a query's search words, tool, person and target.
func matchesQuery(q gen.AuditQuery, r gen.AuditRecord) bool {
	var names []string
	for _, step := range r.Steps {
		names = append(names, step.Asked, step.Name)
		for _, t := range step.Touches {
			names = append(append(names, t.Name), t.Aliases...)
		}
	}
	texts := []string{r.ID, string(r.Event), r.Tool, r.Who, r.Rule, pick.OrZero(r.Approver), pick.OrZero(r.Host), pick.OrZero(r.Reason)}
	if q.Search != nil && !classify.HoldsWords(*q.Search, append(texts, names...)...) {
		return false
	}
	return (q.Tool == "" || q.Tool == r.Tool) && strings.Contains(r.Who+"\n"+*cmp.Or(r.Approver, new("")), q.Who) &&
		(q.Target == "" || slices.ContainsFunc(names, func(name string) bool {
			return unitname.Match(q.Target, name) || unitname.Match(unitname.Full(q.Target), name)
		}))
}

// describeRecord says in words what a record adds to those before it.
func (g *Gate) describeRecord(l store.Tx, r gen.AuditRecord) (string, error) {
	news := fmt.Sprintf("%s by %s, for %s", r.Decision, r.Rule, r.Who)
	switch r.Event {
	case gen.AuditEventApproved, gen.AuditEventRejected:
		news = "by " + *cmp.Or(r.Approver, new("nobody"))
	case gen.AuditEventOutcome:
		var each []string
		for _, o := range r.Outcomes {
			each = append(each, string(o.Status)+" "+*cmp.Or(o.Error, o.Action, new("")))
		}
		news = strings.Join(each, "; ")
	case gen.AuditEventExpired:
		news = "asked by " + r.Who
		if r.Until != nil {
			return news + ", and good until " + r.Until.String(), nil
		}
	case gen.AuditEventControl:
		news = "by " + r.Who
	case gen.AuditEventRefused, gen.AuditEventAsked:
	case gen.AuditEventIntent:
		action, err := g.Current(l, r.ID)
		if err != nil {
			return "", err
		}
		if action.Event == gen.AuditEventIntent && action.Status == gen.ActionStatusUnknown {
			news += "; outcome unknown"
		}
	}
	if r.Reason != nil {
		news += ". " + *r.Reason
	}
	return news, nil
}

// Verify checks the whole chain. If anchor is a hash that was noted earlier, the chain must hold it.
func (g *Gate) Verify(ctx context.Context, anchor string) (gen.AuditHead, error) {
	head := &store.Entry{}
	err := g.search(ctx, func(l store.Tx) (err error) {
		*head, err = l.Verify(anchor)
		return err
	})
	if err != nil {
		return gen.AuditHead{}, err
	}
	if head.Seq == 0 && anchor != "" {
		return gen.AuditHead{}, fmt.Errorf("%w: it has no records", store.ErrBroken)
	}
	return gen.AuditHead{Records: head.Seq, Hash: head.Hash}, nil
}

// ActionsAfter returns a batch of the records after a number, each as its action stood then. Control records are among them, so that a
// reader can move past those.
func (g *Gate) ActionsAfter(ctx context.Context, seq int64) ([]Action, error) {
	var actions []Action
	err := g.Read(ctx, func(l store.Tx) error {
		return l.Each(store.Selection{After: seq}, func(e store.Entry) error {
			then := g.actionOf(e.AuditRecord)
			if !isControl(e.AuditRecord) {
				now, err := g.Current(l, e.ID)
				if err != nil {
					return err
				}
				then.RequestedAt = now.RequestedAt
			}
			actions = append(actions, then)
			if len(actions) == limit.AuditAlertBatchRecords {
				return errPageFull
			}
			return nil
		})
	})
	if err != nil && !errors.Is(err, errPageFull) {
		return nil, err
	}
	return actions, nil
}
