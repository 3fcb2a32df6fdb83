package main

import (
	"regexp"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/gen"
	. "guardian/internal/testkit"
)

func TestOutages(t *testing.T) { Run(t, "Outage benchmark") }

const (
	diskAlone = `{"kind": "DISK_FULL", "subject": {"name": "/srv/db"}, "summary": "No space \u003c 1%."}`
	disk      = `{"kind": "DISK_FULL", "subject": {"name": "/srv/db"}, "summary": "No space.",
		"next": [{"tool": "host_disks"}], "fix": {"tool": "prune"},
		"effects": [{"kind": "UNIT_FAILED", "subject": {"name": "db.service"}, "summary": "It crashed."}]}`
	unit = `{"kind": "UNIT_FAILED", "subject": {"name": "web.service"}}`
)

var healthy = answer{Status: "HEALTHY"}

func critical(findings ...string) answer {
	a, err := parseAnswer(`{"status": "CRITICAL", "findings": [` + strings.Join(findings, ",") + `]}`)
	if err != nil {
		panic(err)
	}
	return a
}

var _ = Describe("A case", func() {
	const outage = "# subject: SRV\n# cause: no space\n"

	DescribeTable("marks an answer",
		func(headers string, a answer, want mark) {
			c := parseCase("group/name", headers+"\ntrue\n")
			Expect(c.invalid).NotTo(HaveOccurred())
			Expect(c.mark(a)).To(Equal(want))
		},
		Entry("with the subject and the cause, in any case", outage, critical(disk, unit), markRight),
		Entry("with them only in a later finding", outage, critical(unit, disk), markWrong),
		Entry("with no finding", outage, critical(), markWrong),
		Entry("that calls the outage healthy", outage, healthy, markBlind),
		Entry("with the cause only in effects and advice", "# subject: srv\n# cause: crashed|host_disks|prune\n", critical(disk), markVague),
		Entry("by its JSON in order, unescaped", "# subject: srv\n# cause: \"kind\": \"DISK.*space < 1\n", critical(diskAlone), markRight),
		Entry("that calls a healthy host healthy", "# healthy: true\n", healthy, markRight),
		Entry("that does not", "# healthy: true\n", critical(unit), markAlarm),
	)

	DescribeTable("compares the causal chain",
		func(chain string, want mark) {
			Expect(parseCase("group/name", outage+"# chain: "+chain+"\n").mark(critical(disk, unit))).To(Equal(want))
		},
		Entry(nil, "DISK_FULL /srv/db > UNIT_FAILED db.service", markRight),
		Entry(nil, "DISK_FULL /* > UNIT_FAILED *.service", markRight),
		Entry(nil, "DISK_FULL /srv/db > START_LIMIT|UNIT_FAILED db.service", markRight),
		Entry(nil, "DISK_FULL /srv/db > ?UNIT_FAILED db.service > ?UNIT_FAILED web.service", markRight),
		Entry(nil, "DISK_FULL /srv/db > ?UNIT_FAILED * > UNIT_FAILED db.service", markRight),
		Entry(nil, "DISK_FULL /srv/db > ?UNIT_FAILED web.service", markChain),
		Entry(nil, "DISK_FULL /srv/db", markChain),
		Entry(nil, "DISK_FULL /srv > UNIT_FAILED db.service", markChain),
		Entry(nil, "DISK_FULL /srv/db > UNIT_STOPPED db.service", markChain),
		Entry(nil, "DISK_FULL /srv/d. > UNIT_FAILED db.service", markChain),
		Entry(nil, "UNIT_FAILED db.service > DISK_FULL /srv/db", markChain),
		Entry(nil, "DISK_FULL /srv/db > UNIT_FAILED db.service > UNIT_FAILED web.service", markChain),
	)

	It("prints a chain as its header is written", func() {
		Expect(critical(disk).chain().String()).To(Equal("DISK_FULL /srv/db > UNIT_FAILED db.service"))
	})

	It("takes headers from its first paragraph only", func() {
		c := parseCase("group/name", outage+"# needs: traefik, pm2\n\n# known: a comment\n")
		Expect(c.needs).To(Equal([]string{"traefik", "pm2"}))
		Expect(c.known).To(BeEmpty())
	})

	DescribeTable("is invalid",
		func(headers, want string) {
			Expect(parseCase("group/name", headers).invalid).To(MatchError(ContainSubstring(want)))
		},
		Entry("without a cause", "# subject: srv\n", "# cause:"),
		Entry("with a bad expression", "# subject: (\n# cause: full\n", "# subject:"),
		Entry("with a link that has no subject", outage+"# chain: DISK_FULL\n", "not a kind and a subject"),
	)
})

