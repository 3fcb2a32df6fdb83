package target

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"

	"guardian/gen/limit"
	"guardian/internal/crash"
)

// An Exit is how a program ended. One that was stopped because its reader had enough has code 0.
type Exit struct {
	Code   int
	Stderr string // the start of it
}

// children bounds the programs that run at once.
var children = make(chan struct{}, limit.ProgramsAtOnce)

// Run runs a local program. It starts no shell, and gives the program none of Guardian's environment but the time zone.
func (Local) Run(ctx context.Context, command []string, read func(io.Reader) error) (Exit, error) {
	path, err := exec.LookPath(command[0])
	for _, dir := range []string{"/bin/", "/sbin/"} { // a client may start Guardian with no PATH
		if err != nil {
			path, err = exec.LookPath(dir + command[0])
		}
	}
	if err != nil {
		return Exit{}, fmt.Errorf("%s: %w", command[0], fs.ErrNotExist)
	}
	select {
	case children <- struct{}{}:
	case <-ctx.Done():
		return Exit{}, ctx.Err()
	}
	stderr := &stderrBuffer{}
	child := exec.Command(path, command[1:]...)
	child.Env = []string{"LC_ALL=C"}
	child.Stderr = stderr
	child.WaitDelay = limit.ProgramPipeWait
	if zone, set := os.LookupEnv("TZ"); set {
		child.Env = append(child.Env, "TZ="+zone)
	}
	stdout, err := child.StdoutPipe()
	if err == nil {
		err = child.Start()
	}
	if err != nil {
		<-children
		return Exit{}, err
	}

	kill := func() {
		_ = child.Process.Kill() // it may have ended
		_ = stdout.Close()
	}
	defer context.AfterFunc(ctx, kill)()
	err = crash.Try("the reader of "+command[0], func() error { return read(stdout) }) // or the child would keep its place for ever
	finished := errors.Is(err, io.EOF)
	if finished {
		err = nil
	} else {
		kill()
	}
	// A process stuck in the kernel outlives SIGKILL. It keeps its place among the children, and is reaped when it ends.
	reaped := make(chan struct{})
	crash.Go("the wait for a program", func() {
		defer close(reaped)
		defer func() { <-children }()
		_ = child.Wait() // ProcessState has the outcome
	})
	select {
	case <-reaped:
	case <-ctx.Done():
		return Exit{}, ctx.Err()
	}
	exit := Exit{Stderr: string(*stderr)}
	if finished {
		exit.Code = child.ProcessState.ExitCode()
	}
	return exit, errors.Join(err, ctx.Err())
}

// Discard is the reader for a program whose output does not matter. It lets the program run to its end.
func Discard(out io.Reader) error {
	_, err := io.Copy(io.Discard, out)
	return cmp.Or(err, io.EOF)
}

// A stderrBuffer keeps the start of what is written to it, and drops the rest.
type stderrBuffer []byte

func (h *stderrBuffer) Write(p []byte) (int, error) {
	*h = append(*h, p[:min(len(p), limit.ProgramStderrBytes-len(*h))]...)
	return len(p), nil
}
