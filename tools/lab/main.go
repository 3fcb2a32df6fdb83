//go:build linux

// Command lab manages a throwaway Debian host with real systemd, journald, polkit, Docker, sshd, web servers and databases. It runs in
// a container, or with "vm" under qemu, with no outside network. It needs root.
package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"syscall"

	"guardian/tools/lab/host"
)

const usage = `usage: lab [vm] COMMAND
  build          make the image, unless it is cached
  up             boot a fresh host, with ./bin at /opt/guardian
  enter [CMD]    run a command, or a shell, in it
  down           stop it, and check that nothing is left
  run CMD        up, enter, down
  remove         down, and delete the cached images
With vm, the host is Debian 13 with its own kernel.
GUARDIAN_LAB=NAME picks another lab, which runs beside the first
GUARDIAN_LAB_FILES=DIRECTORY takes the place of ./bin`

func main() {
	name, args := os.Getenv("GUARDIAN_LAB"), os.Args[1:]
	var lab host.Machine = host.Lab{Name: name}
	if len(args) > 0 && args[0] == "vm" {
		lab, args = host.VM{Name: name}, args[1:]
	}
	err := dispatch(lab, args)
	var exit *exec.ExitError
	if errors.As(err, &exit) && err.Error() == exit.Error() {
		os.Exit(max(1, exit.ExitCode()))
	} else if err != nil {
		fmt.Fprintln(os.Stderr, "lab:", err)
		os.Exit(1)
	}
}

func dispatch(lab host.Machine, args []string) error {
	if os.Geteuid() != 0 {
		return errors.New("the lab needs root")
	}
	if len(args) == 0 {
		return errors.New(usage)
	}
	switch args[0] {
	case "build":
		return lab.Build()
	case "up":
		return up(lab)
	case "enter":
		return enter(lab, args[1:])
	case "down":
		return lab.Down()
	case "run":
		// An interrupt ends the command in the lab, and this process goes on to clean up.
		signal.Notify(make(chan os.Signal, 1), os.Interrupt, syscall.SIGTERM)
		if err := up(lab); err != nil {
			return err
		}
		return errors.Join(enter(lab, args[1:]), lab.Down())
	case "remove":
		if err := lab.Down(); err != nil {
			return err
		}
		return os.RemoveAll(host.Cache)
	}
	return errors.New(usage)
}

func up(lab host.Machine) error {
	files := cmp.Or(os.Getenv("GUARDIAN_LAB_FILES"), "bin")
	if err := os.MkdirAll(files, 0o755); err != nil {
		return err
	}
	return lab.Boot(files)
}

func enter(lab host.Machine, args []string) error {
	if len(args) == 0 {
		args = []string{"bash"}
	}
	command := lab.Command(args...)
	command.Stdin, command.Stdout, command.Stderr = os.Stdin, os.Stdout, os.Stderr
	return command.Run()
}
