// Package docker reads containers from the Docker Engine API, which Podman serves too.
//
// It speaks plain HTTP: it needs three requests, and the official client would add its start-up cost to every run.
package docker

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"sync"
	"syscall"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"guardian/gen"
	"guardian/internal/evidence"
	"guardian/internal/guard"
	"guardian/internal/target"
)

// A Source is the container runtime at the first of some sockets that exists.
type Source struct {
	Guard   *guard.Guard
	target  target.Target
	sockets []string
	now     func() time.Time
}

// NewSource dials nothing.
func NewSource(t target.Target, guards *guard.Host, sockets []string, now func() time.Time) *Source {
	s := &Source{target: t, sockets: sockets, now: now}
	s.Guard = guards.Guard(gen.SourceDocker, s.present, func(ctx context.Context) error { return s.with(ctx, func(*client) error { return nil }) })
	return s
}

func (s *Source) present(ctx context.Context) bool {
	return slices.ContainsFunc(s.sockets, func(socket string) bool { return s.target.Exists(ctx, socket) })
}

type client struct {
	http   http.Client
	prefix string
}

// with passes over a socket that is dead or that this user may not use, since a rootless runtime often stands beside the
// system's.
func (s *Source) with(ctx context.Context, use func(*client) error) error {
	err := fs.ErrNotExist
	for _, socket := range s.sockets {
		if !s.target.Exists(ctx, socket) {
			continue
		}
		transport := &http.Transport{MaxIdleConnsPerHost: atOnce, DialContext: func(context.Context, string, string) (net.Conn, error) {
			return s.target.Dial(ctx, "unix", socket)
		}}
		c := &client{http: http.Client{Transport: transport, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}}
		if err = c.negotiate(ctx); err == nil {
			err = use(c)
		}
		if transport.CloseIdleConnections(); !errors.Is(err, fs.ErrPermission) && !errors.Is(err, syscall.ECONNREFUSED) {
			break
		}
	}
	return err
}

var apiVersion = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\d+\.\d+$`) })

// negotiate takes the daemon's own API version, which it never refuses. The fields read here are the same in all.
func (c *client) negotiate(ctx context.Context) error {
	header, err := c.get(ctx, "/_ping", nil)
	if version := header.Get("Api-Version"); apiVersion().MatchString(version) {
		c.prefix = "/v" + version
	}
	return err
}

var errNotFound = errors.New("not found")

func (c *client) get(ctx context.Context, path string, into any) (http.Header, error) {
	const maxBytes = 32 << 20
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://docker"+c.prefix+path, nil)
	if err != nil {
		return nil, err
	}
	response, err := c.http.Do(request)
	if err != nil {
		return nil, err
	}
	defer func() { _ = response.Body.Close() }()
	switch body := io.LimitReader(response.Body, maxBytes); {
	case response.StatusCode == http.StatusNotFound:
		err = errNotFound
	case response.StatusCode == http.StatusForbidden:
		err = fs.ErrPermission
	case response.StatusCode != http.StatusOK:
		err = fmt.Errorf("%s answered %s", path, response.Status)
	case into != nil:
		err = json.UnmarshalRead(body, into, jsontext.AllowInvalidUTF8(true))
	default:
		_, err = io.Copy(io.Discard, body)
	}
	return response.Header, err
}

const atOnce = 8

// Containers reads every container, running or not.
func (s *Source) Containers(ctx context.Context) (containers []gen.Container, err error) {
	type listed struct {
		ID string `json:"Id"`
	}
	err = s.read(ctx, func(ctx context.Context, c *client) error {
		var all []listed
		if _, err := c.get(ctx, "/containers/json?all=1", &all); err != nil {
			return err
		}
		found, err := evidence.Each(ctx, all, atOnce, func(ctx context.Context, l listed) (*gen.Container, error) {
			return c.inspect(ctx, l.ID, s.now())
		})
		for _, container := range found {
			if container != nil { // nil was removed since the list was made
				containers = append(containers, *container)
			}
		}
		return err
	})
	return containers, err
}

// Container reads one container, or gives nil if there is none of that name.
func (s *Source) Container(ctx context.Context, name string) (container *gen.Container, err error) {
	err = s.read(ctx, func(ctx context.Context, c *client) (err error) {
		container, err = c.inspect(ctx, name, s.now())
		return err
	})
	return container, err
}

func (s *Source) read(ctx context.Context, use func(context.Context, *client) error) error {
	return s.Guard.Read(ctx, guard.Status, func(ctx context.Context) error {
		return s.with(ctx, func(c *client) error { return use(ctx, c) })
	})
}

// inspect decodes no environment, command or label, so none can leak.
func (c *client) inspect(ctx context.Context, name string, now time.Time) (*gen.Container, error) {
	var seen struct {
		RestartCount int64
		State        struct {
			Status, Error string
			OOMKilled     bool
			ExitCode      int64
			StartedAt     time.Time
			Health        struct{ Status string }
		}
		HostConfig struct{ RestartPolicy struct{ Name string } }
	}
	if _, err := c.get(ctx, "/containers/"+url.PathEscape(name)+"/json", &seen); errors.Is(err, errNotFound) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	state := seen.State
	return &gen.Container{
		State: state.Status, Health: state.Health.Status, RestartPolicy: seen.HostConfig.RestartPolicy.Name,
		ExitCode: state.ExitCode, OomKilled: state.OOMKilled, FailedToStart: state.Error != "",
		Restarts: seen.RestartCount, UpSeconds: now.Sub(state.StartedAt).Seconds(),
	}, nil
}
