package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"time"

	"guardian/tools/outages/checklist"
)

// A machine runs commands on the host that is being broken.
type machine interface {
	Command(args ...string) *exec.Cmd
}

// thisHost is the machine when the runner is itself inside a lab.
type thisHost struct{}

// Command returns a command that runs here.
func (thisHost) Command(args ...string) *exec.Cmd { return exec.Command(args[0], args[1:]...) }

// output runs a command, and returns what it printed without the space around it.
func output(m machine, args ...string) (string, error) {
	printed, err := m.Command(args...).CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("%s: %w\n%s", args[0], err, printed)
	}
	return strings.TrimSpace(string(printed)), nil
}

// runScript runs bash with the arguments, for a limited time. Its error ends with the last of what the script printed.
func runScript(m machine, limit time.Duration, bashArgs ...string) error {
	const shownBytes = 1500
	log, err := os.CreateTemp("", "outage-log") // not a pipe, which a process left in the background would hold open
	if err != nil {
		return err
	}
	defer log.Close()
	command := m.Command(append([]string{"timeout", fmt.Sprint(limit.Seconds()), "bash"}, bashArgs...)...)
	command.Stdout, command.Stderr = log, log
	if err = command.Run(); err != nil {
		printed, _ := os.ReadFile(log.Name())
		err = fmt.Errorf("%w\n%s", err, printed[max(0, len(printed)-shownBytes):])
	}
	return errors.Join(err, os.Remove(log.Name()))
}

// A cost is what the manual checklist took and printed.
type cost struct {
	took  time.Duration
	bytes int
}

// runChecklist runs the manual checklist, and returns what it took. It gives up on a command that hangs, as a person would. Bash does
// the timing, so entering the lab is not counted.
func runChecklist(m machine) (total cost) {
	const patienceSeconds = 2
	for _, line := range checklist.Commands {
		var timing strings.Builder
		command := m.Command("timeout", "-s", "KILL", strconv.Itoa(patienceSeconds), "bash", "-c", "TIMEFORMAT=%3Rs; time "+line+" 2>&1")
		command.Stderr = &timing
		printed, _ := command.Output() // on a broken host some fail
		took, err := time.ParseDuration(strings.TrimSpace(timing.String()))
		if err != nil {
			took = patienceSeconds * time.Second
		}
		total.took += took
		total.bytes += len(printed)
	}
	return total
}
