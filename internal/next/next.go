// Package next makes the next steps that findings suggest: a call of a tool, or a command for a person.
package next

import (
	"strings"

	"guardian/gen"
)

// Call returns a step that calls a tool with arguments.
func Call(tool string, arguments gen.NextStepArguments) gen.NextStep {
	return gen.NextStep{Tool: &tool, Arguments: &arguments}
}

// Tool returns a step that calls a tool without arguments.
func Tool(tool string) gen.NextStep { return gen.NextStep{Tool: &tool} }

// Command returns a step that is a command for a person. It quotes the operands, which are names from the host.
func Command(fixed string, operands ...string) gen.NextStep {
	for _, operand := range operands {
		if strings.HasPrefix(operand, "-") {
			fixed += " --"
		}
		fixed += " " + ShellWord(operand)
	}
	return gen.NextStep{Command: &fixed}
}

// ShellWord quotes text so that a POSIX shell reads it as one word.
func ShellWord(text string) string {
	if text != "" && strings.Trim(strings.ToLower(text), "abcdefghijklmnopqrstuvwxyz0123456789_@%+=:,./-") == "" {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
