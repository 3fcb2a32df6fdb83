package web

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"time"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/crash"
	"guardian/internal/store"
)

// A Hub hands each event to every stream. An event is encoded once, and a stream that falls behind is dropped, so no
// reader can slow the polls or hold memory.
type Hub struct {
	mu      sync.Mutex
	streams map[*stream]bool
	logs    *gen.LogLines // the journal's end; nil while nobody follows it
}

type stream struct {
	token  string // its hash
	frames chan []byte
	end    context.CancelFunc
}

// frame encodes one server-sent event. It is safe for any text, since JSON holds no line break.
func frame(event string, value any) []byte {
	return fmt.Appendf(nil, "event: %s\ndata: %s\n\n", event, encode(value))
}

func (h *Hub) broadcast(event string, value any) {
	if len(h.streams) == 0 {
		return
	}
	next := frame(event, value)
	for s := range h.streams {
		select {
		case s.frames <- next:
		default:
			s.end()
		}
	}
}

// Status sends what a poll saw.
func (h *Hub) Status(o *gen.Overview) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.broadcast("status", o)
}

// Logs sends new lines, and keeps the last of them for a stream that comes later.
func (h *Hub) Logs(news gen.LogLines) {
	h.mu.Lock()
	defer h.mu.Unlock()
	kept := news
	if h.logs != nil && !news.Replace {
		if len(news.Lines) == 0 && (news.Problem == nil) == (h.logs.Problem == nil) {
			return
		}
		kept.Lines = slices.Concat(h.logs.Lines, news.Lines)
	}
	kept.Lines = kept.Lines[max(0, len(kept.Lines)-limit.EventStreamLogLines):]
	kept.Replace = true
	h.logs = &kept
	h.broadcast("logs", news)
}

// WantsLogs reports whether any stream is open, and whether the hub has none of the journal yet. That spares the host journalctl
// while nobody is looking.
func (h *Hub) WantsLogs() (wanted, afresh bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if len(h.streams) == 0 {
		h.logs = nil
	}
	return len(h.streams) > 0, h.logs == nil
}

// join adds a stream, and sends it the current status and log lines. It reports whether the stream still lacks the journal.
func (h *Hub) join(s *stream, watcher Watcher) (lacksLogs bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.streams == nil {
		h.streams = map[*stream]bool{}
	}
	h.streams[s] = true
	s.frames <- []byte("retry: 2000\n\n")
	if o := watcher.Overview(); o != nil {
		s.frames <- frame("status", o)
	}
	if h.logs != nil {
		s.frames <- frame("logs", h.logs)
	}
	return h.logs == nil
}

func (h *Hub) leave(s *stream) {
	h.mu.Lock()
	defer h.mu.Unlock()
	delete(h.streams, s)
}

func (h *Hub) openStreams() (streams []*stream) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for s := range h.streams {
		streams = append(streams, s)
	}
	return streams
}

// EndRevokedStreams ends the streams of revoked tokens, until the context ends.
func (h *Hub) EndRevokedStreams(ctx context.Context, tokens *Tokens) {
	crash.Restarting(ctx, "the check of the streams' tokens", func() { h.watchTokens(ctx, tokens) })
}

func (h *Hub) watchTokens(ctx context.Context, tokens *Tokens) {
	ticks := time.NewTicker(limit.EventStreamTokenCheck)
	defer ticks.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticks.C:
		}
		if streams := h.openStreams(); streams != nil { // listed first, so that the tokens are no older than any of them
			valid := tokens.current(ctx)
			for _, s := range streams {
				if !slices.ContainsFunc(valid, func(c store.Credential) bool { return c.Hash == s.token }) {
					s.end()
				}
			}
		}
	}
}

// Events sends server-sent events until the reader leaves, falls behind or loses its token.
func (s *Server) Events(w http.ResponseWriter, r *http.Request) error {
	host, err := s.host(r)
	if err != nil {
		return err
	}
	select {
	case s.streams <- struct{}{}:
		defer func() { <-s.streams }()
	default:
		return refuse(http.StatusServiceUnavailable, "%d streams are open already", limit.ServeEventStreams)
	}
	ctx, end := context.WithCancel(r.Context())
	defer end()
	mine := &stream{token: credentialOf(r).Hash, frames: make(chan []byte, limit.EventStreamBacklog), end: end}
	defer host.Hub.leave(mine)
	if lacksLogs := host.Hub.join(mine, host); lacksLogs {
		host.Nudge()
	}
	w.Header().Set("Content-Type", "text/event-stream")
	w.Header().Set("X-Accel-Buffering", "no") // or nginx would hold the events back
	ticks := time.NewTicker(limit.EventStreamKeepAlive)
	defer ticks.Stop()
	for r.Method != http.MethodHead && ctx.Err() == nil {
		next := []byte(":\n\n")
		select {
		case next = <-mine.frames:
		case <-ticks.C:
		case <-ctx.Done():
		}
		_, err := w.Write(next)
		if err == nil {
			err = http.NewResponseController(w).Flush()
		}
		if err != nil { // the reader has gone
			end()
		}
	}
	return nil
}
