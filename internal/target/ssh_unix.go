//go:build unix

package target

import (
	"os/exec"
	"syscall"
)

// canShare tells whether ssh has ControlMaster.
const canShare = true

var tempParents = []string{"/dev/shm", "/tmp", ""}

// detach takes the terminal from ssh, so that nothing it starts can prompt. It also makes a ProxyCommand end with ssh.
func detach(command *exec.Cmd) {
	command.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	command.Cancel = func() error { return syscall.Kill(-command.Process.Pid, syscall.SIGKILL) }
}
