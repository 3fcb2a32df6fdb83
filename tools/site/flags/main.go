// Command flags writes the page of every command and flag, from the command line itself.
package main

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"guardian/internal/cli"
)

const head = `<!-- Generated from internal/cli.
Edit the command, then run go generate ./... -->

# Flags

Every command and flag, as ` + "`--help`" + ` gives them. [Commands](commands.md) has their exit codes.

## Every command

`

func main() {
	if len(os.Args) != 2 {
		fmt.Fprintln(os.Stderr, "usage: flags PAGE")
		os.Exit(2)
	}
	page, root := bytes.NewBufferString(head), cli.Commands()
	table(page, root.PersistentFlags())
	sections(page, root)
	if err := os.WriteFile(os.Args[1], append(bytes.TrimSpace(page.Bytes()), '\n'), 0o644); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

var prose = strings.NewReplacer("|", `\|`, "<", `\<`, "*", `\*`)

func sections(page *bytes.Buffer, parent *cobra.Command) {
	for _, command := range parent.Commands() {
		if !command.IsAvailableCommand() {
			continue
		}
		fmt.Fprintf(page, "## %s\n\n%s\n\n", command.CommandPath(), prose.Replace(strings.TrimSpace(cmp.Or(command.Long, command.Short+"."))))
		if command.Runnable() {
			examples := strings.ReplaceAll("\n"+command.Example, "\n  ", "\n")
			fmt.Fprintf(page, "```text\n%s\n```\n\n", strings.TrimSpace(command.UseLine()+"\n"+examples))
		}
		table(page, command.LocalFlags())
		sections(page, command)
	}
}

func table(page *bytes.Buffer, flags *pflag.FlagSet) {
	if !flags.HasAvailableFlags() {
		return
	}
	page.WriteString("| Flag | Effect |\n|---|---|\n")
	flags.VisitAll(func(flag *pflag.Flag) {
		if flag.Hidden {
			return
		}
		value, usage := pflag.UnquoteUsage(flag)
		name := strings.TrimSpace("--" + flag.Name + " " + strings.ToUpper(value))
		if flag.Shorthand != "" {
			name = "-" + flag.Shorthand + ", " + name
		}
		if !slices.Contains([]string{"", "false", "0", "0s", "[]"}, flag.DefValue) {
			usage += " (default " + flag.DefValue + ")"
		}
		fmt.Fprintf(page, "| `%s` | %s |\n", name, prose.Replace(usage))
	})
	page.WriteString("\n")
}
