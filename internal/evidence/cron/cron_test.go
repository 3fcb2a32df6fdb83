package cron

import (
	"context"
	"io/fs"
	"os"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/evidence"
	"guardian/internal/evidence/journal"
	"guardian/internal/pick"
	"guardian/internal/target"
	. "guardian/internal/testkit"
)

func TestCron(t *testing.T) { Run(t, "Cron") }

// now is a Sunday.
var now = time.Date(2026, 3, 1, 9, 0, 30, 0, time.UTC)

// inUTC is this machine in a zone that the specs can count on.
type inUTC struct{ target.Local }

func (inUTC) Login(context.Context) target.Login { return target.Login{Zone: time.UTC} }

// oldestFirst stands for a journal. A nil one is a host that has none.
type oldestFirst []gen.JournalEntry

func (entries oldestFirst) Raw(_ context.Context, q journal.Query) ([]gen.JournalEntry, error) {
	if entries == nil {
		return nil, fs.ErrNotExist
	}
	found := pick.Where(entries, func(e gen.JournalEntry) bool {
		return q.Since == "" || (e.Time.String() >= q.Since && e.Time.String() <= q.Until)
	})
	return found[max(0, len(found)-q.Limit):], nil
}

// debian makes a host whose files are a year old.
func debian(files Files) string {
	root := Tree(Files{"etc/debian_version": "12\n", "etc/passwd": "root:x:0:0\nshop:x:1000:1000\n"})
	Write(root, files)
	for name := range files {
		Expect(os.Chmod(root+"/"+name, 0o600)).To(Succeed())
		Expect(os.Chtimes(root+"/"+name, now, now.AddDate(-1, 0, 0))).To(Succeed())
	}
	return root
}

func jobsOf(root string, log oldestFirst) []gen.ScheduledJob {
	reader := Reader{Files: &evidence.Files{Target: inUTC{}}, Journal: log,
		Now: func() time.Time { return now }, Root: root, RootUID: int64(os.Getuid())}
	found, _ := reader.Read(context.Background())
	Expect(found.Omissions).To(BeEmpty())
	return found.Jobs
}

var _ = DescribeTable("The latest moment of a schedule",
	func(schedule, want string) {
		Expect(isSchedule(strings.Fields(schedule))).To(BeTrue())
		Expect(latestDue(parseSchedule(schedule, time.UTC), now).Format("01-02 15:04")).To(Equal(want))
	},
	Entry(nil, "*/5 * * * *", "03-01 09:00"),
	Entry(nil, "09,39 * * * *", "03-01 08:39"),
	Entry(nil, "47 6 * * 7", "03-01 06:47"),
	Entry(nil, "0 10 * * 5-7", "02-28 10:00"),
	Entry(nil, "0 3 * * MON-fri", "02-27 03:00"),
	Entry("with both days takes either", "0 3 15 * 5", "02-27 03:00"),
	Entry("with a starred day takes both", "0 3 */2 * 4", "02-19 03:00"),
	Entry(nil, "@yearly", "01-01 00:00"),
)

