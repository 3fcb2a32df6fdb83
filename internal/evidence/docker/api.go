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

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"guardian/internal/evidence"
	"guardian/internal/lazy"
	"guardian/internal/target"
)

// A client is a runtime behind the Docker Engine API, which Podman serves too. It speaks plain HTTP: it needs a few requests, and
// the official client would add its start-up cost to every run.
type client struct {
	http   http.Client
	prefix string
	podman bool
	user   string // whose rootless runtime it is, if another user's than Guardian's
}

// connect opens a socket for as long as the context lasts. The caller closes the client.
func connect(ctx context.Context, t target.Target, socket, user string) (*client, error) {
	transport := &http.Transport{MaxIdleConnsPerHost: atOnce, DialContext: func(context.Context, string, string) (net.Conn, error) {
		return t.Dial(ctx, "unix", socket)
	}}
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

func (c *client) get(ctx context.Context, path string, read func(io.Reader) error) (http.Header, error) {
	return c.do(ctx, http.MethodGet, path, read)
}

func (c *client) do(ctx context.Context, method, path string, read func(io.Reader) error) (http.Header, error) {
	const maxBytes = 32 << 20
	request, err := http.NewRequestWithContext(ctx, method, "http://docker"+c.prefix+path, nil)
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

func decode(into any) func(io.Reader) error {
	return func(body io.Reader) error { return json.UnmarshalRead(body, into, jsontext.AllowInvalidUTF8(true)) }
}

func (c *client) list(ctx context.Context) (all []listed, _ error) {
	_, err := c.get(ctx, "/containers/json?all=1", decode(&all))
	return all, err
}

func (c *client) inspect(ctx context.Context, names ...string) ([]*inspected, error) {
	return evidence.Each(ctx, names, atOnce, func(ctx context.Context, name string) (seen *inspected, _ error) {
		_, err := c.get(ctx, "/containers/"+url.PathEscape(name)+"/json", decode(&seen))
		if errors.Is(err, errNotFound) {
			return nil, nil
		} else if err != nil {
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
