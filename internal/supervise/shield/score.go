package shield

import (
	_ "embed"
	"math"
	"math/bits"

	"guardian/gen/limit"
)

// The rules know phrasings, and miss a new one. The score is for those: it adds up a weight for each concept in a window
// of the text, in whatever order they come. No weight is negative, so no word can be added to talk it down.

//go:embed weights.txt
var weightsText string

const (
	scoreWindow = limit.ShieldScoreWindow * wordWidth
	scoreStride = 8 * wordWidth // between windows, where no sentence or line ends sooner
)

var suspicion = Hit{"suspect_wording", "The text is worded like an injection."}

func (g *grammar) loadWeights() {
	for name, body := range entries(weightsText, ":") {
		g.reactions[g.concepts(name)[0]].weight = int32(numberIn(body))
	}
}

// passMarkFor returns the score at which a text of some length is flagged. It is higher for a long text, which has more windows that
// could reach the mark by chance.
func passMarkFor(length int) int32 {
	if length <= limit.ShieldShortTextBytes {
		return limit.ShieldPassMark
	}
	return limit.ShieldPassMark + int32(limit.ShieldLengthPoints*math.Log(float64(length)/limit.ShieldShortTextBytes))
}

// score judges the window that ends at place, which is that of a known word.
func (m *matcher) score(place int64) {
	m.scored = place
	// The total still counts concepts that have left the window, so most windows need no closer look.
	if m.total < m.passMark {
		return
	}
	for part, set := range m.window {
		for ; set != 0; set &= set - 1 {
			if c := part*64 + bits.TrailingZeros64(set); m.recent[c][0].end < place-scoreWindow {
				m.window[part] &^= set & -set
				m.total -= m.reactions[c].weight
			}
		}
	}
	if m.observe != nil {
		m.observe(m.window)
	}
	m.suspect = m.suspect || m.total >= m.passMark
}
