// Package cli is Guardian's command line.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime/debug"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"guardian/gen"
	"guardian/internal/catalog"
	"guardian/internal/config"
	"guardian/internal/crash"
	"guardian/internal/remote"
	"guardian/internal/toolset"
)

// A Process is everything that a command takes from its surroundings.
type Process struct {
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	Getenv         func(string) string
	Now            func() time.Time
}

// Exit codes of every command but check, which has those of a monitoring plugin.
const (
	exitFailure = 1
	exitUsage   = 2
)

// An exitError ends the program with a code, and with a message unless the command has said all there is to say.
type exitError struct {
	code int
	err  error
}

func (e exitError) Error() string { return fmt.Sprint(e.err) }

func usageError(err error) error { return exitError{exitUsage, err} }

// app holds the flags and the state of one run of the command line.
type app struct {
	Process
	flags       config.Flags
	options     catalog.Options
	sources     *toolset.Sources // once a command has asked for them
	role, agent string
	connect     connectFlags
	remote      *remote.Client // with --connect
	mayAct      bool           // some host's policy could allow an action
	started     bool           // the command line was understood
}

// Run runs a command line and returns its exit code.
func Run(ctx context.Context, args []string, process Process) int {
	a := &app{Process: process}
	root := a.rootCommand()
	root.SetArgs(args)
	command, err := root.ExecuteContextC(ctx)
	if a.sources != nil {
		a.sources.Close()
	}
	if err == nil {
		return 0
	}
	end := exitError{exitFailure, err}
	hasOwnCode := errors.As(err, &end)
	if !hasOwnCode && !a.started {
		end = exitError{exitUsage, fmt.Errorf("%w\nRun '%s --help' for usage", err, command.CommandPath())}
	}
	if end.err != nil {
		fmt.Fprintln(a.Stderr, "guardian:", end.err)
		if command.Name() == "check" { // 1 and 2 would be read as verdicts
			return levelUnknown.exitCode()
		}
	}
	return end.code
}

func (a *app) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:              "guardian",
		Short:            "Let an AI assistant look after a Linux server without a shell",
		Version:          version(),
		SilenceErrors:    true,
		SilenceUsage:     true,
		PersistentPreRun: func(*cobra.Command, []string) { a.started = true },
	}
	root.SetIn(a.Stdin)
	root.SetOut(a.Stdout)
	root.SetErr(a.Stderr)
	root.SetVersionTemplate("guardian {{.Version}}\n")

	flags := root.PersistentFlags()
	flags.StringVar(&a.flags.Config, "config", "", "read settings from this YAML or JSON `file`")
	flags.StringVar(&a.flags.Host, "host", "", "work on the configured host of this `name` (default the first)")
	flags.StringVar(&a.flags.Procfs, "procfs", "", "read procfs from this `directory` (default /proc)")
	flags.StringVar(&a.flags.Sysfs, "sysfs", "", "read sysfs from this `directory` (default /sys)")
	flags.BoolVar(&a.options.Sealed, "sealed", false, "read procfs, sysfs and the evidence files only: no socket, child process or write")
	flags.BoolVar(&a.options.DottedNames, "dotted-names", false, "list tools as engineering.vps.health, not engineering_vps_health")
	flags.StringSliceVar(&a.options.Toolsets, "toolsets", nil,
		"offer only the toolsets with these `names`; core is a short list for an assistant")
	flags.BoolVar(&a.flags.Bypass, "bypass-permissions", false, "allow every action without approval; it is still audited")
	flags.StringVar(&a.role, "role", "", "as `supervisor`, also offer the tools that control agents; never give that to one")
	// These fail only for a flag that does not exist.
	_ = root.MarkPersistentFlagDirname("procfs")
	_ = root.MarkPersistentFlagDirname("sysfs")
	_ = root.RegisterFlagCompletionFunc("toolsets", oneOf(catalog.ToolsetNames(gen.Tools)))

	root.AddCommand(a.doctorCommand(), a.releaseCommand(), a.serveCommand(), a.tokenCommand(), a.proxyCommand(), a.replayCommand())
	root.AddCommand(a.rootHelperCommand(), a.silenceCommand())
	for _, command := range []*cobra.Command{
		a.checkCommand(), a.mapCommand(), a.agentFlag(a.mcpCommand()), a.callCommand(), a.toolsCommand(), a.agentFlag(a.setupCommand()),
		a.pendingCommand(), a.approveCommand(), a.rejectCommand(), a.auditCommand(),
		a.postMortemCommand(), a.testAlertCommand(),
	} {
		root.AddCommand(a.withConnectFlags(command))
	}
	return root
}

// Commands returns the tree of commands, for a program that describes it and does not run it.
func Commands() *cobra.Command {
	root := new(app).rootCommand()
	root.InitDefaultCompletionCmd()
	root.InitDefaultVersionFlag()
	return root
}

// oneOf returns a shell completion that offers a fixed list.
func oneOf(choices []string) cobra.CompletionFunc {
	return cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp)
}

func (a *app) settings() (config.Settings, error) {
	settings, err := config.Load(a.flags, a.Getenv)
	if err != nil {
		return settings, usageError(err)
	}
	if a.options.Sealed && settings.Host.Remote() {
		return settings, usageError(fmt.Errorf("--sealed starts no program, so it cannot reach %s over SSH", settings.Host.Name))
	}
	return settings, nil
}

// sourcesFor makes the sources of a host, and keeps them so that Run can close them.
func (a *app) sourcesFor(settings config.Settings) toolset.Sources {
	a.sources = new(toolset.NewSources(settings, a.options.Sealed, a.Now))
	return *a.sources
}

// holdReserve makes the audit log's reserve while there is still room for it, if any action could run. It does so in the
// background, and returns the function that waits for that.
func (a *app) holdReserve() (wait func()) {
	var making sync.WaitGroup
	if g := a.sources.Gate; g != nil && a.mayAct {
		// doctor reports a reserve that cannot be made.
		making.Go(crash.Logged("making the reserve", func() { _ = g.Reserve(context.Background()) }))
	}
	return making.Wait
}

// packaged is set by the linker in make dist.
var packaged string

// version returns the package's version, or else the tag or commit that the Go toolchain stamped into the binary.
func version() string {
	if packaged != "" {
		return packaged
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "v0.0.0-dev"
}
