package specs

import (
	"fmt"
	"os"
	"os/exec"
	"path"
	"regexp"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "guardian/internal/testkit"
)

const address = "http://127.0.0.1:3001"

// The specs with the label container need programs that the VM does not have, and those with vm the reverse.
var _ = Describe("The .deb on a fresh host", Label("lab"), Ordered, ContinueOnFailure, func() {
	var supervisor, launch string
	scrape := func(token string) string {
		return sh(fmt.Sprintf(`curl -s -o /dev/null -w '%%{http_code}' -H 'Authorization: Bearer %s' %s/metrics`, token, address))
	}
	mainPID := func() string { return sh("systemctl show --value -p MainPID guardian") }
	install := func(version string) { shIn(packages(version), manual("Debian and Ubuntu")[0]) }

	BeforeAll(func() {
		Expect("/run/guardian-lab").To(BeAnExistingFile(), "these specs change the host, so they run only in the lab")
		// Only what the package installs is on the path. A stand-in for sudo names the user, and no one answers apt.
		GinkgoT().Setenv("PATH", "/usr/local/bin:/usr/sbin:/usr/bin")
		Write("/", Files{
			"usr/local/bin/sudo":     "#!/bin/sh\nSUDO_USER=admin exec \"$@\"\n",
			"etc/apt/apt.conf.d/yes": `APT::Get::Assume-Yes "true";`,
		})
		Expect(os.Chmod("/usr/local/bin/sudo", 0o755)).To(Succeed())
		install(older)
		if os.Getenv("GUARDIAN_EMULATED") != "" { // that CPU is slow, and so it is busy
			sh(`printf '%s\n' 'neverhang: {status_timeout_ms: 30000, query_timeout_ms: 60000}' \
				'triage: {ignore: [{kind: CPU_HOG}, {kind: CLOCK_UNSYNCED}]}' >>/etc/guardian/config.yaml; systemctl restart guardian`)
		}
	})

	It("starts the service, and doctor is clean", func() {
		Expect(sh("systemctl is-active guardian; systemctl is-enabled guardian; guardian --version")).To(
			Equal("active\nenabled\nguardian v" + older))
		Expect(sh("systemd-analyze verify --man=no guardian.service 2>&1")).To(BeEmpty())
		report := sh("guardianctl doctor")
		for _, line := range []string{"systemd +answers", "journal +answers", "docker +answers", "store +/var/lib/guardian/guardian.db"} {
			Expect(report).To(MatchRegexp("(?m)^ok +" + line + "$"))
		}
	})

	It("confines the service, and leaves it the host's mounts", func() {
		proc := "/proc/" + mainPID()
		Expect(sh("stat -c %U " + proc + "; id -Gn guardian | xargs -n1 | sort | xargs")).To(Equal("guardian\ndocker guardian systemd-journal"))
		Expect(strings.Split(Read(proc+"/status"), "\n")).To(
			ContainElements("CapEff:\t0000000000080004", "CapBnd:\t0000000000080004", "NoNewPrivs:\t1", "Seccomp:\t2"))
		Expect(os.Readlink(proc + "/ns/mnt")).To(Equal(Must(os.Readlink("/proc/1/ns/mnt"))))
		Expect(sh("stat -c '%a %U' /var/lib/guardian /etc/guardian/environment")).To(Equal("700 guardian\n600 root"))
	})

	It("gives guardianctl the service's privileges and environment, for root alone", func() {
		Expect(sh(`guardianctl call host_ports '{"port":6379}'`)).To(ContainSubstring("redis-server.service"))
		const file = "/etc/guardian/environment"
		DeferCleanup(Write, "/", Files{file: Read(file)})
		Write("/", Files{file: `MEMORYOS_VPS_GUARDIAN_RELEASE_STATE_FILE="/srv/a b&c.json"` + "\n"})
		report, _ := try("/", "guardianctl doctor")
		Expect(report).To(ContainSubstring(" /srv/a b&c.json: "))
		refusal, code := try("/", "runuser -u nobody -- guardianctl doctor 2>&1")
		Expect(refusal).To(ContainSubstring("sudo guardianctl doctor"))
		Expect(code).To(Equal(2))
	})

	It("completes commands in bash", func() {
		Expect(sh(". /usr/share/bash-completion/completions/guardian; complete -p guardian")).To(ContainSubstring("__start_guardian"))
	})

	It("gives a first verdict", func() {
		// The lab shares its CPUs, so what others do with them must not be a finding. No scenario expects either kind.
		sh("echo 'thresholds: {cpuRisePoints: 100, loadPerCpu: 1000}' >>/etc/guardian/config.yaml; systemctl restart guardian")
		// On a busy machine, the service's own first triage can count as a CPU hog.
		Eventually(func() int {
			_, code := try("/", "guardianctl check")
			return code
		}).Should(BeZero())
		Expect(sh(manual("Get a verdict")[0])).To(HavePrefix("OK: "))
	})

	It("has no token until the dashboard's link is made, and none in the journal", func() {
		Expect(sh("guardianctl token list")).NotTo(ContainSubstring("supervisor"))
		var page string
		page, supervisor, _ = strings.Cut(sh(manual("Open the dashboard")[0]), "#token=")
		Expect(sh("curl -fsS " + page)).To(ContainSubstring("<title>"))
		Expect([]string{scrape(supervisor), scrape("wrong")}).To(Equal([]string{"200", "401"}))
		Expect(sh("journalctl --sync; journalctl -u guardian")).To(And(ContainSubstring("is watching"), Not(ContainSubstring("token"))))
	})

	It("connects an assistant", func() {
		_, launch, _ = strings.Cut(sh(manual("Connect an assistant")[0]), " -- ")
		Expect(launch).To(HavePrefix("/usr/bin/guardian mcp --toolsets core --connect"))
		Expect(callTool(exec.Command("sh", "-c", launch), "host_triage")).To(ContainSubstring(`"status":"HEALTHY"`))
		Expect(sh("stat -c %a ~/.guardian-token")).To(Equal("600"))
	})

	askService := func(tool string) string {
		GinkgoHelper()
		return callTool(exec.Command("sh", "-c", launch), tool)
	}

	It("probes a site in a container from its sandbox, and reads that container's own files", Label("container"), func() {
		// The config and the log are in no volume, and only root may read them.
		const config = `error_log /tmp/error.log; events {} http { access_log off;
			server { listen 80; server_name boxed.example; location / { proxy_pass http://127.0.0.1:8000; } } }`
		sh(`docker run -d --name boxed -p 8480:80 -v /usr:/usr:ro --tmpfs /var/lib/nginx -e CONFIG='` + config + `' debian \
			sh -c 'umask 077; mkdir /etc/nginx; echo "$CONFIG" >/etc/nginx/nginx.conf; exec nginx -g "daemon off;"'`)
		DeferCleanup(sh, "docker rm -f boxed")
		Eventually(sh).WithArguments(`curl -s -o /dev/null -w '%{http_code}' 127.0.0.1:8480 || true`).Should(Equal("502"))

		Expect(askService("host_map")).To(And(ContainSubstring("boxed.example"), ContainSubstring("/etc/nginx/nginx.conf:2")))
		Expect(askService("host_triage")).To(And(
			ContainSubstring("boxed.example answers 502"), ContainSubstring("error.log: [error] connect() failed"),
			ContainSubstring(`"notChecked":[]`)))
	})

	It("says that it may not greet a server whose socket is closed to its user", Label("container"), func() {
		sh("systemctl start php8.2-fpm")
		DeferCleanup(sh, "systemctl stop php8.2-fpm")
		Expect(askService("host_triage")).To(MatchRegexp(`"notChecked":.*probes of php8.2-fpm.service`))
	})

	It("says that it may not read the firewall, and reads it with the drop-in from the manual", func() {
		const site, dropIn = "etc/nginx/sites-enabled/shop", "etc/systemd/system/guardian.service.d/firewall.conf"
		DeferCleanup(sh, "nft delete table inet closed; rm -r /"+site+" /"+path.Dir(dropIn)+
			"; systemctl daemon-reload; systemctl restart nginx guardian")
		Write("/", Files{site: "server { listen 80; server_name shop.example; return 200; }"})
		sh("systemctl reload nginx; nft 'add table inet closed; add chain inet closed in { type filter hook input priority 0; }'")
		sh("nft add rule inet closed in iif != lo tcp dport 80 drop")
		Expect(askService("host_triage")).To(MatchRegexp(`"notChecked":.*CAP_NET_ADMIN`))

		Write("/", Files{dropIn: manual("Let the service read the firewall")[0]})
		sh("systemctl daemon-reload; systemctl restart guardian")
		Expect(askService("host_triage")).To(ContainSubstring("FIREWALL_BLOCKS"))
	})

	It("reads Podman's containers once it has the socket, as the manual says", Label("vm"), func() {
		DeferCleanup(sh, "podman rm -f boxed; rm -r /etc/systemd/system/podman.socket.d /etc/tmpfiles.d/*guardian*")
		sh("podman create --name boxed busybox true")
		Expect(askService("docker_containers")).NotTo(ContainSubstring("boxed"))
		sh(manual("Let the service read Podman")[0])
		Expect(askService("docker_containers")).To(ContainSubstring("boxed"))
		sh("systemctl disable --now podman.socket podman.service")
	})

	It("gets every scenario of the outage benchmark right, as root does", Label("benchmark", "container"), func() {
		outages := "GUARDIAN_TOKEN=$(cat ~/.guardian-token) " + built + "/outages -connect " + address
		report, _ := try("/", outages+" "+built+"/scenarios")
		const rightFirstFinding = `(?m)^(right|CHAIN) `
		right := len(regexp.MustCompile(rightFirstFinding).FindAllString(report, -1))
		missed := regexp.MustCompile(`(?m)^(?:WRONG|BLIND|ALARM) +(.+?)  `).FindAllStringSubmatch(report, -1) // the column of names
		AddReportEntry("Outages", fmt.Sprint(right, " right at once\n", report[max(0, strings.Index(report, "| Group")):]))
		Expect(sh("cat " + built + "/scenarios/*.yaml | grep -c '^- name:'")).To(Equal(fmt.Sprint(right + len(missed))))
		Expect(report).NotTo(ContainSubstring("after the repair"))
		Expect(report).To(MatchRegexp(`The median answer to an outage has 1?\d{3} bytes`), "under 2 KB")

		// A few faults, such as a CPU hog on a busy machine, do not show every time. A missing privilege misses every time.
		Expect(len(missed)).To(BeNumerically("<=", 2))
		for _, miss := range missed {
			name := miss[1]
			AddReportEntry("Missed, and played again", name)
			GinkgoT().Setenv("ONLY", "^"+regexp.QuoteMeta(name)+"$")
			again, _ := try("/", outages+` -only "$ONLY" `+built+"/scenarios")
			Expect(again).To(MatchRegexp(rightFirstFinding))
		}
	})

	It("finds an outage and fixes it", func() {
		steps := manual("Allow one fix")
		sh(steps[0])
		sh("guardianctl doctor; systemctl stop redis-server")
		Eventually(func() string { return sh("guardianctl call host_incidents") }).Should(ContainSubstring(`"ONGOING"`))

		asked, _ := try("/", steps[1])
		Expect(asked).To(MatchRegexp(`(?s)^CRITICAL: .*redis-server.*restart_redis.*"PENDING"`))
		id := regexp.MustCompile(`(?m)^(\S+)  asked by .*assistant`).FindStringSubmatch(asked)
		Expect(id).NotTo(BeNil())
		Expect(sh("systemctl is-active redis-server || true")).To(Equal("inactive"))

		By("naming the command that reaches the service's store")
		Expect(asked).To(And(ContainSubstring("`sudo guardianctl approve "+id[1]+"`"), ContainSubstring("with: sudo guardianctl approve ID")))
		Expect(sh("guardian pending")).To(HaveSuffix("sudo guardianctl pending"))
		Expect(sh("! guardian approve " + id[1] + " 2>&1")).To(ContainSubstring("`sudo guardianctl approve ID`"))

		Expect(sh(strings.Replace(steps[2], " ID", " "+id[1], 1))).To(MatchRegexp(`(?s)^DONE: .*\nOK: `))
		Expect(sh("redis-cli ping")).To(Equal("PONG"))
		Expect(sh("guardianctl audit --json")).To(ContainSubstring("admin as guardian"))
	})

	It("lets the service itself carry out that fix, and its user change nothing else", func() {
		sh("systemctl stop redis-server")
		asked, _ := try("/", manual("Allow one fix")[1])
		id := regexp.MustCompile(`(?m)^(\S+)  asked by`).FindStringSubmatch(asked)
		Expect(id).NotTo(BeNil())
		Expect(sh("GUARDIAN_TOKEN=" + supervisor + " guardian approve --connect " + address + " " + id[1])).To(HavePrefix("DONE: "))
		Expect(sh("! runuser -u guardian -- systemctl --no-ask-password restart nginx 2>&1")).To(
			MatchRegexp("Access denied|authentication required"))
	})

	It("upgrades: a new process, with the config, tokens, history and audit log of the old", func() {
		// A period that is over, since the service goes on recording.
		period := sh(`date -u -d -30min +'"since":"%FT%TZ",'; date -u -d -5sec +'"until":"%FT%TZ"'`)
		state := func() string {
			return sh(`cat /etc/guardian/config.yaml; guardianctl token list; guardianctl audit --json; guardianctl audit --verify
				guardianctl call host_incidents '{"limit":200,` + period + `}' | grep -E '"(id|openedAt)"'
				guardianctl call host_history '{"metric":"memoryUsedPercent",` + period + `}' | grep -E '"(status|summary)"'`)
		}
		before := state()
		process := mainPID()
		Expect(before).To(And(ContainSubstring("admin as guardian"), ContainSubstring("openedAt"), ContainSubstring("RECORDED")))

		install(newer)
		Expect(mainPID()).NotTo(Equal(process))
		Expect(sh("/proc/" + mainPID() + "/exe --version")).To(Equal("guardian v" + newer))
		Expect(state()).To(Equal(before))
		Expect(scrape(supervisor)).To(Equal("200"))
		sh("guardianctl doctor")
	})

	It("keeps the store and the config on removal, for a later install", func() {
		sh(manual("Remove")[0])
		Expect("/usr/bin/guardian").NotTo(BeAnExistingFile())
		Expect(mainPID()).To(Equal("0"))
		Expect(Read("/etc/guardian/config.yaml")).To(ContainSubstring("\nfixes: "))
		install(newer)
		Expect(scrape(supervisor)).To(Equal("200"))
	})

	It("deletes both on a purge", func() {
		sh(manual("Remove")[1])
		Expect(sh("find /etc /var/lib -iname '*guardian*'")).To(BeEmpty())
		Expect(sh("id -Gn guardian")).NotTo(ContainSubstring("docker"))
	})
})
