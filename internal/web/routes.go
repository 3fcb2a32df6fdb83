package web

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"

	"guardian/gen"
	"guardian/internal/catalog"
	"guardian/internal/gate"
	"guardian/internal/mcpserver"
	"guardian/internal/redact"
	"guardian/internal/store"
)

// ActionHeader repeats the status of the action that a tool's result is of.
const ActionHeader = "Guardian-Action-Status"

// Health tells nothing of the host.
func (s *Server) Health(w http.ResponseWriter, _ *http.Request) error {
	if !s.Watcher.Alive() {
		return refuse(http.StatusServiceUnavailable, "no poll has ended lately")
	}
	_, _ = fmt.Fprintln(w, "ok")
	return nil
}

// Whoami gives the caller's token.
func (s *Server) Whoami(w http.ResponseWriter, r *http.Request) error {
	return answer(w, holderOf(r).Token, nil)
}

// latest waits for the first poll.
func (s *Server) latest(r *http.Request) (*gen.Overview, error) {
	if o := s.Watcher.Overview(); o != nil {
		return o, nil
	}
	return s.Watcher.Poll(r.Context())
}

// Status reads nothing from the host.
func (s *Server) Status(w http.ResponseWriter, r *http.Request) error {
	o, err := s.latest(r)
	return answer(w, o, err)
}

// Poll waits for a new triage.
func (s *Server) Poll(w http.ResponseWriter, r *http.Request) error {
	o, err := s.Watcher.Poll(r.Context())
	return answer(w, o, err)
}

func mayChange(r *http.Request) bool { return permit(holderOf(r).Token, gen.RoleAgent) == nil }

// ListTools leaves out those that the token may not call.
func (s *Server) ListTools(w http.ResponseWriter, r *http.Request) error {
	tools := s.Tools
	if !mayChange(r) {
		tools = tools.ReadOnly()
	}
	listing, err := mcpserver.Listing(tools)
	return answer(w, listing, err)
}

// Call runs any tool.
func (s *Server) Call(w http.ResponseWriter, r *http.Request) error {
	return s.run(w, r, r.PathValue("name"))
}

// Remediate is execute_environment_fix under the DevOps Engine's path.
func (s *Server) Remediate(w http.ResponseWriter, r *http.Request) error {
	return s.run(w, r, gen.ExecuteEnvironmentFixName)
}

func (s *Server) run(w http.ResponseWriter, r *http.Request, name string) error {
	tool, err := s.Tools.Find(name)
	if err != nil {
		return refuse(http.StatusNotFound, "%v", err)
	}
	if tool.Effect != "read" {
		if err := permit(holderOf(r).Token, gen.RoleAgent); err != nil {
			return err
		}
		defer s.Watcher.Nudge()
	}
	arguments, err := readBody(r)
	if err != nil {
		return err
	}
	caller := &catalog.Caller{Who: who(r)}
	result, err := tool.Run(catalog.WithCaller(r.Context(), caller), arguments)
	var failure catalog.Failure
	switch {
	case errors.As(err, &failure):
		statuses := map[gen.FailureCategory]int{gen.FailureCategoryNotFound: http.StatusNotFound, gen.FailureCategoryPermissionDenied: http.StatusForbidden}
		return refusal{cmp.Or(statuses[failure.Detail.Category], http.StatusServiceUnavailable), gen.Problem{Error: failure.Detail.Error, Failure: &failure.Detail}}
	case errors.Is(err, catalog.ErrArguments):
		return refuse(http.StatusBadRequest, "%v", err)
	case err != nil: // a tool's errors are made to be shown
		return refuse(http.StatusInternalServerError, "%v", err)
	case caller.Status != "":
		w.Header().Set(ActionHeader, string(caller.Status))
	}
	return answer(w, result, nil)
}

// MCP serves one message.
func (s *Server) MCP(w http.ResponseWriter, r *http.Request) error {
	s.mcp[mayChange(r)].ServeHTTP(w, r.WithContext(catalog.WithCaller(r.Context(), &catalog.Caller{Who: who(r)})))
	return nil
}

// Pending lists the requests that wait.
func (s *Server) Pending(w http.ResponseWriter, r *http.Request) error {
	waiting, err := s.Gate.Pending(r.Context())
	return answer(w, gen.Pending{Pending: waiting}, err)
}

// Approve answers when the action has ended.
func (s *Server) Approve(w http.ResponseWriter, r *http.Request) error {
	action, err := s.Gate.Approve(r.Context(), r.PathValue("id"), who(r))
	return s.answered(w, action, err)
}

// Reject ends a request.
func (s *Server) Reject(w http.ResponseWriter, r *http.Request) error {
	rejection, err := input[gen.Rejection](s, &gen.RejectRoute, r)
	if err != nil {
		return err
	}
	action, err := s.Gate.Reject(r.Context(), r.PathValue("id"), who(r), redact.Line(rejection.Reason))
	return s.answered(w, action, err)
}

func (s *Server) answered(w http.ResponseWriter, action gate.Action, err error) error {
	s.Watcher.Nudge()
	switch {
	case errors.Is(err, gate.ErrNoAction):
		return refuse(http.StatusNotFound, "%v", err)
	case errors.Is(err, gate.ErrNotPending):
		return refuse(http.StatusConflict, "%v: it is %s", err, action.Status)
	}
	return answer(w, action.Report(), err)
}

// Audit gives a page of the log.
func (s *Server) Audit(w http.ResponseWriter, r *http.Request) error {
	query, err := input[gen.AuditQuery](s, &gen.AuditRoute, r)
	if err != nil {
		return err
	}
	page, err := s.Gate.Trail(r.Context(), query)
	return answer(w, page, ifBroken(err))
}

// Verify checks its chain.
func (s *Server) Verify(w http.ResponseWriter, r *http.Request) error {
	query, err := input[gen.Anchor](s, &gen.VerifyRoute, r)
	if err != nil {
		return err
	}
	head, err := s.Gate.Verify(r.Context(), query.Anchor)
	return answer(w, head, ifBroken(err))
}

func ifBroken(err error) error {
	if errors.Is(err, store.ErrBroken) {
		return refuse(http.StatusConflict, "%v", err)
	}
	return err
}
