// Package web is guardian serve's HTTP: the REST API, MCP, events, metrics and the dashboard. docs/http.md has the rules.
package web

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/catalog"
	"guardian/internal/crash"
	"guardian/internal/document"
	"guardian/internal/gate"
	"guardian/internal/mcpserver"
	"guardian/internal/supervise"
)

// MostBodyBytes is the size of the largest request body, which is that of the largest MCP message.
const MostBodyBytes = mcpserver.MaxLineBytes

// A Watcher is what polls the host.
type Watcher interface {
	Overview() *gen.Overview
	Poll(context.Context) (*gen.Overview, error)
	Map() *gen.MapGraph
	TestAlert(ctx context.Context, who string) gen.AlertTest
	Alive() bool
	Nudge()
}

// A Server answers the routes of the specs. Fill in its exported fields, then call Handler.
type Server struct {
	Tools   *catalog.Catalog
	Gate    *gate.Gate
	Desk    *supervise.Controls
	Hosts   []WatchedHost // the default one first
	Tokens  *Tokens
	Front   *Front
	Version string

	inputs            map[*gen.Route]func() *document.Schema
	requests, streams chan struct{}
	offers            map[audience]offer
}

// Handler checks Host and Origin before anything else, and then the token of every route that has a role.
func (s *Server) Handler() http.Handler {
	s.inputs, s.requests = map[*gen.Route]func() *document.Schema{}, make(chan struct{}, limit.ServeRequests)
	s.offers, s.streams = s.makeOffers(), make(chan struct{}, limit.ServeEventStreams)
	mux := http.NewServeMux()
	for _, route := range gen.Routes {
		pattern := route.Method + " " + route.Path
		if s.inputs[route] = document.LazySchema(gen.HTTPSchemas, route.InputSchema); route.Path == "/" {
			pattern += "{$}"
		}
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			answerError(w, crash.Try(pattern, func() error { return s.serve(route, w, r) }))
		})
	}
	mux.HandleFunc("GET /assets/{name}", func(w http.ResponseWriter, r *http.Request) { answerError(w, asset(w, r)) })
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header, out := w.Header(), impatient{w, http.NewResponseController(w)}
		header.Set("Content-Security-Policy", "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "+
			"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'")
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Referrer-Policy", "same-origin")
		header.Set("Cache-Control", "no-store")
		defer out.hurry() // for what the server sends once this returns
		if err := s.Front.admit(r); err != nil {
			answerError(out, err)
			return
		}
		r.Body = http.MaxBytesReader(w, r.Body, MostBodyBytes)
		mux.ServeHTTP(out, r)
	})
}

func (s *Server) serve(route *gen.Route, w http.ResponseWriter, r *http.Request) error {
	if route.Role == "" {
		if err := checkQuery(r, route.Query); err != nil {
			return err
		}
		return route.Handle(s, w, r)
	}
	holder, err := s.Tokens.holder(r, route == &gen.EventsRoute)
	if err != nil {
		return err
	}
	least := route.Role
	// With permissions.read off, the catalog holds back the host's names and text, and so must the other routes.
	if slices.ContainsFunc(s.Hosts, func(h WatchedHost) bool { return h.VerdictsOnly }) && route.Role == gen.RoleViewer && !slices.Contains([]*gen.Route{&gen.WhoamiRoute, &gen.ListToolsRoute, &gen.CallRoute, &gen.MCPRoute}, route) {
		least = gen.RoleSupervisor
	}
	if err := cmp.Or(permit(holder.Token, least), checkQuery(r, route.Query), checkToolsets(r)); err != nil {
		return err
	}
	// A supervisor is never kept out, since the others may be waiting for one.
	if route != &gen.EventsRoute && route != &gen.StepRoute && holder.Role != gen.RoleSupervisor {
		select {
		case s.requests <- struct{}{}:
			defer func() { <-s.requests }()
		default:
			return refuse(http.StatusTooManyRequests, "%d requests are running already", limit.ServeRequests)
		}
	}
	if r = r.WithContext(context.WithValue(r.Context(), holderKey{}, holder)); route.Tool != "" {
		return s.routeTool(route, w, r)
	}
	return route.Handle(s, w, r)
}

