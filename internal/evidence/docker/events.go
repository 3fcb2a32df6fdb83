package docker

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"strconv"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/moby/moby/api/types/events"

	"guardian/gen"
	"guardian/gen/limit"
)

// killedExit is the exit code after a SIGKILL.
const killedExit = 137

// eventsBetween returns the events that match a filter. The runtime answers at once only if the end is in the past. After an error
// it returns the events that came before it.
func (c *client) eventsBetween(ctx context.Context, since, until time.Time, filters string) (all []events.Message, _ error) {
	query := url.Values{
		"since":   {fmt.Sprint(since.Unix())},
		"until":   {fmt.Sprintf("%d.%09d", until.Unix(), until.Nanosecond())},
		"filters": {filters},
	}
	_, err := c.get(ctx, "/events?"+query.Encode(), func(body io.Reader) error {
		decoder := jsontext.NewDecoder(body, jsontext.AllowInvalidUTF8(true))
		for {
			var event events.Message
			err := json.UnmarshalDecode(decoder, &event)
			if errors.Is(err, io.EOF) {
				return nil
			}
			if err != nil {
				return err
			}
			all = append(all, event)
		}
	})
	return all, err
}

// An exitRecord is what the runtime's events say of the end of a container's last finished run.
type exitRecord struct {
	exitCode  *int64 // nil if the runtime has forgotten the event, or will not say
	forMemory bool   // the kernel killed one of its processes just before
}

func (c *client) lastExit(ctx context.Context, of gen.Container, now time.Time) (exit exitRecord) {
	until := of.FinishedAt.Add(limit.ContainerEventsAfterExit)
	if of.State == "running" && of.StartedAt != nil {
		until = of.StartedAt.Time
	} else if until.After(now) {
		until = now
	}
	filters := fmt.Sprintf(`{"container":[%q],"event":["die","oom"]}`, of.ID)
	found, _ := c.eventsBetween(ctx, of.FinishedAt.Add(-limit.ContainerEventsBeforeExit), until, filters) // what is not read stays unknown
	for _, event := range found {
		if event.Action == events.ActionOOM {
			exit.forMemory = true
			continue
		}
		code, _ := strconv.ParseInt(event.Actor.Attributes["exitCode"], 10, 64) // an event without one stands for 0
		exit.exitCode = &code
	}
	if c.podman && exit.exitCode != nil { // it has no event for a kill
		exit.forMemory = *exit.exitCode == killedExit
	}
	return exit
}

// addLastExit gives a restarted container the exit code of its run before, and checks the flag OOMKilled. The runtime sets that
// when any process is killed, and keeps it however the container ends.
func addLastExit(ctx context.Context, r runtime, c *gen.Container, now time.Time) {
	restarted := c.State == "running" && c.Restarts > 0 && c.UpSeconds <= limit.ContainerRestartRecent.Seconds() && c.StartedAt != nil
	var exit exitRecord
	if c.FinishedAt != nil && (restarted || c.OomKilled) {
		exit = r.lastExit(ctx, *c, now)
	}
	if restarted {
		c.PreviousExitCode = exit.exitCode
	}
	c.OomKilled = c.OomKilled && (exit.forMemory || (exit.exitCode == nil && c.ExitCode == killedExit))
}
