package systemd_test

import (
	"context"
	"fmt"
	"io/fs"
	"math"
	"os"
	"syscall"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/evidence/systemd"
	"guardian/internal/guard"
	"guardian/internal/pick"
	. "guardian/internal/testkit"
	"guardian/tools/specgen/golden"
)

func TestSystemd(t *testing.T) { Run(t, "systemd") }

var now = time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)

// ago returns a timestamp as systemd gives it.
func ago(d time.Duration) uint64 { return uint64(now.Add(-d).UnixMicro()) }

func microseconds(d time.Duration) uint64 { return uint64(d.Microseconds()) }

// An execLine is an entry of ExecStart and its like.
type execLine struct {
	Path                                               string
	Arguments                                          []string
	IgnoreFailure                                      bool
	Started, StartedMonotonic, Exited, ExitedMonotonic uint64
	PID                                                uint32
	Code, Status                                       int32
}

type environmentFile struct {
	Path     string
	Optional bool
}

// How a process ended, as waitid says.
const exited, killed int32 = 1, 2

// A testHost is a source, with the fake and the files that it reads.
type testHost struct {
	*systemd.Source
	fake *fakeSystemd
	root string
}

func newTestHost() testHost {
	root := Tree(Files{"run/systemd/system/.keep": ""})
	fake := serveSystemd(root + "/bus")
	guards := guard.NewSet("test", golden.Given[gen.Config](gen.ConfigDefaults).Neverhang, "", time.Now)
	DeferCleanup(guards.Close)
	manager := systemd.Manager{Source: gen.SourceSystemd, Socket: "/bus", RuntimeDir: "/run/systemd/system"}
	return testHost{systemd.NewSource(fakeHost{root: root}, guards, manager), fake, root}
}

var _ = Describe("A unit", func() {
	var host testHost
	BeforeEach(func() { host = newTestHost() })

	It("has its state and counters, and none that systemd does not keep", func(ctx context.Context) {
		host.fake.add("2fa-app@eu.service", "active running", properties{
			"Unit.ActiveEnterTimestamp": ago(time.Minute), "Unit.ActiveEnterTimestampMonotonic": microseconds(59 * time.Minute),
			"Service.MainPID": uint32(41), "Service.NRestarts": uint32(3),
			"Service.MemoryCurrent": uint64(4096), "Service.CPUUsageNSec": uint64(math.MaxUint64),
		})
		Expect(host.Unit(ctx, "2fa-app@eu.service", false)).To(Equal(gen.Unit{
			Name: "2fa-app@eu.service", LoadState: "loaded", ActiveState: "active", SubState: "running", PID: new(int64(41)), Restarts: 3,
			StartedAt: new(TimeAt("2026-03-01T11:59:00.000Z")), UpSeconds: new(60.0), MemoryBytes: new(int64(4096)),
		}))
	})

	It("is not found, without the description that systemd makes up", func(ctx context.Context) {
		Expect(host.Unit(ctx, "absent.service", true)).To(And(HaveField("LoadState", "not-found"), HaveField("Description", "")))
		_, err := host.Files(ctx, "absent.service")
		Expect(err).To(MatchError(systemd.ErrNoUnit))
	})

	It("says which signal killed it, what it requires and what starts it", func(ctx context.Context) {
		host.fake.add("db.service", "inactive dead", nil)
		host.fake.add("app.socket", "active listening", nil)
		host.fake.add("app.service", "failed failed", properties{
			"Service.Result": "signal", "Service.ExecMainCode": killed, "Service.ExecMainStatus": int32(9),
			"Unit.Requires": []string{"db.service"}, "Unit.TriggeredBy": []string{"app.socket"},
		})
		Expect(host.Unit(ctx, "app.service", true)).To(And(
			HaveField("Signal", new(int64(9))), HaveField("ExitCode", BeNil()), HaveField("TriggeredBy", []string{"app.socket"}),
			HaveField("Dependencies", []gen.ListedUnit{{Unit: "db.service", Load: "loaded", Active: "inactive", Sub: "dead"}})))
	})

	It("blames a check that failed, and not the main process of an earlier run", func(ctx context.Context) {
		host.fake.add("app.service", "failed failed", properties{
			"Service.ExecMainCode": exited, "Service.ExecMainStatus": int32(0), "Service.ExecMainStartTimestamp": ago(time.Hour),
			"Service.ExecStartPre": []execLine{{Path: "/bin/check", Started: ago(time.Minute), PID: 52, Code: exited, Status: 3}},
			"Service.ExecStart":    []execLine{{Path: "/bin/app"}},
		})
		Expect(host.Unit(ctx, "app.service", true)).To(And(
			HaveField("Program", "/bin/check"), HaveField("ExitCode", new(int64(3))), HaveField("LastPID", new(int64(52)))))
	})

	It("shows its files without the secrets of its environment file", func(ctx context.Context) {
		Write(host.root, Files{
			"app.service": "[Service]\nDescription=uses hunter2hunter2\n", "app.env": "# OLD=1\nDB_PASSWORD='hunter2hunter2'\n",
		})
		host.fake.add("app.service", "active running", properties{
			"Unit.FragmentPath": "/app.service", "Unit.DropInPaths": []string{"/gone.conf"},
			"Service.Environment": []string{"PORT=80"}, "Service.EnvironmentFiles": []environmentFile{{Path: "/app.env"}},
		})
		Expect(host.Launch(ctx, "app.service")).To(HaveField("Environment", []string{"PORT=80", "DB_PASSWORD=hunter2hunter2"}))
		Expect(host.Text(ctx, Must(host.Files(ctx, "app.service")))).To(And(
			HavePrefix("# /app.service\n[Service]\nDescription=uses "), Not(ContainSubstring("hunter2")),
			HaveSuffix("# /gone.conf\n# Deleted since it was loaded.")))
	})

	It("has its place in the graph", func(ctx context.Context) {
		host.fake.add("app.service", "active running", properties{
			"Unit.Requires": []string{"db.service"}, "Unit.Wants": []string{"cache.service"}, "Unit.BoundBy": []string{"worker.service"},
			"Unit.SuccessAction": "none", "Unit.FailureAction": "reboot",
		})
		Expect(host.Node(ctx, "app.service")).To(Equal(systemd.Node{
			ID: "app.service", Load: "loaded", Active: "active", Action: "reboot",
			Pulls: []string{"cache.service", "db.service"}, Dependents: []string{"worker.service"},
		}))
	})
})