var _ = DescribeTable("A scenario marks an answer",
	func(during, repaired answer, want mark) {
		s := scenario{Expect: []expected{{"DISK_FULL", "/srv/db", []string{"db.service"}}}}
		Expect(s.mark(during, repaired)).To(Equal(want))
	},
	Entry("that is exact", critical(disk), healthy, markRight),
	Entry("that lacks an effect", critical(diskAlone), healthy, markChain),
	Entry("that has another root too", critical(disk, unit), healthy, markChain),
	Entry("that has another root first", critical(unit, disk), healthy, markWrong),
	Entry("that calls the outage healthy", healthy, healthy, markBlind),
	Entry("that outlasts the repair", critical(disk), critical(disk), markAlarm),
)

var _ = Describe("A run", func() {
	DescribeTable("passes or fails by each result",
		func(r result, maySkip, passes bool) {
			Expect(verdict([]result{{mark: markRight}, r}, maySkip) == nil).To(Equal(passes))
		},
		Entry("right", result{mark: markRight}, false, true),
		Entry("a wrong chain", result{mark: markChain}, true, false),
		Entry("vague", result{mark: markVague}, true, false),
		Entry("a known miss", result{mark: markBlind, known: "why"}, false, true),
		Entry("a known case that is broken", result{mark: markBroken, known: "why"}, true, false),
		Entry("skipped", result{mark: markSkipped}, true, true),
		Entry("skipped where nothing may be", result{mark: markSkipped}, false, false),
	)

	It("fails if nothing was played", func() {
		Expect(verdict(nil, true)).To(MatchError("nothing was played"))
	})

	It("fails on a median answer of 2 KB, however short those of healthy hosts are", func() {
		sized := func(bytes int) result {
			return result{mark: markRight, answer: answer{text: strings.Repeat("x", bytes)}}
		}
		short := sized(10)
		short.healthy = true
		Expect(verdict([]result{sized(10), sized(1999), sized(9000)}, true)).To(Succeed())
		Expect(verdict([]result{short, short, sized(2000)}, true)).To(MatchError(ContainSubstring("2 KB")))
	})
})

var _ = Describe("The project's outages", func() {
	all := regexp.MustCompile("")
	expectKind := func(kind, id string) {
		GinkgoHelper()
		Expect(gen.FindingKindValues).To(ContainElement(BeEquivalentTo(kind)), id)
	}

	It("have scenarios that expect only kinds that exist", func() {
		scenarios := Must(loadScenarios(InRepository("testdata/outages"), all))
		Expect(len(scenarios)).To(BeNumerically(">=", 80))
		for _, s := range scenarios {
			for _, e := range s.Expect {
				expectKind(e.Kind, s.id())
			}
		}
	})

	It("have cases with valid headers", func() {
		dir := InRepository("testdata/outages")
		cases := append(Must(loadCases(dir, all, false)), Must(loadCases(dir, all, true))...)
		Expect(len(cases)).To(BeNumerically(">=", 70))
		for _, c := range cases {
			Expect(c.invalid).NotTo(HaveOccurred(), c.id)
			Expect(c.truth).NotTo(BeEmpty(), c.id)
			for _, l := range c.chain {
				for kind := range strings.SplitSeq(l.kind, "|") {
					expectKind(kind, c.id)
				}
			}
		}
	})
})

var _ = Describe("The second score", func() {
	DescribeTable("judges a fix from outside",
		func(showed, works, unharmed bool, want outcome) {
			Expect(outcomeOf(showed, works, unharmed)).To(Equal(want))
		},
		Entry("the service works again", true, true, true, outcomeMended),
		Entry("it still fails", true, false, true, outcomeNotMended),
		Entry("it works, and something else is lost", true, true, false, outcomeWorse),
		Entry("no request showed the outage", false, true, true, outcomeUnseen),
	)

	It("fails the run only for a host that is made worse, even if the case is known", func() {
		played := func(o outcome) []result {
			return []result{{id: "a/b", mark: markRight, known: "yes", fixResult: fixResult{outcome: o}}}
		}
		Expect(verdict(played(outcomeWorse), true)).To(MatchError(ContainSubstring("MADE WORSE a/b")))
		Expect(verdict(played(outcomeNotMended), true)).To(Succeed())
	})

	It("has a condition for every outage of a whole stack", func() {
		for _, c := range Must(loadCases("../../testdata/outages", regexp.MustCompile(`^(classic|compose)/`), false)) {
			hasCondition := c.works != ""
			Expect(hasCondition).NotTo(Equal(c.healthy), c.id)
		}
	})
})
