package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"guardian/internal/document"
)

// A scenario is one entry of a YAML file. One that expects nothing is a healthy host.
type scenario struct {
	Name   string     `json:"name"`
	Config string     `json:"config"`
	Break  string     `json:"break"` // bash, after helpers.sh; it returns once the fault shows
	Expect []expected `json:"expect"`

	group string // its file's name
}

type expected struct {
	Kind    string   `json:"kind"`
	Subject string   `json:"subject"`
	Effects []string `json:"effects"` // their subjects, in order
}

func (s scenario) id() string { return s.group + "/" + s.Name }

func loadScenarios(dir string, only *regexp.Regexp) ([]scenario, error) {
	files, err := filepath.Glob(filepath.Join(dir, "*.yaml"))
	if err != nil {
		return nil, err
	}
	var chosen []scenario
	for _, file := range files {
		scenarios, err := readScenarios(file)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", file, err)
		}
		for _, s := range scenarios {
			s.group = strings.TrimSuffix(filepath.Base(file), ".yaml")
			if only.MatchString(s.id()) {
				chosen = append(chosen, s)
			}
		}
	}
	return chosen, nil
}

func readScenarios(file string) ([]scenario, error) {
	text, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	doc, err := document.ParseYAML(text)
	if err != nil {
		return nil, err
	}
	var scenarios []scenario
	err = json.Unmarshal(doc.JSON, &scenarios, json.RejectUnknownMembers(true))
	return scenarios, err
}

// A scenarioHost is the one host on which all scenarios are played.
type scenarioHost struct {
	machine
	helpersDir string           // where the host has helpers.sh
	config     string           // added to each scenario's
	service    *packagedService // asked in place of a new Guardian, if it is set
}

// play breaks the host, asks triage, repairs the host and checks that triage agrees.
func (h scenarioHost) play(s scenario) result {
	r := result{id: s.id(), healthy: s.Expect == nil, truth: fmt.Sprint(s.Expect)}
	work, err := output(h, "mktemp", "-d")
	if err != nil {
		return r.broken(err)
	}
	err = h.shell(work, s.Break)
	if err == nil {
		r.answer, err = h.ask(work+"/during", s.Config, 2)
		r.checklist = runChecklist(h)
	}
	var repaired answer
	if err = errors.Join(err, h.shell(work, "repair")); err == nil {
		repaired, err = h.askOnceSettled(work + "/after")
	}
	_, removeErr := output(h, "rm", "-r", work)
	if err := errors.Join(err, removeErr); err != nil {
		return r.broken(err)
	}
	r.mark = s.mark(r.answer, repaired)
	if !repaired.healthy() {
		r.detail = "after the repair: " + repaired.text
	}
	return r
}

func (h scenarioHost) shell(work, script string) error {
	return runScript(h, 90*time.Second, "-ec", `export UNDO=$1/undo; shift; . "$0/helpers.sh"; `+script, h.helpersDir, work)
}

func (h scenarioHost) ask(home, config string, calls int) (answer, error) {
	server, err := h.server(home, config+h.config)
	if err != nil {
		return answer{}, err
	}
	return ask(server, calls)
}

// server returns the command of an MCP server that has this config, and a home of its own.
func (h scenarioHost) server(home, config string) (*exec.Cmd, error) {
	if _, err := output(h, "sh", "-ec", `umask 077; mkdir -p "$0"; printf %s "$1" >"$0/config.yaml"`, home, config); err != nil {
		return nil, err
	}
	if h.service != nil {
		return h.Command("env", "HOME="+home, "guardian", "mcp", "--connect", h.service.url), h.service.load(config)
	}
	return h.Command("env", "HOME="+home, "guardian", "mcp", "--config", home+"/config.yaml"), nil
}

// askOnceSettled asks triage, and waits out a circuit breaker that an outage has opened in the service. A new Guardian has none open.
func (h scenarioHost) askOnceSettled(home string) (answer, error) {
	for end := time.Now().Add(time.Minute); ; time.Sleep(time.Second) {
		a, err := h.ask(home, "", 1)
		if h.service == nil || !strings.Contains(a.text, "CIRCUIT_OPEN") || time.Now().After(end) {
			return a, err
		}
	}
}