// impatient drops a reader who takes nothing for writeTime. The deadline holds only during a write, since HTTP/2 would
// also end a stream that is merely waiting for its answer.
type impatient struct {
	http.ResponseWriter
	control *http.ResponseController
}

// These fail only for a connection that is gone, which the write then tells.
func (w impatient) hurry() { _ = w.control.SetWriteDeadline(time.Now().Add(limit.ServeWriteTimeout)) }
func (w impatient) relax() { _ = w.control.SetWriteDeadline(time.Time{}) }

func (w impatient) Write(p []byte) (int, error) {
	w.hurry()
	defer w.relax()
	return w.ResponseWriter.Write(p)
}

func (w impatient) FlushError() error {
	w.hurry()
	defer w.relax()
	return w.control.Flush()
}

func (w impatient) Flush() { _ = w.FlushError() }

// A refusal is an error that the caller is told of.
type refusal struct {
	status int
	gen.Problem
}

func (r refusal) Error() string { return r.Problem.Error }

func refuse(status int, format string, args ...any) error {
	return refusal{status, gen.Problem{Error: fmt.Sprintf(format, args...)}}
}

// answerError tells the caller nothing of an error that is no refusal, since it may hold a path.
func answerError(w http.ResponseWriter, err error) {
	if err == nil {
		return
	}
	var r refusal
	if refused := new(catalog.Refusal); errors.As(err, refused) {
		r = refusal{int(refused.Status), gen.Problem{Error: refused.Detail}}
	} else if !errors.As(err, &r) {
		if r = (refusal{http.StatusInternalServerError, gen.Problem{Error: "it failed; the server's log says why"}}); !errors.Is(err, context.Canceled) {
			slog.Error("a request failed", "error", err)
		}
	}
	switch r.status {
	case http.StatusUnauthorized:
		w.Header().Set("WWW-Authenticate", `Bearer realm="guardian"`)
		w.Header().Set("Connection", "close")
	case http.StatusTooManyRequests, http.StatusServiceUnavailable:
		w.Header().Set("Retry-After", "1")
	}
	r.Detail = r.Problem.Error
	writeJSON(w, r.status, r.Problem)
}

func writeJSON(w http.ResponseWriter, status int, value any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = w.Write(append(encode(value), '\n')) // a caller who has gone is told nothing
}

func encode(value any) []byte {
	text, _ := json.Marshal(value, jsontext.AllowInvalidUTF8(true)) // the specs' types always can be
	return text
}

func answer[T any](w http.ResponseWriter, value T, err error) error {
	if err == nil {
		writeJSON(w, http.StatusOK, value)
	}
	return err
}

func readBody(r *http.Request) ([]byte, error) {
	body, err := io.ReadAll(r.Body)
	if tooLarge := new(http.MaxBytesError); errors.As(err, &tooLarge) {
		return nil, refuse(http.StatusRequestEntityTooLarge, "the body is over the limit of %d bytes", MostBodyBytes)
	} else if err != nil {
		return nil, refuse(http.StatusBadRequest, "the body did not arrive")
	}
	return body, nil
}

// given is a route's query or body, as JSON.
func given(route *gen.Route, r *http.Request) ([]byte, error) {
	if route.Method != http.MethodGet {
		body, err := readBody(r)
		if len(bytes.TrimSpace(body)) == 0 {
			body = []byte("{}")
		}
		return body, err
	}
	fields := map[string]jsontext.Value{}
	for name, values := range r.URL.Query() {
		if isCacheBuster(name) {
			continue
		}
		fields[name] = encode(values[0])
		if n, err := strconv.ParseInt(values[0], 10, 64); err == nil && slices.Contains(route.Numbers, name) {
			fields[name] = encode(n)
		}
	}
	return encode(fields), nil
}

// input checks that against the route's schema.
func input[T any](s *Server, route *gen.Route, r *http.Request) (value T, _ error) {
	text, err := given(route, r)
	if err != nil {
		return value, err
	}
	doc, err := document.ParseJSON(text)
	if err == nil {
		err = doc.Decode(s.inputs[route](), &value)
	}
	if fault := new(document.Error); errors.As(err, &fault) {
		err = refuse(http.StatusBadRequest, "%s", fault.Fault())
	}
	return value, err
}
