package target

import (
	"context"
	"errors"
	"io/fs"
	"strings"
	"sync"
	"syscall"

	"guardian/internal/document"
)

// A look is the reads of one Together.
type look struct {
	link  *link
	mu    sync.Mutex
	calls map[string]*call
	used  map[string]bool
}

type lookKey struct{}

const mostAhead = 300

// BatchReads takes the reads that are made with the context for one look at the host, in which none is made twice. Those of
// the look before are sent at once, since a triage mostly reads what the last one did: a chain of reads, each of which
// names the next, then costs one round trip. No answer outlasts the look. Call end when it is over.
func BatchReads(ctx context.Context, t Target) (_ context.Context, end func()) {
	s, remote := t.(*SSH)
	if !remote {
		return ctx, func() {}
	}
	l, err := s.link(ctx)
	if err != nil {
		return ctx, func() {}
	}
	k := &look{link: l, calls: map[string]*call{}, used: map[string]bool{}}
	s.mu.Lock()
	ahead := s.lastRead
	s.mu.Unlock()
	for text := range ahead {
		if len(k.calls) < mostAhead && l.stuck(text) == nil {
			k.calls[text] = l.start(text, nil)
		}
	}
	return context.WithValue(ctx, lookKey{}, k), func() {
		k.mu.Lock()
		defer k.mu.Unlock()
		for _, c := range k.calls {
			if !isClosed(c.done) {
				l.abandon(c)
			}
		}
		s.mu.Lock()
		defer s.mu.Unlock()
		s.lastRead, k.used, k.calls = k.used, nil, nil
	}
}

// Unbatched takes a read out of Together. It is for one whose moment matters, such as the second of two samples.
func Unbatched(ctx context.Context) context.Context { return context.WithValue(ctx, lookKey{}, nil) }

// call is nil if the look cannot make it.
func (k *look) call(l *link, text string) *call {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.link != l || k.calls == nil {
		return nil
	}
	if k.used[text] = true; k.calls[text] == nil && l.stuck(text) == nil {
		k.calls[text] = l.start(text, nil)
	}
	return k.calls[text]
}

// ask gives the output of a call that changes nothing, and so is made once more if the connection turns out to be lost. A
// call that fails gives a *fs.PathError about path.
func (s *SSH) ask(ctx context.Context, path string, spell func(*link) string) (string, error) {
	output, _, err := s.askOn(ctx, path, spell)
	return output, err
}

func (s *SSH) askOn(ctx context.Context, path string, spell func(*link) string) (string, *link, error) {
	for retried := false; ; retried = true {
		l, err := s.link(ctx)
		if err != nil {
			return "", nil, err
		}
		l.keepTime()
		var c *call
		text := spell(l)
		if k, together := ctx.Value(lookKey{}).(*look); together {
			c = k.call(l, text)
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
			return "", l, complaint(path, c.output)
		default:
			return c.output, l, nil
		}
	}
}

// complaint reads what a program says in the C locale. The reason comes last, after any file name.
func complaint(path, output string) error {
	output = strings.TrimSpace(output)
	err := errors.New(output[max(0, len(output)-200):])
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
