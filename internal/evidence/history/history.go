// Package history reads what changed from the records that a host keeps by itself.
package history

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/evidence"
	"guardian/internal/evidence/docker"
	"guardian/internal/evidence/journal"
	"guardian/internal/evidence/statefile"
	"guardian/internal/redact"
	"guardian/internal/stamp"
	"guardian/internal/unitname"
)

// The ids of systemd's messages, from sd-messages.h.
const (
	unitStarted     = "39f53479d3a045ac8e11786248231fbf"
	unitStopped     = "9d1aaa27d60140bd96365438aad20286"
	unitFailed      = "d9b373ed55a64feb8242e02dbe79a49c"
	unitReloaded    = "7b05ebc668384222baa8881179cfda54"
	startupFinished = "b07a249cd024414a82dd00cd181378ff"
	startupInGuest  = "eed00a68ffd84e31882105fd973abdd1" // the same, in a container
)

// Units gives boots, and the starts, stops, reloads and failures of services.
func Units(ctx context.Context, source *journal.Source, since, until time.Time) (events []gen.Event, _ error) {
	entries, err := source.Raw(ctx, journal.Query{
		Since: stamp.At(since).String(), Until: stamp.At(until).String(), Limit: limit.UnitEventsRead,
		FromInit: []string{unitStarted, unitStopped, unitFailed, unitReloaded, startupFinished, startupInGuest},
	})
	for _, e := range entries {
		event := gen.Event{Time: e.Time, Kind: gen.EventKindUnit, Subject: e.Unit}
		verb, _, _ := strings.Cut(e.Message, " ")
		switch {
		case verb == "Startup":
			event.Kind, event.Subject, event.What = gen.EventKindReboot, "host", "booted"
		case unitname.Type(e.Unit) != "service" || unitname.Fleeting(e.Unit):
		case verb == "Started" || verb == "Stopped": // a job is "Finished"
			event.What = strings.ToLower(verb)
		case verb == "Reloaded":
			event.Kind, event.What = gen.EventKindReload, "reloaded"
		case verb == "Reload":
			event.Kind, event.What = gen.EventKindReload, "failed to reload"
		case strings.Contains(e.Message, "Failed with result"):
			event.What = "failed"
		}
		if event.What != "" {
			events = append(events, event)
		}
	}
	return events, err
}

// Containers gives when each was made and, if that was later, last started or stopped.
func Containers(ctx context.Context, runtime *docker.Source) (events []gen.Event, _ error) {
	containers, err := runtime.Containers(ctx)
	for _, c := range containers {
		add := func(at *stamp.Time, what string) {
			if at != nil {
				events = append(events, gen.Event{Time: *at, Kind: gen.EventKindContainer, Subject: c.Name, What: what})
			}
		}
		add(c.CreatedAt, "created from "+c.Image)
		if c.State == "exited" {
			add(c.FinishedAt, fmt.Sprint("exited with status ", c.ExitCode))
		} else if c.FinishedAt != nil {
			add(c.StartedAt, "restarted")
		}
	}
	return events, err
}

// Releases gives the one deployment that the release-state file remembers.
func Releases(ctx context.Context, file *statefile.Source[gen.ReleaseState]) ([]gen.Event, error) {
	_, state, err := file.Read(ctx)
	if state == nil || state.DeploymentStatus == nil {
		return nil, err
	}
	at := state.ObservedAt
	ended := *state.DeploymentStatus == gen.DeploymentStateSucceeded || *state.DeploymentStatus == gen.DeploymentStateFailed
	if ended && state.LastDeploymentFinishedAt != nil {
		at = *state.LastDeploymentFinishedAt
	}
	what := "a deployment "
	if state.CurrentReleaseID != nil {
		what = "the deployment of " + *state.CurrentReleaseID + " "
	}
	what += state.DeploymentStatus.Meaning()
	return []gen.Event{{Time: stamp.At(at.Time), Kind: gen.EventKindRelease, Subject: state.ApplicationID, What: what}}, nil
}

const unitDirectory = "/etc/systemd/system"

// UnitFiles gives the operator's unit files and drop-ins, by when they were last written.
func UnitFiles(ctx context.Context, files *evidence.Files) (events []gen.Event, _ error) {
	const dir = unitDirectory
	found, err := files.StatAll(ctx, dir+"/*.*", dir+"/*.d/*.conf")
	links, linksErr := files.Target.Links(ctx, []string{dir}) // aliases and masks, whose dates are those of other files
	for _, file := range found {
		if name := strings.TrimPrefix(file.Path, dir+"/"); !file.IsDir && links[name] == "" {
			events = append(events, gen.Event{
				Time: stamp.At(file.Modified), Kind: gen.EventKindUnitFile, Subject: redact.Line(name), What: "written",
			})
		}
	}
	return events, cmp.Or(err, linksErr)
}
