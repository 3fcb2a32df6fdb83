package action

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/classify"
	"guardian/internal/evidence"
	"guardian/internal/evidence/docker"
	"guardian/internal/pick"
	"guardian/internal/redact"
	"guardian/internal/store"
)

var errNoEarlierImage = errors.New("its previous image is not known: neither Docker's recent events nor Guardian's record of changes " +
	"names one. Deploy the image that you want yourself")

// previousImage returns the last image that ran under a container's name, other than its own and those that were rolled back. The
// runtime's events go first. Guardian's record, newest first, counts only if it reaches up to the present image.
func previousImage(past docker.ImageHistory, record []docker.EarlierImage) (docker.EarlierImage, error) {
	other := func(image docker.EarlierImage) bool {
		return image.ID != past.Current.ID && !slices.Contains(past.RolledBackFrom, image.ID)
	}
	if image := pick.First(past.Earlier, other); image.ID != "" {
		return image, nil
	}
	if image := pick.First(record, other); image.ID != "" && record[0].ID == past.Current.ID {
		return image, nil
	}
	return docker.EarlierImage{}, errNoEarlierImage
}

// recordedImages returns the images that guardian serve has seen under a container's name, newest first.
func (a Actor) recordedImages(ctx context.Context, container string) (images []docker.EarlierImage, _ error) {
	copies, err := a.Recorded.Copies(ctx, time.Unix(0, 0))
	for _, c := range copies {
		if reference, id, whole := strings.Cut(c.Text, " "); whole && c.Kind == store.CopyImage && c.Name == container {
			images = append(images, docker.EarlierImage{Reference: reference, ID: id})
		}
	}
	return images, err
}

// imagesOf describes the step, and reads what the container has run. It refuses one that cannot be made again.
func (a Actor) imagesOf(ctx context.Context, t *Task, c gen.Container) (docker.ImageHistory, error) {
	t.Describe(gen.TargetTypeContainer, c.Name, gen.VerbRollback)
	t.ID = &c.ID
	t.Touches[0].Hazard = a.containerHazard(ctx, c.ID)
	past, err := a.Runtime.ImageHistory(ctx, c.ID)
	if errors.Is(err, docker.ErrNotDocker) {
		return past, err
	}
	if err != nil {
		return past, WordedError(classify.SourceProblem(gen.SourceDocker, evidence.GapOf(err)))
	}
	all, err := a.allContainers(ctx)
	if borrower := pick.First(all, func(other docker.Surveyed) bool { return other.Borrows == c.Name }); borrower.Name != "" {
		return past, errors.New("the container " + borrower.Name + " uses its network, and would lose that")
	}
	return past, cmp.Or(err, past.Obstacle)
}

// rollBackContainer finds a container's previous image, and resolves the move to it.
func (a Actor) rollBackContainer(ctx context.Context, t *Task, c gen.Container) (Change, error) {
	past, err := a.imagesOf(ctx, t, c)
	if err != nil {
		return Change{}, err
	}
	previous, err := previousImage(past, nil)
	if err != nil && a.Recorded != nil {
		record, readErr := a.recordedImages(ctx, c.Name)
		previous, err = previousImage(past, record)
		if readErr != nil {
			err = errors.New("its previous image is not known: Docker's recent events name none, and Guardian's store could not be read")
		}
	}
	if err != nil {
		return Change{}, err
	}
	return a.moveContainer(ctx, t, c, past, previous, append(slices.Clone(past.RolledBackFrom), past.Current.ID))
}

// undoContainerRollback resolves the move back to the image that a rollback left.
func (a Actor) undoContainerRollback(ctx context.Context, t *Task, kept gen.ReleaseRollbackKept) (Change, error) {
	c, err := a.findContainer(ctx, kept.Name)
	if err != nil {
		return Change{}, err
	}
	past, err := a.imagesOf(ctx, t, *c)
	if err != nil {
		return Change{}, err
	}
	if past.Current.ID != kept.To {
		return Change{}, errors.New("it no longer runs the image that the rollback gave it")
	}
	left := pick.Where(past.RolledBackFrom, func(id string) bool { return id != kept.From })
	return a.moveContainer(ctx, t, *c, past, docker.EarlierImage{Reference: pick.OrZero(kept.Reference), ID: kept.From}, left)
}

