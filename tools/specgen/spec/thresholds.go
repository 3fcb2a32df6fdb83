package spec

import (
	"cmp"
	"fmt"
	"go/constant"
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"guardian/internal/document"
)

// A Boundary is a threshold as one tool uses it, with the examples just under, at and just over it.
type Boundary struct {
	Name       string
	Use        *Threshold
	Definition *Threshold
	Examples   []*Example
}

// defineThresholds collects the definitions of the thresholds, and then gives each use of one its boundary examples.
func (c *Catalog) defineThresholds() {
	for _, t := range c.toolsAndKinds() {
		for _, e := range t.Thresholds {
			th := e.Value
			th.at = t.at.in("thresholds", e.Name)
			value := cmp.Or(th.Above, th.Below)
			switch {
			case value == nil && th.Doc == "" && th.Probe == nil: // a use of another tool's
			case value == nil || th.Doc == "" || th.Probe == nil || (th.Above != nil && th.Below != nil):
				c.failf(th.at, "a threshold is defined by doc, probe, and either above or below")
			case c.claim("threshold", e.Name, th.at):
				th.Value, th.Direction = *value, "above"
				if th.Below != nil {
					th.Direction = "below"
				}
				c.Thresholds.add(e.Name, th)
			}
		}
	}
	for _, t := range c.toolsAndKinds() {
		for _, e := range t.Thresholds {
			if c.faults == nil && c.known("threshold", e.Name, c.Thresholds.Names(), e.Value.at) {
				t.Boundaries = append(t.Boundaries, c.boundary(t, e.Name, e.Value))
			}
		}
	}
}

// thresholdSettings returns the type of the config's section for overriding thresholds.
func (c *Catalog) thresholdSettings() *Shape {
	settings := &Shape{Type: "object", Doc: "The limits that verdicts are judged by.", Fields: Ordered[*Shape]{}}
	for _, e := range c.Thresholds {
		settings.at = e.Value.at
		setting := &Shape{Type: "number", Doc: e.Value.Doc, Min: new(0.0), Max: e.Value.Max, Default: jsontext.Value(Number(e.Value.Value))}
		if strings.HasSuffix(e.Name, "Percent") {
			setting.spelling = document.Percent
		}
		settings.Fields.add(e.Name, setting)
	}
	return settings
}

// boundary checks one tool's use of a threshold, and makes the examples just under, at and just over it.
func (c *Catalog) boundary(t *Tool, name string, use *Threshold) Boundary {
	def, _ := c.Thresholds.Get(name)
	b := Boundary{Name: name, Use: use, Definition: def}
	if def.Value < 0 || def.Value > *cmp.Or(def.Max, &def.Value) {
		c.failf(def.at.in(def.Direction), "must be from 0 to max")
	}
	if use.Decides == "" {
		c.known("status", use.Within, t.Statuses.Names(), use.at.in("within"))
		c.known("status", use.Crossed, t.Statuses.Names(), use.at.in("crossed"))
	}
	opening, closing := nest(cmp.Or(use.Decides, "status"))
	value := Number(def.Value)
	if t.kind == nil { // a finding names its threshold in words
		closing += fmt.Sprintf(`,"thresholds":{%q:%s}`, name, value)
	}
	for _, side := range def.sides() {
		status := use.Within
		if side.crossed {
			status = use.Crossed
		}
		e := &Example{
			It:   fmt.Sprintf("is %s %s %s", status, side.where, value),
			Then: fmt.Appendf(nil, `{%s%q%s}`, opening, status, closing),
		}
		if err := json.Unmarshal(substitute(def.Probe, side.x, c.typicalNow()), &e.Given); err != nil {
			c.failf(def.at.in("probe"), "must be a given whose $(...) hold arithmetic on x")
			break
		}
		// One probe serves every tool that uses the threshold, so each takes only the evidence it has.
		e.Given = slices.DeleteFunc(e.Given, func(given Entry[jsontext.Value]) bool {
			_, isEvidence := c.Evidence.Get(given.Name)
			return (isEvidence && !slices.Contains(t.Evidence, given.Name)) || (given.Name == "input" && len(t.Input) == 0)
		})
		b.Examples = append(b.Examples, e)
	}
	return b
}

// nest returns the JSON before and after a value at a dotted path, less the outer braces. A step of 0 is a list's only item.
func nest(path string) (opening, closing string) {
	for _, step := range strings.Split(path, ".") {
		if step == "0" {
			opening, closing = opening+"[", "]"+closing
		} else {
			opening, closing = opening+`{"`+step+`":`, "}"+closing
		}
	}
	return opening[1:], closing[:len(closing)-1]
}

// typicalNow returns the time at which every example takes place.
func (c *Catalog) typicalNow() time.Time {
	var clock struct {
		Now time.Time `json:"now"`
	}
	if e, found := c.Evidence.Get("clock"); found {
		_ = json.Unmarshal(e.Typical, &clock) // checkSamples reports a bad one
	}
	return clock.Now
}

var formula = regexp.MustCompile(`"\$(days)?(\([^"]*\))"`)

// substitute works out each "$(...)" as a Go constant, which is exact: 90 + 0.01 is 90.01. A bad one breaks the JSON.
// "$days(...)" is the time that many days from now.
func substitute(probe jsontext.Value, x string, now time.Time) jsontext.Value {
	return formula.ReplaceAllFunc(probe, func(quoted []byte) []byte {
		parts := formula.FindSubmatch(quoted)
		expression := regexp.MustCompile(`\bx\b`).ReplaceAllLiteral(parts[2], []byte("(1.0*("+x+"))"))
		result, err := types.Eval(token.NewFileSet(), nil, token.NoPos, string(expression))
		if err != nil || result.Value == nil || constant.ToFloat(result.Value).Kind() != constant.Float {
			return []byte("?")
		}
		number, _ := constant.Float64Val(result.Value)
		if len(parts[1]) > 0 {
			return now.Add(time.Duration(number*float64(24*time.Hour)).Round(time.Millisecond)).AppendFormat(nil, `"2006-01-02T15:04:05.000Z"`)
		}
		return []byte(Number(number))
	})
}

// Number spells a number in full, with no exponent.
func Number(n float64) string { return strconv.FormatFloat(n, 'f', -1, 64) }

// sides returns the three values at which a threshold is tested.
func (t *Threshold) sides() []side {
	value, step := Number(t.Value), Number(cmp.Or(t.Step, 0.01))
	return []side{
		{"just under", value + " - " + step, t.Direction == "below"},
		{"at", value, false},
		{"just over", value + " + " + step, t.Direction == "above"},
	}
}

// A side is a value near a threshold.
type side struct {
	where   string // in words
	x       string // as arithmetic
	crossed bool
}
