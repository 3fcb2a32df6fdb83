// Package proxy holds what the readers of proxy configs share. Each reader is a package below it that reads and never judges.
package proxy

import (
	"path"
	"slices"
	"strings"

	"github.com/google/shlex"
)

// A Launch is how a proxy is started.
type Launch struct {
	Command     []string // a process's arguments or title, a unit's ExecStart, or a container's entrypoint and command
	Environment []string // NAME=value
	Directory   string   // the working directory
}

// Variable looks up an environment variable. Of several with one name, the last counts.
func (l Launch) Variable(name string) (value string, found bool) {
	for _, entry := range slices.Backward(l.Environment) {
		if key, value, _ := strings.Cut(entry, "="); key == name {
			return value, true
		}
	}
	return "", false
}

// Absolute resolves a path against the working directory.
func (l Launch) Absolute(name string) string {
	return Absolute(l.Directory, name)
}

// Arguments returns the words after the program's name, without the shells and entrypoint scripts around it. The program is the word
// whose file name starts with one of programs. If there is none, every word is an argument.
func (l Launch) Arguments(programs ...string) Arguments {
	words := l.Command
	if len(words) > 0 && strings.TrimSpace(strings.Join(words[1:], "")) == "" {
		words = splitWords(words[0])
	}
	if arguments, found := l.findProgram(words, programs); found {
		return arguments
	}
	return l.expandUnitVariables(words)
}

// findProgram returns the arguments of a program in a command, or in the script of a shell in that command. Of several commands in a
// script the last counts, since earlier ones only test or prepare.
func (l Launch) findProgram(words, programs []string) (arguments Arguments, found bool) {
	for i, word := range words {
		isFlagValue := i > 0 && strings.HasPrefix(words[i-1], "-") && words[i-1] != "--"
		if isProgram(word, programs) && !isFlagValue {
			return l.expandUnitVariables(words[i+1:]), true
		}
		if i+2 >= len(words) || !strings.HasSuffix(word, "sh") || !isScriptFlag(words[i+1]) {
			continue
		}
		commands := splitCommands(words[i+2])
		for _, command := range slices.Backward(commands) {
			arguments, found = l.findProgram(splitWords(command), programs)
			if found && !slices.Contains(arguments, "reload") {
				return arguments, true
			}
		}
		return nil, true
	}
	return nil, false
}

func isProgram(word string, programs []string) bool {
	name := path.Base(word)
	if strings.HasPrefix(word, "-") || strings.ContainsAny(name, "=. ") {
		return false
	}
	return slices.ContainsFunc(programs, func(program string) bool { return strings.HasPrefix(name, program) })
}

// isScriptFlag reports whether a word is a shell's -c, or a group of flags that ends in it.
func isScriptFlag(word string) bool {
	return strings.HasPrefix(word, "-") && strings.HasSuffix(word, "c")
}

// splitCommands cuts a shell script at the separators that are outside quotes.
func splitCommands(script string) []string {
	var quote rune
	return strings.Split(strings.Map(func(r rune) rune {
		switch {
		case r == quote:
			quote = 0
		case quote != 0:
		case r == '"' || r == '\'':
			quote = r
		case strings.ContainsRune(";&|\n", r):
			return 0
		}
		return r
	}, strings.ReplaceAll(script, "\\\n", " ")), "\x00")
}

func splitWords(command string) []string {
	words, err := shlex.Split(command)
	if err != nil {
		return strings.Fields(command)
	}
	return words
}

// expandUnitVariables does what systemd does to ExecStart: $NAME gives several words, and ${NAME} a part of one.
func (l Launch) expandUnitVariables(words []string) (expanded Arguments) {
	for _, word := range words {
		if name, isVariable := strings.CutPrefix(word, "$"); isVariable {
			if value, found := l.Variable(name); found {
				expanded = append(expanded, strings.Fields(value)...)
				continue
			}
		}
		expanded = append(expanded, Expand(word, l.Variable))
	}
	return expanded
}