var _ = Describe("A survey", func() {
	var host testHost
	BeforeEach(func() { host = newTestHost() })
	survey := func(ctx context.Context) (examined map[string]bool, omitted int) {
		units, omitted, err := host.Survey(ctx)
		Expect(err).NotTo(HaveOccurred())
		examined = map[string]bool{}
		for _, u := range units {
			examined[u.Name] = u.Examined
		}
		return examined, omitted
	}

	It("names what runs, and examines what may be in trouble and what that waits for", func(ctx context.Context) {
		Write(host.root, Files{"etc/systemd/system/multi-user.target.wants/enabled.service": ""})
		host.fake.add("multi-user.target", "active active", nil)
		host.fake.add("calm.service", "active running", properties{"Service.NRestarts": uint32(limit.UnitRestartsExamined - 1)})
		host.fake.add("flapping.service", "active running", properties{"Service.NRestarts": uint32(limit.UnitRestartsExamined)})
		host.fake.add("enabled.service", "inactive dead", nil)
		host.fake.add("unused.service", "inactive dead", nil)
		host.fake.add("needed.service", "inactive dead", nil)
		host.fake.add("failed.service", "failed failed", properties{"Unit.Requires": []string{"needed.service"}})
		examined, omitted := survey(ctx)
		Expect(omitted).To(BeZero())
		Expect(examined).To(Equal(map[string]bool{
			"calm.service": false, "flapping.service": true, "enabled.service": true, "failed.service": true, "needed.service": true,
		}))
	})

	It("lets no number of failed jobs hide a failed server", func(ctx context.Context) {
		Write(host.root, Files{"etc/systemd/system/multi-user.target.wants/web.service": ""})
		host.fake.add("multi-user.target", "active active", nil)
		host.fake.add("web.service", "failed failed", nil)
		for i := range limit.UnitsExamined {
			host.fake.add(fmt.Sprintf("job%d.service", i), "failed failed", properties{"Service.Type": "oneshot"})
		}
		examined, omitted := survey(ctx)
		Expect(omitted).To(Equal(1))
		Expect(examined).To(And(HaveLen(limit.UnitsExamined), HaveKeyWithValue("web.service", true)))
	})
})

var _ = DescribeTable("A timer", func(ctx context.Context, state string, timer properties, want OmegaMatcher) {
	host := newTestHost()
	timer["Timer.Unit"] = "backup.service"
	host.fake.add("backup.timer", state, timer)
	host.fake.add("backup.service", "failed failed", properties{
		"Service.Result": "exit-code", "Service.ExecMainStatus": int32(2),
		"Service.ExecStart": []execLine{{Arguments: []string{"/bin/backup", "--all"}}},
	})
	jobs, capped, err := host.TimerJobs(ctx, now)
	Expect(err).NotTo(HaveOccurred())
	Expect(capped).To(BeFalse())
	Expect(jobs).To(ConsistOf(want))
},
	Entry("has its service's command and last result", "active waiting", properties{},
		And(HaveField("Command", "/bin/backup --all"), HaveField("Result", "exit-code"), HaveField("ExitCode", int64(2)))),
	Entry("dates a next run that counts from the boot", "active waiting",
		properties{"Timer.NextElapseUSecMonotonic": microseconds(90 * time.Minute)},
		HaveField("NextRun", new(TimeAt("2026-03-01T12:30:00.000Z")))),
	Entry("has its state and its accuracy", "inactive dead",
		properties{"Unit.UnitFileState": "enabled-runtime", "Timer.AccuracyUSec": microseconds(time.Minute)},
		HaveField("Timer", &gen.TimerState{LoadState: "loaded", ActiveState: "inactive", Enabled: true, AccuracySeconds: 60})),
	Entry("says that its own condition was not met", "inactive dead",
		properties{"Unit.UnitFileState": "disabled", "Unit.ConditionTimestamp": ago(time.Hour), "Unit.ConditionResult": false},
		HaveField("Timer", &gen.TimerState{LoadState: "loaded", ActiveState: "inactive", ConditionFailed: true})),
)

