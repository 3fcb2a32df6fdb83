package main

import (
	"errors"
	"maps"
	"sync"
	"testing"

	"github.com/go-json-experiment/json"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "guardian/internal/testkit"
)

func TestSurface(t *testing.T) { Run(t, "The public surface") }

var present = sync.OnceValues(func() (surface, error) { return observe(InRepository("")) })

var _ = Describe("Guardian", func() {
	var now surface
	BeforeEach(func() { now = Must(present()) })

	It("keeps all that is recorded, and has nothing that is not", func() {
		c := compare(Must(read(InRepository(recordDir))), now)
		Expect(c.broken).To(BeEmpty(), "these would break what users rely on")
		Expect(c.added).To(BeEmpty(), "run make snapshot to record these")
	})

	DescribeTable("would be caught without", func(name string) {
		less := maps.Clone(now)
		delete(less, name)
		Expect(compare(now, less).broken).To(ConsistOf(name + ": was removed"))
		Expect(compare(less, now).added).To(ConsistOf(name))
	},
		Entry(nil, "tool host_triage"),
		Entry(nil, "tool systemd_restart in.dry_run"),
		Entry(nil, "tool engineering.vps.health out.evidence.cpuCount"),
		Entry(nil, "file config.permissions.rules[].units"),
		Entry(nil, "route POST /api/agent-remediate"),
		Entry(nil, "route GET /api/audit ?limit"),
		Entry(nil, "route GET /events status out.status"),
		Entry(nil, "route webhook alert out"),
		Entry(nil, "command guardian token create --role"),
		Entry(nil, "command guardian setup codex"),
		Entry(nil, "variable SYSTEMD_MCP_ALLOW_RESTART"),
		Entry(nil, "variable NO_COLOR"),
		Entry(nil, "metric guardian_disk_used_ratio"),
	)

	DescribeTable("would be caught if it changed", func(name string, change func(*entry), fault string) {
		changed, e := maps.Clone(now), now[name]
		change(&e)
		changed[name] = e
		Expect(compare(now, changed).broken).To(ConsistOf(name + ": " + fault))
	},
		Entry("a route's role", "route GET /api/status", func(e *entry) { e.Role = "agent" }, "needs the higher role agent"),
		Entry("an open route", "route GET /healthz", func(e *entry) { e.Role = "viewer" }, "needs the higher role viewer"),
		Entry("a tool's role", "route POST /api/tools/systemd_restart", func(e *entry) { e.Role = "supervisor" },
			"needs the higher role supervisor"),
		Entry("an exit code", "exit of check with an outage", func(e *entry) { e.Is = []string{"code 1"} }, "is no longer [code 2]"),
		Entry("a flag's default", "command guardian --sealed", func(e *entry) { e.Default = "true" }, "no longer has the default false"),
		Entry("a flag's reach", "command guardian --config", func(e *entry) { e.Is = nil }, "is no longer [inherited]"),
		Entry("a flag's type", "command guardian --sealed", func(e *entry) { e.Type = []string{"string"} },
			"was of type [bool] and is of type [string]"),
		Entry("a status", "tool engineering.vps.health out.status", func(e *entry) { e.Enum = e.Enum[1:] }, "lost the values [DEGRADED]"),
		Entry("a key's bound", "file config.neverhang.status_timeout_ms", func(e *entry) { e.Bounds = map[string]float64{"maximum": 9} },
			"has a tighter maximum, 9"),
	)
})

func ofSchema(side, text string) (surface, error) {
	var s schema
	Expect(json.Unmarshal([]byte(text), &s)).To(Succeed())
	o := &observer{surface: surface{}}
	o.value("tool t "+side, &s, false)
	return o.surface, errors.Join(o.faults...)
}

