package target

import (
	"cmp"
	"context"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"guardian/gen/limit"
)

// strictOptions hold for jump hosts too. The first value of an option wins, so ssh_config cannot loosen these.
var strictOptions = []string{
	"BatchMode=yes", "StrictHostKeyChecking=yes", "NoHostAuthenticationForLocalhost=no", "UpdateHostKeys=no",
	"ConnectTimeout=" + strconv.Itoa(int(limit.SSHConnectTimeout/time.Second)),
}

// sessionOptions undo what a config for work in a terminal may ask for. LogLevel also keeps a banner out of ssh's errors.
var sessionOptions = []string{
	"ClearAllForwardings=yes", "ForwardAgent=no", "ForwardX11=no", "Tunnel=no", "PermitLocalCommand=no", "RemoteCommand=none",
	"ControlPersist=no", "LogLevel=ERROR",
	"ServerAliveInterval=" + strconv.Itoa(int(limit.SSHAliveInterval/time.Second)),
	"ServerAliveCountMax=" + strconv.Itoa(limit.SSHAliveChecks),
	"Compression=yes",
}

// remoteCommand is all that the login shell sees, and means the same in every shell. The rest goes to sh's standard input.
const remoteCommand = "exec /bin/sh"

// command returns the ssh command to run. Unless dir is empty, ssh is the master of a control socket in it.
func (o SSHOptions) command(ctx context.Context, dir string) (*exec.Cmd, error) {
	args := []string{"-T", "-e", "none"}
	config := o.Config
	for _, option := range slices.Concat(strictOptions, sessionOptions) {
		args = append(args, "-o", option)
	}
	if dir == "" {
		args = append(args, "-S", "none")
	} else {
		text, err := o.strictConfig()
		config = filepath.Join(dir, "config")
		if err = cmp.Or(err, os.WriteFile(config, []byte(text), 0o600)); err != nil {
			return nil, err
		}
		args = append(args, "-M", "-S", strings.ReplaceAll(controlPath(dir), "%", "%%"))
	}
	if config != "" {
		args = append(args, "-F", config)
	}
	program := cmp.Or(o.Program, "ssh")
	if _, err := exec.LookPath(program); err != nil && o.Program == "" && canShare { // a client may start Guardian with no PATH
		program = "/usr/bin/ssh"
	}
	command := exec.CommandContext(ctx, program, append(args, "--", o.Address, remoteCommand)...)
	command.Env = append(os.Environ(), "SSH_ASKPASS_REQUIRE=never", "SSH_ASKPASS=false")
	command.WaitDelay = limit.SSHPipeWait
	detach(command)
	return command, nil
}

func controlPath(dir string) string { return filepath.Join(dir, "s") }

// strictConfig returns a config that includes the usual one after the strict options. ssh passes a config file on to a jump
// host, but not its -o flags.
func (o SSHOptions) strictConfig() (string, error) {
	text := strings.Join(strictOptions, "\n") + "\n"
	include := func(file string) string {
		return `Include "` + strings.NewReplacer(`\`, `\\\\`, `"`, `\"`, "*", `\*`, "?", `\?`, "[", `\[`).Replace(file) + "\"\n"
	}
	if o.Config != "" {
		_, err := os.Stat(o.Config) // Include passes over a file that is not there
		return text + include(o.Config), err
	}
	home := "~" // which Include takes from $HOME, while ssh itself goes by the password file
	if account, err := user.Current(); err == nil {
		home = account.HomeDir
	}
	return text + include(home+"/.ssh/config") + include("/etc/ssh/ssh_config"), nil
}

// privateDir makes a temporary directory. It prefers memory, which still has room when the disk is full, and has a path short
// enough for a socket.
func privateDir() (dir string, err error) {
	for _, parent := range tempParents {
		dir, err = os.MkdirTemp(parent, "guardian-")
		if err == nil {
			break
		}
	}
	return dir, err
}
