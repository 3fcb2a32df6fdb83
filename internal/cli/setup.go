package cli

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"

	"guardian/internal/catalog"
	"guardian/internal/config"
	"guardian/internal/document"
	"guardian/internal/next"
)

// A launch is how a client starts Guardian.
type launch struct {
	Type    string            `json:"type,omitempty"`
	Command string            `json:"command"`
	Args    []string          `json:"args"`
	Env     map[string]string `json:"env,omitempty"`

	needsAgent bool // it logs in to a host, and this user has an SSH agent
}

// agentVariable names the SSH agent's socket. Its value changes with each login, so a client is told to pass on its own and is
// never given today's.
const agentVariable = "SSH_AUTH_SOCK"

// A client is where its MCP settings go, and how they are written.
type client struct {
	where string
	print func(*app, launch) error
}

var clients = map[string]client{
	"claude-desktop": {
		"Add this to claude_desktop_config.json (Settings, Developer, Edit Config), then restart the app.",
		(*app).printClaudeDesktop,
	},
	"claude-code": {"Run this command.", (*app).printClaudeCommand},
	"cursor":      {"Add this to ~/.cursor/mcp.json, or to .cursor/mcp.json in a project.", asJSON("mcpServers", "")},
	"vscode":      {"Add this to .vscode/mcp.json, or to the mcp.json of your user profile.", asJSON("servers", "stdio")},
	"codex":       {"Add this to ~/.codex/config.toml.", (*app).printCodexTable},
}

func (a *app) setupCommand() *cobra.Command {
	names := slices.Sorted(maps.Keys(clients))
	return &cobra.Command{
		Use:   "setup CLIENT",
		Short: "Print the MCP settings for a client",
		Long: "Print the MCP settings for a client: " + strings.Join(names, ", ") + ".\n" +
			"They carry the flags, and the variables for evidence files and SSH, that this command was given.\n" +
			"Unless those choose other tools, they ask for the core toolset. Nothing is written.",
		Example:   "  guardian setup cursor --sealed",
		ValidArgs: names,
		RunE: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 {
				return usageError(fmt.Errorf("name one client: %s", strings.Join(names, ", ")))
			}
			chosen, known := clients[strings.ToLower(args[0])]
			if !known {
				return usageError(fmt.Errorf("unknown client %q; %s", args[0], document.Suggest(args[0], names)))
			}
			l, err := a.launch()
			if err != nil {
				return err
			}
			fmt.Fprintln(a.Stderr, chosen.where)
			if strings.Contains(l.Command, "go-build") {
				fmt.Fprintln(a.Stderr, "This binary is a temporary one of `go run`. Run `make build`, then `bin/guardian setup` again.")
			}
			return chosen.print(a, l)
		},
	}
}

// launch returns how a client has to start Guardian to get this command's settings. Every path is absolute, since a client starts
// Guardian in its own directory, with little of the environment.
func (a *app) launch() (launch, error) {
	if a.remote != nil {
		return a.launchRelay()
	}
	settings, err := a.settings()
	if err == nil {
		_, err = a.catalogFor(settings)
	}
	if err != nil {
		return launch{}, err
	}
	l := launch{Args: []string{"mcp"}, Env: map[string]string{}}
	add := func(given bool, args ...string) {
		if given {
			l.Args = append(l.Args, args...)
		}
	}
	add(settings.File != "" || a.flags.Config != "", "--config", cmp.Or(settings.File, os.DevNull))
	add(a.flags.Host != "", "--host", a.flags.Host)
	add(a.flags.Procfs != "", "--procfs", settings.Procfs)
	add(a.flags.Sysfs != "", "--sysfs", settings.Sysfs)
	add(a.options.Toolsets != nil, "--toolsets", strings.Join(a.options.Toolsets, ","))
	// The core has neither the sealed tools nor any with a dot in its name.
	add(a.options.Toolsets == nil && !a.options.Sealed && !a.options.DottedNames, "--toolsets", catalog.CoreToolset)
	add(a.flags.Bypass, "--bypass-permissions")
	add(a.role != "", "--role", a.role)
	add(a.agent != "", "--agent", a.agent)
	add(a.options.Sealed, "--sealed")
	add(a.options.DottedNames, "--dotted-names")
	for _, file := range []config.Evidence{settings.Release, settings.Docker, settings.Logs} {
		if a.Getenv(file.Variable) != "" {
			l.Env[file.Variable] = file.Path
		}
	}
	if host := a.Getenv(config.HostVariable); host != "" {
		l.Env[config.HostVariable] = host
	}
	l.needsAgent = a.Getenv("SSH_AUTH_SOCK") != "" && slices.ContainsFunc(settings.Hosts, config.Host.Remote)
	l.Command, err = os.Executable()
	return l, err
}

