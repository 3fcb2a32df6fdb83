package loop

import (
	"bytes"

	"guardian/gen/limit"
)

// An effect is what a call seems to do, going by its name. Whatever is not known to be harmless changes things.
type effect uint8

const (
	thinks effect = iota // notes to itself
	pauses               // sleeps
	reads
	moves // steps from wherever it is, as scrolling does, so that the same call is another act
	changes
	creates // makes one more of something each time
)

// A call is what is kept of a tool's name and arguments.
type call struct {
	id     uint64 // equal for the same call
	family uint64 // the tool, and for a shell the program
	name   name
	effect effect
	gist
}

// read fills in a call from a tool's name and arguments.
func (c *call) read(tool string, arguments []byte) {
	c.name = nameOf(tool)
	c.family = hashBytes(0, []byte(tool))
	c.id = c.family
	c.readTool([]byte(tool[:min(len(tool), limit.LoopComparedTextBytes)]))
	c.id = mix(c.id, c.readArguments(arguments))
}

// readTool takes the effect and the topic from the words of a tool's name.
func (c *call) readTool(tool []byte) {
	c.effect = changes
	found := false
	for word := range nameParts(tool) {
		e, known := vocabulary().effects[hashWord(word)]
		// A name leads with its verb, if it has one. Only a verb that changes things outranks a leading noun.
		if known && (!found || e >= changes && !c.asks) {
			c.effect, found = e, true
		}
		switch t := termOf(word); {
		case t.role == asking:
			c.asks = c.asks || c.effect == reads
		case t.role != filler:
			c.topic |= 1<<(t.hash%64) | 1<<(t.hash>>6%64)
		}
	}
}

// nameParts splits snake_case, kebab-case and camelCase.
func nameParts(text []byte) func(func([]byte) bool) {
	return func(yield func([]byte) bool) {
		start := 0
		for i := 0; i <= len(text); i++ {
			gap := i == len(text) || text[i] < 0x80 && !isLetter(text[i]) && !isDigit(text[i])
			if !gap && (i == 0 || !isUpper(text[i]) || !isLower(text[i-1])) {
				continue
			}
			if i > start && !yield(text[start:i]) {
				return
			}
			start = i
			if gap {
				start++
			}
		}
	}
}

// readCommand takes the effect from a shell command or an SQL statement, since the tool's name says nothing of it.
func (c *call) readCommand(command []byte) {
	c.effect, c.asks = changes, false
	if len(command) > limit.LoopComparedTextBytes {
		return
	}
	most := pauses
	paused := false
	sql := isSQL(command)
	separates := func(r rune) bool { return r == ';' || !sql && (r == '|' || r == '&' || r == '\n') }
	for part := range bytes.FieldsFuncSeq(command, separates) {
		e, program := commandEffect(part)
		most = max(most, e)
		paused = paused || e == pauses
		c.family = mix(c.family, program)
	}
	if most == pauses && !paused || !sql && bytes.Contains(command, []byte(" >")) {
		return
	}
	c.effect = most
}

// commandEffect returns what a command does, going by its program or by the subcommand of one that has them, and a hash of that
// name.
func commandEffect(command []byte) (e effect, program uint64) {
	words := vocabulary()
	for word := range bytes.FieldsSeq(command) {
		h := hashWord(word)
		switch {
		case word[0] == '-' || len(word) == 1 && isDigit(word[0]) || string(word) == "sudo":
		case program == 0 && words.suites[h]:
			program = h
		case program == 0:
			if e, known := words.programs[h]; known {
				return e, h
			}
			return changes, h
		default:
			if e, known := words.effects[h]; known && e == reads {
				return reads, mix(program, h)
			}
			return changes, mix(program, h)
		}
	}
	if program != 0 {
		return changes, program
	}
	return thinks, 0
}

// isSQL reports whether a text is an SQL statement. Unless its first keyword is in capitals it needs a second, since a question may
// well begin with "update" or "select".
func isSQL(text []byte) bool {
	words := vocabulary()
	first := true
	for word := range bytes.FieldsSeq(text[:min(len(text), limit.LoopComparedTextBytes)]) {
		h := hashWord(word)
		switch {
		case first && !words.statements[h]:
			return false
		case first && isUpper(word[len(word)-1]), !first && words.clauses[h]:
			return true
		}
		first = false
	}
	return false
}
