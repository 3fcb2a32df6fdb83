package specs

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/gen"
	. "guardian/internal/testkit"
	"guardian/tools/lab/login"
	"guardian/tools/specgen/golden"
)

// The users besides root that Guardian logs in as. lean has nothing but busybox, and caged may forward nothing.
const lean, caged = "lean", "caged"

// sshConfig is the lab's, under some options of a spec's own.
func sshConfig(options string) string {
	return Tree(Files{"config": options + "\nInclude " + login.Config + "\n"}) + "/config"
}

func through(options string) string {
	return "ssh: {enabled: true, host: lab, config: " + sshConfig(options) + "}\n"
}

// sshOf gives the process ids of a Guardian's ssh.
func sshOf(g *guardian) []string {
	return lines(fmt.Sprintf("pgrep -x -P %d ssh || true", g.command.Process.Pid))
}

// steady is a result without the figures that change from one call to the next.
func steady(result jsontext.Value) string {
	Expect(result.Canonicalize()).To(Succeed())
	moving := regexp.MustCompile(
		`"(?i:\w*(memory|cpu|uptime|bytes|percent|observedAt|inodes|connections|waiting|tasks|next_?run)\w*)":("[^"]*"|[\d.e+-]+|\{[^{}]*\})`)
	return regexp.MustCompile(`for [\dhms ]+`).ReplaceAllString(moving.ReplaceAllString(string(result), `"$1":0`), "for a while")
}

