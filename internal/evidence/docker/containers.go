package docker

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/evidence"
	"guardian/internal/guard"
	"guardian/internal/pick"
)

// States returns a text that changes when a container's state or health does.
func (s *Source) States(ctx context.Context) (string, error) {
	var states []string
	err := s.Guard.Read(ctx, guard.Status, func(ctx context.Context) error {
		lists, unread, err := askAll(ctx, s, func(ctx context.Context, r runtime, _ location) ([]listed, error) { return r.list(ctx) })
		states = pick.Each(unread, func(u Unread) string { return u.Runtime + " fails" })
		for _, l := range slices.Concat(lists...) {
			states = append(states, l.ID+" "+string(l.State)+" "+strconv.FormatBool(strings.Contains(l.Status, "unhealthy")))
		}
		return err
	})
	slices.Sort(states)
	return strings.Join(states, "\n"), err
}

// Containers reads every container, running or not, by name. It fails unless every runtime answers.
func (s *Source) Containers(ctx context.Context) ([]gen.Container, error) {
	all, err := s.WholeSurvey(ctx)
	return pick.Each(all, func(c Surveyed) gen.Container { return c.Container }), err
}

// WholeSurvey does what Survey does, but fails unless every runtime answers.
func (s *Source) WholeSurvey(ctx context.Context) ([]Surveyed, error) {
	all, unread, err := s.Survey(ctx)
	for _, u := range unread {
		err = errors.Join(err, u.Err)
	}
	return all, err
}

// A Surveyed is a container, and how it is started. What it adds holds secrets, and is never shown.
type Surveyed struct {
	gen.Container
	Command, Environment []string
	Directory            string
	ImageID              string
	Labels               map[string]string
	Exposed              []int64 // the TCP ports that its image or its settings declare

	tty      bool
	keepsLog bool
	location location
}

// Survey reads every container, and how each is started. If a runtime other than the first fails, only its own containers are lost.
func (s *Source) Survey(ctx context.Context) (containers []Surveyed, unread []Unread, err error) {
	err = s.Guard.Read(ctx, guard.Status, func(ctx context.Context) (err error) {
		var surveys [][]Surveyed
		surveys, unread, err = askAll(ctx, s, s.surveyOne)
		containers = joinSurveys(surveys)
		return err
	})
	slices.SortFunc(containers, func(a, b Surveyed) int { return cmp.Compare(a.Name, b.Name) })
	for i, c := range containers {
		lender := pick.First(containers, func(other Surveyed) bool { return c.Borrows != "" && other.ID == c.Borrows })
		if lender.Name != "" {
			containers[i].Borrows = lender.Name
		}
	}
	return containers, unread, err
}

func (s *Source) surveyOne(ctx context.Context, r runtime, at location) ([]Surveyed, error) {
	ids, err := idsOf(ctx, r)
	if err != nil {
		return nil, err
	}
	seen, err := r.inspect(ctx, ids...)
	if err != nil {
		return nil, err
	}
	seen = pick.Where(seen, func(i *inspected) bool { return i != nil }) // the others were removed since the list was made
	return evidence.Each(ctx, seen, limit.RuntimeRequestsAtOnce, func(ctx context.Context, i *inspected) (Surveyed, error) {
		found := s.describe(ctx, r, i)
		found.location = at
		return found, nil
	})
}

// idsOf returns the ids of a runtime's containers. Where they are known from Podman's storage, that saves a slow start of its command.
func idsOf(ctx context.Context, r runtime) ([]string, error) {
	if p, isCommand := r.(podman); isCommand && p.stored != nil {
		return p.stored, nil
	}
	all, err := r.list(ctx)
	return pick.Each(all, func(l listed) string { return l.ID }), err
}

func (s *Source) describe(ctx context.Context, r runtime, i *inspected) Surveyed {
	found := i.surveyed(s.now())
	found.Runtime = r.command()
	addLastExit(ctx, r, &found.Container, s.now())
	return found
}

// joinSurveys lists a container once, though two sockets may lead to its runtime. One whose name an earlier runtime has goes
// by its short id.
func joinSurveys(surveys [][]Surveyed) (all []Surveyed) {
	ids, names := map[string]bool{}, map[string]bool{}
	for _, c := range slices.Concat(surveys...) {
		if ids[c.ID] || c.ID == "" {
			continue
		}
		if names[c.Name] {
			c.Name = c.ID[:min(len(c.ID), shortIDLength)]
		}
		ids[c.ID], names[c.Name] = true, true
		all = append(all, c)
	}
	return all
}

// Container reads one container, or returns nil if there is none of that name.
func (s *Source) Container(ctx context.Context, name string) (container *gen.Container, err error) {
	err = s.Guard.Read(ctx, guard.Status, func(ctx context.Context) error {
		return s.withContainer(ctx, name, func(r runtime, seen *inspected) error {
			container = new(s.describe(ctx, r, seen).Container)
			return nil
		})
	})
	return container, err
}