// launchRelay returns how a client has to start a Guardian that relays to the server of --connect.
func (a *app) launchRelay() (l launch, err error) {
	l = launch{Args: []string{"mcp", "--toolsets", catalog.CoreToolset, "--connect", a.remote.Base}, Env: map[string]string{}}
	if a.connect.plain {
		l.Args = append(l.Args, "--plain-http")
	}
	if a.connect.tokenFile == "" {
		l.Env[tokenVariable] = a.remote.Token
	} else if file, err := filepath.Abs(a.connect.tokenFile); err == nil {
		l.Args = append(l.Args, "--token-file", file)
	}
	l.Command, err = os.Executable()
	return l, err
}

// asJSON returns a function that prints a launch as JSON, under a client's section.
func asJSON(section, transport string) func(*app, launch) error {
	return func(a *app, l launch) error {
		l.Type = transport
		if l.needsAgent {
			l.Env[agentVariable] = "${env:" + agentVariable + "}"
		}
		return printJSON(a.Stdout, map[string]map[string]launch{section: {"guardian": l}})
	}
}

// printClaudeDesktop prints the settings for Claude Desktop, which has no way to pass on a variable.
func (a *app) printClaudeDesktop(l launch) error {
	if l.needsAgent {
		fmt.Fprintln(a.Stderr, "The app does not pass on your SSH agent. Set IdentityAgent or IdentityFile for the host in your ssh_config.")
	}
	l.needsAgent = false
	return asJSON("mcpServers", "")(a, l)
}

// printClaudeCommand prints the command for Claude Code. It leaves the SSH agent out, since Claude Code passes on its whole
// environment.
func (a *app) printClaudeCommand(l launch) error {
	// The name comes before --env, which would take it for one more value.
	words := []string{"claude", "mcp", "add", "--transport", "stdio", "--scope", "user", "guardian"}
	for _, name := range slices.Sorted(maps.Keys(l.Env)) {
		words = append(words, "--env", name+"="+l.Env[name])
	}
	words = slices.Concat(words, []string{"--", l.Command}, l.Args)
	_, err := fmt.Fprintln(a.Stdout, joinEach(words, next.ShellWord, " "))
	return err
}

func (a *app) printCodexTable(l launch) error {
	quote := func(s string) string { // a JSON string is a TOML string too
		quoted, _ := jsontext.AppendQuote(nil, s)
		return string(quoted)
	}
	table := fmt.Sprintf("[mcp_servers.guardian]\ncommand = %s\nargs = [%s]\n", quote(l.Command), joinEach(l.Args, quote, ", "))
	if len(l.Env) > 0 {
		pair := func(name string) string { return name + " = " + quote(l.Env[name]) }
		table += fmt.Sprintf("env = { %s }\n", joinEach(slices.Sorted(maps.Keys(l.Env)), pair, ", "))
	}
	if l.needsAgent {
		table += fmt.Sprintf("env_vars = [%s]\n", quote(agentVariable))
	}
	_, err := fmt.Fprint(a.Stdout, table)
	return err
}

func joinEach(items []string, spell func(string) string, separator string) string {
	spelled := make([]string, len(items))
	for i, item := range items {
		spelled[i] = spell(item)
	}
	return strings.Join(spelled, separator)
}
