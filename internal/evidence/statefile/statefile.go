// Package statefile reads the three evidence files, strictly: a file with any fault gives no evidence at all.
package statefile

import (
	"context"
	"time"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/document"
	"guardian/internal/evidence"
	"guardian/internal/target"
)

// A Source is one evidence file. It is read afresh for every call.
type Source[T any] struct {
	format Format[T]
	target target.Target
	path   string
	maxAge *time.Duration
	now    func() time.Time
	lane   target.Lane
}

// NewSource returns a Source that opens nothing until it is read. An empty path is a file that is not configured; a nil maxAge
// is no limit.
func NewSource[T any](format Format[T], t target.Target, path string, maxAge *time.Duration, now func() time.Time) *Source[T] {
	return &Source[T]{format: format, target: t, path: path, maxAge: maxAge, now: now}
}

// Read gives the file's content, or a reading with a gap and an error that tells a person the detail.
func (s *Source[T]) Read(ctx context.Context) (gen.Reading, *T, error) {
	state, observedAt, err := s.load(ctx)
	if err != nil {
		return gen.Reading{Gap: new(evidence.GapOf(err))}, nil, err
	}
	// Not time.Sub, which stops at 292 years.
	now := s.now()
	age := now.Unix() - observedAt.Unix()
	if now.Nanosecond() < observedAt.Nanosecond() {
		age--
	}
	reading := gen.Reading{Age: gen.Age{EvidenceAgeSeconds: &age}}
	if s.maxAge != nil {
		reading.MaxEvidenceAgeSeconds = new(int64(s.maxAge.Seconds()))
	}
	return reading, state, nil
}

func (s *Source[T]) load(ctx context.Context) (*T, time.Time, error) {
	if s.path == "" {
		return nil, time.Time{}, evidence.ErrNotConfigured
	}
	content, err := target.Within(ctx, &s.lane, func() ([]byte, error) { return s.target.ReadFile(ctx, s.path, limit.EvidenceFileBytes) })
	if err != nil {
		return nil, time.Time{}, err
	}
	return s.format.parse(content)
}

// A Format is one kind of evidence file.
type Format[T any] struct {
	schema func() *document.Schema
	// settleTimes puts the times in UTC, applies the rules that a schema cannot, and returns when the evidence was observed.
	settleTimes func(*document.Document, *T) (time.Time, error)
}

func (f Format[T]) parse(content []byte) (*T, time.Time, error) {
	doc, err := document.ParseJSON(content)
	if err != nil {
		return nil, time.Time{}, err
	}
	state := new(T)
	if err := doc.Decode(f.schema(), state); err != nil {
		return nil, time.Time{}, err
	}
	observedAt, err := f.settleTimes(doc, state)
	if err != nil {
		return nil, time.Time{}, err
	}
	return state, observedAt, nil
}

// Parse checks the content of a file.
func (f Format[T]) Parse(content []byte) (*T, error) {
	state, _, err := f.parse(content)
	return state, err
}
