package managed

import (
	"context"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/gen"
	"guardian/internal/evidence"
	"guardian/internal/evidence/setup"
	"guardian/internal/stamp"
	"guardian/internal/target"
	"guardian/internal/testkit"
)

func TestManaged(t *testing.T) { testkit.Run(t, "Managed programs") }

func viewOf(files testkit.Files) evidence.View {
	return evidence.View{Files: &evidence.Files{Target: target.Local{}}, Root: testkit.Tree(files)}
}

var zone = time.FixedZone("-03", -3*3600)

// second is that second of the minute in which the sample logs were written.
func second(n int) time.Time { return time.Date(2026, 1, 2, 7, 0, n, 0, zone) }

// states writes each program as its name, its state and whether it is wanted.
func states(found Found) (all []string) {
	for _, p := range found.Programs {
		all = append(all, fmt.Sprint(p.Name, " ", p.State, map[bool]string{false: " unwanted"}[p.Wanted]))
	}
	return all
}

func withVariables(assignments ...string) func() []string {
	return func() []string { return assignments }
}

const supervisorPrograms = `[program:web]
  command=gunicorn -b 127.0.0.1:%(ENV_PORT)s "app:make()" ; the site
  directory=/srv/shop
  environment=A="1,2",
    DB_HOST=db
[program:slow]
command=node slow.js
autorestart=true
redirect_stderr=true
stdout_logfile=/var/log/%(program_name)s.log
[program:absent]
command=/no/such
[program:once]
command=sleep 2
[program:queue]
command=sleep 9999
numprocs=2
process_name=%(program_name)s_%(process_num)02d
autostart=false
`

const supervisorLines = `2026-01-02 06:00:00,000 INFO gave up: queue_00 entered FATAL state, too many start retries too quickly
2026-01-02 07:00:00,663 INFO supervisord started with pid 1
2026-01-02 07:00:01,000 INFO spawnerr: can't find command '/no/such'
2026-01-02 07:00:01,000 INFO spawned: 'web' with pid 7
2026-01-02 07:00:01,000 INFO spawned: 'once' with pid 8
2026-01-02 07:00:01,000 INFO spawned: 'slow' with pid 9
2026-01-02 07:00:03,000 INFO exited: once (exit status 0; expected)
2026-01-02 07:00:04,000 INFO gave up: absent entered FATAL state, too many start retries too quickly
2026-01-02 07:00:06,000 WARN exited: slow (exit status 3; not expected)
2026-01-02 07:00:07,000 INFO spawned: 'slow' with pid 10
2026-01-02 07:00:12,000 WARN exited: slow (exit status 3; not expected)
2026-01-02 07:00:13,000 INFO spawned: 'slow' with pid 11
2026-01-02 07:00:18,000 WARN exited: slow (exit status 3; not expected)
2026-01-02 07:00:19,000 INFO spawned: 'slow' with pid 12
2026-01-02 07:00:20,000 INFO success: slow entered RUNNING state, process has stayed up for > than 1 seconds (startsecs)
`

