package main

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"
)

const serviceConfig = "/etc/guardian/config.yaml"

// A packaged is the installed guardian.service. It keeps polling from one scenario to the next, as it would on a server.
type packaged struct {
	url         string
	own, loaded string // its own config, and the scenario's that has been added to that
}

var service packaged

// relay gives an MCP server that answers from the service, which is restarted only if its config has to change.
func (p *packaged) relay(config string) (*exec.Cmd, error) {
	if config != p.loaded {
		if p.loaded == "" {
			own, err := os.ReadFile(serviceConfig)
			if err != nil {
				return nil, err
			}
			p.own = string(own)
		}
		if err := os.WriteFile(serviceConfig, []byte(p.own+config), 0o644); err != nil {
			return nil, err
		}
		p.loaded = config
		if output, err := exec.Command("systemctl", "restart", "guardian").CombinedOutput(); err != nil {
			return nil, fmt.Errorf("restarting guardian.service: %w\n%s", err, output)
		}
	}
	return exec.Command("guardian", "mcp", "--connect", p.url), nil
}

// askOnceSettled waits out a circuit breaker that an outage has opened in the service. A new Guardian has none open.
func askOnceSettled(home, config string) (answer, error) {
	for end := time.Now().Add(time.Minute); ; time.Sleep(time.Second) {
		if a, err := ask(home, config); service.url == "" || !strings.Contains(a.text, "CIRCUIT_OPEN") || time.Now().After(end) {
			return a, err
		}
	}
}
