package proxy

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"syscall"
	"time"

	"guardian/gen/limit"
	"guardian/internal/crash"
)

// A Server is the process of an MCP server, with whatever it starts.
type Server struct {
	command *exec.Cmd
	in      io.WriteCloser
	out     *os.File
	exited  chan struct{}
	exit    error // once exited is closed
	dismiss func()
}

// Start runs a command, with no shell. Its standard error is its own.
func Start(command []string, stderr io.Writer) (*Server, error) {
	s := &Server{command: exec.Command(command[0], command[1:]...), exited: make(chan struct{})}
	// Wait would close a pipe that exec has made, before its last lines are read.
	out, theirs, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer theirs.Close()
	s.out = out
	s.command.Stdout = theirs
	s.command.Stderr = stderr
	s.command.WaitDelay = 100 * time.Millisecond
	inOwnGroup(s.command)
	if s.in, err = s.command.StdinPipe(); err == nil {
		err = s.command.Start()
	}
	if err != nil {
		return nil, errors.Join(err, out.Close())
	}
	s.dismiss = guard(s.command.Process.Pid)
	go func() {
		s.exit = crash.Try("the wait for the server", s.command.Wait)
		close(s.exited)
	}()
	return s, nil
}

func (s *Server) ended() bool {
	select {
	case <-s.exited:
		return true
	default:
		return false
	}
}

// Stop closes the server's input, then asks it to end, then kills what is left. It returns how the server exited.
func (s *Server) Stop() error {
	_ = s.in.Close() // it may have gone
	for _, signal := range []syscall.Signal{syscall.SIGTERM, syscall.SIGKILL} {
		select {
		case <-s.exited:
		case <-time.After(limit.MCPProxyStopGrace):
		}
		signalGroup(s.command.Process, signal)
	}
	s.dismiss()
	<-s.exited
	return s.exit
}
