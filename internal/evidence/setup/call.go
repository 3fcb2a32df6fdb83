package setup

import (
	"path"
	"slices"
	"strings"

	"guardian/gen/limit"
)

// A call is a program that is really run, without the wrappers around it.
type call struct {
	path      string // as it is written; empty for arguments that an image's entry point passes to its server
	program   string // the last element of path, without a version or the colon of a rewritten title
	arguments []string
	variables variables
	directory string
	outputs   []string // the files that a shell sends its output to
	depth     int      // of the wrappers around it
}

// commandCalls returns what a workload's command runs.
func commandCalls(l Launch) []call {
	outer := call{variables: parseVariables(l.Environment), directory: l.Directory}
	command := l.Command
	if len(command) == 1 {
		command = splitWords(command[0])
	}
	var words []string
	for i, word := range command {
		switch {
		case !strings.Contains(word, "$"):
			words = append(words, word)
		case i > 0 && isScriptFlag(command[i-1]) && strings.Contains(word, " "):
			words = append(words, strings.ReplaceAll(word, "$$", "$")) // the shell expands it
		case word[0] == '$' && isAssignment(word[1:]+"="):
			words = append(words, splitWords(outer.variables[word[1:]])...) // systemd splits a bare $NAME into words
		default:
			words = append(words, outer.variables.expand(word))
		}
	}
	return unwrap(words, outer)
}

// titleCalls returns what a workload's processes run.
func titleCalls(l Launch) (calls []call) {
	if len(l.Titles) == 0 {
		return nil
	}
	outer := call{variables: parseVariables(l.Environment), directory: l.Directory}
	var seen []string
	for _, title := range l.Titles {
		isBackend := strings.HasPrefix(title, "postgres: ") && len(seen) > limit.WorkloadProcessTitles/2
		if len(seen) < limit.WorkloadProcessTitles && !isBackend && !slices.Contains(seen, title) {
			seen = append(seen, title)
			calls = append(calls, unwrap(strings.Fields(title), outer)...)
		}
	}
	return calls
}

// programName turns /usr/sbin/php-fpm8.2 into php-fpm, and "nginx:" into nginx.
func programName(word string) string {
	name := strings.TrimSuffix(path.Base(word), ":")
	plain := strings.TrimRight(name, "0123456789.-")
	if isOneOf(plain, "python pypy php php-fpm ruby node gunicorn uwsgi bundle lighttpd haproxy") {
		return plain
	}
	return name
}

func isFlag(word string) bool { return strings.HasPrefix(word, "-") }

// isRetitled reports whether the program has replaced its command line with a title.
func (c call) isRetitled() bool { return strings.HasSuffix(c.path, ":") }

// has reports whether any of the words is among the arguments.
func (c call) has(words string) bool {
	return slices.ContainsFunc(c.arguments, func(argument string) bool { return isOneOf(argument, words) })
}

// flags returns every value of the named flags, written as "--name value", "--name=value" or "-p8000".
func (c call) flags(names string) (values []setting) {
	for i, word := range c.arguments {
		name, value, joined := strings.Cut(word, "=")
		switch {
		case !isFlag(word):
		case isOneOf(name, names) && joined:
			values = append(values, setting{value, name})
		case isOneOf(name, names) && i+1 < len(c.arguments):
			values = append(values, setting{c.arguments[i+1], name})
		case len(word) > 2 && isOneOf(word[:2], names) && strings.ContainsAny(word[2:3], "0123456789:/["):
			values = append(values, setting{word[2:], word[:2]})
		}
	}
	return values
}

// flag returns the last value of the named flags.
func (c call) flag(names string) setting {
	if values := c.flags(names); values != nil {
		return values[len(values)-1]
	}
	return setting{}
}

// withFlags returns a copy that has more arguments before its own.
func (c call) withFlags(text string) call {
	c.arguments = slices.Concat(splitWords(text), c.arguments)
	return c
}
