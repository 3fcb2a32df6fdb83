// Package web is guardian serve's HTTP: the REST API, MCP, events, metrics and the dashboard. docs/watch.md#the-http-api has the rules.
package web

import (
	"cmp"
	"context"
	"net/http"
	"slices"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/catalog"
	"guardian/internal/crash"
	"guardian/internal/document"
	"guardian/internal/gate"
	"guardian/internal/supervise"
)

// A Watcher polls a host. Its methods are those of watch.Watcher.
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
	Tools    *catalog.Catalog
	Gate     *gate.Gate
	Controls *supervise.Controls
	Hosts    []WatchedHost // the default one first
	Tokens   *Tokens
	Front    *Front
	Version  string

	inputs            map[*gen.Route]func() *document.Schema
	requests, streams chan struct{}
	access            map[callerKind]toolAccess
}

// Handler returns the handler of all routes. It checks Host and Origin before anything else, and then the token of every route that
// has a role.
func (s *Server) Handler() http.Handler {
	s.inputs = map[*gen.Route]func() *document.Schema{}
	s.requests = make(chan struct{}, limit.ServeRequests)
	s.access = s.buildToolAccess()
	s.streams = make(chan struct{}, limit.ServeEventStreams)
	mux := http.NewServeMux()
	for _, route := range gen.Routes {
		pattern := route.Method + " " + route.Path
		s.inputs[route] = document.LazySchema(gen.HTTPSchemas, route.InputSchema)
		if route.Path == "/" {
			pattern += "{$}"
		}
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			answerError(w, crash.Try(pattern, func() error { return s.serve(route, w, r) }))
		})
	}
	mux.HandleFunc("GET /assets/{name}", func(w http.ResponseWriter, r *http.Request) { answerError(w, asset(w, r)) })
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		out := deadlineWriter{w, http.NewResponseController(w)}
		header.Set("Content-Security-Policy", "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "+
			"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'")
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Referrer-Policy", "same-origin")
		header.Set("Cache-Control", "no-store")
		defer out.setDeadline() // for what the server sends once this returns
		if err := s.Front.checkHostAndOrigin(r); err != nil {
			answerError(out, err)
			return
		}
		r.Body = http.MaxBytesReader(w, r.Body, limit.MCPMessageBytes)
		mux.ServeHTTP(out, r)
	})
}

// serve checks a request's token, role and query, and runs its route.
func (s *Server) serve(route *gen.Route, w http.ResponseWriter, r *http.Request) error {
	if route.Role == "" {
		if err := checkQuery(r, route.Query); err != nil {
			return err
		}
		return route.Handle(s, w, r)
	}
	holder, err := s.Tokens.authenticate(r, route == &gen.EventsRoute)
	if err != nil {
		return err
	}
	least := route.Role
	// With permissions.read off, the catalog holds back the host's names and text, and so must the other routes.
	verdictsOnly := slices.ContainsFunc(s.Hosts, func(h WatchedHost) bool { return h.VerdictsOnly })
	safeAnyway := slices.Contains([]*gen.Route{&gen.WhoamiRoute, &gen.ListToolsRoute, &gen.CallRoute, &gen.MCPRoute}, route)
	if verdictsOnly && route.Role == gen.RoleViewer && !safeAnyway {
		least = gen.RoleSupervisor
	}
	if err := cmp.Or(requireRole(holder.Token, least), checkQuery(r, route.Query), checkToolsets(r)); err != nil {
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
	r = r.WithContext(context.WithValue(r.Context(), holderKey{}, holder))
	if route.Tool != "" {
		return s.routeTool(route, w, r)
	}
	return route.Handle(s, w, r)
}
