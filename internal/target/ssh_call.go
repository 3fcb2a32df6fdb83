package target

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"

	"guardian/gen/limit"
	"guardian/internal/crash"
)

// A call is one line sent to the remote shell.
type call struct {
	text    string
	onFrame func(kind, text string) // gets the frames before the last, and must not block
	frames  int64                   // that the link had received when it was sent
	done    chan struct{}           // closed once output and code are set
	output  string
	code    int
}

// callOf gives the call that a frame is for, or nil. If the frame is its last, it ends the call.
func (l *sshLink) callOf(id int, kind, text string) *call {
	l.mu.Lock()
	defer l.mu.Unlock()
	c := l.calls[id]
	if c != nil && kind == "end" {
		delete(l.calls, id)
		if l.abandoned[c.text] == c {
			delete(l.abandoned, c.text)
		}
		c.output, c.code = cutCode(text)
		close(c.done)
	}
	return c
}

// readFrame reads the next frame, which a NUL ends. It skips whatever comes before a mark.
func readFrame(in *bufio.Reader, mark string) (id int, kind, text string, _ error) {
	for {
		var record strings.Builder
		for err := bufio.ErrBufferFull; err != nil; {
			var piece []byte
			piece, err = in.ReadSlice(0)
			if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
				return 0, "", "", err
			}
			record.Write(piece)
			if record.Len() > limit.SSHAnswerBytes {
				return 0, "", "", errGarbled
			}
		}
		if _, frame, found := strings.Cut(record.String()[:record.Len()-1], mark+" "); found {
			parts := strings.SplitN(frame, " ", 3)
			id, err := strconv.Atoi(parts[0])
			if err != nil || len(parts) < 3 {
				return 0, "", "", errGarbled
			}
			return id, parts[1], parts[2], nil
		}
	}
}

// cutCode takes the exit code off the end of an output. It is -1 if there is none.
func cutCode(text string) (output string, code int) {
	at := strings.LastIndexByte(text, ' ')
	code, err := strconv.Atoi(strings.TrimSuffix(text[at+1:], "\n"))
	if at < 0 || err != nil {
		return text, -1
	}
	return text[:at], code
}

// send writes to the remote shell in the background, since a host that has stopped reading would block the write.
func (l *sshLink) send(text string) {
	crash.Go("a write to ssh", func() {
		l.writing.Lock()
		defer l.writing.Unlock()
		_, _ = io.WriteString(l.stdin, text) // listen sees the end of the connection
	})
}

// start sends a call and returns without waiting for it.
func (l *sshLink) start(text string, onFrame func(kind, text string)) *call {
	c := &call{text: text, onFrame: onFrame, frames: l.frames.Load(), done: make(chan struct{})}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.lastID++
	l.calls[l.lastID] = c
	l.send(fmt.Sprintf("%d %s\n", l.lastID, text))
	return c
}

// wait waits for a call to end. If the context ends first, it abandons the call.
func (l *sshLink) wait(ctx context.Context, c *call) error {
	select {
	case <-c.done:
		return nil
	case <-l.lifetime.Done():
		return errLost
	case <-ctx.Done():
		l.abandon(c)
		return ctx.Err()
	}
}

// abandon remembers a call that may be stuck on a dead mount, so that it is not made again until it has ended.
func (l *sshLink) abandon(c *call) {
	l.mu.Lock()
	if !isClosed(c.done) {
		l.abandoned[c.text] = c
	}
	l.mu.Unlock()
	l.checkAlive(c.frames)
}

// abandonedCall returns the call with this text that was abandoned and has not ended, or nil.
func (l *sshLink) abandonedCall(text string) *call {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.abandoned[text]
}

// checkAlive pings the host if the count of received frames still equals frames, and hangs up if it stays so. That finds a
// connection that died in silence, as when a laptop has slept, sooner than ssh does.
func (l *sshLink) checkAlive(frames int64) {
	if l.frames.Load() == frames && l.pinging.CompareAndSwap(false, true) {
		l.start(":", nil)
		time.AfterFunc(2*l.options.ConnectWait, crash.Logged("the check of a silent connection", func() {
			l.pinging.Store(false)
			if l.frames.Load() == frames {
				l.hangUp()
			}
		}))
	}
}

// ask makes a call that changes nothing, and waits for it. It first waits for an abandoned call with the same text.
func (l *sshLink) ask(ctx context.Context, text string) (*call, error) {
	if earlier := l.abandonedCall(text); earlier != nil {
		if err := l.wait(ctx, earlier); err != nil {
			return nil, err
		}
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	c := l.start(text, nil)
	return c, l.wait(ctx, c)
}