var _ = Describe("supervisord in a container", func() {
	const mainConfig = "[supervisord]\nlogfile=/var/log/own.log ; (main)\nchildlogdir=/var/log\n[include]\nfiles = conf.d/*.conf\n"
	manager := setup.Launch{Environment: []string{"PORT=8001"}}
	processes := []Process{
		{PID: 500, Title: "/usr/bin/python3 /usr/bin/supervisord -n -c /etc/s/main.conf"},
		{PID: 501, Parent: 500, Title: "gunicorn: master [app]"},
		{PID: 502, Parent: 501, Title: "gunicorn: worker [app]"},
		{PID: 503, Parent: 500, Title: "slow", Started: second(19), Environment: withVariables("SUPERVISOR_PROCESS_NAME=slow")},
	}
	want := []string{
		"web running", "slow looping", "absent failed", "once stopped unwanted",
		"queue:queue_00 stopped unwanted", "queue:queue_01 stopped unwanted",
	}
	files := func() testkit.Files {
		return testkit.Files{"etc/s/main.conf": mainConfig, "etc/s/conf.d/a.conf": supervisorPrograms, "var/log/own.log": supervisorLines}
	}
	look := func(files testkit.Files, log []gen.JournalEntry, now time.Time) Found {
		return Supervisor(context.Background(), viewOf(files), manager, processes, log, now, zone)
	}

	It("gives each program's state, launch and logs, however the config was saved", func() {
		for _, save := range testkit.Encodings() {
			saved := files()
			saved["etc/s/main.conf"], saved["etc/s/conf.d/a.conf"] = save(mainConfig), save(supervisorPrograms)
			found := look(saved, nil, second(22))
			Expect(states(found)).To(Equal(want))
			web, slow, absent := found.Programs[0], found.Programs[1], found.Programs[2]
			Expect(web.Pids).To(Equal([]int64{501, 502}))
			Expect(web.Launch.Command).To(Equal([]string{"gunicorn", "-b", "127.0.0.1:8001", "app:make()"}))
			Expect(web.Launch.Environment).To(Equal([]string{"PORT=8001", "A=1,2", "DB_HOST=db"}))
			Expect(web.LogFiles).To(Equal([]string{"/var/log/web-stderr---*.log", "/var/log/web-stdout---*.log"}))
			Expect(slow.LogFiles).To(Equal([]string{"/var/log/slow.log"}))
			Expect(slow.Restarts).To(BeEquivalentTo(3))
			Expect(slow.ChangedAt.String()).To(Equal("2026-01-02T10:00:06.000Z"))
			Expect(slow.Said).To(Equal("exited: slow (exit status 3; not expected)"))
			Expect(absent.Said).To(Equal("spawnerr: can't find command '/no/such'"))
		}
	})

	It("ends a loop once the run has lasted twice as long as the crashed ones", func() {
		Expect(states(look(files(), nil, second(28)))).To(ContainElement("slow looping"))
		Expect(states(look(files(), nil, second(29)))).To(ContainElement("slow running"))
	})

	It("reads the container's output when there is no file", func() {
		var log []gen.JournalEntry
		for line := range strings.Lines(supervisorLines) {
			log = append(log, gen.JournalEntry{Time: stamp.At(localTime(line, zone)), Message: line})
		}
		without := files()
		delete(without, "var/log/own.log")
		Expect(states(look(without, log, second(22)))).To(Equal(want))
	})

	It("names a config that it cannot understand", func() {
		broken := files()
		broken["etc/s/conf.d/b.conf"] = "[program:a\n"
		Expect(look(broken, nil, second(22)).Omissions).To(Equal([]gen.Omission{{What: "/etc/s/conf.d/b.conf", Gap: gen.GapInvalid}}))
	})
})

const pm2Lines = `2026-01-02T06:00:00: PM2 log: App [old:0] starting in -fork mode-
2026-01-02T07:00:00: PM2 log: --- New PM2 Daemon started ----------------------------------------------------
2026-01-02T07:00:00: PM2 log: App [my shop:0] starting in -fork mode-
2026-01-02T07:00:00: PM2 log: App [my shop:0] online
2026-01-02T07:00:01: PM2 log: App [gone:1] starting in -fork mode-
2026-01-02T07:00:02: PM2 log: Stopping app:gone id:1
2026-01-02T07:00:02: PM2 log: App [gone:1] exited with code [0] via signal [SIGINT]
2026-01-02T07:00:03: PM2 log: App [bad:2] starting in -fork mode-
2026-01-02T07:00:03: PM2 log: App [bad:2] exited with code [1] via signal [SIGINT]
2026-01-02T07:00:03: PM2 log: Script /srv/bad.js had too many unstable restarts (16). Stopped. "errored"
2026-01-02T07:00:04: PM2 log: App [big:3] starting in -cluster mode-
2026-01-02T07:00:06: PM2 log: App [big:3] exited with code [0] via signal [SIGKILL]
2026-01-02T07:00:06: PM2 log: App [big:3] starting in -cluster mode-
2026-01-02T07:00:09: PM2 log: App [big:3] exited with code [0] via signal [SIGKILL]
`

const pm2Dump = `[{"name": "my shop", "pm_exec_path": "/srv/a.js", "exec_interpreter": "node", "args": ["--x", 1], "pm_cwd": "/srv",
	"status": "online", "autorestart": true, "env": {"PORT": 3005, "my shop": {}}}]`

var _ = Describe("PM2", func() {
	files := testkit.Files{
		"home/u/.pm2/dump.pm2": "\ufeff" + pm2Dump, "home/u/.pm2/pm2.log": pm2Lines, "home/u/.pm2/pm2.pid": "40",
		"home/u/.pm2/pids/my-shop-0.pid": "41",
	}

	It("lists saved and unsaved apps, but none that was deleted", func() {
		found := PM2(context.Background(), viewOf(files), []Process{
			{PID: 40, Title: "PM2 v5.3.0: God Daemon (/home/u/.pm2)"},
			{PID: 41, Parent: 40, Title: "node /srv/a.js"},
			{PID: 42, Parent: 40, Environment: withVariables("name=quiet", "pm_exec_path=/srv/q.js")},
			{PID: 50, Title: "PM2 v5.3.0: God Daemon (/in/a/container)"},
		}, second(10), zone)
		Expect(states(found)).To(Equal([]string{"bad failed", "big looping", "my shop running", "quiet running"}))
		Expect(found.Programs[0].LogFiles).To(ContainElement("/home/u/.pm2/logs/bad-error*.log"))
		Expect(found.Programs[2].Launch).To(Equal(setup.Launch{
			Name: "my shop", Command: []string{"node", "/srv/a.js", "--x", "1"}, Environment: []string{"PORT=3005"},
			Directory: "/srv", Titles: []string{"node /srv/a.js"},
		}))
	})

	It("lists the saved apps of a daemon that does not run", func() {
		found := PM2(context.Background(), viewOf(files), nil, second(10), zone)
		Expect(states(found)).To(Equal([]string{"my shop stopped"}))
		Expect(found.Programs[0].ManagerRuns).To(BeFalse())
		Expect(found.Programs[0].User).To(Equal("u"))
	})

	It("reads its dump however that was saved", func() {
		for how, save := range testkit.Encodings() {
			found := PM2(context.Background(), viewOf(testkit.Files{"home/u/.pm2/dump.pm2": save(pm2Dump)}), nil, second(10), zone)
			Expect(states(found)).To(Equal([]string{"my shop stopped"}), how)
		}
	})
})

