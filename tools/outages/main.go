// Command outages is the outage benchmark. It breaks something for real in a lab, calls host_triage, and marks the answer. For a
// second score it approves the answer's fix, and checks the service from outside. It fails unless every answer is right and no fix
// makes its host worse.
//
// It plays two things from a directory, which is testdata/outages unless an argument names another:
//   - Scenarios, in YAML files. They share one lab, and each repairs what it broke.
//   - Cases, which are shell scripts in subdirectories. Each gets a fresh lab. Those that need their own kernel are played with -vm.
//
// Run inside a lab, it plays only the scenarios, on that host.
package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"regexp"
	"syscall"

	"guardian/tools/lab/host"
)

type options struct {
	dir        string
	only       *regexp.Regexp
	guardian   string
	connect    string
	answersDir string
	jobs       int
	verbose    bool
	overSSH    bool
	inVM       bool
	busy       bool
	keep       bool
	chains     bool
	mendAll    bool
}

func parseOptions() options {
	o := options{only: regexp.MustCompile("")}
	flag.Func("only", "play only those whose group/name matches this `pattern`", func(pattern string) (err error) {
		o.only, err = regexp.Compile(pattern)
		return err
	})
	flag.StringVar(&o.guardian, "guardian", "bin/guardian", "the `binary` to test; inside a lab, it is the one on the PATH")
	flag.StringVar(&o.connect, "connect", "", "inside a lab, ask guardian.service at this `URL`, with the token in GUARDIAN_TOKEN")
	flag.StringVar(&o.answersDir, "answers", "", "write each answer to group-name.json in this `directory`")
	flag.IntVar(&o.jobs, "jobs", 2, "how many cases to play at once")
	flag.BoolVar(&o.verbose, "v", false, "print every answer")
	flag.BoolVar(&o.overSSH, "ssh", false, "have Guardian reach the host through its sshd")
	flag.BoolVar(&o.inVM, "vm", false, "play only the cases with '# kernel: true', each in a fresh VM")
	flag.BoolVar(&o.busy, "busy", false, "ignore the load average, which is this machine's, in scenarios as well as in cases")
	flag.BoolVar(&o.keep, "keep", false, "leave the last lab up, and print how to enter it")
	flag.BoolVar(&o.chains, "chains", false, "print the '# chain:' header that each answer would give")
	flag.BoolVar(&o.mendAll, "mend-all", false, "score the fixes of cases without '# works:' too, by the request that fails")
	flag.Parse()
	o.dir = cmp.Or(flag.Arg(0), "testdata/outages")
	return o
}

func main() {
	// A signal, or a reader that has gone away, must not leave labs running.
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGPIPE)
	err := run(ctx, parseOptions())
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "outages:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, o options) error {
	if flag.NArg() > 1 {
		return errors.New("flags go before the directory")
	}
	if o.connect != "" && !host.Inside() {
		return errors.New("-connect works only inside a lab that has the package installed: make package-test")
	}
	scenarios, err := loadScenarios(o.dir, o.only)
	if err != nil {
		return err
	}
	if o.inVM {
		scenarios = nil
	}
	r := &runner{options: o}
	if host.Inside() {
		r.playScenarios(ctx, thisHost{}, o.dir, scenarios)
	} else if err := r.playInLabs(ctx, scenarios); err != nil {
		return err
	}
	if ctx.Err() != nil {
		return errors.New("interrupted")
	}
	printTables(r.results)
	return errors.Join(r.saveErr, verdict(r.results, os.Getenv("GUARDIAN_TEST_NO_SKIP") == ""))
}
