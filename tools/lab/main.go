//go:build linux

// Command lab manages a throwaway Debian host with real systemd, journald, polkit, Docker, sshd, nginx, Redis and PostgreSQL. It
// runs in a container with no network beyond its own loopback, and needs root.
package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"syscall"
)

const usage = `usage: lab COMMAND
  build          make the root file system, unless it is cached
  up             boot a fresh host, with ./bin at /opt/guardian
  enter [CMD]    run a command, or a shell, in it
  down           stop it, and check that nothing is left
  run CMD        up, enter, down
  remove         down, and delete the cached root file system`

// home holds the cached root file system, and the running host's changes and state.
const home = "/var/cache/guardian-lab"

func main() {
	var exit *exec.ExitError
	if err := dispatch(append(os.Args[1:], "")[0], os.Args[min(2, len(os.Args)):]); errors.As(err, &exit) && err.Error() == exit.Error() {
		os.Exit(max(1, exit.ExitCode()))
	} else if err != nil {
		fmt.Fprintln(os.Stderr, "lab:", err)
		os.Exit(1)
	}
}

func dispatch(command string, args []string) error {
	if os.Geteuid() != 0 {
		return errors.New("the lab needs root")
	}
	switch command {
	case "build":
		_, err := build()
		return err
	case "up":
		return up()
	case "enter":
		return enter(args...)
	case "down":
		return down()
	case "run":
		// An interrupt ends the command in the lab, and this process goes on to clean up.
		signal.Notify(make(chan os.Signal, 1), os.Interrupt, syscall.SIGTERM)
		if err := up(); err != nil {
			return err
		}
		return errors.Join(enter(args...), down())
	case "remove":
		if err := down(); err != nil {
			return err
		}
		return os.RemoveAll(home)
	}
	return errors.New(usage)
}
