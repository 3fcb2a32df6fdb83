package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/redact"
	"guardian/internal/spelling"
)

func (a *app) auditCommand() *cobra.Command {
	var (
		q                    = gen.AuditQuery{Limit: limit.AuditPageRecords}
		event, since, anchor string
		asJSON, verify       bool
		events               = enumStrings(gen.AuditEventValues)
	)
	command := &cobra.Command{
		Use:     "audit",
		Short:   "Show, export or verify the audit log",
		Example: "  guardian audit --since 1d --target nginx\n  guardian audit --json > audit.jsonl\n  guardian audit --verify",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			if event != "" {
				known, found := spelling.OneOf(event, gen.AuditEventValues)
				if !found {
					return usageError(errors.New("--event is one of " + strings.Join(events, ", ")))
				}
				q.Event = &known
			}
			if since != "" {
				duration, understood := spelling.Duration(since)
				if !understood {
					return usageError(errors.New("--since is a duration such as 90m or 7d"))
				}
				q.Since = &duration
			}
			d, err := a.gateClient()
			if err != nil {
				return err
			}
			if verify || anchor != "" {
				return a.verifyAudit(command.Context(), d, anchor)
			}
			return a.listAudit(command.Context(), d, q, asJSON)
		},
	}
	flags := command.Flags()
	flags.StringVar(&q.ID, "id", "", "only the action with this `id`")
	flags.StringVar(&event, "event", "", "only this `event`: "+strings.Join(events, ", "))
	flags.StringVar(&since, "since", "", "only the last `duration`, such as 90m or 7d")
	flags.StringVar(&q.Tool, "tool", "", "only this `tool`")
	flags.StringVar(&q.Target, "target", "", "only what touches this unit, container or directory; the `name` may hold *")
	flags.StringVar(&q.Who, "who", "", "only what a requester or approver with this `text` in their name did")
	flags.BoolVar(&asJSON, "json", false, "print JSON lines, each a record and its hash")
	flags.BoolVar(&verify, "verify", false, "check the whole chain, and print its last hash")
	flags.StringVar(&anchor, "anchor", "", "verify, and check that the chain still holds this `hash` from an earlier time")
	_ = command.RegisterFlagCompletionFunc("event", oneOf(events)) // the flag exists
	return command
}

// listAudit prints every record that a query picks, reading one page at a time.
func (a *app) listAudit(ctx context.Context, d gateClient, q gen.AuditQuery, asJSON bool) error {
	for {
		page, err := d.SearchAudit(ctx, q)
		for _, line := range page.Lines {
			r := line.Record
			targets := redact.Line(strings.Join(r.Targets, ","))
			if r.Host != nil {
				targets += " on " + *r.Host
			}
			news := line.News
			if r.Event == gen.AuditEventControl && r.Reason != nil { // no policy decides it, and its reason says all
				news = *r.Reason
			}
			text := fmt.Sprintf("%s  %s  %-8s  %s %s: %s", r.Time, r.ID, r.Event, r.Tool, targets, news)
			if asJSON { // the record as it was hashed, byte for byte
				text = fmt.Sprintf(`{"hash":%q,"record":%s}`, line.Hash, line.Text)
			}
			_, printErr := fmt.Fprintln(a.Stdout, text)
			q.After = r.Seq
			err = cmp.Or(err, printErr)
		}
		if err != nil || int64(len(page.Lines)) < q.Limit {
			return err
		}
	}
}

func (a *app) verifyAudit(ctx context.Context, d gateClient, anchor string) error {
	head, err := d.Verify(ctx, anchor)
	switch {
	case err != nil:
	case head.Records == 0:
		_, err = fmt.Fprintf(a.Stdout, "There are no records in %s.\n", d)
	default:
		_, err = fmt.Fprintf(a.Stdout, "The chain verifies: %d records, ending in %s\n", head.Records, head.Hash)
	}
	return err
}
