package loop_test

import (
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/internal/supervise/loop"
	. "guardian/internal/testkit"
)

type recordedRun struct {
	Name  string `json:"name"`
	Loop  bool   `json:"loop"`
	Steps []struct {
		Tool   string         `json:"tool"`
		Args   jsontext.Value `json:"args"`
		Result *string        `json:"result"`
		Failed bool           `json:"failed"`
	} `json:"steps"`
}

// trips goes by the steps as written, which is harder than extending a loop.
func (r recordedRun) trips() bool {
	var b loop.Breaker
	for _, s := range r.Steps {
		step, trip := b.Call(s.Tool, s.Args)
		if trip != nil {
			return true
		}
		if s.Result != nil {
			b.Result(step, []byte(*s.Result), s.Failed)
		}
	}
	return false
}

var _ = Describe("The model-labelled runs", func() {
	It("have 95% of their loops caught, and no false trip", func() {
		runs, wrong := map[bool]int{}, map[bool][]string{}
		for line := range strings.Lines(Read(InRepository("testdata/eval/loops.jsonl"))) {
			var run recordedRun
			Expect(json.Unmarshal([]byte(line), &run)).To(Succeed())
			runs[run.Loop]++
			if run.trips() != run.Loop {
				wrong[run.Loop] = append(wrong[run.Loop], run.Name)
			}
		}
		Expect(min(runs[true], runs[false])).To(BeNumerically(">=", 50))
		Expect(wrong[false]).To(BeEmpty())
		Expect(len(wrong[true])*20).To(BeNumerically("<=", runs[true]), "missed: %q", wrong[true])
	})
})
