package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"guardian/gen"
	"guardian/internal/config"
	"guardian/internal/evidence"
	"guardian/internal/gate"
	"guardian/internal/redact"
	"guardian/internal/store"
	"guardian/internal/unitname"
)

type auditFlags struct {
	id, event, since, tool, target, who, anchor string
	asJSON, verify                              bool
}

func (a *app) auditCommand() *cobra.Command {
	var f auditFlags
	command := &cobra.Command{
		Use:     "audit",
		Short:   "Show, export or verify the audit log",
		Example: "  guardian audit --since 1d --target nginx\n  guardian audit --json > audit.jsonl\n  guardian audit --verify",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			selection, err := f.selection(a)
			if err != nil {
				return usageError(err)
			}
			g, err := a.gate()
			if err != nil {
				return err
			}
			if f.verify || f.anchor != "" {
				return a.verifyAudit(command.Context(), g, f.anchor)
			}
			return g.Audit.Read(command.Context(), func(l store.Ledger) error { return a.listAudit(g, l, f, selection) })
		},
	}
	flags := command.Flags()
	flags.StringVar(&f.id, "id", "", "only the action with this `id`")
	flags.StringVar(&f.event, "event", "", "only this `event`: "+strings.Join(auditEvents(), ", "))
	flags.StringVar(&f.since, "since", "", "only the last `duration`, such as 90m or 7d")
	flags.StringVar(&f.tool, "tool", "", "only this `tool`")
	flags.StringVar(&f.target, "target", "", "only what touches this unit, container or directory; the `name` may hold *")
	flags.StringVar(&f.who, "who", "", "only what a requester or approver with this `text` in their name did")
	flags.BoolVar(&f.asJSON, "json", false, "print JSON lines, each a record and its hash")
	flags.BoolVar(&f.verify, "verify", false, "check the whole chain, and print its last hash")
	flags.StringVar(&f.anchor, "anchor", "", "verify, and check that the chain still holds this `hash` from an earlier time")
	_ = command.RegisterFlagCompletionFunc("event", oneOf(auditEvents())) // the flag exists
	return command
}

func auditEvents() (names []string) {
	for _, event := range gen.AuditEventValues {
		names = append(names, string(event))
	}
	return names
}

func (f auditFlags) selection(a *app) (store.Selection, error) {
	s := store.Selection{Action: f.id, Event: gen.AuditEvent(f.event)}
	if f.event != "" && !slices.Contains(auditEvents(), f.event) {
		return s, errors.New("--event is one of " + strings.Join(auditEvents(), ", "))
	}
	if f.since != "" {
		if !regexp.MustCompile(`^(\d+(\.\d+)?[smhd])+$`).MatchString(f.since) {
			return s, errors.New("--since is a duration such as 90m or 7d")
		}
		s.Since = evidence.Timestamp(a.Now().Add(-config.ParseDuration(f.since)))
	}
	return s, nil
}

func (f auditFlags) picks(r gen.AuditRecord) bool {
	var names []string
	for _, step := range r.Steps {
		names = append(names, step.Asked, step.Name)
		for _, t := range step.Touches {
			names = append(append(names, t.Name), t.Aliases...)
		}
	}
	return (f.tool == "" || f.tool == r.Tool) && strings.Contains(r.Who+"\n"+*cmp.Or(r.Approver, new("")), f.who) &&
		(f.target == "" || slices.ContainsFunc(names, func(name string) bool {
			return unitname.Match(f.target, name) || unitname.Match(unitname.Full(f.target), name)
		}))
}

func (a *app) listAudit(g *gate.Gate, l store.Ledger, f auditFlags, selection store.Selection) error {
	return l.Each(selection, func(e store.Entry) (err error) {
		switch {
		case !f.picks(e.AuditRecord):
		case f.asJSON: // the record as it was hashed, byte for byte
			_, err = fmt.Fprintf(a.Stdout, "{\"hash\":%q,\"record\":%s}\n", e.Hash, e.Text)
		default:
			var news string
			if news, err = auditNews(g, l, e.AuditRecord); err == nil {
				_, err = fmt.Fprintf(a.Stdout, "%s  %s  %-8s  %s %s: %s\n", e.Time, e.ID, e.Event, e.Tool, redact.Line(strings.Join(e.Targets, ",")), news)
			}
		}
		return err
	})
}

// auditNews is what a record adds to those before it.
func auditNews(g *gate.Gate, l store.Ledger, r gen.AuditRecord) (string, error) {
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
	case gen.AuditEventIntent:
		if action, err := g.Current(l, r.ID); err != nil {
			return "", err
		} else if action.Event == gen.AuditEventIntent && action.Status == gen.ActionStatusUnknown {
			news += "; outcome unknown"
		}
	}
	if r.Reason != nil {
		news += ". " + *r.Reason
	}
	return news, nil
}

func (a *app) verifyAudit(ctx context.Context, g *gate.Gate, anchor string) error {
	var head store.Entry
	err := g.Audit.Read(ctx, func(l store.Ledger) (err error) {
		head, err = l.Verify(anchor)
		return err
	})
	switch {
	case err != nil:
		return err
	case head.Seq == 0 && anchor != "":
		return fmt.Errorf("%w: %s has no records", store.ErrBroken, g.Audit.Path)
	case head.Seq == 0:
		_, err = fmt.Fprintf(a.Stdout, "There are no records in %s.\n", g.Audit.Path)
	default:
		_, err = fmt.Fprintf(a.Stdout, "The chain verifies: %d records, ending in %s\n", head.Seq, head.Hash)
	}
	return err
}
