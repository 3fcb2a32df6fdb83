//go:build !unix

package proxy

import (
	"io"
	"os"
	"os/exec"
	"syscall"
)

// Without process groups, only the server's own process is ended.

func inOwnGroup(*exec.Cmd) {}

func signalGroup(leader *os.Process, _ syscall.Signal) { _ = leader.Kill() }

func guard(int) (dismiss func()) { return func() {} }

func orphaned(io.Writer) bool { return false }
