package target

import (
	"context"
	"errors"
	"math"
	"sync"
	"sync/atomic"
	"time"

	"guardian/gen/limit"
)

// A path of an SSH target may start with one of these, which stand for the remote user's directories.
const (
	Home       = "~"
	RuntimeDir = "%t"
)

// SSHOptions say how to reach a host.
type SSHOptions struct {
	Address string // what ssh takes as its destination
	Config  string // an ssh_config file, in place of the user's and the system's
	// ConnectWait is how long callers wait for a connection. The attempt goes on after that, for the next call.
	ConnectWait time.Duration
	Program     string // by default ssh
}

// SSH is a machine behind the user's own ssh program. It connects when it is first used, and again after the connection
// is lost. One remote sh answers all reads, each in a process of its own; sockets are forwarded by sshd.
type SSH struct {
	options SSHOptions

	mu       sync.Mutex
	current  *sshLink
	closed   bool
	lastRead map[string]bool // the calls that the latest BatchReads made

	clock    atomic.Pointer[clock]
	syncedAt atomic.Int64 // in Unix seconds
}

// NewSSH returns a target that has not connected yet. Close it when done.
func NewSSH(options SSHOptions) *SSH {
	if options.ConnectWait <= 0 {
		options.ConnectWait = limit.SSHConnectWait
	}
	return &SSH{options: options}
}

// Reach connects, unless there is a connection. It fails with an *Unreachable, or with the context's error if that was cancelled.
func (s *SSH) Reach(ctx context.Context) error {
	_, err := s.readyLink(ctx)
	return err
}

type waitForConnectionKey struct{}

// WaitForConnection returns a context whose calls wait for a connection until it ends, for a caller with more time than the options allow.
func WaitForConnection(ctx context.Context) context.Context {
	return context.WithValue(ctx, waitForConnectionKey{}, true)
}

// readyLink returns the current connection once it is ready. It starts a new one if there is none or the last was lost.
func (s *SSH) readyLink(ctx context.Context) (*sshLink, error) {
	s.mu.Lock()
	if s.closed {
		s.mu.Unlock()
		return nil, &Unreachable{Reason: ReasonRoute, Detail: "the connection has been closed"}
	}
	if s.current == nil || s.current.needsReplacing() {
		s.current = connect(s.options, &s.clock)
	}
	l := s.current
	s.mu.Unlock()

	if !isClosed(l.ready) {
		wait := time.NewTimer(time.Until(l.began.Add(s.options.ConnectWait)))
		defer wait.Stop()
		if ctx.Value(waitForConnectionKey{}) != nil {
			wait.Reset(math.MaxInt64)
		}
		select {
		case <-l.ready:
		case <-l.ended:
		case <-wait.C:
		case <-ctx.Done():
		}
	}
	switch {
	case isClosed(l.ended):
		return nil, l.err
	case isClosed(l.ready):
		return l, nil
	case errors.Is(ctx.Err(), context.Canceled):
		return nil, ctx.Err()
	}
	return nil, &Unreachable{Reason: ReasonRoute, Detail: "it did not answer in time"}
}

func isClosed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}

// Close ends ssh, and with it all that runs on the host. The target cannot be used again.
func (s *SSH) Close() {
	s.mu.Lock()
	l := s.current
	s.closed = true
	s.mu.Unlock()
	if l != nil {
		l.hangUp()
		<-l.ended
	}
}

// Dropped returns a function that reports whether the connection that a target has now has since been lost.
func Dropped(ctx context.Context, t Target) func() bool {
	s, remote := t.(*SSH)
	if !remote {
		return func() bool { return false }
	}
	l, err := s.readyLink(ctx)
	return func() bool { return err != nil || l.lifetime.Err() != nil }
}