var _ = Describe("A user's own units", func() {
	const directory = "home/u/.config/systemd/user/"
	var view evidence.View
	BeforeEach(func() {
		view = viewOf(testkit.Files{
			"etc/passwd":                          "u:x:1000:1000::/home/u:/bin/sh\n",
			directory + "a.service":               "[Service]\r\nExecStart=%h/a\r\nRestart=always\r\nStandardError=append:%h/a.log\r\n",
			directory + "job.service":             "[Service]\nType=oneshot\nExecStart=/job\n",
			directory + "spare.service":           "[Service]\nExecStart=/spare\n",
			directory + "default.target.wants/.a": "",
		})
		Expect(os.Symlink("../a.service", view.Root+"/"+directory+"default.target.wants/a.service")).To(Succeed())
	})
	manager := Process{PID: 9, UID: 1000, Title: "/lib/systemd/systemd --user"}
	crash := []string{
		"Started a.service.", "a.service: Main process exited, code=exited, status=1/FAILURE", "a.service: Failed with result 'exit-code'.",
		"a.service: Scheduled restart job, restart counter is at 1.", "Stopped a.service.",
	}
	after := func(messages ...[]string) Program {
		var journal []gen.JournalEntry
		now := stamp.At(time.Now())
		for _, group := range messages {
			for _, message := range group {
				journal = append(journal, gen.JournalEntry{Time: now, Unit: "a.service", Identifier: "systemd", Message: message})
			}
		}
		return UserUnits(context.Background(), view, []Process{manager}, journal).Programs[0]
	}

	It("are stopped while the user neither lingers nor is logged in", func() {
		found := UserUnits(context.Background(), view, nil, nil)
		Expect(states(found)).To(Equal([]string{"a.service stopped", "spare.service stopped unwanted"}))
		Expect(found.Programs[0].ManagerRuns || found.Programs[0].Lingers).To(BeFalse())
		Expect(found.Programs[0].LogFiles).To(Equal([]string{"/home/u/a.log"}))
	})

	It("run if a process of that user is in them", func() {
		testkit.Write(view.Root, testkit.Files{"var/lib/systemd/linger/u": ""})
		processes := []Process{manager, {PID: 10, UID: 1000, UserUnit: "a.service"}, {PID: 11, UID: 1001, UserUnit: "spare.service"}}
		found := UserUnits(context.Background(), view, processes, nil)
		Expect(states(found)).To(Equal([]string{"a.service running", "spare.service stopped unwanted"}))
		Expect(found.Programs[0].Lingers).To(BeTrue())
	})

	It("loop, fail and stop as the journal says", func() {
		Expect(after(crash, crash, crash).State).To(Equal(gen.ManagedProgramStateLooping))
		failed := after(crash, crash, []string{"a.service: Start request repeated too quickly.", "a.service: Failed with result 'exit-code'."})
		Expect(failed.State).To(Equal(gen.ManagedProgramStateFailed))
		Expect(failed.ExitCode).To(HaveValue(BeEquivalentTo(1)))
		Expect(after(crash, crash, []string{"Started a.service.", "Stopping a.service..."}).State).To(Equal(gen.ManagedProgramStateStopped))
	})
})

func FuzzSupervisor(f *testing.F) {
	f.Add(supervisorPrograms, supervisorLines)
	f.Fuzz(func(_ *testing.T, text, lines string) {
		var config supervisorConfig
		new(Found).addSections(&config, file{path: "/a.conf", text: text})
		log := newSupervisorLog(config.processes())
		for line := range strings.Lines(lines) {
			log.read(line, localTime(line, zone))
		}
	})
}

func FuzzPM2(f *testing.F) {
	f.Add(pm2Dump, pm2Lines)
	f.Fuzz(func(_ *testing.T, dump, lines string) {
		var apps []pm2App
		_ = parseJSON(dump, &apps)
		home := pm2Home{daemon: &Process{}, log: readPM2Log(lines, zone)}
		for _, name := range home.names() {
			home.program(name, nil, second(0))
		}
	})
}
