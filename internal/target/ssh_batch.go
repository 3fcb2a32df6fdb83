package target

import (
	"context"
	"errors"
	"io/fs"
	"strings"
	"sync"
	"syscall"

	"guardian/gen/limit"
	"guardian/internal/document"
)

// A readBatch holds the calls of one BatchReads, by their text.
type readBatch struct {
	link  *sshLink
	mu    sync.Mutex
	calls map[string]*call
	used  map[string]bool // the calls that were asked for, and not only sent ahead
}

type batchKey struct{}

// BatchReads returns a context in which no read of a remote host is made twice. The reads of the previous batch are sent at
// once, since a triage mostly reads what the last one did: a chain of reads, each of which names the next, then costs one
// round trip. No answer outlasts the batch. Call end when it is over.
func BatchReads(ctx context.Context, t Target) (_ context.Context, end func()) {
	s, remote := t.(*SSH)
	if !remote {
		return ctx, func() {}
	}
	l, err := s.readyLink(ctx)
	if err != nil {
		return ctx, func() {}
	}
	batch := &readBatch{link: l, calls: map[string]*call{}, used: map[string]bool{}}
	s.mu.Lock()
	ahead := s.lastRead
	s.mu.Unlock()
	for text := range ahead {
		if len(batch.calls) < limit.SSHReadsAhead && l.abandonedCall(text) == nil {
			batch.calls[text] = l.start(text, nil)
		}
	}
	return context.WithValue(ctx, batchKey{}, batch), func() {
		batch.mu.Lock()
		defer batch.mu.Unlock()
		for _, c := range batch.calls {
			if !isClosed(c.done) {
				l.abandon(c)
			}
		}
		s.mu.Lock()
		defer s.mu.Unlock()
		s.lastRead = batch.used
		batch.used, batch.calls = nil, nil
	}
}

// Unbatched returns a context whose reads bypass BatchReads. It is for a read whose moment matters, such as the second of two
// samples.
func Unbatched(ctx context.Context) context.Context { return context.WithValue(ctx, batchKey{}, nil) }

// call returns the batch's call with this text, and starts it if need be. It returns nil if the batch is over or belongs to
// another connection, or if an earlier call with this text is stuck.
func (batch *readBatch) call(l *sshLink, text string) *call {
	batch.mu.Lock()
	defer batch.mu.Unlock()
	if batch.link != l || batch.calls == nil {
		return nil
	}
	batch.used[text] = true
	if batch.calls[text] == nil && l.abandonedCall(text) == nil {
		batch.calls[text] = l.start(text, nil)
	}
	return batch.calls[text]
}

// ask returns the output of a call that changes nothing, and so is made once more if the connection turns out to be lost.
// spell gives the call's text. A call that fails gives a *fs.PathError about path.
func (s *SSH) ask(ctx context.Context, path string, spell func(*sshLink) string) (string, error) {
	output, _, err := s.askWithLink(ctx, path, spell)
	return output, err
}

// askWithLink is ask, and also returns the connection that answered, whose mark separates the items of the output.
func (s *SSH) askWithLink(ctx context.Context, path string, spell func(*sshLink) string) (string, *sshLink, error) {
	for retried := false; ; retried = true {
		l, err := s.readyLink(ctx)
		if err != nil {
			return "", nil, err
		}
		l.refreshClock()
		var c *call
		text := spell(l)
		if batch, batched := ctx.Value(batchKey{}).(*readBatch); batched {
			c = batch.call(l, text)
		}
		if c != nil {
			err = l.wait(ctx, c)
		} else {
			c, err = l.ask(ctx, text)
		}
		switch {
		case errors.Is(err, errLost) && !retried:
		case err != nil:
			return "", l, err
		case c.code != 0:
			return "", l, parsePathError(path, c.output)
		default:
			return c.output, l, nil
		}
	}
}

// parsePathError turns a program's error message, in the C locale, into an error about a path. The reason comes last, after
// any file name.
func parsePathError(path, output string) error {
	output = strings.TrimSpace(output)
	err := errors.New(output[max(0, len(output)-limit.ProgramComplaintBytes):])
	for ending, known := range map[string]error{
		"No such file or directory": fs.ErrNotExist, "Permission denied": fs.ErrPermission, "Operation not permitted": fs.ErrPermission,
		"Not a directory": syscall.ENOTDIR, "not a regular file": document.ErrNotRegular,
	} {
		if strings.HasSuffix(output, ": "+ending) {
			err = known
		}
	}
	return &fs.PathError{Op: "read", Path: path, Err: err}
}
