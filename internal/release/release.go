// Package release writes the release-state file for a deploy script.
package release

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/document"
	"guardian/internal/evidence/statefile"
	"guardian/internal/stamp"
)

// An Update is what a deploy script reports. What it leaves empty is kept from the file, where that is still true.
type Update struct {
	Application, Release, Previous, Source string
	Status                                 gen.DeploymentState
	Healthy                                *bool
	// Replace starts afresh, whatever the file holds.
	Replace bool
}

// Record applies an update to the file at path. On any error the file is as it was.
func Record(path string, update Update, now time.Time) error {
	var old gen.ReleaseState
	if !update.Replace {
		stored, err := load(path)
		if err != nil {
			return fmt.Errorf("%s: %w; mend it, or start afresh with --replace", path, err)
		}
		old = *stored
	}
	state, err := update.apply(old, now)
	if err != nil {
		return err
	}
	content, err := json.Marshal(state, jsontext.WithIndent("  "))
	if err != nil {
		return err
	}
	// The tools' own parser checks the content, so nothing is written that a tool would refuse.
	var fault *document.Error
	if _, err := statefile.Release.Parse(content); errors.As(err, &fault) {
		return errors.New(fault.Fault())
	}
	return replaceFile(path, append(content, '\n'))
}

// load reads the file. One that is absent or empty has nothing to keep.
func load(path string) (*gen.ReleaseState, error) {
	content, err := document.ReadFile(path, limit.EvidenceFileBytes)
	if errors.Is(err, fs.ErrNotExist) || (err == nil && len(content) == 0) {
		return &gen.ReleaseState{}, nil
	}
	if err != nil {
		return nil, err
	}
	return statefile.Release.Parse(content)
}

// apply returns the state that follows from the old one and the update.
func (u Update) apply(old gen.ReleaseState, now time.Time) (gen.ReleaseState, error) {
	state := old
	state.ApplicationID = cmp.Or(u.Application, old.ApplicationID)
	state.ObservedAt = stamp.At(now)
	state.Source = cmp.Or(u.Source, "guardian-release")
	// Health is never carried over: under a new observedAt, an old observation would pass for a fresh one.
	state.ApplicationHealthy = u.Healthy
	switch {
	case state.ApplicationID == "":
		return state, errors.New("a new release-state file needs --app")
	case old.ApplicationID != "" && old.ApplicationID != state.ApplicationID:
		return state, fmt.Errorf("the file describes %q, not %q; give another --file, or --replace", old.ApplicationID, u.Application)
	}

	if u.Release != "" && !idEquals(old.CurrentReleaseID, u.Release) {
		state.CurrentReleaseID = &u.Release
		state.DeploymentStatus = nil
		// A release that never went live is nothing to roll back to.
		wasLive := old.DeploymentStatus == nil || *old.DeploymentStatus == gen.DeploymentStateSucceeded
		if wasLive || idEquals(old.PreviousReleaseID, u.Release) {
			state.PreviousReleaseID = old.CurrentReleaseID
		}
	}
	if u.Previous != "" {
		state.PreviousReleaseID = &u.Previous
	}
	if u.Status != "" {
		state.DeploymentStatus = &u.Status
	}
	if u.Status == gen.DeploymentStateSucceeded || u.Status == gen.DeploymentStateFailed || isAfter(old.LastDeploymentFinishedAt, now) {
		state.LastDeploymentFinishedAt = &state.ObservedAt
	}
	return state, nil
}

func idEquals(id *string, other string) bool { return id != nil && *id == other }

// isAfter reports whether a stored time lies in the future. That catches a clock that was set back, which would otherwise make
// every update invalid until it caught up.
func isAfter(at *stamp.Time, now time.Time) bool {
	return at != nil && at.After(now.Truncate(time.Millisecond))
}
