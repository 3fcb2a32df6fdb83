// Command flags writes the reference page of Guardian's commands and flags, from their definitions in internal/cli.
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

Every command and flag, as ` + "`--help`" + ` gives them. The manual has their [exit codes](../install.md#exit-codes).

## Every command

`

func main() {
	if len(os.Args) != 2 {
		fmt.Fprintln(os.Stderr, "usage: flags PAGE")
		os.Exit(2)
	}
	root := cli.Commands()
	page := bytes.NewBufferString(head)
	writeFlags(page, root.PersistentFlags())
	writeCommands(page, root)
	if err := os.WriteFile(os.Args[1], append(bytes.TrimSpace(page.Bytes()), '\n'), 0o644); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// escapeMarkdown keeps help text from being read as a table's border, HTML or emphasis.
var escapeMarkdown = strings.NewReplacer("|", `\|`, "<", `\<`, "*", `\*`).Replace

// writeCommands writes a section for each command below a parent, at any depth.
func writeCommands(page *bytes.Buffer, parent *cobra.Command) {
	for _, command := range parent.Commands() {
		if !command.IsAvailableCommand() {
			continue
		}
		description := strings.TrimSpace(cmp.Or(command.Long, command.Short+"."))
		fmt.Fprintf(page, "## %s\n\n%s\n\n", command.CommandPath(), escapeMarkdown(description))
		if command.Runnable() {
			examples := strings.ReplaceAll("\n"+command.Example, "\n  ", "\n")
			fmt.Fprintf(page, "```text\n%s\n```\n\n", strings.TrimSpace(command.UseLine()+"\n"+examples))
		}
		writeFlags(page, command.LocalFlags())
		writeCommands(page, command)
	}
}

// writeFlags writes a table of the flags that are not hidden, or nothing if there are none.
func writeFlags(page *bytes.Buffer, flags *pflag.FlagSet) {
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
		fmt.Fprintf(page, "| `%s` | %s |\n", name, escapeMarkdown(usage))
	})
	page.WriteString("\n")
}
