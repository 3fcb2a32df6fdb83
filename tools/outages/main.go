// Command outages is the outage benchmark. Inside the lab host it breaks something for real, calls host_triage once,
// scores the answer and repairs the host, for each scenario in a directory. It fails if the score misses its targets.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"regexp"

	"guardian/tools/lab/login"
)

func main() {
	only, verbose := flag.String("only", "", "run the scenarios whose names match this `pattern`"), flag.Bool("v", false, "print every answer")
	overSSH := flag.Bool("ssh", false, "have Guardian reach the host through its sshd")
	busy := flag.Bool("busy", false, "ignore the load average, which is that of the machine that runs the lab")
	flag.StringVar(&service.url, "connect", "", "ask the packaged guardian.service at this `URL`, with the token in GUARDIAN_TOKEN")
	flag.Parse()
	if err := run(flag.Arg(0), *only, *verbose, *overSSH, *busy); err != nil {
		fmt.Fprintln(os.Stderr, "outages:", err)
		os.Exit(1)
	}
}

func run(dir, only string, verbose, overSSH, busy bool) error {
	if _, err := os.Stat("/run/guardian-lab"); err != nil {
		return errors.New("the scenarios break the host, so they run only in the lab: make outages")
	}
	var shared string // added to every config
	if busy {
		shared = "\nthresholds: {loadPerCpu: 1000}"
	}
	if overSSH {
		if err := login.Prepare(); err != nil {
			return err
		}
		shared += login.Settings("lab")
	}
	chosen, err := regexp.Compile(only)
	if err != nil {
		return err
	}
	scenarios, err := load(dir)
	if err != nil {
		return err
	}
	var (
		outcomes []outcome
		broken   error // scenarios that could not be played
	)
	for _, s := range scenarios {
		if !chosen.MatchString(s.Name) {
			continue
		}
		o, err := s.play(dir, shared)
		if err != nil {
			broken = errors.Join(broken, fmt.Errorf("%s: %w", s.Name, err))
			continue
		}
		if o.printRow(); verbose || !o.exact() {
			fmt.Printf("\n%s\n\n", o.text)
		}
		outcomes = append(outcomes, o)
	}
	return errors.Join(total(outcomes).report(), broken)
}
