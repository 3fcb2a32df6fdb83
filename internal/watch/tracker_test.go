package watch

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/gen"
	"guardian/internal/config"
	"guardian/internal/testkit"
	"guardian/internal/toolset"
)

func TestWatch(t *testing.T) {
	SetDefaultEventuallyTimeout(30 * time.Second)
	testkit.Run(t, "Watch")
}

func root(kind gen.FindingKind, severity gen.FindingSeverity, of gen.SubjectType, name string) gen.Root {
	return gen.Root{
		Finding: gen.Finding{Kind: kind, Severity: severity, Subject: gen.Subject{Type: of, Name: name}, Summary: name + " is in trouble."},
	}
}

var (
	down   = root(gen.FindingKindUnitFailed, gen.FindingSeverityCritical, gen.SubjectTypeUnit, "redis.service")
	nearly = root(gen.FindingKindDiskNearlyFull, gen.FindingSeverityWarning, gen.SubjectTypeMount, "/")
	full   = root(gen.FindingKindDiskFull, gen.FindingSeverityCritical, gen.SubjectTypeMount, "/")
)

// A simulation is a tracker with the default settings, polled every 4 seconds, and the alerts that it raised.
type simulation struct {
	tracker
	now       time.Time
	unchecked []gen.Unchecked
	quiet     bool
	alerts    []string
	ids       map[string]bool
}

func newSimulation() *simulation {
	d := &simulation{now: time.Date(2026, 3, 1, 9, 0, 0, 0, time.UTC), ids: map[string]bool{}}
	d.Watch = testkit.Must(config.Load(config.Flags{Config: "/dev/null"}, func(string) string { return "" })).Watch
	d.announce = func(event gen.IncidentEvent, _ time.Time, _ string, of *trackedIncident) {
		d.alerts, d.ids[of.ID] = append(d.alerts, fmt.Sprint(event, " ", of.Kind)), true
	}
	return d
}

func (d *simulation) see(long time.Duration, findings ...gen.Root) {
	for end := d.now.Add(long); d.now.Before(end); d.now = d.now.Add(4 * time.Second) {
		d.observe(toolset.FullPoll{
			HostTriageResult: gen.HostTriageResult{Findings: findings, NotChecked: d.unchecked},
			Dismissed:        func(gen.Finding) bool { return d.quiet },
		}, d.now)
		for _, e := range d.incidents {
			e.saved = e.version
		}
	}
}