// replacement returns the image to make a container on. It names the image as it was named then, if that name still leads to it,
// and otherwise by its id. The list left holds the ids that have been rolled back.
func (a Actor) replacement(ctx context.Context, container string, image docker.EarlierImage, left []string) (docker.Replacement, error) {
	for _, reference := range []string{cmp.Or(image.Reference, image.ID), image.ID} {
		found, err := a.Runtime.ImageBeside(ctx, container, reference)
		if err != nil {
			return docker.Replacement{}, WordedError(classify.SourceProblem(gen.SourceDocker, evidence.GapOf(err)))
		}
		if found.ID == image.ID {
			return docker.Replacement{ID: image.ID, Reference: reference, RolledBackFrom: left}, nil
		}
	}
	return docker.Replacement{}, errors.New("the image " + showImage(image.Reference, image.ID) + " is no longer on this host")
}

func showImage(reference, id string) string {
	short := fmt.Sprintf("%.12s", strings.TrimPrefix(id, "sha256:"))
	if reference == "" || reference == id {
		return short
	}
	return redact.Line(reference) + " (" + short + ")"
}

// moveContainer describes the replacement of a container by one on another image, and returns the change.
func (a Actor) moveContainer(
	ctx context.Context, t *Task, c gen.Container, past docker.ImageHistory, image docker.EarlierImage, left []string,
) (Change, error) {
	to, err := a.replacement(ctx, c.ID, image, left)
	if err != nil {
		return Change{}, err
	}
	// The restart is only for the rules to judge: making the container again takes its place.
	if _, err := a.Also(ctx, t, gen.TargetTypeContainer, c.ID, gen.VerbRestart); err != nil {
		return Change{}, err
	}
	t.Binding = new(past.Current.ID + " " + to.ID)
	t.Undo = new("action_undo makes it again on the image that it has now.")
	t.Detail = new("from the image " + showImage(c.Image, past.Current.ID) + " to " + showImage(image.Reference, to.ID))
	t.Warnings = append(t.Warnings, dataWarning, "The container is replaced. Its log, and what it wrote outside its volumes, are lost.")
	if c.Project != "" {
		t.Warnings = append(t.Warnings, "The Compose file is not changed, so the next compose up brings back the image that it names.")
	}
	t.Keep(gen.ReleaseRollbackKept{Name: c.Name, From: past.Current.ID, To: to.ID, Reference: &c.Image})
	var made string
	return Change{
		ExtraTime: a.Settle + limit.ContainerPutBackTime + past.StopTime,
		Apply: func(ctx context.Context) (_ Verify, err error) {
			made, err = a.recreate(ctx, c.ID, to)
			return func(ctx context.Context) (string, error) {
				state, err := a.containerIsUp(made)(ctx)
				return state + ", on " + showImage(image.Reference, to.ID), err
			}, err
		},
		Revert: func(ctx context.Context) error {
			back, err := a.replacement(ctx, made, docker.EarlierImage{Reference: c.Image, ID: past.Current.ID}, past.RolledBackFrom)
			if err == nil {
				_, err = a.recreate(ctx, made, back)
			}
			return err
		},
	}, nil
}

// recreate replaces a container, and returns the id of the new one once that has stayed up for the time to settle.
func (a Actor) recreate(ctx context.Context, id string, to docker.Replacement) (made string, _ error) {
	err := a.Runtime.Recreate(ctx, id, to, func(ctx context.Context, id string) (err error) {
		made = id
		_, err = a.containerStaysUp(id)(ctx)
		return err
	})
	if errors.Is(err, docker.ErrNotPutBack) {
		return made, errors.Join(errUnknown, err)
	}
	return made, commandError(err, true)
}
