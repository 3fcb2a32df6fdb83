package proxy

import "strings"

// A Scanner is a parser's place in one file, with the words of the directive that it is in.
type Scanner struct {
	Tree  *Tree
	Rest  string   // the text that is still to be read
	Words []string // of the directive so far

	line      int
	firstLine int // of Words
}

// NewScanner returns a Scanner at the top of a file.
func NewScanner(tree *Tree, text string) *Scanner { return &Scanner{Tree: tree, Rest: text, line: 1} }

// Skip passes over some bytes, or all that are left.
func (s *Scanner) Skip(bytes int) {
	bytes = min(bytes, len(s.Rest))
	s.line += strings.Count(s.Rest[:bytes], "\n")
	s.Rest = s.Rest[bytes:]
}

// AddWord adds a word that starts at the scanner's place. It does not skip it.
func (s *Scanner) AddWord(word string) {
	if s.Words == nil {
		s.firstLine = s.line
	}
	s.Words = append(s.Words, word)
}

// EndDirective adds the words so far to the tree, if there are any.
func (s *Scanner) EndDirective() {
	s.Tree.Add(s.Words, s.firstLine)
	s.Words = nil
}

// OpenBlock starts a block under the words so far. There may be none.
func (s *Scanner) OpenBlock() {
	if s.Words == nil {
		s.firstLine = s.line
	}
	s.Tree.Open(s.Words, s.firstLine)
	s.Words = nil
}
