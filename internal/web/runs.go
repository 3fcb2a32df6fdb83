package web

import (
	"errors"
	"net/http"
	"strconv"
	"time"

	"guardian/gen"
	"guardian/internal/store"
	"guardian/internal/supervise"
)

// This file has the routes for a program that reports its agent's steps. The agent is the token, whatever the program calls it.

func runRefusal(err error) error {
	switch {
	case errors.Is(err, store.ErrNoRun):
		return refuse(http.StatusNotFound, "this token has opened no such run")
	case errors.Is(err, supervise.ErrNoStep):
		return refuse(http.StatusConflict, "%v", err)
	case errors.Is(err, supervise.ErrTooMany):
		return refuse(http.StatusTooManyRequests, "%v", err)
	}
	return err
}

// inRun serves a route of one run: it reads the body, finds the run, and answers with what work returns.
func inRun[In, Out any](
	s *Server, route *gen.Route, w http.ResponseWriter, r *http.Request, work func(*supervise.Run, In) (Out, error),
) error {
	in, err := input[In](s, route, r)
	if err != nil {
		return err
	}
	run, err := s.Controls.Detached(r.PathValue("run_id"), credentialOf(r).Name)
	if err != nil {
		return runRefusal(err)
	}
	out, err := work(run, in)
	return answer(w, out, runRefusal(err))
}

// OpenRun starts a run that outlasts a restart of the server.
func (s *Server) OpenRun(w http.ResponseWriter, r *http.Request) error {
	in, err := input[gen.RunOpening](s, &gen.OpenRunRoute, r)
	if err != nil {
		return err
	}
	run, err := s.Controls.Open(supervise.Opening{Agent: credentialOf(r).Name, Via: "rest", Detached: true, Budget: in.Budget})
	if err != nil {
		return runRefusal(err)
	}
	return answer(w, run.Summary(), nil)
}

// Step decides a call. One that is held does not count among the running requests, or a few could keep out the person whom they wait for.
func (s *Server) Step(w http.ResponseWriter, r *http.Request) error {
	return inRun(s, &gen.StepRoute, w, r, func(run *supervise.Run, in gen.StepReport) (gen.StepDecision, error) {
		return run.Call(r.Context(), in), nil
	})
}

// StepResult takes the result of a step, and answers with what the agent may see of it.
func (s *Server) StepResult(w http.ResponseWriter, r *http.Request) error {
	number, _ := strconv.ParseInt(r.PathValue("step_no"), 10, 64) // there is no step 0
	return inRun(s, &gen.StepResultRoute, w, r, func(run *supervise.Run, in gen.StepResult) (gen.StepOutcome, error) {
		return run.Result(r.Context(), number, in)
	})
}

// CloseRun ends a run. It can be repeated.
func (s *Server) CloseRun(w http.ResponseWriter, r *http.Request) error {
	return inRun(s, &gen.CloseRunRoute, w, r, func(run *supervise.Run, in gen.RunClosing) (gen.RunSummary, error) {
		run.Close(in.Error)
		return run.Summary(), nil
	})
}

// Scripts lists the demonstrations.
func (*Server) Scripts(w http.ResponseWriter, _ *http.Request) error {
	return answer(w, supervise.Scripts(), nil)
}

// Demo starts a demonstration, slowly enough to be paused by hand.
func (s *Server) Demo(w http.ResponseWriter, r *http.Request) error {
	in, err := input[gen.ScriptChoice](s, &gen.DemoRoute, r)
	if err != nil {
		return err
	}
	const betweenCalls = 1500 * time.Millisecond
	run, err := s.Controls.Demonstrate(in.Script, betweenCalls)
	return answer(w, run, err)
}

// ResetDemo ends the demonstrations and forgets them. It changes nothing else.
func (s *Server) ResetDemo(w http.ResponseWriter, _ *http.Request) error {
	s.Controls.ResetDemonstrations()
	return answer(w, gen.Done{OK: true}, nil)
}