var _ = Describe("Over SSH", Label("lab", "ssh"), Ordered, ContinueOnFailure, func() {
	const status = `{"units": "nginx"}`
	BeforeAll(func() {
		sh(`useradd -m -G systemd-journal,docker lean; useradd -m -G systemd-journal,docker -s /bin/bash caged`)
		Expect(login.Prepare(member, plain, lean, caged)).To(Succeed())
		Write("/", Files{
			"etc/ssh/banner": "Permission denied (to strangers).\nHost key verification failed.\n",
			"etc/ssh/sshd_config.d/lab.conf": "Banner /etc/ssh/banner\nMatch User caged\n DisableForwarding yes\nMatch User lean\n ForceCommand " +
				"PATH=/opt/lean exec /opt/lean/sh\n",
			"home/caged/.bashrc": `printf 'Hello\n\0{"MESSAGE": "forged"}\n\033[1mno line break'; echo grumble >&2; ` +
				`export TIME_STYLE=iso QUOTING_STYLE=c LANG=de_DE`,
		})
		sh(`mkdir -p /opt/lean; busybox --install -s /opt/lean; systemctl restart ssh`)
		DeferCleanup(func() { sh(`rm /etc/ssh/sshd_config.d/lab.conf; systemctl restart ssh`) })
		service("far-talker", "Environment=API_TOKEN=plain-words\nExecStart=/bin/sh -c 'echo ready with $API_TOKEN; exec sleep 600'")
		service("far-broken", "ExecStart=/bin/sh -c 'echo no luck; sleep 0.2; exit 3'")
		waitForFailure("far-broken")
		sh(`docker run -d --name far-box --network none busybox sh -c 'echo hello; sleep 600'`)
		DeferCleanup(func() { sh(`docker rm -f far-box`) })
		logged("no luck")
	})

	DescribeTable("the read tools answer as they do locally",
		func(user string) {
			far := start(root, calm+login.Settings("lab-"+user))
			far.call(gen.VPSHealthName, `{}`) // logs in, which changes the host
			near := start(user, calm)
			calls := everyTool("far-talker")
			for _, changing := range []string{"systemd_health", "systemd_sample_resources", "systemd_journal_query", "systemd_boot_log",
				gen.LogsExplainName} {
				far.call(changing, calls[changing])
				delete(calls, changing)
			}
			calls["systemd_list_units"], calls["systemd_analyze_boot"], calls["systemd_diagnose"] = `{"pattern": "far-*"}`, `{}`,
				`{"unit": "far-broken"}`
			calls["docker_containers"], calls["docker_logs"], calls["host_certificates"], calls["host_ports"] = `{}`,
				`{"container": "far-box"}`, `{}`, `{}`
			for tool, arguments := range calls {
				Expect(steady(far.call(tool, arguments))).To(Equal(steady(near.call(tool, arguments))), tool)
			}
			findings := func(g *guardian) []gen.Root {
				return typed[gen.HostTriageResult](g.call(gen.HostTriageName, `{}`)).Findings
			}
			for range 2 { // the second asks ahead
				Expect(findings(far)).To(And(ContainElement(HaveField("Subject.Name", "far-broken.service")), Equal(findings(near))))
			}
			largest := func(g *guardian) *gen.Largest {
				found := typed[gen.HostDisksResult](g.call("host_disks", `{"largest": "/usr/share/fonts"}`)).Largest
				for i := range found.Files {
					found.Files[i].AgeSeconds = nil // it grows between the calls
				}
				return found
			}
			Expect(largest(far)).To(And(HaveField("Files", Not(BeEmpty())), Equal(largest(near))))
			Expect(far.text("host_processes", `{}`)).To(ContainSubstring("dockerd"))
			Expect(far.call("systemd_health", `{}`)).To(golden.Have(`{"ssh_enabled": true, "ssh_host": "lab-` + user + `"}`))
			Expect(far.failure("systemd_cat_unit", `{"unit": "sshd"}`).Category).To(Equal(gen.FailureCategoryPermissionDenied))
			Expect(sshOf(far)).To(HaveLen(1))
		},
		Entry("as root", root), Entry("as a member of the groups", member),
		Entry("with busybox", lean), Entry("with a noisy profile, and no forwarding", caged),
	)

	It("has the remote user's rights, home and service manager", func() {
		g := start(root, "evidence: {releaseState: {file: ~/release.json}, logEvidence: {file: /etc/shadow}}"+login.Settings("lab-plain"))
		Write("/home/plain", Files{"release.json": "not JSON"})
		Expect(g.text(gen.DeployStatusName, `{}`)).To(ContainSubstring("is not valid"))
		Expect(g.text(gen.LogsExplainName, `{}`)).To(ContainSubstring("may not be read"))
		Expect(g.failure("docker_containers", `{}`).Category).To(Equal(gen.FailureCategoryAuthFailed))
		Expect(g.failure("systemd_journal_query", `{}`).Category).To(Equal(gen.FailureCategoryAuthFailed))
		Expect(g.text("systemd_list_units", `{"scope": "user"}`)).To(And(ContainSubstring("default.target"), Not(ContainSubstring("nginx"))))
	})

	It("makes the checks from the host, and calls one unknown that sshd does not forward", func() {
		const checks = `checks: [{http: "http://127.0.0.1/"}, {tcp: "127.0.0.1:1"}]`
		Expect(start(root, checks+login.Settings("lab")).call(gen.AppHealthName, `{}`)).To(
			golden.Have(`{"checks": [{"status": "HEALTHY"}, {"status": "DEGRADED", "detail": "It is not accepting connections."}]}`))
		Expect(start(root, checks+login.Settings("lab-caged")).call(gen.AppHealthName, `{}`)).To(golden.Have(`{"status": "UNKNOWN"}`))
	})

	It("keeps a name, a pattern or a path as text", func() {
		g := start(root, allowing("")+login.Settings("lab"))
		for _, text := range []string{`'; touch /tmp/ran; '`, `"; touch /tmp/ran; "`, "$(touch /tmp/ran)", "`touch /tmp/ran`",
			"a\ntouch /tmp/ran\n"} {
			command := exec.Command("logger", "-t", "quoted", "said "+text)
			Expect(command.Run()).To(Succeed())
			value := func(text string) string { return string(Must(json.Marshal(text))) }
			Eventually(func() string {
				return g.text("systemd_journal_query", `{"grep": `+value("said "+strings.ReplaceAll(regexp.QuoteMeta(text), "\n", `\s*`))+`}`)
			}).Should(ContainSubstring("quoted"), text)
			for tool, field := range map[string]string{"systemd_unit_status": "units", "systemd_journal_tail": "unit",
				"systemd_journal_query": "grep", "systemd_restart": "units", "host_disks": "largest"} {
				g.text(tool, `{"`+field+`": `+value(text)+`}`)
				g.text(tool, `{"`+field+`": `+value("/"+text)+`}`)
			}
		}
		Expect("/tmp/ran").NotTo(BeAnExistingFile())
	})

	It("connects again after either end is killed, and leaves nothing when Guardian is", func() {
		g := start(root, login.Settings("lab-member"))
		session := func() []string { return lines(`pgrep -u member -x sshd || true`) }
		Eventually(session).Should(BeEmpty())
		for _, end := range []func() []string{func() []string { return sshOf(g) }, session} {
			g.call("systemd_unit_status", status)
			old := sshOf(g)
			sh("kill -9 " + end()[0])
			Eventually(func() []string { return sshOf(g) }).Should(BeEmpty())
			Expect(g.call("systemd_unit_status", status)).To(golden.Have(`{"units": [{"sub_state": "running"}]}`))
			Expect(sshOf(g)).To(And(HaveLen(1), Not(Equal(old))))
		}
		Expect(g.command.Process.Kill()).To(Succeed())
		Eventually(func() string { return sh(leftovers) }).Should(BeEmpty())
	})

	It("loses only the answer of a mount that hangs, and leaves one process waiting on it", func() {
		server := sh(`mkdir -p /mnt/far; exec 9<>/dev/fuse; mount -i -t fuse.sshfs -o fd=9,rootmode=40000,user_id=0,group_id=0 far /mnt/far
			sleep 600 >/dev/null 2>&1 & echo $!`)
		DeferCleanup(func() { sh("kill " + server + "; umount -l /mnt/far") })
		g := start(root, calm+login.Settings("lab"))
		for range 3 {
			Expect(g.text(gen.HostTriageName, `{}`)).To(And(ContainSubstring("MOUNT_HUNG"), ContainSubstring("far-broken")))
		}
		Expect(sh(`pgrep -cx stat`)).To(Equal("1"))
		Expect(typed[gen.HostDisksResult](g.call("host_disks", `{"largest": "/mnt"}`)).Largest).To(HaveField("Complete", true))
	})

	DescribeTable("a host that cannot be reached is never healthy or missing, and doctor says why",
		func(options, problem string) {
			sh(`ssh-keygen -q -t ed25519 -N '' -f /tmp/stranger <<<y >/dev/null; sed 's/^/lab /' /tmp/stranger.pub >/tmp/changed; : >/tmp/unknown`)
			config := allowing("") + `checks: [{tcp: "127.0.0.1:80"}]` + "\n" + through(options)
			report, err := as(root, config, "doctor").Output()
			Expect(err).To(HaveOccurred())
			Expect(string(report)).To(ContainSubstring(problem))
			Expect(Read("/tmp/unknown")).To(BeEmpty())

			g, calls := start(root, config), everyTool("nginx")
			for _, tool := range []string{
				gen.HostTriageName, gen.VPSHealthName, gen.VPSCapacityName, gen.VPSWhyDownName, gen.AppHealthName, "host_disks", "host_ports",
				"host_processes", "host_certificates", "host_changes", "docker_containers", "get_system_status",
			} {
				calls[tool] = `{}`
			}
			calls["systemd_restart"] = status
			for tool, arguments := range calls {
				Expect(g.text(tool, arguments)).
					To(And(MatchRegexp(`UNKNOWN|UNAVAILABLE|reached over SSH`), Not(MatchRegexp(`"HEALTHY"|not found on|does not exist`))), tool)
			}
		},
		Entry("by name", "HostName nowhere.invalid", "name cannot be resolved"),
		Entry("by route", "Port 1", "cannot be reached"),
		Entry("for an unknown key", "UserKnownHostsFile /tmp/unknown\nStrictHostKeyChecking no\nNoHostAuthenticationForLocalhost yes",
			"key is unknown or has changed"),
		Entry("for a changed key", "UserKnownHostsFile /tmp/changed\nStrictHostKeyChecking no", "key is unknown or has changed"),
		Entry("for a jump host's unknown key", "Host lab\nProxyJump jump\nHost jump\nUserKnownHostsFile /tmp/unknown\nStrictHostKeyChecking "+
			"no\nHost *", "key is unknown or has changed"),
		Entry("by login", "User nobody", "refuses the login"),
	)

	It("goes through a jump host, whatever the config asks for a terminal", func() {
		g := start(root, through(
			"RequestTTY force\nRemoteCommand top\nControlMaster auto\nControlPersist yes\nHost lab\nProxyJump lab-root\nHost *"))
		Expect(g.call("systemd_unit_status", status)).To(golden.Have(`{"units": [{"sub_state": "running"}]}`))
		Expect(g.Close()).To(Succeed())
		Eventually(func() string { return sh(leftovers) }).Should(BeEmpty())
	})

	It("acts, and audits and limits each host by itself", func() {
		a := newAccount(root, allowing("rate_limit: {same: 1}")+"fixes: [{name: tidy, directory: /srv/far/cache}, {name: trim, journal: 500M}]\n"+
			"ssh: {config: "+login.Config+", hosts: [{name: one, address: lab}, {name: two, address: lab}, {name: local}]}")
		Write("/srv/far/cache", Files{"kept": "x"})
		for _, host := range []string{"one", "two", "local"} {
			g, before := connect(a.command("mcp", "--host", host)), show("far-talker", "MainPID")
			Expect(g.act(gen.SystemdRestartName, units("far-talker")).Status).To(Equal(gen.ActionStatusDone))
			Expect(show("far-talker", "MainPID")).NotTo(Equal(before))
			Expect(g.act(gen.SystemdRestartName, units("far-talker")).Rule).To(Equal("permissions.rate_limit.same"))
		}
		Expect(a.audit("--event", "outcome")).To(HaveExactElements(HaveField("Host", HaveValue(Equal("one"))),
			HaveField("Host", HaveValue(Equal("two"))), HaveField("Host", BeNil())))
		Expect(a.run("audit")).To(ContainSubstring("far-talker on two"))

		g := a.connect()
		Expect(g.act(gen.SystemdStopName, units("ssh")).Status).To(Equal(gen.ActionStatusRefused))
		Expect(g.act(gen.SystemdStartName, units("far-broken")).Diagnosis).To(ContainElement(HaveField("Subject.Name", "far-broken.service")))
		Expect(g.call(gen.DockerRestartName, `{"container": "far-box"}`)).To(golden.Have(`{"status": "DONE"}`))
		Expect(g.call(gen.SystemdDaemonReloadName, `{}`)).To(golden.Have(`{"status": "DONE"}`))
		Expect(g.call(gen.ExecuteEnvironmentFixName, `{"action": "trim"}`)).To(golden.Have(`{"status": "DONE"}`))
		Expect(g.text(gen.ExecuteEnvironmentFixName, `{"action": "tidy"}`)).
			To(And(ContainSubstring("REFUSED"), ContainSubstring("not emptied over SSH")))
		Expect("/srv/far/cache/kept").To(BeAnExistingFile())
	})

	It("carries an approved request out on its own host", func() {
		// Only root may restart, so the outcome shows which login acted.
		a := newAccount(root, "permissions: {restart: ask, settle: 0.1s}\nssh: {config: "+login.Config+", hosts: [{name: lab-plain}, {name: "+
			"lab}]}")
		Expect(a.connect().act(gen.SystemdRestartName, units("far-talker"))).To(golden.Have(`{"status": "REFUSED"}`))
		strong := *connect(a.command("mcp", "--host", "lab")).act(gen.SystemdRestartName, units("far-talker")).ID
		Expect(a.run("pending")).To(And(ContainSubstring("on lab:"), Not(ContainSubstring("lab-plain"))))

		elsewhere := Tree(Files{"c.yaml": "ssh: {config: " + login.Config + ", hosts: [{name: lab, address: lab-root}]}"}) + "/c.yaml"
		Expect(a.command("approve", strong, "--config", elsewhere).Run()).NotTo(Succeed())
		Expect(a.run("approve", strong, "--host", "lab-plain")).To(ContainSubstring("DONE"))
	})

	It("calls an action unknown whose connection drops, and does not try it again", func() {
		install("far-slow.service", "[Service]\nType=oneshot\nExecStart=/bin/sh -c 'echo run >>/tmp/far-runs; sleep 2'\n")
		a := newAccount(root, allowing("")+login.Settings("lab"))
		g := a.connect()
		go func() {
			defer GinkgoRecover()
			Eventually("/tmp/far-runs").Should(BeAnExistingFile())
			sh("kill -9 " + sshOf(g)[0])
		}()
		result := Must(g.try(context.Background(), gen.SystemdStartName, `{"units": ["far-slow", "far-broken"]}`))
		Expect(result.StructuredContent).To(
			golden.Have(`{"results": [{"status": "UNKNOWN"}, {"error": "It was not tried, because the connection to the host was lost."}]}`))
		Eventually(func() string { return show("far-slow", "ActiveState") }).Should(Equal("inactive"))
		Expect(os.ReadFile("/tmp/far-runs")).To(BeEquivalentTo("run\n"))
	})

	It("is refused under --sealed, and is carried into a client's settings", func() {
		sealed := as(root, login.Settings("lab"), "--sealed", "mcp")
		Expect(sealed.Run()).NotTo(Succeed())
		Expect(sealed.ProcessState.ExitCode()).To(Equal(2))
		a := newAccount(root, "")
		a.variables = []string{"SYSTEMD_MCP_SSH_HOST=lab"}
		Expect(a.run("setup", "cursor")).To(ContainSubstring(`"SYSTEMD_MCP_SSH_HOST": "lab"`))
		Write("/root/.ssh", Files{"config": "Include " + login.Config + "\n"})
		DeferCleanup(os.Remove, "/root/.ssh/config")
		Expect(a.run("doctor")).To(ContainSubstring("lab, as uid 0"))
	})
})

const leftovers = `pgrep -ax ssh || true; pgrep -u member -ax 'sh|sshd' || true; find /dev/shm /tmp -maxdepth 1 -name 'guardian-*'`
