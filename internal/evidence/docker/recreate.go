package docker

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/moby/moby/api/types/container"

	"guardian/gen/limit"
)

// A Replacement is the image that a container is made again on.
type Replacement struct {
	ID, Reference  string
	RolledBackFrom []string // for ImageHistory to give back
}

// ErrNotPutBack marks a failed Recreate after which the old container is not as it was.
var ErrNotPutBack = errors.New("the old container could not be put back")

// Recreate replaces a container by one with the same name and settings on another image. The old one is kept until works has
// accepted the new, and is put back if anything fails. Only package action may call it.
func (s *Source) Recreate(ctx context.Context, id string, to Replacement, works func(ctx context.Context, id string) error) error {
	// The connection has to outlast the context, for the way back.
	lasting, disconnect := context.WithCancel(context.WithoutCancel(ctx))
	defer disconnect()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(limit.ContainerPutBackTime, disconnect) })()
	return s.withDocker(lasting, id, func(c *client, old *inspected) error {
		swap := &swap{client: c, old: old}
		err := swap.create(ctx, to)
		if err == nil {
			err = swap.takeOver(ctx)
		}
		if err == nil {
			err = works(ctx, swap.newID)
		}
		if err != nil {
			return swap.putBack(lasting, err)
		}
		// Its volumes stay: the new container has them.
		if err := c.send(lasting, http.MethodDelete, containerPath(old.ID, ""), nil, nil); err != nil {
			return fmt.Errorf("the new container runs, but the old one is still there as %s: %w", swap.temporaryName("old"), err)
		}
		return nil
	})
}

func (c *client) recipe(ctx context.Context, id string) (r recipe, _ error) {
	_, err := c.get(ctx, containerPath(id, "/json"), decode(&r))
	return r, err
}

// A swap is one Recreate, and how far it has come.
type swap struct {
	*client
	old              *inspected
	newID            string
	stopped, renamed bool // the old one, perhaps: they are set before the request
	stillStopping    bool // the wait for its stop was cut short, and Docker goes on with it
}

// temporaryName returns the name that the "old" or the "new" container has while the other has the real one.
func (s *swap) temporaryName(which string) string {
	return fmt.Sprintf("%s-%s-%.*s", s.old.name(), which, shortIDLength, s.old.ID)
}

// create makes the new container under another name while the old one still runs, so that most faults interrupt nothing.
func (s *swap) create(ctx context.Context, to Replacement) error {
	old, err := s.recipe(ctx, s.old.ID)
	if err != nil {
		return err
	}
	if err := old.obstacle(); err != nil {
		return err
	}
	var image struct{ Config settings }
	if _, err := s.get(ctx, "/images/"+url.PathEscape(old.Image)+"/json", decode(&image)); err != nil {
		return fmt.Errorf("its own settings cannot be told from those of its image: %w", err)
	}
	body, networks := old.request(image.Config, to)
	var created container.CreateResponse
	path := "/containers/create?name=" + url.QueryEscape(s.temporaryName("new"))
	if err := s.send(ctx, http.MethodPost, path, body, decode(&created)); err != nil {
		return err
	}
	s.newID = created.ID
	made, err := s.recipe(ctx, s.newID)
	if err != nil {
		return err
	}
	if made.Image != to.ID {
		return errors.New(to.Reference + " is no longer the image that was asked for")
	}
	for _, name := range slices.Sorted(maps.Keys(networks)) {
		join := struct {
			Container      string
			EndpointConfig settings
		}{s.newID, networks[name]}
		if err := s.send(ctx, http.MethodPost, "/networks/"+url.PathEscape(name)+"/connect", join, nil); err != nil {
			return err
		}
	}
	return nil
}

func (s *swap) rename(ctx context.Context, id, name string) error {
	return s.send(ctx, http.MethodPost, containerPath(id, "/rename?name="+url.QueryEscape(name)), nil, nil)
}

// takeOver stops the old container, gives its name to the new one, and starts that.
func (s *swap) takeOver(ctx context.Context) error {
	s.stopped = true
	if err := s.send(ctx, http.MethodPost, containerPath(s.old.ID, fmt.Sprint("/stop?t=", s.old.stopSeconds())), nil, nil); err != nil {
		s.stillStopping = ctx.Err() != nil
		return err
	}
	s.renamed = true
	if err := s.rename(ctx, s.old.ID, s.temporaryName("old")); err != nil {
		return err
	}
	if err := s.rename(ctx, s.newID, s.old.name()); err != nil {
		return err
	}
	return s.send(ctx, http.MethodPost, containerPath(s.newID, "/start"), nil, nil)
}

// putBack removes the new container, and gives the old one its name and its state again. It returns the cause, with how that went.
func (s *swap) putBack(ctx context.Context, cause error) error {
	var failed error
	if s.newID != "" {
		failed = s.send(ctx, http.MethodDelete, containerPath(s.newID, "?force=1"), nil, nil)
	}
	if !s.stopped {
		return errors.Join(fmt.Errorf("the container was left as it is, since no new one could be made: %w", cause), failed)
	}
	if s.stillStopping {
		return errors.Join(cause, ErrNotPutBack, errors.New("it is still stopping: start it once it has"), failed)
	}
	if s.renamed {
		if now, err := s.inspect(ctx, s.old.ID); err != nil || now[0] == nil || now[0].name() != s.old.name() {
			failed = errors.Join(failed, s.rename(ctx, s.old.ID, s.old.name()))
		}
	}
	state := s.old.State.Status
	if state == container.StateRunning || state == container.StateRestarting || state == container.StatePaused {
		failed = errors.Join(failed, s.send(ctx, http.MethodPost, containerPath(s.old.ID, "/start"), nil, nil))
	}
	if failed != nil {
		return errors.Join(cause, ErrNotPutBack, failed)
	}
	return fmt.Errorf("the old container was put back, since the new one did not work: %s", cause.Error())
}
