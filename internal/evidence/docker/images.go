package docker

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/moby/moby/api/types/events"

	"guardian/internal/guard"
)

// ErrNotDocker is the error for a container of Podman's, from whose description the same container cannot be made again.
var ErrNotDocker = errors.New("only Docker's containers can be made again, and this one is Podman's")

// An Image is one that the runtime has.
type Image struct {
	ID string `json:"Id"`
}

// An ImageHistory is what a container runs, and what ran under its name before.
type ImageHistory struct {
	Current Image
	// Earlier are the containers before it that the runtime's events still tell of, the latest first.
	Earlier []EarlierImage
	// RolledBackFrom are the ids of the images that rollbacks have left behind since the container was last deployed.
	RolledBackFrom []string
	// Obstacle is why the container cannot be made again, or nil.
	Obstacle error
	// StopTime is how long the container is given to stop.
	StopTime time.Duration
}

// An EarlierImage is what an earlier container was made from.
type EarlierImage struct {
	Reference string // as it was asked for
	ID        string // empty if it cannot be told which image that was then
}

// withDocker calls use with the Docker that has a container, or returns ErrNotDocker.
func (s *Source) withDocker(ctx context.Context, id string, use func(*client, *inspected) error) error {
	return s.change(ctx, id, func(r runtime, seen *inspected) error {
		if c, hasAPI := r.(*client); hasAPI && !c.podman {
			return use(c, seen)
		}
		return ErrNotDocker
	})
}

// readDocker runs withDocker behind the breaker, which an answer about one container does not trip.
func (s *Source) readDocker(ctx context.Context, id string, read func(context.Context, *client, *inspected) error) (answer error) {
	err := s.Guard.Read(ctx, guard.Status, func(ctx context.Context) error {
		answer = s.withDocker(ctx, id, func(c *client, seen *inspected) error { return read(ctx, c, seen) })
		if errors.Is(answer, ErrNotDocker) || errors.Is(answer, ErrNoContainer) {
			return nil
		}
		return answer
	})
	if err != nil {
		return err
	}
	return answer
}

// image looks an image up. It returns the zero Image for one that the runtime does not have.
func (c *client) image(ctx context.Context, reference string) (image Image, _ error) {
	_, err := c.get(ctx, "/images/"+url.PathEscape(reference)+"/json", decode(&image))
	if errors.Is(err, errNotFound) {
		return Image{}, nil
	}
	return image, err
}

// ImageBeside looks an image up in the runtime that has a container. It returns the zero Image if that has none such.
func (s *Source) ImageBeside(ctx context.Context, container, reference string) (image Image, _ error) {
	err := s.readDocker(ctx, container, func(ctx context.Context, c *client, _ *inspected) (err error) {
		image, err = c.image(ctx, reference)
		return err
	})
	return image, err
}

// ImageHistory reads a container's image and those before it. Docker keeps only its last few hundred events, and none from
// before its own start.
func (s *Source) ImageHistory(ctx context.Context, id string) (history ImageHistory, _ error) {
	err := s.readDocker(ctx, id, func(ctx context.Context, c *client, seen *inspected) error {
		recipe, err := c.recipe(ctx, seen.ID)
		if err != nil {
			return err
		}
		history = ImageHistory{
			Current:        Image{ID: recipe.Image},
			RolledBackFrom: strings.Fields(seen.Config.Labels[rolledBackLabel]),
			Obstacle:       recipe.obstacle(),
			StopTime:       time.Duration(seen.stopSeconds()) * time.Second,
		}
		past, err := c.eventsBetween(ctx, time.Unix(1, 0), s.now(), `{"type":["container","image"]}`)
		if err != nil {
			return err
		}
		for _, earlier := range earlierImages(past, seen) {
			if earlier.ID == "" && !earlier.moved {
				image, err := c.image(ctx, earlier.Reference)
				if err != nil {
					return err
				}
				earlier.ID = image.ID
			}
			history.Earlier = append(history.Earlier, earlier.EarlierImage)
		}
		return nil
	})
	return history, err
}

// A predecessor is an earlier container that had the same name as the present one.
type predecessor struct {
	EarlierImage
	moved bool // its reference may lead to another image by now
}

// withTag spells out the tag that a reference leaves out.
func withTag(reference string) string {
	if name := reference[strings.LastIndex(reference, "/")+1:]; !strings.ContainsAny(name, ":@") {
		return reference + ":latest"
	}
	return reference
}

// A tagging is an event that pointed a reference at an image. A pull does not say at which.
type tagging struct {
	position int // among the events, from 1
	image    string
}

// earlierImages returns the containers that had a container's name before it, the latest first. An event names a container's image
// as it was asked for. Which image that was is told by Compose's label, or by the last tagging before the container was made.
func earlierImages(past []events.Message, of *inspected) (found []*predecessor) {
	last := map[string]tagging{}     // by reference
	whenMade := map[string]tagging{} // by container
	var named []events.Message
	for i, e := range past {
		name := e.Actor.Attributes["name"] // of the container or the image
		switch {
		case e.Type == events.ImageEventType && e.Action == events.ActionTag:
			last[withTag(name)] = tagging{i + 1, e.Actor.ID}
		case e.Type == events.ImageEventType && e.Action == events.ActionPull:
			last[withTag(e.Actor.ID)] = tagging{position: i + 1}
		case e.Type == events.ContainerEventType && e.Actor.ID != of.ID:
			if e.Action == events.ActionCreate {
				whenMade[e.Actor.ID] = last[withTag(e.Actor.Attributes["image"])]
			}
			if name == of.name() && !slices.ContainsFunc(named, func(other events.Message) bool { return other.Actor.ID == e.Actor.ID }) {
				named = append(named, e)
			}
		}
	}
	for _, e := range slices.Backward(named) {
		reference := e.Actor.Attributes["image"]
		then, seenMade := whenMade[e.Actor.ID]
		found = append(found, &predecessor{
			EarlierImage: EarlierImage{Reference: reference, ID: cmp.Or(e.Actor.Attributes[composeImageLabel], then.image)},
			// Where the events do not reach back to its making, a reference that is still in use may have moved unseen.
			moved: last[withTag(reference)] != then || (!seenMade && withTag(reference) == withTag(of.Config.Image)),
		})
	}
	return found
}