var _ = Describe("The bus", func() {
	var host testHost
	BeforeEach(func() {
		host = newTestHost()
		host.fake.add("b.service", "failed failed", nil)
		host.fake.add("a.service", "active running", nil)
	})
	names := func(ctx context.Context) ([]string, error) {
		units, err := host.List(ctx, nil, nil)
		return pick.Each(units, func(u gen.ListedUnit) string { return u.Unit }), err
	}
	both := Equal([]string{"a.service", "b.service"})

	It("keeps one connection, and makes another once that is lost", func(ctx context.Context) {
		Expect(names(ctx)).To(both)
		Expect(names(ctx)).To(both)
		Expect(host.fake.connections()).To(Equal(1))
		host.fake.hangUp()
		Eventually(ctx, names).WithTimeout(5 * time.Second).WithPolling(200 * time.Millisecond).Should(both)
		Expect(host.fake.connections()).To(Equal(2))
	})

	It("gives up on a systemd that does not answer, and works again once it does", func(ctx context.Context) {
		Expect(names(ctx)).To(both)
		host.fake.update(func() { host.fake.silent = true })
		soon, cancel := context.WithTimeout(ctx, 100*time.Millisecond)
		defer cancel()
		Expect(names(soon)).Error().To(MatchError(context.DeadlineExceeded))
		host.fake.update(func() { host.fake.silent = false })
		Expect(names(ctx)).To(both)
	})

	DescribeTable("translates a refusal", func(ctx context.Context, refusal string, want error) {
		host.fake.update(func() { host.fake.refusal = refusal })
		Expect(names(ctx)).Error().To(MatchError(want))
		_, err := host.Unit(ctx, "a.service", false)
		Expect(err).To(MatchError(want))
	},
		Entry("of this user", "AccessDenied", fs.ErrPermission),
		Entry("from a bus without systemd", "ServiceUnknown", fs.ErrNotExist),
	)

	It("tells a manager that has lost its bus from a host without systemd", func(ctx context.Context) {
		Expect(os.Rename(host.root+"/bus", host.root+"/moved")).To(Succeed())
		Expect(names(ctx)).Error().To(MatchError(syscall.ECONNREFUSED))
		Expect(os.RemoveAll(host.root + "/run")).To(Succeed())
		Expect(names(ctx)).Error().To(MatchError(fs.ErrNotExist))
	})

	It("passes a command on", func(ctx context.Context) {
		Expect(host.Command(ctx, "RestartUnit", "a.service", "replace")).To(Succeed())
		host.fake.update(func() { Expect(host.fake.commands).To(Equal([]string{"restart a.service"})) })
	})

	DescribeTable("tells whether a failed command may have arrived", func(ctx context.Context, refusal string, refused bool) {
		host.fake.update(func() { host.fake.refusal = refusal })
		err := host.Command(ctx, "RestartUnit", "a.service", "replace")
		Expect(err).To(HaveOccurred())
		Expect(systemd.Refused(err)).To(Equal(refused))
	},
		Entry("not if it was denied", "AccessDenied", true),
		Entry("if there was no reply", "NoReply", false),
	)

	It("gives the phases of the boot and the time of each unit", func(ctx context.Context) {
		host.fake.update(func() {
			host.fake.manager = properties{
				"Manager.KernelTimestamp": ago(time.Hour), "Manager.UserspaceTimestampMonotonic": uint64(200),
				"Manager.FinishTimestampMonotonic": uint64(900),
			}
		})
		host.fake.add("a.service", "active running", properties{
			"Unit.InactiveExitTimestampMonotonic": uint64(300), "Unit.ActiveEnterTimestampMonotonic": uint64(450),
		})
		Expect(host.Boot(ctx, true, func(int) {})).To(Equal(gen.Boot{
			Phases: []gen.BootPhases{{Name: "kernel", Took: 200}, {Name: "userspace", Took: 700}}, Finished: new(int64(700)),
			Target: "default.target", Units: []gen.Activation{{Unit: "a.service", Began: 100, Activated: new(int64(250)), Took: 150}},
		}))
	})
})
