package web

import (
	"cmp"
	"errors"
	"net/http"

	"guardian/gen"
	"guardian/internal/gate"
	"guardian/internal/pick"
)

// Silences lists the silences that are in force.
func (s *Server) Silences(w http.ResponseWriter, r *http.Request) error {
	silences, err := s.Gate.Silences(r.Context())
	return answer(w, gen.Silences{Silences: silences}, err)
}

// Silence creates a silence on a supervisor's own authority.
func (s *Server) Silence(w http.ResponseWriter, r *http.Request) error {
	order, err := input[gen.SilenceOrder](s, &gen.SilenceRoute, r)
	if err != nil {
		return err
	}
	host, err := s.hostNamed(cmp.Or(pick.OrZero(order.Host), r.URL.Query().Get(hostParameter), s.Hosts[0].Name))
	if err != nil {
		return err
	}
	g, err := s.Gate.For(host.Name)
	if err != nil {
		return err
	}
	silence, err := g.Silence(r.Context(), callerName(r), order)
	return s.reportSilence(w, silence, err)
}

// EndSilence ends a silence before its time.
func (s *Server) EndSilence(w http.ResponseWriter, r *http.Request) error {
	silence, err := s.Gate.EndSilence(r.Context(), callerName(r), r.PathValue("id"))
	return s.reportSilence(w, silence, err)
}

func (s *Server) reportSilence(w http.ResponseWriter, silence gen.Silence, err error) error {
	switch {
	case errors.Is(err, gate.ErrBadSilence):
		return refuse(http.StatusBadRequest, "%v", err)
	case errors.Is(err, gate.ErrNoSilence):
		return refuse(http.StatusNotFound, "%v", err)
	}
	s.nudge()
	return answer(w, silence, err)
}
