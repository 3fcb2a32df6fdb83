//go:build unix

package proxy

import (
	"io"
	"os"
	"os/exec"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"
)

func inOwnGroup(command *exec.Cmd) { command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} }

func signalGroup(leader *os.Process, signal syscall.Signal) { _ = syscall.Kill(-leader.Pid, signal) }

// guard has a process group ended even if the proxy is killed outright. A shell waits on a pipe that only the proxy holds;
// the kernel's own signal on a parent's death would reach npx and not the server that it has started.
func guard(group int) (dismiss func()) {
	const script = `read -r _ || { kill -s TERM -- "-$1" && sleep 1 && kill -s KILL -- "-$1"; }`
	shell := exec.Command("/bin/sh", "-c", script, "guardian-proxy-guard", strconv.Itoa(group))
	inOwnGroup(shell)
	pipe, err := shell.StdinPipe()
	if err != nil || shell.Start() != nil { // without a shell, the server still sees its input end
		return func() {}
	}
	return func() {
		_, _ = io.WriteString(pipe, "\n")
		_ = shell.Wait()
	}
}

// orphaned reports whether nobody reads the output any more. A client that has only ended its input still does.
func orphaned(out io.Writer) bool {
	file, isFile := out.(*os.File)
	if !isFile {
		return false
	}
	polled := []unix.PollFd{{Fd: int32(file.Fd())}}
	_, err := unix.Poll(polled, 0)
	return err == nil && polled[0].Revents&(unix.POLLERR|unix.POLLHUP) != 0
}
