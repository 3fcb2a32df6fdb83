package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"guardian/gen"
	"guardian/internal/document"
)

// A scenario is one entry of a file in testdata/outages. One that expects nothing is a healthy host.
type scenario struct {
	Name   string     `json:"name"`
	Config string     `json:"config"`
	Break  string     `json:"break"` // bash, after helpers.sh; it returns once the fault shows
	Expect []expected `json:"expect"`

	group string
}

type expected struct {
	Kind    gen.FindingKind `json:"kind"`
	Subject string          `json:"subject"`
	Effects []string        `json:"effects"` // their subjects, in order
}

func load(dir string) (all []scenario, _ error) {
	files, err := filepath.Glob(dir + "/*.yaml")
	if len(files) == 0 {
		return nil, errors.Join(err, fmt.Errorf("no scenarios in %q", dir))
	}
	for _, file := range files {
		var (
			doc       *document.Document
			scenarios []scenario
		)
		text, err := os.ReadFile(file)
		if err == nil {
			doc, err = document.ParseYAML(text)
		}
		if err == nil {
			err = json.Unmarshal(doc.JSON, &scenarios, json.RejectUnknownMembers(true))
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", file, err)
		}
		for _, s := range scenarios {
			s.group = strings.TrimSuffix(filepath.Base(file), ".yaml")
			all = append(all, s)
		}
	}
	return all, nil
}

// play leaves the host as it found it, and notes whether triage agrees.
func (s scenario) play(dir, shared string) (o outcome, err error) {
	work, err := os.MkdirTemp("", "outage")
	if err != nil {
		return o, err
	}
	o.scenario, err = s, shell(dir, work, s.Break)
	if err == nil {
		o.answer, err = ask(work, s.Config+shared)
		o.checklist = runChecklist()
	}
	if err = errors.Join(err, shell(dir, work, "repair")); err == nil {
		var after answer
		if after, err = askOnceSettled(work+"/after", shared); after.result.Status != gen.StatusHealthy {
			o.afterRepair = after.text
		}
	}
	return o, errors.Join(err, os.RemoveAll(work))
}

// shell writes to a file and not a pipe, which a process left in the background would hold open.
func shell(dir, work, script string) error {
	log, err := os.Create(work + "/log")
	if err != nil {
		return err
	}
	defer log.Close()
	command := exec.Command("timeout", "90", "bash", "-ec", `. "$0/helpers.sh"; `+script, dir)
	command.Env, command.Stdout, command.Stderr = append(os.Environ(), "UNDO="+work+"/undo"), log, log
	if err := command.Run(); err != nil {
		output, _ := os.ReadFile(log.Name())
		return fmt.Errorf("%w\n%s", err, output)
	}
	return nil
}

// An answer is the first result of a new Guardian, which is the one that is scored.
type answer struct {
	result       gen.HostTriageResult
	text         string
	first, again time.Duration
}

func ask(home, config string) (a answer, err error) {
	if err := errors.Join(os.MkdirAll(home, 0o700), os.WriteFile(home+"/config.yaml", []byte(config), 0o600)); err != nil {
		return a, err
	}
	ctx, server := context.Background(), exec.Command("guardian", "mcp", "--config", home+"/config.yaml")
	if service.url != "" {
		if server, err = service.relay(config); err != nil {
			return a, err
		}
	}
	server.Env, server.Stderr = append(os.Environ(), "HOME="+home), os.Stderr
	session, err := mcp.NewClient(&mcp.Implementation{Name: "outages", Version: "1"}, nil).Connect(ctx, &mcp.CommandTransport{Command: server}, nil)
	if err != nil {
		return a, err
	}
	defer func() { err = errors.Join(err, session.Close()) }()
	for _, took := range []*time.Duration{&a.first, &a.again} {
		began := time.Now()
		result, err := session.CallTool(ctx, &mcp.CallToolParams{Name: gen.HostTriageName})
		if *took = time.Since(began); err != nil {
			return a, err
		} else if a.text == "" {
			a.text = result.Content[0].(*mcp.TextContent).Text
		}
	}
	return a, json.Unmarshal([]byte(a.text), &a.result)
}

// A cost is what the manual checklist took and printed.
type cost struct {
	took  time.Duration
	bytes int
}

var checklist = []string{"systemctl --failed", "systemctl status", "journalctl -p err", "df", "free", "ss -ltnp", "docker ps -a"}

// runChecklist gives up on a command that hangs, as a person would.
func runChecklist() (c cost) {
	began := time.Now()
	for _, line := range checklist {
		ctx, cancel := context.WithTimeout(context.Background(), 2*time.Second)
		words := strings.Fields(line)
		output, _ := exec.CommandContext(ctx, words[0], words[1:]...).CombinedOutput() // on a broken host some fail
		cancel()
		c.bytes += len(output)
	}
	c.took = time.Since(began)
	return c
}
