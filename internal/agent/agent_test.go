package agent_test

import (
	"context"
	"slices"
	"sync"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/gen"
	"guardian/internal/agent"
	"guardian/internal/config"
	"guardian/internal/gate"
	"guardian/internal/gate/gatetest"
	"guardian/internal/llm"
	"guardian/internal/llm/llmtest"
	"guardian/internal/store"
	. "guardian/internal/testkit"
	"guardian/internal/topology"
	"guardian/internal/triage"
)

func TestAgent(t *testing.T) { Run(t, "Agent") }

// A world is an agent with the default settings, before a real gate.
type world struct {
	*agent.Agent
	host      gatetest.FakeExecutor
	now       time.Time
	mu        sync.Mutex
	incidents []gen.Tracked
	notes     []string
}

func (w *world) Incidents() []gen.Tracked {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Clone(w.incidents)
}

func (w *world) Note(_ context.Context, id string, r gen.Remediation, event gen.IncidentEvent, text string) {
	w.incidents[slices.IndexFunc(w.incidents, func(t gen.Tracked) bool { return t.ID == id })].Remediation = r
	if text != "" {
		w.notes = append(w.notes, string(event)+": "+text)
	}
}

func newWorld(decision string) *world {
	dir := Tree(Files{"c.yaml": "fixes: [{name: restart_redis, unit: redis.service, decision: " + decision +
		"}, {name: restart_api, unit: api.service}, " +
		"{name: clear_cache, directory: /var/cache/app}, {name: restart_ssh, unit: ssh.service}]\npermissions: {rules: [{units: " +
		"[redis], actions: [stop], decision: allow}]}"})
	settings := Must(config.Load(config.Flags{Config: dir + "/c.yaml"}, func(string) string { return "" }))
	w := &world{now: time.Date(2026, 3, 1, 9, 0, 0, 0, time.UTC)}
	g := &gate.Gate{
		Policy: settings.Policy, Executor: &w.host, Audit: &store.Audit{Path: dir + "/store"}, Now: func() time.Time { return w.now },
		PolicyOf: settings.PolicyOf,
	}
	DeferCleanup(g.Audit.Close)
	w.Agent = Must(agent.New(settings.Agent, nil, g, w))
	return w
}

func (w *world) open(scene topology.Scene) *world {
	scene.Thresholds, scene.Release.Gap = gen.DefaultThresholds(), new(gen.GapNotConfigured)
	for _, f := range triage.JudgeScene(scene).Findings {
		f.Fix = w.Gate.Remedy(context.Background(), &w.host, f)
		w.incidents = append(w.incidents, gen.Tracked{Incident: gen.Incident{ID: f.Subject.Name, State: gen.IncidentStateOpen}, Finding: f})
	}
	return w
}

func failed(units ...string) (scene topology.Scene) {
	for _, name := range units {
		scene.Services.Units = append(scene.Services.Units,
			gen.Service{Unit: gen.Unit{Name: name, LoadState: "loaded", ActiveState: "failed", Signal: new(int64(9))}})
	}
	return scene
}

func (w *world) after(pauses ...time.Duration) {
	for _, pause := range pauses {
		w.now = w.now.Add(pause)
		w.Step(context.Background())
	}
}

func (w *world) pending() []gen.Waiting { return Must(w.Gate.Pending(context.Background())) }