var _ = Describe("Incidents", func() {
	var d *simulation
	BeforeEach(func() { d = newSimulation() })

	It("open from when the finding was first seen, and end from when it was first missed", func() {
		d.see(time.Minute, down)
		d.see(time.Minute)
		Expect(d.alerts).To(Equal([]string{"opened UNIT_FAILED", "recovered UNIT_FAILED"}))
		Expect(d.incidents[0].OpenedAt.String()).To(Equal("2026-03-01T09:00:00.000Z"))
		Expect(d.incidents[0].EndedAt.String()).To(Equal("2026-03-01T09:01:00.000Z"))
	})

	It("wait out a blip, and ask for the triage that settles it", func() {
		began := d.now
		d.see(time.Second, down)
		Expect(d.nextDeadline(began)).To(Equal(began.Add(time.Second)))
		d.see(28*time.Second, nearly)
		d.see(time.Minute)
		Expect(d.alerts).To(BeEmpty())
		Expect(d.nextDeadline(began)).To(BeZero())
	})

	It("stay one through an hour of flapping, and soon stop alerting", func() {
		for range 60 {
			d.see(20*time.Second, down)
			d.see(40 * time.Second)
		}
		d.see(time.Hour)
		Expect(strings.ReplaceAll(strings.Join(d.alerts, ","), " UNIT_FAILED", "")).
			To(Equal("opened,recovered,returned,recovered,returned,recovered"))
		Expect(d.ids).To(HaveLen(1))
		Expect(d.incidents).To(BeEmpty())

		d.see(time.Minute, down)
		Expect(d.ids).To(HaveLen(2))
	})

	It("follow a finding that gets worse and better, and keep its worst severity", func() {
		d.see(time.Minute, nearly)
		d.see(time.Minute, full)
		d.see(time.Minute, nearly)
		Expect(d.alerts).To(Equal([]string{"opened DISK_NEARLY_FULL", "changed DISK_FULL", "changed DISK_NEARLY_FULL"}))
		Expect(d.incidents).To(HaveExactElements(HaveField("Severity", gen.StatusCritical)))
	})

	It("are apart for the host's unrelated findings", func() {
		d.see(time.Minute, root(gen.FindingKindRebootPending, gen.FindingSeverityWarning, gen.SubjectTypeHost, "host"),
			root(gen.FindingKindMemoryLow, gen.FindingSeverityWarning, gen.SubjectTypeHost, "host"))
		Expect(d.ids).To(HaveLen(2))
	})

	It("stay open, without a fix of their own, when the finding turns out to be an effect", func() {
		fixable, cause := down, full
		fixable.Fix, cause.Effects = &gen.RootFix{}, []gen.RootEffects{{Finding: down.Finding}}
		d.see(time.Minute, fixable)
		d.see(time.Second)
		d.see(time.Minute, cause)
		Expect(d.alerts).To(Equal([]string{"opened UNIT_FAILED", "opened DISK_FULL"}))
		Expect(d.incidents[0].latest.Fix).To(BeNil())
	})

	It("do not recover while their source cannot be read, and say so if it never can again", func() {
		d.see(time.Minute, down, full)
		d.unchecked = []gen.Unchecked{{What: "units", Area: new(gen.UncheckedAreaUnits)}}
		d.see(time.Hour)
		Expect(d.alerts[2:]).To(Equal([]string{"recovered DISK_FULL"}))
		d.see(24 * time.Hour)
		Expect(d.alerts[3:]).To(Equal([]string{"dropped UNIT_FAILED"}))
	})

	It("recover though something was never checked", func() {
		d.unchecked = []gen.Unchecked{{What: "open files"}}
		d.see(time.Minute, down)
		d.see(time.Minute)
		Expect(d.alerts).To(ContainElement("recovered UNIT_FAILED"))
	})

	It("are dropped, and not called recovered, when the config hides the finding", func() {
		d.see(time.Minute, down)
		d.quiet = true
		d.see(time.Minute)
		Expect(d.alerts[1:]).To(Equal([]string{"dropped UNIT_FAILED"}))
	})

	It("alert in turn and stay small, whatever a finding and the clock do", func() {
		rapid.Check(GinkgoT(), func(t *rapid.T) {
			d := newSimulation()
			for range rapid.IntRange(1, 60).Draw(t, "stretches") {
				d.now = d.now.Add(rapid.SampledFrom([]time.Duration{0, 0, 0, 0, -time.Hour, time.Hour}).Draw(t, "step"))
				d.see(time.Duration(rapid.IntRange(1, 90).Draw(t, "seconds"))*time.Second,
					rapid.SampledFrom([][]gen.Root{nil, {nearly}, {full}}).Draw(t, "findings")...)
			}
			d.see(time.Minute, full)
			if e := d.find(keyOf(full.Finding)); e.State != gen.IncidentStateOpen || e.Kind != full.Kind || len(e.Timeline) > 20 ||
				e.Timeline[0].Event != gen.IncidentEventOpened {
				t.Fatalf("the incident is %+v", e.Incident)
			}
			d.see(11 * time.Minute)
			open := false
			for _, alert := range d.alerts {
				if opens := strings.HasPrefix(alert, "opened") || strings.HasPrefix(alert, "returned"); !open && !opens ||
					open && strings.HasPrefix(alert, "opened") {
					t.Fatalf("out of turn: %q", d.alerts)
				}
				open = !strings.HasPrefix(alert, "recovered")
			}
			if open {
				t.Fatalf("it never recovered: %q", d.alerts)
			}
		})
	})
})
