package target

import (
	"bufio"
	"context"
	"crypto/rand"
	_ "embed"
	"errors"
	"io"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"guardian/gen/limit"
	"guardian/internal/crash"
)

//go:embed ssh_script.sh
var script string

// An sshLink is one connection: a run of ssh, with the remote shell that answers its calls.
type sshLink struct {
	options  SSHOptions
	mark     string // starts each frame, so that no banner or profile can be taken for one
	began    time.Time
	lifetime context.Context
	hangUp   context.CancelFunc
	clock    *atomic.Pointer[clock]

	ready   chan struct{} // closed once account and tunnel are set
	account account
	tunnel  *tunnel // nil without a control socket

	ended   chan struct{} // closed once err and retryAt are set
	err     *Unreachable
	retryAt time.Time

	writing sync.Mutex
	stdin   io.Writer
	frames  atomic.Int64 // received
	pinging atomic.Bool

	programs chan struct{} // bounds those that are waited for at once

	mu        sync.Mutex
	lastID    int
	calls     map[int]*call
	abandoned map[string]*call // by their text
}

// connect starts ssh in the background, and returns a connection that is not ready yet.
func connect(options SSHOptions, clock *atomic.Pointer[clock]) *sshLink {
	l := &sshLink{
		options: options, mark: rand.Text()[:16], began: time.Now(), clock: clock, ready: make(chan struct{}), ended: make(chan struct{}),
		calls: map[int]*call{}, abandoned: map[string]*call{}, programs: make(chan struct{}, limit.ProgramsAtOnce),
	}
	l.lifetime, l.hangUp = context.WithCancel(context.Background())
	go func() {
		defer close(l.ended)
		if err := crash.Run("the connection", func() { l.err = l.run() }); err != nil {
			l.err = &Unreachable{Reason: ReasonRoute, Detail: err.Error()}
		}
		l.hangUp()
		// All the reads of one tool share a failure. A refused login waits longer, or the host might ban this machine.
		if !isClosed(l.ready) && l.err.Reason == ReasonLogin {
			l.retryAt = time.Now().Add(limit.SSHRetryAfterRefusal)
		} else if !isClosed(l.ready) {
			l.retryAt = time.Now().Add(limit.SSHRetryAfterFailure)
		}
	}()
	return l
}

// needsReplacing reports whether the connection was lost, or failed long enough ago to be tried again.
func (l *sshLink) needsReplacing() bool {
	return (isClosed(l.ready) && l.lifetime.Err() != nil) || (isClosed(l.ended) && !time.Now().Before(l.retryAt))
}

var errLost = &Unreachable{Reason: ReasonRoute, Detail: "the connection was lost"}

// run runs ssh until it ends, and returns why it did. If Guardian is killed, the end of ssh's input ends the remote shell, and
// so ssh.
func (l *sshLink) run() *Unreachable {
	failed := func(err error) *Unreachable { return &Unreachable{Reason: ReasonRoute, Detail: err.Error()} }
	var dir string
	if canShare {
		var err error
		dir, err = privateDir()
		if err != nil {
			return failed(err)
		}
		defer func() { _ = os.RemoveAll(dir) }()
	}
	command, err := l.options.command(l.lifetime, dir)
	if err != nil {
		return failed(err)
	}
	stderr := &stderrBuffer{}
	command.Stderr = stderr
	stdin, inErr := command.StdinPipe()
	stdout, outErr := command.StdoutPipe()
	if err := errors.Join(inErr, outErr, command.Start()); err != nil {
		return failed(err)
	}
	defer context.AfterFunc(l.lifetime, func() { _ = stdout.Close() })()
	tooLong := time.AfterFunc(max(limit.SSHLoginTimeout, l.options.ConnectWait), l.hangUp)
	defer tooLong.Stop()

	// sh parses all that is in braces before it runs any, so it takes none of the calls for a part of the script.
	l.stdin = stdin
	l.send("{\nMARK=" + l.mark + "\n" + script + "}\n")
	greet := func(hello string) (err error) {
		l.account, err = l.readHello(hello)
		if err != nil {
			return err
		}
		tooLong.Stop()
		if dir != "" {
			l.tunnel = openTunnel(l.lifetime, controlPath(dir), l.hangUp)
			_ = os.RemoveAll(dir) // now, so that nothing is left however Guardian ends
		}
		close(l.ready)
		return nil
	}
	err = crash.Try("the connection", func() error { return l.listen(stdout, greet) }) // ssh is still ended and waited for
	if isClosed(l.ready) || !errors.Is(err, io.EOF) {
		l.hangUp()
	}
	_ = command.Wait() // ProcessState has the outcome
	switch {
	case isClosed(l.ready):
		return errLost
	case errors.Is(err, crash.ErrPanic):
		return failed(err)
	case errors.Is(err, errGarbled):
		return &Unreachable{Reason: ReasonLogin, Detail: err.Error()}
	case l.lifetime.Err() != nil:
		return &Unreachable{Reason: ReasonRoute, Detail: "it did not answer in time"}
	}
	return parseSSHFailure(string(*stderr), command.ProcessState.ExitCode())
}

var errGarbled = errors.New("the remote shell's answer cannot be understood")

// listen hands each frame to its call, until the connection ends.
func (l *sshLink) listen(stdout io.Reader, greet func(hello string) error) error {
	for in := bufio.NewReaderSize(stdout, 16<<10); ; {
		id, kind, text, err := readFrame(in, l.mark)
		if err != nil {
			return err
		}
		l.frames.Add(1)
		if !isClosed(l.ready) {
			hello, _ := cutCode(text)
			if err := greet(hello); err != nil {
				return err
			}
			continue
		}
		if c := l.callOf(id, kind, text); c != nil && kind != "end" && c.onFrame != nil {
			c.onFrame(kind, text)
		}
	}
}
