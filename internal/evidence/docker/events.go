package docker

import (
	"context"
	"fmt"
	"io"
	"net/url"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"guardian/gen"
)

// An ending is what the runtime's events say of the end of a container's last finished run.
type ending struct {
	exitCode  *int64 // nil if the runtime has forgotten the event, or will not say
	forMemory bool   // the kernel killed one of its processes just before
}

func (c *client) endedFor(ctx context.Context, of gen.Container, now time.Time) (e ending) {
	const before, after = 5 * time.Second, time.Second
	finished := of.FinishedAt.Time
	until := finished.Add(after)
	if of.State == "running" && of.StartedAt != nil {
		until = of.StartedAt.Time
	} else if until.After(now) { // with an end in the past, the runtime answers at once
		until = now
	}
	query := url.Values{
		"since":   {fmt.Sprint(finished.Add(-before).Unix())},
		"until":   {fmt.Sprintf("%d.%09d", until.Unix(), until.Nanosecond())},
		"filters": {fmt.Sprintf(`{"container":[%q],"event":["die","oom"]}`, of.ID)},
	}
	_, _ = c.get(ctx, "/events?"+query.Encode(), func(body io.Reader) error {
		for events := jsontext.NewDecoder(body); ; {
			var event struct {
				Action string
				Actor  struct {
					Attributes struct {
						ExitCode int64 `json:"exitCode,string"`
					}
				}
			}
			if err := json.UnmarshalDecode(events, &event); err != nil {
				return err
			}
			if event.Action == "oom" {
				e.forMemory = true
			} else {
				e.exitCode = &event.Actor.Attributes.ExitCode
			}
		}
	})
	if c.podman && e.exitCode != nil { // it has no event for a kill
		e.forMemory = *e.exitCode == killedExit
	}
	return e
}

// killedExit is the exit code after a SIGKILL.
const killedExit = 137

// addEnding gives a restarted container the exit code of its run before, and checks the flag OOMKilled. The runtime sets that
// when any process is killed, and keeps it however the container ends.
func addEnding(ctx context.Context, r runtime, c *gen.Container, now time.Time) {
	const recentSeconds = 3600
	restarted := c.State == "running" && c.Restarts > 0 && c.UpSeconds <= recentSeconds && c.StartedAt != nil
	var e ending
	if c.FinishedAt != nil && (restarted || c.OomKilled) {
		e = r.endedFor(ctx, *c, now)
	}
	if restarted {
		c.PreviousExitCode = e.exitCode
	}
	c.OomKilled = c.OomKilled && (e.forMemory || (e.exitCode == nil && c.ExitCode == killedExit))
}
