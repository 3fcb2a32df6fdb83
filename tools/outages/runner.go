package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"guardian/tools/lab/login"
)

// A runner plays scenarios and cases, and collects their results.
type runner struct {
	options

	mutex   sync.Mutex
	results []result
	saveErr error // from writing the answers
}

func (r *runner) playInLabs(ctx context.Context, scenarios []scenario) error {
	cases, err := loadCases(r.dir, r.only, r.inVM)
	if err != nil || len(scenarios)+len(cases) == 0 {
		return err
	}
	labs, err := newLabs(r.options)
	if err != nil {
		return err
	}
	// The scenarios have the machine to themselves, since they are timed and some are about its CPUs.
	if len(scenarios) > 0 {
		if err := r.playScenariosInLab(ctx, labs, scenarios, r.keep && len(cases) == 0); err != nil {
			return err
		}
	}
	var jobs errgroup.Group
	jobs.SetLimit(max(1, r.jobs))
	for i, c := range cases {
		jobs.Go(func() error { return r.playCase(ctx, labs, c, r.keep && i == len(cases)-1) })
	}
	return jobs.Wait()
}

func (r *runner) playScenariosInLab(ctx context.Context, labs *labs, scenarios []scenario, keep bool) error {
	helpers, err := os.ReadFile(filepath.Join(r.dir, "helpers.sh"))
	if err != nil {
		return err
	}
	lab, err := labs.boot(ctx, map[string][]byte{"helpers.sh": helpers})
	if err != nil {
		return err
	}
	r.playScenarios(ctx, lab, sharedDir, scenarios)
	return lab.finish(keep)
}

// playScenarios plays them one after another on a machine, which has their helpers.sh in helpersDir.
func (r *runner) playScenarios(ctx context.Context, m machine, helpersDir string, scenarios []scenario) {
	shared := scenarioHost{machine: m, helpersDir: helpersDir}
	if r.connect != "" {
		shared.service = &packagedService{url: r.connect}
	}
	if r.busy {
		shared.config = "\nthresholds: {loadPerCpu: 1000}"
	}
	shared.config += r.sshSettings()
	sshErr := r.prepareSSH(m)
	for _, s := range scenarios {
		if ctx.Err() != nil {
			return
		}
		began := time.Now()
		played := result{id: s.id()}.broken(sshErr)
		if sshErr == nil {
			played = shared.play(s)
		}
		r.record(ctx, played, time.Since(began))
	}
}

// playCase plays one case in a fresh lab. It returns an error only if that lab cannot be taken down: any other is in the case's result.
func (r *runner) playCase(ctx context.Context, labs *labs, c outageCase, keep bool) error {
	if ctx.Err() != nil {
		return nil //nolint:nilerr // run reports the interruption
	}
	began := time.Now()
	record := func(played result) { r.record(ctx, played, time.Since(began)) }
	if c.invalid != nil {
		record(c.result().broken(c.invalid))
		return nil //nolint:nilerr // it is in the result
	}
	for _, program := range c.needs {
		if slices.Contains(labs.missing, program) {
			record(result{id: c.id, mark: markSkipped, detail: "the lab was built without " + program})
			return nil
		}
	}
	if r.mendAll && c.works == "" && !c.healthy && !c.judgesItself() {
		c.works = genericCheck
	}
	config := caseConfig + r.sshSettings()
	if c.works != "" {
		config += askingPolicy
	}
	if c.kernel {
		config += vmConfig
	}
	lab, err := labs.bootForCase(ctx, c, config)
	if err != nil {
		record(c.result().broken(err))
		return nil
	}
	if err := r.prepareSSH(lab); err != nil {
		record(c.result().broken(err))
	} else {
		record(c.play(lab))
	}
	return lab.finish(keep)
}

func (r *runner) sshSettings() string {
	if !r.overSSH {
		return ""
	}
	return login.Settings("lab")
}

func (r *runner) prepareSSH(m machine) error {
	if !r.overSSH {
		return nil
	}
	_, err := output(m, login.PrepareCommand()...)
	return err
}

// record prints a result and keeps it, unless the run was interrupted while it was played.
func (r *runner) record(ctx context.Context, played result, took time.Duration) {
	if ctx.Err() != nil {
		return
	}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.results = append(r.results, played)
	fmt.Print(played.describe(took, r.verbose, r.chains))
	if r.answersDir != "" && played.answer.text != "" {
		name := strings.NewReplacer("/", "-", " ", "-", ",", "").Replace(played.id) + ".json"
		r.saveErr = errors.Join(
			r.saveErr,
			os.MkdirAll(r.answersDir, 0o755),
			os.WriteFile(filepath.Join(r.answersDir, name), []byte(played.answer.text+"\n"), 0o644),
		)
	}
}
