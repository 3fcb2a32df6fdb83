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
	"time"

	"guardian/gen/limit"
	"guardian/internal/evidence"
	"guardian/internal/lazy"
	"guardian/internal/target"
)

// A client is a runtime behind the Docker Engine API, which Podman serves too. It sends moby's types over net/http, through the
// target's own connection, which may be an SSH one.
type client struct {
	http   http.Client
	prefix string
	podman bool
	user   string // whose rootless runtime it is, if another user's than Guardian's
}

// connect opens a socket for as long as the context lasts. The caller closes the client.
func connect(ctx context.Context, t target.Target, socket, user string) (*client, error) {
	transport := &http.Transport{
		MaxIdleConnsPerHost: limit.RuntimeRequestsAtOnce,
		DialContext:         func(context.Context, string, string) (net.Conn, error) { return t.Dial(ctx, "unix", socket) },
	}
	noRedirect := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	c := &client{http: http.Client{Transport: transport, CheckRedirect: noRedirect}, user: user}
	err := c.negotiate(ctx)
	if err != nil {
		c.close()
	}
	return c, err
}

func (c *client) close() { c.http.CloseIdleConnections() }

func (c *client) command() string {
	if c.podman {
		return commandOf("podman", c.user)
	}
	return commandOf("docker", c.user)
}

// apiVersion matches a version that is safe to put into a path.
var apiVersion = lazy.Regexp(`^\d+\.\d+$`)

// negotiate takes the daemon's own API version, which it never refuses. The fields read here are the same in all.
func (c *client) negotiate(ctx context.Context) error {
	header, err := c.get(ctx, "/_ping", nil)
	if version := header.Get("Api-Version"); apiVersion().MatchString(version) {
		c.prefix = "/v" + version
	}
	c.podman = header.Get("Libpod-Api-Version") != ""
	return err
}

var errNotFound = errors.New("not found")

// get makes a request that changes nothing, and hands the answer to read, which may be nil.
func (c *client) get(ctx context.Context, path string, read func(io.Reader) error) (http.Header, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://docker"+c.prefix+path, nil)
	if err != nil {
		return nil, err
	}
	response, err := c.http.Do(request)
	if err != nil {
		return nil, err
	}
	defer func() { _ = response.Body.Close() }()
	body := io.LimitReader(response.Body, limit.RuntimeAnswerBytes)
	switch {
	case response.StatusCode == http.StatusNotFound:
		err = errNotFound
	case response.StatusCode == http.StatusForbidden:
		err = fs.ErrPermission
	case response.StatusCode == http.StatusNotImplemented: // as for the logs of some log drivers
		err = errors.ErrUnsupported
	case response.StatusCode != http.StatusOK && response.StatusCode != http.StatusNoContent:
		err = fmt.Errorf("the runtime answered %s", response.Status)
	case read != nil:
		err = read(body)
	default:
		_, err = io.Copy(io.Discard, body)
	}
	return response.Header, err
}

func (c *client) list(ctx context.Context) (all []listed, _ error) {
	_, err := c.get(ctx, "/containers/json?all=1", decode(&all))
	return all, err
}

func (c *client) inspect(ctx context.Context, names ...string) ([]*inspected, error) {
	return evidence.Each(ctx, names, limit.RuntimeRequestsAtOnce, func(ctx context.Context, name string) (seen *inspected, _ error) {
		_, err := c.get(ctx, containerPath(name, "/json"), decode(&seen))
		if errors.Is(err, errNotFound) {
			return nil, nil
		}
		if err != nil {
			return nil, err
		}
		return seen, nil
	})
}

func (c *client) logs(ctx context.Context, of Surveyed, lines int, since time.Time, read func(io.Reader) error) error {
	const query = "/containers/%s/logs?stdout=1&stderr=1&timestamps=1&tail=%d&since=%d"
	_, err := c.get(ctx, fmt.Sprintf(query, url.PathEscape(of.ID), lines, max(0, since.Unix())), func(body io.Reader) error {
		if !of.tty {
			body = &frames{from: body}
		}
		return read(body)
	})
	if errors.Is(err, errNotFound) { // it has just been removed
		return nil
	}
	return err
}
