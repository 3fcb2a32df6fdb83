package proxy

import (
	"strconv"

	"guardian/gen/limit"
)

// A Directive is one statement of a config, with the block that it opens.
type Directive struct {
	Name  string
	Args  []string
	Block []Directive
	File  string
	Line  int
}

// Arg returns an argument, or "" if there are too few.
func (d Directive) Arg(i int) string {
	if i < 0 || i >= len(d.Args) {
		return ""
	}
	return d.Args[i]
}

// Words returns the name and the arguments.
func (d Directive) Words() []string {
	return append([]string{d.Name}, d.Args...)
}

// Source returns the directive's place as FILE:LINE.
func (d Directive) Source() string {
	return d.File + ":" + strconv.Itoa(d.Line)
}

// Find returns the last directive with a name in the block, or an empty directive if there is none.
func (d Directive) Find(name string) (last Directive) {
	for _, inner := range d.Block {
		if inner.Name == name {
			last = inner
		}
	}
	return last
}

// Has reports whether the block has a directive with a name.
func (d Directive) Has(name string) bool {
	return d.Find(name).Name != ""
}

// A Tree collects the directives of one file as a parser meets them. It accepts any input, and only notes that a file is malformed.
type Tree struct {
	File      string
	Malformed bool // the proxy would refuse the file
	top       []Directive
	open      []Directive
	tooDeep   int // how many open blocks are beyond limit.ProxyBlockDepth
}

// Add appends a directive to the innermost open block.
func (t *Tree) Add(words []string, line int) {
	if len(words) > 0 && t.tooDeep == 0 {
		t.attach(t.directive(words, line))
	}
}

// Open starts a block. It may have no words.
func (t *Tree) Open(words []string, line int) {
	if len(t.open) == limit.ProxyBlockDepth {
		t.tooDeep++
		t.Malformed = true
		return
	}
	t.open = append(t.open, t.directive(words, line))
}

// Close ends the innermost open block.
func (t *Tree) Close() {
	switch {
	case t.tooDeep > 0:
		t.tooDeep--
	case len(t.open) == 0:
		t.Malformed = true
	default:
		closed := t.open[len(t.open)-1]
		t.open = t.open[:len(t.open)-1]
		if closed.Block == nil {
			closed.Block = []Directive{}
		}
		t.attach(closed)
	}
}

// Finish closes what was left open, and returns the directives at the top of the file.
func (t *Tree) Finish() []Directive {
	for len(t.open) > 0 {
		t.Malformed = true
		t.Close()
	}
	return t.top
}

func (t *Tree) directive(words []string, line int) Directive {
	d := Directive{File: t.File, Line: line}
	if len(words) > 0 {
		d.Name = words[0]
		d.Args = words[1:]
	}
	return d
}

func (t *Tree) attach(d Directive) {
	if len(t.open) == 0 {
		t.top = append(t.top, d)
		return
	}
	parent := &t.open[len(t.open)-1]
	parent.Block = append(parent.Block, d)
}