var _ = Describe("Cron's jobs", func() {
	It("are due once in the hour that repeats in autumn", func() {
		berlin := Must(time.LoadLocation("Europe/Berlin"))
		due := latestDue(parseSchedule("30 2 * * *", berlin), time.Date(2026, 10, 25, 9, 0, 0, 0, time.UTC))
		Expect(due.UTC().Format("15:04")).To(Equal("00:30"))
	})

	DescribeTable("have the faults of their lines and files",
		func(name, text string, want ...gen.JobFault) {
			Expect(pick.Each(jobsOf(debian(Files{name: text}), nil), func(j gen.ScheduledJob) gen.JobFault { return j.Fault })).To(Equal(want))
		},
		Entry("none", "etc/cron.d/a", "# x\nMAILTO = \"\"\n\n@daily root date +\\%F\n0 3 * * * shop mail a%hello\n",
			gen.JobFault(""), gen.JobFault("")),
		Entry("a dot", "etc/cron.d/a.sh", "@daily root a\n", gen.JobFaultName),
		Entry("no last line break", "etc/cron.d/a", "@daily root a", gen.JobFaultLastLine),
		Entry("a bad hour", "etc/cron.d/a", "0 24 * * * root a\n@daily root b\n", gen.JobFaultSyntax, gen.JobFaultOtherLine),
		Entry("no user", "etc/cron.d/a", "@daily /bin/a b\n@daily php a\n", gen.JobFaultNoUser, gen.JobFaultNoUser),
		Entry("a user who has gone", "var/spool/cron/crontabs/gone", "@daily a\n", gen.JobFaultNoUser),
		Entry("a bare %", "var/spool/cron/crontabs/shop", "@daily dump > $(date +%F).sql\n", gen.JobFaultPercent),
		Entry("Windows line ends", "etc/cron.d/a", "@daily root a\r\n", gen.JobFaultLineEnds),
		Entry("a no-break space", "etc/cron.d/a", "0\u00a03 * * * root a\n", gen.JobFaultSyntax),
		Entry("only carriage returns", "etc/cron.d/a", "# a\r@daily root a\r", gen.JobFaultLineEnds),
		Entry("a byte order mark", "etc/cron.d/a", "\ufeff@daily root a\n", gen.JobFaultEncoding),
		Entry("a script that is not executable", "etc/cron.daily/a", "#!/bin/sh\n", gen.JobFaultNotExecutable),
	)

	It("read the same however the file was saved", func() {
		for name, save := range Encodings() {
			jobs := jobsOf(debian(Files{"etc/cron.d/a": save("A=b\n0 3 * * * shop dump  it\n")}), nil)
			Expect(jobs).To(ConsistOf(And(HaveField("Schedule", "0 3 * * *"), HaveField("User", "shop"), HaveField("Command", "dump  it"))), name)
		}
	})

	It("take their starts and failures from syslog's file on a host without a journal", func() {
		root := debian(Files{"etc/cron.d/a": "0 3 * * * root dump\t$(date +\\%F)\n0 4 * * * root missed\n0 0 2 * * root long-ago\n"})
		Write(root, Files{"var/log/syslog": "Mar  1 03:00:01 vps CRON[71]: (root) CMD (dump^I$(date +%F))\n" +
			"2026-03-01T03:00:09.000000+00:00 vps CRON[70]: (CRON) error (grandchild #71 failed with exit status 2)\n" +
			"Mar  1 04:00:01 vps app[5]: (root) CMD (missed) cron\n"})
		Expect(os.Chtimes(root+"/var/log/syslog", now, now)).To(Succeed())
		Expect(jobsOf(root, nil)).To(HaveExactElements(
			And(HaveField("LastRun", HaveValue(HavePrefix("2026-03-01T03:00:01"))), HaveField("ExitCode", int64(2))),
			And(HaveField("LastRun", BeNil()), HaveField("DueAt", HaveValue(HavePrefix("2026-03-01T04:00"))), HaveField("Recorded", true)),
			And(HaveField("LastRun", BeNil()), HaveField("Recorded", false)),
		))
		By("taking no run for missed once the file is no longer written")
		Expect(os.Chtimes(root+"/var/log/syslog", now, now.Add(-330*time.Minute))).To(Succeed())
		Expect(jobsOf(root, nil)[1].Recorded).To(BeFalse())
	})

	It("find a weekly start behind thousands of others, and give it to the directory's scripts", func() {
		root := debian(Files{
			"etc/crontab":         "47 6 * * 1 root run-parts /etc/cron.weekly\n",
			"etc/cron.weekly/own": "", "etc/cron.weekly/theirs": "", "etc/cron.weekly/own.dpkg-old": "",
			"var/lib/dpkg/status": "Conffiles:\n /etc/cron.weekly/theirs 0123\n",
		})
		Expect(os.Chmod(root+"/etc/cron.weekly/own", 0o755)).To(Succeed())
		log := oldestFirst{{Time: TimeAt("2026-02-23T06:47:01.000Z"), Message: "(root) CMD (run-parts /etc/cron.weekly)"}}
		for range limit.CronLogLines {
			log = append(log, gen.JournalEntry{Time: TimeAt("2026-03-01T08:00:01.000Z"), Message: "(shop) CMD (often)"})
		}
		Expect(jobsOf(root, log)).To(HaveExactElements(
			HaveField("Packaged", true),
			And(HaveField("Packaged", false), HaveField("Schedule", "47 6 * * 1"), HaveField("LastRun", HaveValue(HavePrefix("2026-02-23")))),
			And(HaveField("Packaged", true), HaveField("LastRun", BeNil())),
		))
	})

	It("go by anacron's stamp where that runs the directory", func() {
		root := debian(Files{"usr/sbin/anacron": "", "etc/cron.daily/own": "", "var/spool/anacron/cron.daily": "20250301\n"})
		Expect(os.Chmod(root+"/etc/cron.daily/own", 0o755)).To(Succeed())
		Expect(jobsOf(root, nil)).To(ConsistOf(And(HaveField("Recorded", true),
			HaveField("LastRun", HaveValue(HavePrefix("2025-03-01"))), HaveField("DueAt", HaveValue(HavePrefix("2026-02-27"))))))
	})
})

func FuzzCrontab(f *testing.F) {
	f.Add("A=b\n*/5 1-3 * jan 5-7 root a%b\n@reboot root c\n-0 0 30 2 * root d\n")
	f.Fuzz(func(t *testing.T, text string) {
		lines, _ := parseCrontab(text, "")
		for _, l := range lines {
			if schedule := parseSchedule(l.schedule, time.UTC); schedule != nil && latestDue(schedule, now).After(now) {
				t.Fatalf("%q was due in the future", l.schedule)
			}
		}
	})
}

func FuzzCronLog(f *testing.F) {
	f.Add("Mar  1 03:00:01 a CRON[7]: (root) CMD ([7] x)\nMar  1 03:00:01 a CRON[6]: (CRON) error (grandchild #7 terminated by signal 9)\n")
	f.Fuzz(func(t *testing.T, text string) {
		h := &history{latest: map[string]*run{}}
		h.add(parseSyslog(text, now, time.UTC))
		if len(h.latest) > strings.Count(text, " CMD (") {
			t.Fatal("more jobs than starts")
		}
	})
}
