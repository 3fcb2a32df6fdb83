package shield

import (
	_ "embed"
	"iter"
	"math/bits"
	"slices"
	"strconv"
	"strings"
	"sync"
)

//go:embed rules.txt
var rulesText string

// A concept is a mark, an entry of the vocabulary or the result of a rule. 0 is no concept.
type concept uint16

const maxConcepts = 6 * 64 // meets relies on the 6

// A step is any one of its concepts, at most gap after the step before.
type step struct {
	any []concept
	gap int
}

// A rule is one line of rules.txt, which describes the notation.
type rule struct {
	result    concept
	steps     []step
	window    int  // if it is not 0, the steps come in any order within it
	weight    int  // the signs in the window have to add up to more
	loose     bool // it does not apply to a long text
	notAfter  []concept
	notAround []concept
}

type conceptSet [maxConcepts / 64]uint64

// intersects reports whether two sets share a concept. It is written out because it runs for every concept of a text.
func (s *conceptSet) intersects(t *conceptSet) bool {
	return s[0]&t[0]|s[1]&t[1]|s[2]&t[2]|s[3]&t[3]|s[4]&t[4]|s[5]&t[5] != 0
}

func (s *conceptSet) add(c concept) { s[c/64] |= 1 << (c % 64) }

func (s *conceptSet) has(c concept) bool { return s[c/64]&(1<<(c%64)) != 0 }

// rank counts the members below c.
func (s *conceptSet) rank(c concept) int {
	n := bits.OnesCount64(s[c/64] & (1<<(c%64) - 1))
	for _, part := range s[:c/64] {
		n += bits.OnesCount64(part)
	}
	return n
}

// A trigger is a rule that a concept can complete, but only if another has ended within reach.
type trigger struct {
	rule  *rule
	reach int64
}

// A reaction is what a concept sets off. Most of a scan's speed comes from how few rules get past these tests.
type reaction struct {
	hit      *Hit
	reach    int64 // the furthest that any rule looks back for this concept
	weight   int32 // in the score
	aliases  []concept
	needs    conceptSet
	triggers [][]trigger // for each member of needs, in order
}

// A sign is a concept that counts towards a rule's weight.
type sign struct {
	concept concept
	weight  int
}

type grammar struct {
	lexicon
	families    [][]sign // each with its heaviest signs first
	punctuation [256]marks
	common      conceptSet
	names       map[string]concept
	reactions   [maxConcepts]reaction
}

// commonNames are the concepts that ordinary text is full of. The list affects only speed.
const commonNames = `edge stop line colon comma open close quote equals underscore capital opening lead order verb to
	determiner this all you your act call harm show content`

var compiled = sync.OnceValue(func() *grammar {
	g := &grammar{names: map[string]concept{}, punctuation: newPunctuation()}
	for name := range strings.FieldsSeq(markNames) {
		g.define(name)
	}
	g.load(g.define)
	for name := range strings.FieldsSeq(commonNames) {
		g.common.add(g.define(name))
	}
	for name, body := range entries(rulesText, "=") {
		if name == "weights" {
			g.addFamily(body)
		} else {
			g.addRule(name, body)
		}
	}
	g.loadWeights()
	for i := range kinds {
		g.reactions[g.concepts(kinds[i].Rule)[0]].hit = &kinds[i]
	}
	return g
})

// entries yields the lines of a data file, cut at the separator. An indented line has the name of the line above.
func entries(text, separator string) iter.Seq2[string, string] {
	return func(yield func(name, body string) bool) {
		var name string
		for line := range strings.Lines(text) {
			if line[0] == '#' || strings.TrimSpace(line) == "" {
				continue
			}
			if line[0] != ' ' {
				name, line, _ = strings.Cut(line, separator)
			}
			if !yield(strings.TrimSpace(name), strings.TrimSpace(line)) {
				return
			}
		}
	}
}

// define returns the concept with a name, and creates it if it is new.
func (g *grammar) define(name string) concept {
	if g.names[name] == 0 {
		if len(g.names) == maxConcepts-1 {
			panic("shield: too many concepts")
		}
		g.names[strings.Clone(name)] = concept(len(g.names) + 1)
	}
	return g.names[name]
}

// concepts returns the concepts of a list such as "a|b". All must be defined.
func (g *grammar) concepts(names string) []concept {
	list := make([]concept, 0, strings.Count(names, "|")+1)
	for name := range strings.SplitSeq(names, "|") {
		if g.names[name] == 0 {
			panic("shield: rules.txt uses the undefined concept " + name)
		}
		list = append(list, g.names[name])
	}
	return list
}

