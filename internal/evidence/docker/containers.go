package docker

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"guardian/gen"
	"guardian/internal/evidence"
	"guardian/internal/guard"
	"guardian/internal/redact"
)

type listed struct {
	ID            string `json:"Id"`
	State, Status string
}

func (c *client) list(ctx context.Context) (all []listed, _ error) {
	_, err := c.get(ctx, "/containers/json?all=1", decode(&all))
	return all, err
}

// States is a text that changes when a container's state or health does.
func (s *Source) States(ctx context.Context) (string, error) {
	var states []string
	err := s.read(ctx, guard.Status, func(ctx context.Context, c *client) error {
		all, err := c.list(ctx)
		for _, l := range all {
			states = append(states, l.ID+" "+l.State+" "+strconv.FormatBool(strings.Contains(l.Status, "unhealthy")))
		}
		return err
	})
	slices.Sort(states)
	return strings.Join(states, "\n"), err
}

// Containers reads every container, running or not, by name. It adds the last lines of those that withLog picks.
func (s *Source) Containers(ctx context.Context, withLog func(gen.Container) bool) (containers []gen.Container, err error) {
	err = s.read(ctx, guard.Status, func(ctx context.Context, c *client) error {
		all, err := c.list(ctx)
		if err != nil {
			return err
		}
		containers, err = evidence.Each(ctx, all, atOnce, func(ctx context.Context, l listed) (container gen.Container, _ error) {
			seen, err := c.inspect(ctx, l.ID)
			if seen == nil {
				return container, err
			}
			if container = seen.container(s.now()); withLog != nil && withLog(container) {
				container.Log, _ = c.logs(ctx, seen, 30, time.Time{}) // some log drivers cannot be read
			}
			return container, nil
		})
		return err
	})
	containers = slices.DeleteFunc(containers, func(c gen.Container) bool { return c.State == "" }) // removed since the list was made
	slices.SortFunc(containers, func(a, b gen.Container) int { return cmp.Compare(a.Name, b.Name) })
	return containers, err
}

// Container reads one container, or gives nil if there is none of that name.
func (s *Source) Container(ctx context.Context, name string) (container *gen.Container, err error) {
	err = s.read(ctx, guard.Status, func(ctx context.Context, c *client) error {
		seen, err := c.inspect(ctx, name)
		if seen != nil {
			container = new(seen.container(s.now()))
		}
		return err
	})
	return container, err
}

// inspected holds the command and the environment, so it never leaves this package.
type inspected struct {
	ID           string `json:"Id"`
	Name         string
	Created      time.Time
	Args         []string
	RestartCount int64
	State        struct {
		Status, Error         string
		OOMKilled             bool
		ExitCode              int64
		StartedAt, FinishedAt time.Time
		Health                struct {
			Status string
			Log    []struct{ Output string }
		}
	}
	Config struct {
		Image string
		Env   []string
		Tty   bool
	}
	HostConfig struct {
		RestartPolicy struct{ Name string }
		Memory        int64
		NetworkMode   string
		PortBindings  bindings
	}
	NetworkSettings struct{ Ports bindings }
	Mounts          []struct{ Source string }
}

type bindings map[string][]struct{ HostPort string }

func (c *client) inspect(ctx context.Context, name string) (seen *inspected, _ error) {
	if _, err := c.get(ctx, "/containers/"+url.PathEscape(name)+"/json", decode(&seen)); errors.Is(err, errNotFound) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return seen, nil
}

func (i *inspected) name() string { return strings.TrimPrefix(i.Name, "/") }

func (i *inspected) secrets() []string { return redact.Secrets(i.Config.Env, i.Args) }

func (i *inspected) container(now time.Time) gen.Container {
	state := i.State
	c := gen.Container{
		Name: i.name(), ID: i.ID, Image: i.Config.Image, State: state.Status, Health: state.Health.Status,
		RestartPolicy: i.HostConfig.RestartPolicy.Name, ExitCode: state.ExitCode, OomKilled: state.OOMKilled,
		FailedToStart: state.Error != "", Restarts: i.RestartCount, UpSeconds: now.Sub(state.StartedAt).Seconds(),
		CreatedAt: evidence.TimestampIf(i.Created), StartedAt: evidence.TimestampIf(state.StartedAt), FinishedAt: evidence.TimestampIf(state.FinishedAt),
		MemoryLimitBytes: i.HostConfig.Memory,
	}
	if c.FailedToStart {
		c.Error = redact.Text(state.Error, i.secrets()...)
	}
	if checks := state.Health.Log; c.Health == "unhealthy" && len(checks) > 0 {
		c.HealthOutput = redact.Text(checks[len(checks)-1].Output, i.secrets()...)
	}
	// The first has the ports that were asked for, and the second those that the runtime picked.
	for _, ports := range []bindings{i.HostConfig.PortBindings, i.NetworkSettings.Ports} {
		for _, bound := range ports {
			for _, b := range bound {
				if port, err := strconv.ParseInt(b.HostPort, 10, 64); err == nil && port > 0 {
					c.Published = append(c.Published, port)
				}
			}
		}
	}
	slices.Sort(c.Published)
	c.Published = slices.Compact(c.Published)
	if i.HostConfig.NetworkMode == "host" {
		evidence.Mention(&c.Workload, i.Args, i.Config.Env)
	}
	c.Ports, c.Paths = append(c.Ports, c.Published...), []string{"/var/lib/docker"} // the paths in its command are its own
	for _, mount := range i.Mounts {
		c.Paths = append(c.Paths, mount.Source)
	}
	return c
}
