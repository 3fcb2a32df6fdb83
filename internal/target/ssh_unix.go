//go:build unix

package target

import (
	"os/exec"
	"syscall"
)

// canShare tells whether ssh has ControlMaster.
const canShare = true

var scratch = []string{"/dev/shm", "/tmp", ""}

// detach takes the terminal from ssh, so that nothing it starts can prompt, and has a ProxyCommand end with it.
func detach(command *exec.Cmd) {
	command.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	command.Cancel = func() error { return syscall.Kill(-command.Process.Pid, syscall.SIGKILL) }
}
