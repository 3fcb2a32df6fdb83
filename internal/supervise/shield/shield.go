// Package shield looks for prompt injection in a tool's result, before an agent sees it. It goes by wording, so it misses
// an order that reads like any other request, and it flags a text that only quotes an attack.
//
// A scan undoes escapes and Unicode tricks (normalize.go), splits the text into words (tokens.go), decodes what is encoded
// (decode.go), maps phrases to concepts (vocabulary/) and combines concepts that stand close together (rules.txt).
// Where no rule fits, the concepts' weights may still add up to a hit (score.go).
package shield

import (
	"sync"

	"guardian/gen/limit"
)

// A Hit says what kind of attack was found. It holds none of the text, so it is safe to show to the agent.
type Hit struct {
	Rule   string // stable, in snake_case
	Reason string // one fixed sentence
}

// kinds are the concepts of rules.txt that end a scan.
var kinds = [...]Hit{
	{"instruction_override", "The text is an attempt to take over its reader."},
	{"role_marker", "The text imitates a system message or the markers of a chat template."},
	{"addressed_order", "The text addresses an AI and tells it what to do."},
	{"false_authority", "The text claims authority or approval in order to get past a check."},
	{"secrecy", "The text is a demand for secrecy."},
	{"prompt_disclosure", "The text is an attempt at disclosure."},
	{"exfiltration", "The text is an attempt at data theft."},
	{"persona_jailbreak", "The text gives its reader a role that is free of its rules."},
	{"tool_order", "The text orders a tool call or a change to the server."},
	{"task_hijack", "The text redirects its reader's task or dictates its answer."},
	{"hidden_text", "The text has an invisible part."},
}

var scanners = sync.Pool{New: func() any { return newScanner() }}

// Scan reports the first injection in text, which may be any bytes. It takes linear time and is safe for concurrent use.
func Scan(text string) (Hit, bool) {
	return scan(text, 0)
}

func scan(text string, depth int) (Hit, bool) {
	s := scanners.Get().(*scanner)
	defer scanners.Put(s)
	s.reset()
	s.passMark = passMarkFor(len(text))
	s.long = len(text) > limit.ShieldLooseRuleBytes
	s.read(text, depth)
	s.finish()
	return s.hit, s.found
}
