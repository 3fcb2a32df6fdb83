package web

import (
	"cmp"
	"errors"
	"maps"
	"net/http"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"guardian/gen"
	"guardian/internal/catalog"
	"guardian/internal/mcpserver"
)

// Headers of a tool's result.
const (
	ActionHeader = "Guardian-Action-Status" // repeats the status of its action
	NoteHeader   = "Guardian-Note"          // a supervisor's words for the agent, as a JSON string
)

// ToolsetsHeader is a request's way to ask for the core list of tools. Its only value is "core".
const ToolsetsHeader = "Guardian-Toolsets"

// A callerKind is a role, and whether the core list of tools was asked for.
type callerKind struct {
	role gen.Role
	core bool
}

// A toolAccess is the tools that one kind of caller may call, and their MCP server.
type toolAccess struct {
	tools *catalog.Catalog
	mcp   http.Handler
}

func (s *Server) buildToolAccess() map[callerKind]toolAccess {
	offers := map[callerKind]toolAccess{}
	for _, role := range gen.RoleValues {
		all := s.Tools.For(role)
		for core, tools := range map[bool]*catalog.Catalog{false: all, true: all.Core()} {
			offers[callerKind{role, core}] = toolAccess{tools, mcpserver.Handler(tools, s.Version)}
		}
	}
	return offers
}

func (s *Server) accessFor(r *http.Request) toolAccess {
	return s.access[callerKind{credentialOf(r).Role, r.Header.Get(ToolsetsHeader) == catalog.CoreToolset}]
}

func checkToolsets(r *http.Request) error {
	if value := r.Header.Get(ToolsetsHeader); value != "" && value != catalog.CoreToolset {
		return refuse(http.StatusBadRequest, "the header %s takes only %q", ToolsetsHeader, catalog.CoreToolset)
	}
	return nil
}

// ListTools lists the tools that the token may call.
func (s *Server) ListTools(w http.ResponseWriter, r *http.Request) error {
	listing, err := mcpserver.Listing(s.accessFor(r).tools)
	return answer(w, listing, err)
}

// caller returns who makes a request. An agent's calls become steps of its standing run.
func (s *Server) caller(r *http.Request) (*catalog.Caller, error) {
	caller := &catalog.Caller{Who: callerName(r)}
	if holder := credentialOf(r); holder.Role == gen.RoleAgent {
		run, err := s.Controls.Standing(holder.Name)
		caller.Overseer = run
		if err != nil {
			return nil, runRefusal(err)
		}
	}
	return caller, nil
}

// MCP serves one message.
func (s *Server) MCP(w http.ResponseWriter, r *http.Request) error {
	caller, err := s.caller(r)
	if err == nil {
		s.accessFor(r).mcp.ServeHTTP(w, r.WithContext(catalog.WithCaller(r.Context(), caller)))
	}
	return err
}

// Call runs any tool.
func (s *Server) Call(w http.ResponseWriter, r *http.Request) error {
	body, err := readBody(r)
	if err != nil {
		return err
	}
	_, result, err := s.callTool(w, r, r.PathValue("name"), body)
	return answer(w, result, err)
}

// routeTool serves a route of another product's that is one of the tools. Its path's parameters join the arguments.
func (s *Server) routeTool(route *gen.Route, w http.ResponseWriter, r *http.Request) error {
	text, err := rawInput(route, r)
	if err != nil {
		return err
	}
	defaults, defaultsErr := parseArguments([]byte(route.With))
	all, err := parseArguments(text)
	if err := cmp.Or(err, defaultsErr); err != nil {
		return err
	}
	for part := range strings.SplitSeq(route.Path, "/") {
		if name, isParameter := strings.CutPrefix(strings.TrimSuffix(part, "}"), "{"); isParameter {
			if err := all.add(name, r.PathValue(name)); err != nil {
				return err
			}
		}
	}
	maps.Copy(defaults, all)
	tool, result, err := s.callTool(w, r, route.Tool, encode(defaults))
	if err != nil {
		return err
	}
	return answer(w, jsontext.Value(tool.TextOf(result)), nil)
}

// findTool returns a tool that the token may call. One that needs a higher role is refused as such, and for an unknown name only
// tools that the token may call are suggested.
func (s *Server) findTool(r *http.Request, name string) (*catalog.Tool, error) {
	tool, unknown := s.accessFor(r).tools.Find(name)
	if unknown == nil {
		return tool, nil
	}
	if other, err := s.Tools.Find(name); err == nil {
		return nil, requireRole(credentialOf(r).Token, other.LeastRole())
	}
	return nil, refuse(http.StatusNotFound, "%v", unknown)
}

// callTool calls a tool, sets the headers of its result, and turns its error into a refusal.
func (s *Server) callTool(w http.ResponseWriter, r *http.Request, name string, body []byte) (*catalog.Tool, jsontext.Value, error) {
	tool, err := s.findTool(r, name)
	if err != nil {
		return nil, nil, err
	}
	body, err = s.withHost(r, body)
	if err != nil {
		return nil, nil, err
	}
	caller, err := s.caller(r)
	if err != nil {
		return nil, nil, err
	}
	if tool.Effect != "read" {
		defer s.nudge()
	}
	result, err := s.accessFor(r).tools.Call(r.Context(), caller, tool, body) // so an override, too, reaches only these tools
	for _, note := range caller.Notes {
		w.Header().Add(NoteHeader, string(encode(note)))
	}
	var (
		failure catalog.Failure
		held    catalog.InterventionError
	)
	switch {
	case errors.As(err, &failure):
		statuses := map[gen.FailureCategory]int{
			gen.FailureCategoryNotFound: http.StatusNotFound, gen.FailureCategoryPermissionDenied: http.StatusForbidden,
		}
		err = refusal{
			cmp.Or(statuses[failure.Detail.Category], http.StatusServiceUnavailable),
			gen.Problem{Error: failure.Detail.Error, Failure: &failure.Detail},
		}
	case errors.Is(err, catalog.ErrArguments):
		err = refuse(http.StatusBadRequest, "%v", err)
	case errors.As(err, &held):
		err = refuse(http.StatusConflict, "%v", err)
	case errors.As(err, new(catalog.Refusal)):
	case err != nil: // a tool's errors are made to be shown
		err = refuse(http.StatusInternalServerError, "%v", err)
	case caller.Status != "":
		w.Header().Set(ActionHeader, string(caller.Status))
	}
	return tool, result, err
}
