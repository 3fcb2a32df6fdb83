package setup

import (
	"path"
	"slices"
	"strings"

	"guardian/gen/limit"
)

// A wrapper is a program, such as env or sudo, that runs the command which follows its own flags and operands.
type wrapper struct {
	names      string
	valueFlags string // those that take the next word
	operands   int
	verb       string // the first operand, if it wraps only with that one
}

var wrappers = []wrapper{
	{names: "exec command nohup setsid tini tini-static docker-init dumb-init catatonit npx bunx authbind with-contenv busybox"},
	{names: "newrelic-admin", operands: 1},
	{names: "ddtrace-run opentelemetry-instrument cross-env"},
	{names: "env", valueFlags: "-u --unset -C --chdir"},
	{names: "dotenv", valueFlags: "-e -f"},
	{names: "nice ionice stdbuf", valueFlags: "-n -c -i -o -e"},
	{names: "setpriv", valueFlags: "--reuid --regid --ruid --rgid --euid --egid --groups --inh-caps --ambient-caps --bounding-set"},
	{names: "sudo doas runuser chpst", valueFlags: "-u -g -U --user --group"},
	{names: "gosu su-exec s6-setuidgid setuidgid taskset chrt", operands: 1},
	{names: "timeout flock", valueFlags: "-s -k -w", operands: 1},
	{names: "bundle rbenv pyenv asdf", verb: "exec", operands: 1},
	{names: "poetry pipenv uv pdm rye conda", verb: "run", valueFlags: "-n -p --project --directory --with --env-file", operands: 1},
}

// inner returns the command that a wrapper runs.
func (w wrapper) inner(arguments []string) []string {
	operands := w.operands
	for i := 0; i < len(arguments); i++ {
		switch {
		case isOneOf(arguments[i], w.valueFlags):
			i++
		case isFlag(arguments[i]):
		case operands == 0:
			return arguments[i:]
		case w.verb != "" && arguments[i] != w.verb:
			return nil
		default:
			operands--
		}
	}
	return nil
}

// unwrap returns the programs that a command runs. The outer call has the variables and the directory that they get.
func unwrap(words []string, outer call) []call {
	c := outer
	for len(words) > 0 && isAssignment(words[0]) {
		c.variables = c.variables.with(words[0])
		words = words[1:]
	}
	c.depth++
	if len(words) == 0 || c.depth > limit.WorkloadWrapperDepth {
		return nil
	}
	if isFlag(words[0]) {
		c.path = ""
		c.program = ""
		c.arguments = words
		return []call{c}
	}
	c.path = words[0]
	c.program = programName(words[0])
	c.arguments = words[1:]
	switch {
	case isOneOf(c.program, "sh bash dash ash zsh su"):
		return c.unwrapShell()
	case containsAny(c.program, "entrypoint wait-for"):
		return append([]call{c}, unwrap(c.afterEntrypoint(), c)...)
	case isOneOf(c.program, interpreters):
		return c.unwrapInterpreter()
	}
	for _, w := range wrappers {
		if isOneOf(c.program, w.names) && (c.program != "busybox" || !c.has("httpd")) {
			if inner := w.inner(c.arguments); inner != nil {
				return unwrap(inner, c)
			}
		}
	}
	return []call{c}
}

// afterEntrypoint returns the command that an entrypoint or wait-for script goes on to run.
func (c call) afterEntrypoint() []string {
	if i := slices.Index(c.arguments, "--"); i >= 0 {
		return c.arguments[i+1:]
	}
	if strings.Contains(c.program, "wait-for") {
		return nil
	}
	return c.arguments
}

// isScriptFlag reports whether a word is a shell's -c, alone or in a group such as -ec.
func isScriptFlag(word string) bool {
	return isFlag(word) && !strings.HasPrefix(word, "--") && strings.Contains(word, "c") && len(word) < 7
}

// unwrapShell returns what a shell runs: the script after -c, or a script file.
func (c call) unwrapShell() []call {
	for i := 0; i < len(c.arguments); i++ {
		word := c.arguments[i]
		rest := c.arguments[i+1:]
		switch {
		case isScriptFlag(word) && len(rest) > 0 && strings.ContainsAny(rest[0], " \n"):
			return scriptCalls(rest[0], c)
		case isScriptFlag(word): // a title has lost the quotes around the script
			return scriptCalls(strings.Join(rest, " "), c)
		case isFlag(word) && strings.HasSuffix(word, "o"):
			i++
		case !isFlag(word) && c.program != "su":
			return unwrap(c.arguments[i:], c)
		}
	}
	return []call{c}
}

const interpreters = "python pypy ruby node nodejs php perl bun deno tsx ts-node nodemon"

// unwrapInterpreter makes the script or module the program, as in python3 /usr/bin/gunicorn and python -m uvicorn.
func (c call) unwrapInterpreter() []call {
	for i := 0; i < len(c.arguments); i++ {
		switch word := c.arguments[i]; {
		case word == "-c" && c.program != "php", isOneOf(word, "-e --eval"), c.program == "php" && isOneOf(word, "-S -r"):
			return []call{c}
		case isOneOf(word, "-W -X -I -d -c -r -t --require --import --loader --env-file"):
			i++
		case isFlag(word), word == "run" && isOneOf(c.program, "bun deno"):
		default:
			if isOneOf(c.program, "node nodejs") && path.Ext(word) == "" && !path.IsAbs(word) && !strings.Contains(word, "bin/") {
				word += ".js"
			}
			return unwrap(append([]string{word}, c.arguments[i+1:]...), c)
		}
	}
	return []call{c}
}
