// Package requests counts the requests in proxies' access logs. It reads only the stretch of time that is asked for, and its
// memory does not grow with the logs.
package requests

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"guardian/gen"
	"guardian/internal/evidence"
)

// A Log is one access log. It is a File or a Stream.
type Log struct {
	Engine  gen.Engine
	Formats []string // as in gen.RequestLog
	Sites   []Site   // all that write to it
	Mixed   bool     // the proxy's other messages are in it too
	Zone    *time.Location

	View   evidence.View
	File   string
	Stream Stream
}

// A Stream gives the lines of a journal or a container until visit returns false, and reports whether it gave them all.
type Stream func(ctx context.Context, since time.Time, visit func(logged time.Time, line string) bool) (whole bool, err error)

// A Site is one that writes to a log.
type Site struct {
	Name   string
	Hosts  []string // as in gen.Site's names
	Wanted bool     // its requests are to be counted
}

// A Budget bounds what one call reads of all its logs.
type Budget struct {
	until time.Time
	bytes atomic.Int64
}

// NewBudget returns a budget that allows a number of bytes to be read before a deadline.
func NewBudget(until time.Time, bytes int64) *Budget {
	b := &Budget{until: until}
	b.bytes.Store(bytes)
	return b
}

var (
	errUnfinished  = errors.New("the log holds more than one call can read")
	errCompression = errors.New("the log is compressed with something other than gzip")
)

// spend takes bytes from the budget. It returns errUnfinished once the bytes or the time have run out.
func (b *Budget) spend(bytes int64) error {
	if b.bytes.Add(-bytes) < 0 || time.Now().After(b.until) {
		return errUnfinished
	}
	return nil
}

// A scan is the reading of one log.
type scan struct {
	Log
	tally   *Tally
	budget  *Budget
	parser  *parser
	byHost  map[string]*Site
	request request
	reading gen.RequestLogReading
}

// Read adds a log's requests to the tally, and returns how much of the log could be read.
func (t *Tally) Read(ctx context.Context, log Log, budget *Budget) gen.RequestLogReading {
	s := &scan{Log: log, tally: t, budget: budget, parser: newParser(log), byHost: map[string]*Site{}}
	for i, site := range slices.Backward(log.Sites) {
		for _, name := range site.Hosts {
			s.byHost[name] = &log.Sites[i]
		}
	}
	read := s.readFiles
	if log.Stream != nil {
		read = s.readStream
	}
	switch err := read(ctx); {
	case errors.Is(err, errUnfinished):
		s.reading.Problem = new(gen.RequestLogReadingProblemUnfinished)
	case errors.Is(err, errCompression):
		s.reading.Problem = new(gen.RequestLogReadingProblemCompression)
	case err != nil:
		s.reading.Gap = evidence.GapIf(err)
	case s.parser.hasUnusableFormat:
		s.reading.Problem = new(gen.RequestLogReadingProblemFormat)
	}
	return s.reading
}

// readStream counts the requests in a journal or a container's output.
func (s *scan) readStream(ctx context.Context) error {
	const envelopeBytes = 300 // about what the journal adds to a line
	whole, err := s.Stream(ctx, time.UnixMilli(s.tally.from), func(logged time.Time, line string) bool {
		s.tally.mu.Lock()
		defer s.tally.mu.Unlock()
		result := s.parser.read(line, logged, &s.request)
		if result == understood && s.request.at >= s.tally.from {
			s.count()
		} else if result == notUnderstood {
			s.reading.NotUnderstood++
		}
		return s.budget.spend(int64(len(line)+envelopeBytes)) == nil
	})
	if err == nil && !whole {
		return errUnfinished
	}
	return err
}

// count adds the request that was just read to the tally, whose lock the caller holds.
func (s *scan) count() {
	r := &s.request
	host, path := r.hostAndPath()
	site, name := s.siteOf(host), ""
	if r.isOwn() || site != nil && !site.Wanted {
		return
	}
	if site != nil {
		name = site.Name
	} else {
		s.reading.Unattributed++
	}
	s.reading.Requests++
	if r.seconds < 0 {
		s.reading.Untimed++
	}
	s.tally.add(r, name, path)
}

// siteOf returns the site that a request for a host went to, or nil if the line does not show it. A host that no site has goes to
// the catch-all, or else to the first, as in the proxies.
func (s *scan) siteOf(host string) *Site {
	switch {
	case len(s.Sites) == 1:
		return &s.Sites[0]
	case host == "" || s.Sites == nil:
		return nil
	case s.byHost[host] != nil:
		return s.byHost[host]
	}
	for _, domain, more := strings.Cut(host, "."); more; _, domain, more = strings.Cut(domain, ".") {
		if site := s.byHost["*."+domain]; site != nil {
			return site
		}
	}
	return &s.Sites[max(0, slices.IndexFunc(s.Sites, func(site Site) bool { return site.Hosts == nil }))]
}
