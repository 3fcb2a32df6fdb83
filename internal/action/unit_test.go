package action

import (
	"context"
	"io"
	"strings"
	"time"

	"github.com/godbus/dbus/v5"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/gen"
	"guardian/internal/evidence"
	"guardian/internal/stamp"
	"guardian/internal/target"
	"guardian/tools/specgen/golden"
)

// A cannedJournal is a machine on which no program is run: each prints this text.
type cannedJournal struct {
	target.Local
	text string
}

func (j cannedJournal) Run(_ context.Context, _ []string, read func(io.Reader) error) (target.Exit, error) {
	return target.Exit{}, read(strings.NewReader(j.text))
}

var _ = Describe("A job on a unit", func() {
	const name = "shop.service"
	type queuedJob struct {
		ID   uint32
		Path dbus.ObjectPath
	}
	// at is one of systemd's timestamps, so many seconds into 1970.
	at := func(seconds uint64) uint64 { return seconds * 1_000_000 }
	var (
		none      = unitProperties{}
		running   = unitProperties{"ActiveState": "active", "SubState": "running", "ActiveEnterTimestamp": at(100)}
		restarted = unitProperties{"ActiveState": "active", "SubState": "running", "ActiveEnterTimestamp": at(200)}
		stopped   = unitProperties{"ActiveState": "inactive", "SubState": "dead"}
		failed    = unitProperties{"ActiveState": "failed", "SubState": "failed"}
		oneshot   = unitProperties{"Type": "oneshot"}
		queued    = unitProperties{"Job": queuedJob{7, "/job/7"}}

		manager *fakeSystemd
		actor   Actor
	)
	BeforeEach(func() {
		unit := unitProperties{"Id": name, "LoadState": "loaded", "Type": "simple", "ActiveState": "inactive", "SubState": "dead"}
		manager = &fakeSystemd{unit: unit, effects: map[string]unitProperties{}, refusals: map[string]string{}}
		actor = Actor{Systemd: manager.source(), Now: time.Now}
	})
	stepOf := func(verbs ...gen.Verb) gen.Step { return gen.Step{Type: gen.TargetTypeUnit, Name: name, Verbs: verbs} }
	do := func(ctx context.Context, step gen.Step) gen.Outcome {
		return outcomeOf(actor.changeUnit(ctx, step)(ctx))
	}

	DescribeTable("is judged by the unit's state afterwards",
		func(ctx context.Context, verb gen.Verb, before, after unitProperties, fault string) {
			manager.set(before)
			manager.effects[jobMethods[string(verb)]] = after
			got := do(ctx, stepOf(verb))
			if fault == "" {
				Expect(got).To(golden.Have(`{"status": "DONE", "success": true}`))
			} else {
				Expect(got).To(And(golden.Have(`{"status": "FAILED", "success": false}`), golden.Say("error", fault)))
			}
		},
		Entry("a start that works", gen.VerbStart, stopped, running, ""),
		Entry("a start after which it has failed", gen.VerbStart, stopped, failed, "did not stay up"),
		Entry("a start after which it has ended", gen.VerbStart, stopped, none, "did not stay up"),
		Entry("a start that waits for its next try", gen.VerbStart, stopped, unitProperties{"ActiveState": "activating"}, "did not stay up"),
		Entry("a start that a condition skips", gen.VerbStart, stopped,
			unitProperties{"ConditionTimestamp": at(200), "ConditionResult": false}, "condition"),
		Entry("a oneshot that ran", gen.VerbStart, oneshot, unitProperties{"StateChangeTimestamp": at(200)}, ""),
		Entry("a oneshot that never ran", gen.VerbStart, oneshot, none, "did not run"),
		Entry("a restart that works", gen.VerbRestart, running, restarted, ""),
		Entry("a restart that leaves the old process", gen.VerbRestart, running, none, "was not restarted"),
		Entry("a reload that works", gen.VerbReload, running, unitProperties{"ReloadResult": "success"}, ""),
		Entry("a reload that fails", gen.VerbReload, running, unitProperties{"ReloadResult": "exit-code"}, "old configuration"),
		Entry("a stop that works", gen.VerbStop, running, stopped, ""),
		Entry("a stop that had to kill", gen.VerbStop, running, failed, ""),
		Entry("a stop after which it runs", gen.VerbStop, running, restarted, "started again"),
	)

	DescribeTable("fails if the unit crashes and comes back while it settles",
		func(ctx context.Context, sign unitProperties) {
			manager.set(running)
			jobs := jobsOf(stepOf(gen.VerbStart), gen.VerbStart, true)
			actor.Settle = time.Minute
			_, err := actor.untilSettled(func(ctx context.Context) (string, error) {
				defer manager.set(sign)
				return actor.verifyJobs(ctx, jobs)
			})(ctx)
			Expect(err).To(MatchError(ContainSubstring("systemd has started it again")))
		},
		Entry("by its count of restarts", unitProperties{"NRestarts": uint32(1)}),
		Entry("by the time of its start", restarted),
	)

	It("does not start a unit that was judged as running and has stopped since", func(ctx context.Context) {
		step := stepOf(gen.VerbRestart)
		step.Running = true
		Expect(do(ctx, step)).To(golden.Have(`{"status": "FAILED"}`))
		Expect(manager.called()).To(HaveExactElements("RefUnit", "TryRestartUnit", "UnrefUnit"))
	})

	It("has an unknown outcome for a oneshot that systemd may have forgotten", func(ctx context.Context) {
		manager.set(oneshot)
		manager.refusals["RefUnit"] = "AccessDenied"
		Expect(do(ctx, stepOf(gen.VerbStart))).To(And(golden.Have(`{"status": "UNKNOWN"}`), golden.Say("error", "forgotten")))
	})

	DescribeTable("tells a refusal from an answer that never came",
		func(ctx context.Context, refusal string, want gen.ActionStatus) {
			manager.refusals["StartUnit"] = refusal
			Expect(do(ctx, stepOf(gen.VerbStart)).Status).To(Equal(want))
			Expect(manager.called()).To(ContainElement("StartUnit"))
		},
		Entry(nil, "AccessDenied", gen.ActionStatusFailed),
		Entry(nil, "UnitMasked", gen.ActionStatusFailed),
		Entry(nil, "NoReply", gen.ActionStatusUnknown),
	)

	It("does not enable a unit whose start was refused", func(ctx context.Context) {
		manager.refusals["StartUnit"] = "AccessDenied"
		Expect(do(ctx, stepOf(gen.VerbStart, gen.VerbEnable))).To(golden.Say("error", "polkit"))
		Expect(manager.called()).NotTo(ContainElement("EnableUnitFiles"))
	})

	It("fails to enable a unit whose file stays as it was", func(ctx context.Context) {
		manager.set(unitProperties{"UnitFileState": "static"})
		Expect(do(ctx, stepOf(gen.VerbEnable))).To(golden.Say("error", "static, not enabled"))
		manager.effects["EnableUnitFiles"] = unitProperties{"UnitFileState": "enabled"}
		Expect(do(ctx, stepOf(gen.VerbEnable))).To(golden.Have(`{"status": "DONE", "state": "enabled"}`))
	})

	It("is unknown and unfinished if it outlasts the deadline", func(ctx context.Context) {
		manager.set(queued)
		over, cancel := context.WithCancel(ctx)
		cancel()
		Expect(outcomeOf("", actor.awaitJob(over, name))).To(golden.Have(`{"status": "UNKNOWN", "unfinished": {"unit": "shop.service"}}`))
	})

	Describe("that outlasted its action", func() {
		entry := func(jobType, result string) string {
			return `{"JOB_TYPE": "` + jobType + `", "JOB_RESULT": "` + result + `", "__REALTIME_TIMESTAMP": "200000000"}` + "\n"
		}
		review := func(ctx context.Context, journal string) (gen.Outcome, bool) {
			actor.Files = &evidence.Files{Target: cannedJournal{text: journal}}
			return actor.Review(ctx, stepOf(gen.VerbRestart), gen.UnfinishedJob{Unit: name, SeenAt: stamp.At(time.Unix(150, 0))})
		}
		failedAt := func(seconds uint64) unitProperties {
			return unitProperties{"ActiveState": "failed", "StateChangeTimestamp": at(seconds)}
		}

		It("has no outcome while it runs", func(ctx context.Context) {
			manager.set(queued)
			_, known := review(ctx, entry("restart", "done"))
			Expect(known).To(BeFalse())
		})

		DescribeTable("is judged by the journal and the unit together",
			func(ctx context.Context, journal string, now unitProperties, want gen.ActionStatus) {
				manager.set(now)
				got, known := review(ctx, journal)
				Expect(known).To(BeTrue())
				Expect(got.Status).To(Equal(want))
				Expect(manager.called()).To(BeEmpty())
			},
			Entry("done, and running", entry("restart", "done")+entry("start", "done"), restarted, gen.ActionStatusDone),
			Entry("failed, though it runs now", entry("restart", "done")+entry("start", "timeout"), restarted, gen.ActionStatusFailed),
			Entry("done, and down at once", entry("start", "done"), failedAt(201), gen.ActionStatusFailed),
			Entry("done, and down much later", entry("start", "done"), failedAt(900), gen.ActionStatusUnknown),
			Entry("replaced by another job", entry("stop", "done"), restarted, gen.ActionStatusUnknown),
			Entry("not in the journal, and running", "", restarted, gen.ActionStatusUnknown),
			Entry("not in the journal, and failed", "", failed, gen.ActionStatusFailed),
		)
	})

	It("is judged by the services that it brings with it too, but not by targets, oneshots or later starts", func() {
		step := stepOf(gen.VerbRestart)
		through := new(name)
		step.Touches = []gen.Touch{
			{Verb: gen.VerbRestart, Name: name},
			{Verb: gen.VerbRestart, Name: "shop@1.service", Through: through},
			{Verb: gen.VerbStart, Name: "shop.target", Through: through},
			{Verb: gen.VerbStart, Name: "migrate.service", Through: through, Oneshot: new(true)},
			{Verb: gen.VerbStart, Name: "report.service", Through: through, Later: new(true)},
		}
		jobs := jobsOf(step, gen.VerbRestart, true)
		Expect(jobs).To(HaveLen(2))
		fault := jobs[1].withUnitName(jobs[1].fault(gen.Unit{ActiveState: "failed"}))
		Expect(fault).To(MatchError("that was to restart shop@1.service too, and it did not stay up"))
	})
})
