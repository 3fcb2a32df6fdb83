package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"

	"guardian/gen"
	"guardian/internal/catalog"
	"guardian/internal/otlp"
	"guardian/internal/remote"
	"guardian/internal/supervise"
)

func validName(name string) bool {
	return regexp.MustCompile(`^[A-Za-z0-9][\w.@-]{0,63}$`).MatchString(name)
}

var errName = errors.New("a name has up to 64 letters, digits, and any of . _ @ -")

func (a *app) agentFlag(command *cobra.Command) *cobra.Command {
	command.Flags().StringVar(&a.agent, "agent", "", "keep the agent's trust under this `name` (default assistant)")
	return command
}

// startTracing starts to export runs as traces, wherever the OTEL_ variables say. A fault in those costs only the traces.
func (a *app) startTracing() {
	var err error
	a.sources.Controls.Traces, err = otlp.New(a.Getenv, version())
	if err != nil {
		fmt.Fprintln(a.Stderr, "guardian: no traces are sent:", err)
	}
}

// openRun opens the supervised run of this process's one connection. The agent is who the operator says, and not what the client
// calls itself.
func (a *app) openRun(o supervise.Opening) (*supervise.Run, error) {
	if a.agent != "" && !validName(a.agent) {
		return nil, usageError(fmt.Errorf("--agent: %w", errName))
	}
	a.startTracing()
	o.Agent = cmp.Or(a.agent, a.sources.Controls.Policy.Agent)
	return a.sources.Controls.Open(o)
}

// supervisorVariable names a guardian serve for the supervisory tools alone.
const supervisorVariable = "AGENTOPS_URL"

// catalogTools returns the generated tools. If AGENTOPS_URL names a server, the supervisory ones are passed on to it.
func (a *app) catalogTools() ([]gen.Tool, error) {
	switch strings.ToLower(a.role) {
	case "", string(gen.RoleAgent):
		if !a.options.Supervisor && slices.Contains(a.options.Toolsets, catalog.SupervisorToolset) {
			return nil, errors.New("the toolset supervisor needs --role supervisor")
		}
		return gen.Tools, nil
	case string(gen.RoleSupervisor):
	default:
		return nil, errors.New("--role is agent or supervisor")
	}
	a.options.Supervisor = true
	if a.Getenv(supervisorVariable) == "" {
		return gen.Tools, nil
	}
	server, err := a.dial(a.Getenv(supervisorVariable))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", supervisorVariable, err)
	}
	tools := slices.Clone(gen.Tools)
	for i, t := range tools {
		if t.Toolset == catalog.SupervisorToolset {
			tools[i].Call = func(ctx context.Context, _ *gen.Toolsets, decode func(any) error) (any, error) {
				var arguments jsontext.Value
				if err := decode(&arguments); err != nil {
					return nil, err
				}
				result, status, err := server.Call(ctx, t.Name, arguments)
				catalog.CallerOf(ctx).Status = status
				if refused, isRefused := errors.AsType[*remote.Refused](err); isRefused {
					return nil, catalog.Refusal{Status: int64(refused.Status), Detail: refused.Error()}
				}
				if err != nil {
					return nil, catalog.Refusal{Status: http.StatusBadGateway, Detail: err.Error()}
				}
				return result, nil
			}
		}
	}
	return tools, nil
}
