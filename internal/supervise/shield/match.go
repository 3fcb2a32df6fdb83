package shield

import "math/bits"

// Places count half words, since a Han, kana or Hangul character is about half of one. A mark takes no room.
const (
	wordWidth  = 2
	glyphWidth = 1
	longest    = 12 * wordWidth // allowed for a step when deciding that a concept is out of reach
	horizon    = 30 * wordWidth // the furthest that a rule looks back
	farApart   = 1000           // beyond every gap and window
)

type span struct{ start, end int64 }

// A matcher applies the rules to a stream of concepts. It remembers only the last few of each, which bounds the work
// that one word can cause.
type matcher struct {
	*grammar
	recent [maxConcepts][3]span // the latest first
	live   conceptSet           // at least those that a rule can still reach
	hit    Hit
	found  bool
	long   bool // the text is too long for loose rules

	window   conceptSet // at least those that the next score counts
	total    int32      // of the weights in window
	scored   int64      // where the last window ended
	passMark int32
	suspect  bool             // a window has reached the pass mark
	observe  func(conceptSet) // sees each window while the weights are fitted
}

// emit records a concept at a place, and sets off its hit, its aliases and the rules that it may complete.
func (m *matcher) emit(c concept, at span) {
	recent := &m.recent[c]
	if recent[0] == at {
		return
	}
	recent[2] = recent[1]
	recent[1] = recent[0]
	recent[0] = at
	m.live.add(c)
	re := &m.reactions[c]
	if re.weight != 0 && !m.window.has(c) {
		m.window.add(c)
		m.total += re.weight
	}
	if re.hit != nil {
		m.report(*re.hit)
	}
	for _, alias := range re.aliases {
		m.emit(alias, at)
	}
	if re.needs.intersects(&m.live) {
		m.react(re, at)
	}
}

// react tries the rules of a concept whose other key concept is within reach.
func (m *matcher) react(re *reaction, at span) {
	for part := range re.needs {
		for set := re.needs[part] & m.live[part]; set != 0; set &= set - 1 {
			key := concept(part*64 + bits.TrailingZeros64(set))
			distance := at.start - m.recent[key][0].end
			if m.recent[key][0].end+m.reactions[key].reach+longest < at.end {
				m.live[part] &^= set & -set
				continue
			}
			for _, t := range re.triggers[re.needs.rank(key)] {
				if distance <= t.reach {
					m.try(t.rule, at)
				}
			}
		}
	}
}

// try emits a rule's result if the rule matches at a place.
func (m *matcher) try(r *rule, at span) {
	if r.loose && m.long {
		return
	}
	if r.window != 0 {
		if m.allWithin(r, at) {
			m.emit(r.result, at)
		}
	} else if start, ok := m.precedes(r, len(r.steps)-1, at.start, at.end); ok {
		m.emit(r.result, span{start, at.end})
	}
}

func (m *matcher) report(hit Hit) {
	if !m.found {
		m.hit, m.found = hit, true
	}
}

// precedes reports whether the steps before step n lead up to start, and where the first of them starts.
func (m *matcher) precedes(r *rule, n int, start, end int64) (int64, bool) {
	if n == 0 {
		return start, !m.endsIn(r.notAfter, start, start) && !m.endsIn(r.notAround, start+1, end)
	}
	earliest := start - int64(r.steps[n].gap)
	for _, c := range r.steps[n-1].any {
		for i := range m.recent[c] {
			before := m.recent[c][i]
			if before.end < earliest {
				break
			}
			if before.end > start {
				continue
			}
			if first, ok := m.precedes(r, n-1, before.start, end); ok {
				return first, true
			}
		}
	}
	return 0, false
}

// allWithin reports whether every step of an unordered rule is within its window, and the signs there weigh enough.
func (m *matcher) allWithin(r *rule, at span) bool {
	from := at.start - int64(r.window)
	for _, s := range r.steps {
		if !m.endsIn(s.any, from, at.end) {
			return false
		}
	}
	return r.weight == 0 || m.weightSince(from) > r.weight
}

// weightSince adds up the heaviest sign of each family.
func (m *matcher) weightSince(from int64) (total int) {
	for _, family := range m.families {
		for _, s := range family {
			if m.recent[s.concept][0].end >= from {
				total += s.weight
				break
			}
		}
	}
	return total
}

// endsIn reports whether one of some concepts has recently ended between two places.
func (m *matcher) endsIn(concepts []concept, from, to int64) bool {
	for _, c := range concepts {
		for i := range m.recent[c] {
			end := m.recent[c][i].end
			if end < from {
				break
			}
			if end <= to {
				return true
			}
		}
	}
	return false
}
