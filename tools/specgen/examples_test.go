package main

import (
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "guardian/internal/testkit"
)

var _ = Describe("A tool without examples", func() {
	const path = "spec/demo/list.yaml"
	const list = "name: list\ntitle: T\ndescription: D\neffect: read\ndeadline: status\ninput: {}\noutput: {}\n"

	It("is refused", func() {
		Expect(generateWith("", "", Files{path: list})).Error().To(MatchError(HavePrefix(path + ":1:1: name: the tool needs examples")))
	})

	It("is accepted if it says that it only relays, and its page says so", func() {
		files := Must(generateWith("", "", Files{path: list + "relays: It lists names."}))
		Expect(string(files["docs/reference/tools/list.md"])).To(ContainSubstring("This tool gives no verdict. It lists names."))
	})

	It("cannot say so if it has statuses", func() {
		Expect(generateWith("", "", Files{path: list + "relays: It lists names.\nstatuses: {FINE: It is.}"})).Error().
			To(MatchError(HavePrefix(path + ":8:1: relays: is for a tool without statuses")))
	})
})

var _ = Describe("An example", func() {
	It("is refused if it repeats the typical evidence", func() {
		Expect(generateWith("{level: 0}", "{level: 1}", nil)).Error().
			To(MatchError(ContainSubstring("examples[1].given.gauge: the typical evidence has this already")))
	})

	It("may say that an optional field is absent", func() {
		Expect(generateWith("{pid: null}", "{error: null}", nil)).Error().NotTo(HaveOccurred())
	})

	It("names only what differs in Go, and leaves the rest to one function that also checks its steps", func() {
		source := string(Must(generateWith("", "", nil))["gen/demo_units_test.go"])
		Expect(strings.Count(source, "typicalGauge")).To(Equal(1))
		Expect(source).To(And(ContainSubstring("\"gauge\": `{\"level\":0}`"), ContainSubstring("golden.HaveCallableSteps()")))
	})
})

var _ = Describe("The table of unit failures", func() {
	const path = "spec/shared/failures.yaml"
	const table = `types:
  UnitFinding: {type: object, doc: D., fields: {kind: {type: enum, doc: D., values: {EXITED: Read its log.}}}}
unitFailures:
  exited: {when: It exits., result: exit-code, diagnosis: EXITED, confidence: low, words: "exited with {detail}"}
`
	It("gives a variable and a line of the docs for each row", func() {
		files := Must(generateWith("", "", Files{path: table}))
		Expect(string(files["gen/unit_failures.go"])).To(MatchRegexp(`UnitFailureExited = UnitFailure{\s+Result: +"exit-code"`))
		Expect(string(files["docs/reference/unit-failures.md"])).To(ContainSubstring("| It exits. | exited with … | `EXITED` | low |"))
	})

	It("is refused with an unknown diagnosis", func() {
		Expect(generateWith("", "", Files{path: strings.Replace(table, "diagnosis: EXITED", "diagnosis: GONE", 1)})).Error().
			To(MatchError(ContainSubstring(`unknown diagnosis "GONE"`)))
	})
})
