package shield

import (
	"slices"
	"strings"
)

// This file is what tools/shield needs in order to fit the weights. Guardian itself does not use it.

// unweighted are the concepts that tell more about where a text came from than about what it says.
const unweighted = `edge stop line colon comma open close slash quote underscore at equals capital opening joint determiner
	to suspect machine_word`

// A Window is the set of concepts that the score adds up at one place in a text. It can be the key of a map.
type Window struct{ set conceptSet }

// Concepts returns the window's concepts in ascending order, as indexes into WindowReader.Names.
func (w Window) Concepts() []int {
	var concepts []int
	for c := range concept(maxConcepts) {
		if w.set.has(c) {
			concepts = append(concepts, int(c))
		}
	}
	return concepts
}

// A WindowReader lists the windows of texts. Unlike Scan, it reads on past a hit. It is not safe for concurrent use.
type WindowReader struct {
	// Names holds the name of each concept, as weights.txt spells it.
	Names []string

	scanner *scanner
}

// NewWindowReader returns a reader whose windows hold every concept that may have a weight.
func NewWindowReader() *WindowReader {
	g := *compiled()
	names := make([]string, maxConcepts)
	for name, c := range g.names {
		names[c] = name
		reaction := &g.reactions[c]
		reaction.weight = 0
		if reaction.hit == nil && !strings.Contains(name, " ") && !slices.Contains(strings.Fields(unweighted), name) {
			reaction.weight = 1
		}
		if name != "hidden_text" {
			reaction.hit = nil
		}
	}
	return &WindowReader{Names: names, scanner: &scanner{matcher: matcher{grammar: &g}}}
}

// Read returns the distinct windows of a text.
func (r *WindowReader) Read(text string) map[Window]bool {
	windows := map[Window]bool{}
	s := r.scanner
	s.observe = func(window conceptSet) {
		windows[Window{window}] = true
		s.found = false
	}
	s.reset()
	s.read(text, 0)
	s.finish()
	return windows
}
