package watch

import (
	"context"
	"fmt"

	"guardian/gen"
	"guardian/internal/config"
	"guardian/internal/stamp"
)

// This file finds out whether anyone would hear of trouble.

// cautions lists the endpoints that fail, and the other hosts of the fleet that are not being checked. It reads nothing that another
// watcher's lock guards.
func (w *Watcher) cautions(deliveries []gen.Delivery) (all []gen.Caution) {
	for _, d := range deliveries {
		if d.Error == nil {
			continue
		}
		what := "Alerts cannot be sent to " + d.Name
		if d.Name == config.HeartbeatName {
			what = "The heartbeat cannot be sent"
		}
		all = append(all, gen.Caution{Kind: gen.CautionKindAlerts, Name: d.Name, Text: what + ": " + *d.Error + "."})
	}
	for _, other := range w.Fleet {
		caution := gen.Caution{Kind: gen.CautionKindFleet, Name: other.Key}
		switch o := other.Overview(); {
		case other == w || o == nil:
			continue
		case o.Unreachable:
			caution.Text = "The host " + other.Key + " cannot be reached."
		case !other.Alive():
			caution.Text = "The host " + other.Key + " is not being checked. Its last poll ended at " + o.PolledAt.String() + "."
		default:
			continue
		}
		all = append(all, caution)
	}
	return all
}

// TestAlert sends a test alert to each endpoint, and has the overview show how that went.
func (w *Watcher) TestAlert(ctx context.Context, who string) gen.AlertTest {
	defer w.Nudge()
	return w.Outbox.Test(ctx, gen.Alert{
		ID: newID(), Event: gen.IncidentEventNote, Time: stamp.At(w.Now()), Host: w.Settings.Name, Severity: gen.StatusWarning,
		Title: "Test alert on " + w.Settings.Name, Text: fmt.Sprintf("This is only a test, sent by %s. Alerts reach this endpoint.", who),
		URL: w.URL, Test: new(true),
	})
}