var _ = Describe("The agent", func() {
	It("rests 30 seconds after a fix, and then turns to the incident that had to wait", func() {
		w := newWorld("allow").open(failed("api.service", "redis.service"))
		w.after(0, 29*time.Second)
		Expect(w.host.Acted).To(Equal([]string{"api.service"}))
		w.after(time.Second)
		Expect(w.host.Acted).To(Equal([]string{"api.service", "redis.service"}))
	})

	It("calls a person once, after three fixes that did not help", func() {
		w := newWorld("allow").open(failed("redis.service"))
		w.after(slices.Repeat([]time.Duration{time.Minute}, 9)...)
		Expect(w.host.Acted).To(HaveLen(3))
		Expect(w.notes[3:]).To(HaveExactElements(HavePrefix("escalated: The agent has stopped after 3")))
	})

	It("says once that it has no fix", func() {
		w := newWorld("deny").open(failed("redis.service"))
		w.after(0, time.Minute, time.Minute)
		Expect(w.notes).To(HaveExactElements(ContainSubstring("allows no fix")))
	})

	It("does not start what was stopped through the gate", func(ctx context.Context) {
		w, scene := newWorld("allow"), failed("redis.service")
		Expect(w.Gate.Do(ctx, "sam", gen.Request{Tool: gen.SystemdStopName, Targets: []string{"redis.service"}}).Status).
			To(Equal(gen.ActionStatusDone))
		scene.Services.Units[0].ActiveState, scene.Services.Units[0].Signal, scene.Services.Units[0].Wanted = "inactive", nil, true
		w.host.Stopped = map[string]bool{"redis.service": true}
		w.open(scene).after(0)
		Expect(w.notes).To(HaveExactElements(ContainSubstring("stopped through the gate")))
	})

	It("does not take the late outcome of an earlier restart for the gate's last word", func(ctx context.Context) {
		w, scene := newWorld("allow"), failed("redis.service")
		w.host.Slow = map[string]bool{"redis.service": true}
		w.Gate.Do(ctx, "sam", gen.Request{Tool: gen.ExecuteEnvironmentFixName, Targets: []string{"restart_redis"}})
		w.host.Slow = nil
		w.Gate.Do(ctx, "sam", gen.Request{Tool: gen.SystemdStopName, Targets: []string{"redis.service"}})
		Expect(w.Gate.Conclude(ctx)).To(BeTrue())
		scene.Services.Units[0].ActiveState, scene.Services.Units[0].Signal, scene.Services.Units[0].Wanted = "inactive", nil, true
		w.host.Stopped = map[string]bool{"redis.service": true}
		w.open(scene).after(0)
		Expect(w.notes).To(HaveExactElements(ContainSubstring("stopped through the gate")))
	})

	It("starts what was stopped on another host", func(ctx context.Context) {
		w, scene := newWorld("allow"), failed("redis.service")
		w.Gate.HostName = "elsewhere"
		Expect(w.Gate.Do(ctx, "sam", gen.Request{Tool: gen.SystemdStopName, Targets: []string{"redis.service"}}).Status).
			To(Equal(gen.ActionStatusDone))
		scene.Services.Units[0].ActiveState, scene.Services.Units[0].Signal, scene.Services.Units[0].Wanted = "inactive", nil, true
		w.Gate.HostName, w.host.Stopped = "", map[string]bool{"redis.service": true}
		w.open(scene).after(0)
		Expect(w.host.Acted).To(HaveLen(2))
	})

	When("its fix needs approval", func() {
		var w *world
		BeforeEach(func() {
			w = newWorld("ask").open(failed("redis.service"))
			w.after(0, time.Minute, time.Minute)
			Expect(w.pending()).To(HaveLen(1))
			Expect(w.host.Acted).To(BeEmpty())
		})

		It("takes a rejection as the last word", func(ctx context.Context) {
			Must(w.Gate.Reject(ctx, w.pending()[0].Record.ID, "sam", ""))
			w.after(time.Minute, time.Hour)
			Expect(w.pending()).To(BeEmpty())
		})

		It("shares the request with another incident, and goes on to a third", func(ctx context.Context) {
			twin := w.incidents[0]
			twin.ID, twin.Remediation = "twin", gen.Remediation{}
			w.incidents = append(w.incidents, twin)
			w.open(failed("api.service")).after(time.Minute)
			Expect(w.host.Acted).To(Equal([]string{"api.service"}))
			Must(w.Gate.Reject(ctx, w.pending()[0].Record.ID, "sam", ""))
			w.after(time.Minute, time.Minute)
			Expect(w.pending()).To(BeEmpty())
		})

		It("withdraws the request when the finding goes by itself, and asks again if it returns", func() {
			w.incidents[0].State = gen.IncidentStateClosed
			w.after(time.Second, time.Second)
			Expect(w.pending()).To(BeEmpty())
			w.incidents[0].State = gen.IncidentStateOpen
			w.after(time.Minute)
			Expect(w.pending()).To(HaveLen(1))
		})

		It("gives an approved fix its time before it asks again", func(ctx context.Context) {
			Must(w.Gate.Approve(ctx, w.pending()[0].Record.ID, "sam"))
			w.after(time.Second, 29*time.Second)
			Expect(w.pending()).To(BeEmpty())
			w.after(time.Second)
			Expect(w.pending()).To(HaveLen(1))
		})

		It("stops asking when nobody answers", func() {
			w.after(time.Hour, time.Hour, time.Hour, time.Hour)
			Expect(w.pending()).To(BeEmpty())
			Expect(w.notes).To(ContainElement(HavePrefix("escalated")))
		})
	})

	When("it has a model", func() {
		var (
			w     *world
			asked []llm.Request
		)
		answering := func(answer func(step int) llm.Reply) {
			asked = nil
			server := llmtest.Server("ollama", func(r llm.Request) llm.Reply {
				w.mu.Lock()
				defer w.mu.Unlock()
				asked = append(asked, r)
				return answer(len(asked))
			})
			DeferCleanup(server.Close)
			w.Model = Must(llm.New(llm.Config{Provider: "ollama", Model: "m", URL: server.URL}))
		}
		text := func(name, arguments string) string { return `{"name": "` + name + `", "arguments": ` + arguments + `}` }
		const tool, redis = gen.ExecuteEnvironmentFixName, `{"action": "restart_redis"}`
		BeforeEach(func() { w = newWorld("allow") })

		DescribeTable("acts only on a valid call, and tries three times at most",
			func(reply llm.Reply, steps int, acted ...string) {
				answering(func(int) llm.Reply { return reply })
				w.open(failed("redis.service")).after(0, time.Minute*time.Duration(1-len(acted)))
				Expect(w.host.Acted).To(ConsistOf(acted))
				Expect(asked).To(HaveLen(steps))
			},
			Entry("a structured call", llm.Reply{Calls: []llm.Call{{Name: tool, Arguments: []byte(redis)}}}, 1, "redis.service"),
			Entry("a call as text", llm.Reply{Text: text(tool, redis)}, 1, "redis.service"),
			Entry("a call in a fence", llm.Reply{Text: "Sure:\n```json\n" + text(tool, redis) + "\n```"}, 1, "redis.service"),
			Entry("prose that names a fix", llm.Reply{Text: "I would not run restart_redis."}, 1),
			Entry("an invented tool", llm.Reply{Text: text("report_nominal_status", redis)}, 3),
			Entry("an invented action", llm.Reply{Text: text(tool, `{"action": "reboot"}`)}, 3),
			Entry("a fix that the gate would refuse", llm.Reply{Text: text(tool, `{"action": "restart_ssh"}`)}, 3),
			Entry("an invented argument", llm.Reply{Text: text(tool, `{"action": "restart_redis", "force": true}`)}, 3),
			Entry("two fixes", llm.Reply{Text: "[" + text(tool, redis) + "," + text(tool, `{"action": "clear_cache"}`) + "]"}, 3),
			Entry("an answer that was cut off", llm.Reply{Text: "Let me think", Cut: true}, 3),
		)

		It("takes the finding's own fix if the model cannot be asked, and records why", func() {
			server := llmtest.Server("openai", nil) // it refuses a request without a key
			DeferCleanup(server.Close)
			w.Model = Must(llm.New(llm.Config{Provider: "openai", Model: "m", URL: server.URL}))
			w.open(failed("redis.service")).after(0)
			Expect(w.host.Acted).To(Equal([]string{"redis.service"}))
			Expect(w.incidents[0].Remediation.ModelError).To(ContainSubstring("no key was given"))
		})

		It("lets it correct itself", func() {
			answering(func(step int) llm.Reply { return llm.Reply{Text: text([]string{"fix_it", tool}[step-1], redis)} })
			w.open(failed("redis.service")).after(0)
			Expect(asked[1].Messages[2].Text).To(ContainSubstring("no such tool"))
			Expect(w.host.Acted).To(Equal([]string{"redis.service"}))
		})

		It("tells it that the cache is elevated, and not the limit", func() {
			answering(func(int) llm.Reply { return llm.Reply{Text: "No."} })
			w.open(topology.Scene{Environment: gen.Environment{CacheBytes: new(int64(150 << 20))}}).after(0)
			Expect(asked[0].System + asked[0].Messages[0].Text).To(And(ContainSubstring("The cache is elevated"), Not(ContainSubstring("100"))))
		})

		It("does not act on a finding that went while the model thought", func() {
			answering(func(int) llm.Reply {
				w.incidents[0].State = gen.IncidentStateRecovering
				return llm.Reply{Text: text(tool, redis)}
			})
			w.open(failed("redis.service")).after(0)
			Expect(w.host.Acted).To(BeEmpty())
		})
	})
})
