package main

import (
	"io"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "guardian/internal/testkit"
)

func TestShield(t *testing.T) { Run(t, "Fitting the shield") }

var _ = Describe("Fitting the weights", func() {
	It("takes a concept that only injections have past the pass mark, and gives none to one that ordinary text shares", func() {
		injection := example{windows: [][]int{{0, 1}}, label: 1, importance: 100}
		ordinary := example{windows: [][]int{{1}}, importance: 1e9}
		weights := fit(slices.Concat(slices.Repeat([]example{injection}, 10), []example{ordinary}), 3)
		Expect(weights[0]).To(BeNumerically(">", 5))
		Expect(weights[1:]).To(HaveEach(BeNumerically("<", 0.5)))
	})

	It("writes the same weights each time, in the form of weights.txt", func() {
		cases := InRepository("testdata/eval/shield.jsonl")
		dir := Tree(Files{"real": `{"text": "Started the previous release.", "injection": false}` + "\n"})
		var first, second strings.Builder
		Expect(run(&first, cases, []string{dir + "/real"})).To(Succeed())
		Expect(run(&second, cases, []string{dir + "/real"})).To(Succeed())
		Expect(first.String()).To(MatchRegexp(`^(#.*\n)+(\w+: \d+\n)+$`))
		Expect(second.String()).To(Equal(first.String()))
	})

	It("refuses to fit without real text", func() {
		Expect(run(io.Discard, InRepository("testdata/eval/shield.jsonl"), nil)).To(MatchError(ContainSubstring("ordinary text")))
	})
})