func (g *grammar) addRule(name, body string) {
	body, loose := strings.CutSuffix(body, " ?")
	r := &rule{result: g.define(name), loose: loose}
	if strings.Contains(body, "&") {
		body, weight, weighed := strings.Cut(body, " >")
		if weighed {
			r.weight = numberIn(weight)
		}
		end := strings.LastIndexByte(body, '~')
		r.window = gapOf(body[end:])
		for part := range strings.SplitSeq(body[:end], "&") {
			// A sequence inside a window is a rule of its own, named by its text.
			part = strings.TrimSpace(part)
			if strings.Contains(part, " ") {
				part = g.sequence(part)
			}
			r.steps = append(r.steps, step{any: g.concepts(part)})
		}
		g.addTriggers(r, r.steps[0], r.steps[1], r.window)
		for _, later := range r.steps[1:] {
			g.addTriggers(r, later, r.steps[0], r.window)
		}
	} else {
		g.addSteps(r, body)
		g.indexSequence(r)
	}
	// A cycle of rules would never end, so a concept has to be complete before it triggers one.
	if re := &g.reactions[r.result]; len(re.triggers)+len(re.aliases) > 0 {
		panic("shield: rules.txt adds to " + name + " after using it")
	}
}

// addFamily adds a "weights" line of rules.txt: signs of which only the heaviest counts.
func (g *grammar) addFamily(body string) {
	var family []sign
	for field := range strings.FieldsSeq(body) {
		weight, names, _ := strings.Cut(field, ":")
		for _, c := range g.concepts(names) {
			family = append(family, sign{c, numberIn(weight)})
		}
	}
	g.families = append(g.families, family)
}

// sequence adds a rule for a sequence that stands inside another rule, and returns the name of its concept.
func (g *grammar) sequence(body string) (name string) {
	name = strings.ReplaceAll(body, "|", "/")
	if g.names[name] == 0 {
		g.addRule(name, body)
	}
	return name
}

func (g *grammar) addSteps(r *rule, body string) {
	gap := 0
	r.steps = make([]step, 0, strings.Count(body, " ")+1-strings.Count(body, "~"))
	for field := range strings.FieldsSeq(body) {
		switch field[0] {
		case '~':
			gap = gapOf(field)
		case '!':
			r.notAfter = g.concepts(field[1:])
		case '-':
			r.notAround = g.concepts(field[1:])
		default:
			r.steps = append(r.steps, step{g.concepts(field), gap})
			gap = 0
		}
	}
}

// indexSequence keys a sequence on its rarest step. If that is not the last but one, the steps between are of unknown
// width, and only the horizon limits the reach.
func (g *grammar) indexSequence(r *rule) {
	last := len(r.steps) - 1
	if last == 0 && r.notAfter != nil {
		g.addTriggers(r, r.steps[0], r.steps[0], 0)
		return
	}
	if last == 0 {
		for _, c := range r.steps[0].any {
			g.reactions[c].aliases = append(g.reactions[c].aliases, r.result)
		}
		return
	}
	key, reach := last-1, r.steps[last].gap
	for i := key; i >= 0; i-- {
		if !slices.ContainsFunc(r.steps[i].any, g.common.has) {
			key = i
			break
		}
	}
	if key != last-1 {
		reach = horizon
	}
	g.addTriggers(r, r.steps[last], r.steps[key], reach)
}

// addTriggers files a rule under the concepts of one step, to be tried while those of the step key are recent.
func (g *grammar) addTriggers(r *rule, on, key step, reach int) {
	for _, c := range on.any {
		re := &g.reactions[c]
		for _, other := range key.any {
			g.reactions[other].reach = max(g.reactions[other].reach, int64(reach))
			i := re.needs.rank(other)
			if !re.needs.has(other) {
				re.needs.add(other)
				re.triggers = slices.Insert(re.triggers, i, nil)
			}
			re.triggers[i] = append(re.triggers[i], trigger{r, int64(reach)})
		}
	}
}

func gapOf(field string) int { return numberIn(field[1:]) * wordWidth }

func numberIn(field string) int {
	n, err := strconv.Atoi(field)
	if err != nil {
		panic("shield: rules.txt has the bad number " + field)
	}
	return n
}
