package target

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strconv"
	"sync"

	"guardian/gen/limit"
	"guardian/internal/crash"
)

// A remoteProgram is a program that runs on the host. Its output comes a page at a time, as the reader asks for it.
type remoteProgram struct {
	link *sshLink
	out  *inbox

	mu       sync.Mutex
	pid      int // the program's
	sleeper  int // a process that holds back the next page until it is killed
	unwanted bool
}

// Run runs a remote program that prints text: a NUL is dropped. It never starts one a second time.
func (s *SSH) Run(ctx context.Context, command []string, read func(io.Reader) error) (Exit, error) {
	l, err := s.readyLink(ctx)
	if err != nil {
		return Exit{}, err
	}
	select {
	case l.programs <- struct{}{}:
	case <-ctx.Done():
		return Exit{}, ctx.Err()
	}
	p := &remoteProgram{link: l, out: newInbox()}
	c := l.start("run"+words(command, quote), p.onFrame)
	crash.Go("the wait for a remote program", func() {
		defer func() { <-l.programs }()
		select {
		case <-c.done:
			p.out.end(io.EOF)
		case <-l.lifetime.Done():
			p.out.end(errLost)
		case <-ctx.Done():
			p.out.end(ctx.Err())
			l.checkAlive(c.frames)
		}
	})
	err = crash.Try("the reader of "+command[0], func() error { return read(p.out) })
	if !isClosed(c.done) || !errors.Is(err, io.EOF) {
		if !isClosed(c.done) {
			p.update(func() { p.unwanted = true })
		}
		return Exit{}, errors.Join(err, ctx.Err())
	}
	stderr, code := cutCode(c.output)
	if c.code != 0 || code < 0 {
		if err := parsePathError(command[0], c.output); !errors.Is(err, fs.ErrNotExist) {
			return Exit{}, err
		}
		return Exit{}, fmt.Errorf("%s: %w", command[0], fs.ErrNotExist)
	}
	return Exit{Code: code, Stderr: stderr[:min(len(stderr), limit.ProgramStderrBytes)]}, nil
}

// onFrame takes a page of output, the program's process, or the process that holds back the next page.
func (p *remoteProgram) onFrame(kind, text string) {
	if kind == "out" {
		p.out.put([]byte(text))
		return
	}
	pid, _ := strconv.Atoi(text)
	if kind == "pid" {
		p.update(func() { p.pid = pid })
		return
	}
	p.update(func() { p.sleeper = pid })
	requestNextPage := func() { p.update(func() { p.kill(&p.sleeper) }) }
	p.out.update(func() { p.out.onEmpty = requestNextPage })
}

// update calls do with the lock held. It then ends the known processes of a program that is no longer wanted.
func (p *remoteProgram) update(do func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	do()
	if p.unwanted {
		p.kill(&p.pid)
		p.kill(&p.sleeper)
	}
}

func (p *remoteProgram) kill(pid *int) {
	if *pid > 1 {
		p.link.send(fmt.Sprintf("kill %d\n", *pid))
	}
	*pid = 0
}
