package web_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/gen"
	"guardian/tools/specgen/golden"
)

var _ = Describe("A supervisor", func() {
	const refund = `{"tool": "issue_refund", "args": {"amount": 80}}`
	var (
		s  *site
		id string
	)
	BeforeEach(func() {
		s = newSite("supervision: {unlisted: allow}")
		id = golden.Given[gen.RunSummary](s.ask(gen.RoleAgent, "POST", "/api/runs", "").Body).RunID
	})
	supervise := func(method, path, body string) any {
		GinkgoHelper()
		answer := s.ask(gen.RoleSupervisor, method, path, body)
		Expect(answer.Status).To(Equal(200), answer.Body)
		return golden.Given[any](answer.Body)
	}
	step := func(body string) any {
		return golden.Given[any](s.ask(gen.RoleAgent, "POST", "/api/runs/"+id+"/steps", body).Body)
	}

	It("pauses, resumes and kills a run, which costs its agent trust", func() {
		Expect(step(`{"tool": "lookup_order", "args": {}}`)).To(golden.Have(`{"decision": "allow"}`))
		Expect(s.ask(gen.RoleAgent, "POST", "/api/runs/"+id+"/steps/1/result", `{"result": "Shipped."}`).Status).To(Equal(200))
		supervise("POST", "/runs/"+id+"/pause", "")
		Expect(supervise("GET", "/runs/"+id, "")).To(golden.Have(`{"run": {"status": "paused"}}`))
		supervise("POST", "/runs/"+id+"/resume", "")
		Eventually(supervise).WithArguments("GET", "/runs/"+id, "").Should(golden.Have(`{"run": {"status": "running"}}`))
		supervise("POST", "/runs/"+id+"/kill", "")
		Expect(supervise("GET", "/runs/"+id, "")).To(golden.Have(`{"run": {"status": "killed"}}`))
		Expect(supervise("GET", "/agents", "")).To(golden.Have(`[{"agent_id": "agent", "score": 40}]`))
	})

	DescribeTable("answers a step that waits", func(answer func() any, score string) {
		Expect(step(refund)).To(golden.Have(`{"decision": "wait"}`))
		Expect(answer()).To(golden.Have(`{"ok": true}`))
		Expect(supervise("GET", "/agents", "")).To(golden.Have(`[{"score": ` + score + `}]`))
	},
		Entry("with yes", func() any { return supervise("POST", "/runs/"+id+"/approve", "") }, "52"),
		Entry("with no", func() any { return supervise("POST", "/runs/"+id+"/reject", "") }, "45"),
		Entry("with no, by the tool", func() any { return supervise("POST", "/api/tools/reject_action", `{"run_id": "`+id+`"}`) }, "45"),
	)

	It("replaces the next call, and edits the memory", func() {
		supervise("PATCH", "/runs/"+id+"/memory", `{"memory": {"tone": "kind"}}`)
		supervise("POST", "/runs/"+id+"/override", `{"tool": "lookup_order", "args": {"id": 7}}`)
		Expect(step(refund)).To(golden.Have(`{"tool": "lookup_order", "args": {"id": 7}, "memory": {"tone": "kind"}}`))
	})

	It("gets the same policy from the tool as from the route", func() {
		Expect(supervise("POST", "/api/tools/get_policy", "")).To(Equal(supervise("GET", "/policy", "")))
	})
})
