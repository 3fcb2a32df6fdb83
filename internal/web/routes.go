package web

import (
	"errors"
	"fmt"
	"net/http"

	"guardian/gen"
	"guardian/internal/gate"
	"guardian/internal/redact"
	"guardian/internal/store"
	"guardian/internal/supervise"
)

// Health answers "ok" while polling goes on. It tells nothing of the host.
func (s *Server) Health(w http.ResponseWriter, _ *http.Request) error {
	if !s.Hosts[0].Alive() {
		return refuse(http.StatusServiceUnavailable, "no poll has ended lately")
	}
	_, _ = fmt.Fprintln(w, "ok")
	return nil
}

// Whoami serves the name and the role of the caller's token.
func (s *Server) Whoami(w http.ResponseWriter, r *http.Request) error {
	return answer(w, credentialOf(r).Token, nil)
}

// latest returns the request's host and its overview. It waits for the first poll if that has not ended.
func (s *Server) latest(r *http.Request) (*WatchedHost, *gen.Overview, error) {
	host, err := s.host(r)
	if err != nil {
		return nil, nil, err
	}
	o := host.Overview()
	if o == nil {
		o, err = host.Poll(r.Context())
	}
	return host, o, err
}

// Status serves the overview of the latest poll. It reads nothing from the host.
func (s *Server) Status(w http.ResponseWriter, r *http.Request) error {
	_, o, err := s.latest(r)
	return answer(w, o, err)
}

// Poll makes a new triage, and serves its overview.
func (s *Server) Poll(w http.ResponseWriter, r *http.Request) error {
	host, err := s.chosenHost(&gen.PollRoute, r)
	if err != nil {
		return err
	}
	o, err := host.Poll(r.Context())
	return answer(w, o, err)
}

// Pending lists the requests that wait.
func (s *Server) Pending(w http.ResponseWriter, r *http.Request) error {
	waiting, err := s.Gate.Pending(r.Context())
	return answer(w, gen.Pending{Pending: waiting}, err)
}

// Approve approves a waiting request, and answers when its action has ended.
func (s *Server) Approve(w http.ResponseWriter, r *http.Request) error {
	action, err := s.Gate.Approve(r.Context(), r.PathValue("id"), callerName(r))
	if errors.Is(err, supervise.ErrOrphan) {
		s.Controls.WithdrawOrphans(r.Context())
	}
	return s.reportDecision(w, action, err)
}

// Reject rejects a waiting request.
func (s *Server) Reject(w http.ResponseWriter, r *http.Request) error {
	rejection, err := input[gen.Rejection](s, &gen.RejectRoute, r)
	if err != nil {
		return err
	}
	action, err := s.Gate.Reject(r.Context(), r.PathValue("id"), callerName(r), redact.Line(rejection.Reason))
	return s.reportDecision(w, action, err)
}

// reportDecision serves the result of an approval or a rejection.
func (s *Server) reportDecision(w http.ResponseWriter, action gate.Action, err error) error {
	s.nudge()
	switch {
	case errors.Is(err, gate.ErrNoAction):
		return refuse(http.StatusNotFound, "%v", err)
	case errors.Is(err, supervise.ErrOrphan):
		return refuse(http.StatusConflict, "nothing was changed: %v", err)
	case errors.Is(err, gate.ErrNotPending):
		return refuse(http.StatusConflict, "%v: it is %s", err, action.Status)
	}
	return answer(w, action.Report(), err)
}

// Audit serves a page of the audit log.
func (s *Server) Audit(w http.ResponseWriter, r *http.Request) error {
	query, err := input[gen.AuditQuery](s, &gen.AuditRoute, r)
	if err != nil {
		return err
	}
	page, err := s.Gate.SearchAudit(r.Context(), query)
	return answer(w, page, brokenChainRefusal(err))
}

// Verify checks the audit log's hash chain.
func (s *Server) Verify(w http.ResponseWriter, r *http.Request) error {
	query, err := input[gen.Anchor](s, &gen.VerifyRoute, r)
	if err != nil {
		return err
	}
	head, err := s.Gate.Verify(r.Context(), query.Anchor)
	return answer(w, head, brokenChainRefusal(err))
}

func brokenChainRefusal(err error) error {
	if errors.Is(err, store.ErrBroken) {
		return refuse(http.StatusConflict, "%v", err)
	}
	return err
}
