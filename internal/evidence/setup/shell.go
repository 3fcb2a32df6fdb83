package setup

import (
	"slices"
	"strings"

	"github.com/google/shlex"

	"guardian/gen/limit"
)

// statements splits a shell script into simple commands, which keep their quotes. Comments are left out.
func statements(script string) (all []string) {
	script = strings.NewReplacer("\\\r\n", " ", "\\\n", " ", "\r", "").Replace(script) + "\n"
	var quote byte
	start := 0
	for i := 0; i < len(script) && len(all) < limit.WorkloadScriptStatements; i++ {
		switch char := script[i]; {
		case char == '\\' && quote != '\'':
			i++
		case quote != 0:
			if char == quote {
				quote = 0
			}
		case char == '"' || char == '\'' || char == '`':
			quote = char
		case char == '#' && (i == start || script[i-1] == ' ' || script[i-1] == '\t'):
			all = append(all, script[start:i])
			i += strings.IndexByte(script[i:], '\n')
			start = i + 1
		case endsStatement(script, i):
			all = append(all, script[start:i])
			start = i + 1
		}
	}
	return slices.DeleteFunc(all, func(statement string) bool { return strings.TrimSpace(statement) == "" })
}

// endsStatement reports whether the byte at an index is an operator that ends a statement. The & in 2>&1 and &>file is none.
func endsStatement(script string, i int) bool {
	if script[i] == '&' {
		return !strings.HasSuffix(script[:i], ">") && !strings.HasPrefix(script[i+1:], ">")
	}
	return script[i] == ';' || script[i] == '|' || script[i] == '\n'
}

// splitWords splits as a shell does, or else at spaces.
func splitWords(text string) []string {
	if strings.ContainsAny(text, `"'\`) {
		if words, err := shlex.Split(text); err == nil {
			return words
		}
	}
	return strings.Fields(text)
}

// cutRedirects separates a command from the files that its output goes to.
func cutRedirects(words []string) (command, outputs []string) {
	for i := 0; i < len(words); i++ {
		operator := strings.TrimLeft(words[i], "12&")
		if !strings.HasPrefix(operator, ">") {
			command = append(command, words[i])
			continue
		}
		output := strings.TrimLeft(operator, ">")
		if output == "" && i+1 < len(words) {
			i++
			output = words[i]
		}
		if !strings.HasPrefix(output, "&") {
			outputs = append(outputs, output)
		}
	}
	return command, outputs
}

// scriptCalls returns what a shell script runs. It follows cd and assignments, and takes every branch.
func scriptCalls(script string, shell call) (calls []call) {
	for _, statement := range statements(script) {
		words, outputs := cutRedirects(splitWords(shell.variables.expand(statement)))
		for len(words) > 0 && isOneOf(words[0], "if then else elif do while until ! { ( export readonly local") {
			words = words[1:]
		}
		switch {
		case len(words) == 0 || len(words) == 1 && words[0] == "exec":
			shell.outputs = slices.Concat(shell.outputs, outputs)
		case isOneOf(words[0], "fi done esac } ) set for case . source umask ulimit trap [ [[ test"):
		case words[0] == "cd" && len(words) > 1:
			if !strings.ContainsAny(words[1], "$`"+unknown) {
				shell.directory = within(shell.directory, words[1])
			}
		case isAssignment(words[0]) && isAssignment(words[len(words)-1]) && !slices.ContainsFunc(words, isFlag):
			shell.variables = parseVariables(words).over(shell.variables)
		default:
			next := shell
			next.outputs = slices.Concat(shell.outputs, outputs)
			calls = append(calls, unwrap(words, next)...)
		}
	}
	return calls
}