var _ = Describe("A change to a schema", func() {
	const optional, required = `{"properties":{"a":{}}}`, `{"properties":{"a":{}},"required":["a"]}`

	// Each of these, undone, is an addition.
	DescribeTable("is a break", func(side, before, after, fault string) {
		was, is := Must(ofSchema(side, before)), Must(ofSchema(side, after))
		c := compare(was, is)
		Expect(c.broken).To(ConsistOf(HaveSuffix(fault)))
		Expect(c.next).To(Equal(was))
		undone := compare(is, was)
		Expect(undone.broken).To(BeEmpty())
		Expect(undone.added).To(HaveLen(1))
	},
		Entry(nil, "in", optional, `{}`, "was removed"),
		Entry(nil, "in", optional, required, "became required"),
		Entry(nil, "in", `{"maximum":5}`, `{"maximum":4}`, "tighter maximum, 4"),
		Entry(nil, "in", `{"default":5}`, `{}`, "no longer has the default 5"),
		Entry(nil, "in", `{"minimum":0}`, `{"minimum":1}`, "tighter minimum, 1"),
		Entry(nil, "in", `{}`, `{"exclusiveMinimum":0}`, "tighter exclusiveMinimum, 0"),
		Entry(nil, "in", `{"items":{}}`, `{"items":{"maxLength":9}}`, "in[]: has a tighter maxLength, 9"),
		Entry(nil, "in", `{"enum":["a","b"]}`, `{"enum":["a"]}`, "lost the values [b]"),
		Entry(nil, "in", `{}`, `{"enum":["a"]}`, "takes only [a]"),
		Entry(nil, "in", `{}`, `{"pattern":"a"}`, "has a new pattern"),
		Entry(nil, "in", `{"type":["array","string"]}`, `{"type":"array"}`, "is of type [array]"),
		Entry(nil, "in", `{"type":"number"}`, `{"type":"integer"}`, "is of type [integer]"),
		Entry(nil, "in", `{"additionalProperties":true}`, `{"additionalProperties":false}`, "refuses unknown keys"),
		Entry(nil, "out", required, `{}`, "was removed"),
		Entry(nil, "out", required, optional, "became optional"),
		Entry(nil, "out", `{"type":"string"}`, `{"type":["string","null"]}`, "is of type [null string]"),
		Entry(nil, "out", `{"type":"integer"}`, `{"type":"number"}`, "is of type [number]"),
		Entry(nil, "out", `{"type":"string"}`, `true`, "is of type []"),
		Entry(nil, "out", `{"enum":["OK","BAD"]}`, `{"enum":["OK"]}`, "lost the values [BAD]"),
	)

	It("is a break if a result's field takes another type", func() {
		Expect(compare(Must(ofSchema("out", `{"type":"string"}`)), Must(ofSchema("out", `{"type":"integer"}`))).broken).To(HaveLen(1))
	})

	It("may require a new argument only inside a new optional one", func() {
		was := Must(ofSchema("in", `{}`))
		Expect(compare(was, Must(ofSchema("in", required))).broken).To(ConsistOf("tool t in.a: is new and required"))
		Expect(compare(was, Must(ofSchema("in", `{"properties":{"b":`+required+`}}`))).broken).To(BeEmpty())
	})

	It("is refused if the record cannot express it", func() {
		_, err := ofSchema("in", `{"multipleOf":2}`)
		Expect(err).To(MatchError(ContainSubstring("multipleOf")))
	})
})

var _ = Describe("A snapshot", func() {
	It("records additions, and keeps what was removed or narrowed", func() {
		dir := Tree(nil)
		Expect(snapshot(dir, surface{"tool gone": {}, "route GET /": {Role: "viewer"}})).To(Succeed())
		Expect(snapshot(dir, surface{"tool new": {}, "route GET /": {Role: "agent"}})).To(MatchError(ContainSubstring("tool gone: was removed")))
		Expect(read(dir)).To(Equal(surface{"tool gone": {}, "tool new": {}, "route GET /": {Role: "viewer"}}))
	})

	It("leaves alone a record that it cannot read", func() {
		dir := Tree(Files{"tool.txt": "<<<<<<< HEAD\n"})
		Expect(snapshot(dir, surface{"tool new": {}})).To(MatchError(ContainSubstring("tool.txt")))
		Expect(Read(dir + "/tool.txt")).To(Equal("<<<<<<< HEAD\n"))
	})
})
