package web

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/catalog"
)

// This file writes answers and errors.

// A deadlineWriter drops a client that takes nothing of an answer for limit.ServeWriteTimeout. The deadline holds only during a
// write, since HTTP/2 would also end a stream that is merely waiting for its answer.
type deadlineWriter struct {
	http.ResponseWriter
	control *http.ResponseController
}

// setDeadline starts the deadline. That fails only for a connection that is gone, which the write then reports.
func (w deadlineWriter) setDeadline() {
	_ = w.control.SetWriteDeadline(time.Now().Add(limit.ServeWriteTimeout))
}

func (w deadlineWriter) clearDeadline() { _ = w.control.SetWriteDeadline(time.Time{}) }

func (w deadlineWriter) Write(p []byte) (int, error) {
	w.setDeadline()
	defer w.clearDeadline()
	return w.ResponseWriter.Write(p)
}

func (w deadlineWriter) FlushError() error {
	w.setDeadline()
	defer w.clearDeadline()
	return w.control.Flush()
}

func (w deadlineWriter) Flush() { _ = w.FlushError() }

// A refusal is an error that the caller is told of.
type refusal struct {
	status int
	gen.Problem
}

func (r refusal) Error() string { return r.Problem.Error }

func refuse(status int, format string, args ...any) error {
	return refusal{status, gen.Problem{Error: fmt.Sprintf(format, args...)}}
}

// answerError writes an error as JSON, and does nothing for nil. The caller is told nothing of an error that is no refusal, since it
// may hold a path.
func answerError(w http.ResponseWriter, err error) {
	if err == nil {
		return
	}
	var r refusal
	if refused := new(catalog.Refusal); errors.As(err, refused) {
		r = refusal{int(refused.Status), gen.Problem{Error: refused.Detail}}
	} else if !errors.As(err, &r) {
		r = refusal{http.StatusInternalServerError, gen.Problem{Error: "it failed; the server's log says why"}}
		if !errors.Is(err, context.Canceled) {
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

// answer writes a value as JSON, unless there is an error, which it returns.
func answer[T any](w http.ResponseWriter, value T, err error) error {
	if err == nil {
		writeJSON(w, http.StatusOK, value)
	}
	return err
}
