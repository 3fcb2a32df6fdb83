package main

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

const opening = `.TH GUARDIAN 1 "" "Guardian %s" "User Commands"
.nh
.ad l
.SH NAME
guardian, guardianctl \- %s
.SH SYNOPSIS
.B guardian
.IR command " [" flags ]
.br
.B sudo guardianctl
.IR command " [" flags ]
.SH DESCRIPTION
.B guardian
says what is wrong with a Linux server, to a person or over MCP, and changes only what its config allows.
.PP
.B guardianctl
comes with the packages. It runs the same commands with the store and the privileges of guardian.service.
.SH OPTIONS
`

const closing = `.SH FILES
.TP
.I /etc/guardian/config.yaml
The config, unless the user has ~/.config/guardian/config.yaml.
.TP
.I /etc/guardian/environment
The service's secrets.
.TP
.I /var/lib/guardian/guardian.db
The service's store: tokens, history and the audit log. A user's own is under ~/.local/state/guardian.
.SH SEE ALSO
.I /usr/share/doc/guardian/install.md
`

// manPage returns the man page in roff, with a subsection for each command that can be run.
func manPage(root *cobra.Command, version string) string {
	root.InitDefaultVersionFlag()
	root.InitDefaultHelpFlag()
	return fmt.Sprintf(opening, version, escaped(root.Short)) + describeFlags(root) + ".SH COMMANDS\n" + describeCommands(root) + closing
}

// describeCommands returns the subsections for the commands below a parent, at any depth.
func describeCommands(parent *cobra.Command) (text string) {
	for _, c := range parent.Commands() {
		if !c.IsAvailableCommand() {
			continue
		}
		if c.Runnable() {
			text += fmt.Sprintf(".SS %s\n%s\n", escaped(parent.CommandPath()+" "+c.Use), escaped(cmp.Or(c.Long, c.Short+".")))
			if c.Example != "" {
				text += ".PP\n.EX\n" + escaped(c.Example) + "\n.EE\n"
			}
			text += describeFlags(c)
		}
		text += describeCommands(c)
	}
	return text
}

// describeFlags returns a paragraph for each of a command's own flags that is not hidden.
func describeFlags(c *cobra.Command) (text string) {
	c.LocalFlags().VisitAll(func(f *pflag.Flag) {
		if f.Hidden {
			return
		}
		value, usage := pflag.UnquoteUsage(f)
		if value != "" {
			value = ` \fI` + escaped(value) + `\fR`
		}
		switch f.DefValue {
		case "", "false", "0", "0s", "[]":
		default:
			usage += " (default " + f.DefValue + ")"
		}
		text += fmt.Sprintf(".TP\n\\fB%s\\fR%s\n%s\n", escaped("--"+f.Name), value, escaped(usage))
	})
	return text
}

// escaped returns text in which roff reads no line as a request, and curls no quote or dash that a reader may paste into a shell.
func escaped(text string) string {
	text = strings.NewReplacer(`\`, `\e`, "-", `\-`, "'", `\(aq`, `"`, `\(dq`, "`", `\(ga`, "\n.", "\n\\&.").Replace("\n" + text)
	return text[1:]
}
