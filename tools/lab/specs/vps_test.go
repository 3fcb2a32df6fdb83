package specs

import (
	"fmt"
	"os/exec"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/gen"
	. "guardian/internal/testkit"
	"guardian/tools/specgen/golden"
)

func container(name, flags, script string) {
	GinkgoHelper()
	sh(fmt.Sprintf(`docker run -d --network none --name %s %s busybox sh -c '%s'`, name, flags, script))
	DeferCleanup(sh, "docker rm -f "+name)
}

func inspect(name, field string) func() string {
	return func() string { return sh(fmt.Sprintf(`docker inspect -f '{{.%s}}' %s`, field, name)) }
}

const sick = `--health-cmd false --health-interval 200ms --health-retries 1`

var _ = Describe("Live containers", Label("lab"), func() {
	It("are counted as docker counts them, less those that are not meant to run", func() {
		Expect(sh(`docker version -f '{{.Server.APIVersion}}'`)).To(Equal("1.41"))
		container("unchecked", "", "sleep 600")
		container("job", "", "true")
		container("parked", sick, "sleep 600")
		Eventually(inspect("parked", "State.Health.Status")).Should(Equal("unhealthy"))
		sh("docker stop -t 0 parked")
		Expect(inspect("parked", "State.ExitCode")()).To(Equal("137"))
		for _, user := range []string{root, member} {
			Expect(start(user, "").call(gen.DockerHealthName, `{}`)).To(golden.Have(
				`{"status": "HEALTHY", "source": "docker-engine", "containers": {"total": 1, "running": ` + sh("docker ps -q | wc -l") + `}}`))
		}

		container("ill", sick, "sleep 600")
		container("crashed", "", "exit 2")
		container("greedy", "--memory 16m --memory-swap 16m", "exec tail /dev/zero")
		container("loop", "--restart always", "sleep 1; exit 1")
		Eventually(inspect("ill", "State.Health.Status")).Should(Equal("unhealthy"))
		Eventually(inspect("greedy", "State.Status")).Should(Equal("exited"))
		Eventually(inspect("loop", "RestartCount")).ShouldNot(BeElementOf("0", "1"))
		// On cgroup v1, Docker sometimes misses the OOM event, and the exit then looks like a stop.
		stopped := map[string]string{"true": `"total": 5, "stopped": 2`,
			"false": `"total": 4, "stopped": 1`}[inspect("greedy", "State.OOMKilled")()]
		g := start(member, "")
		Consistently(func() any { return g.call(gen.DockerHealthName, `{}`) }).WithTimeout(3 * time.Second).Should(golden.Have(
			`{"status": "DEGRADED", "containers": {"running": 1, "unhealthy": 1, "restarting": 1, ` + stopped + `}}`))
		Expect(g.call(gen.VPSWhyDownName, `{}`)).To(golden.Say("summary", "DOCKER is DEGRADED"))
		Expect(as(root, "", "check").Run()).To(MatchError("exit status 2"))
	})

	It("give no log text to any result, whether it is framed or comes from a TTY", func() {
		container("framed", "-e HIDDEN=boxed-value", "echo boxed-words; sleep 600")
		container("terminal", "-t", "echo boxed-words; sleep 600")
		raw := func(name string) func() string {
			return func() string {
				return sh(`curl -s --unix-socket /run/docker.sock 'http://d/containers/` + name + `/logs?stdout=1'`)
			}
		}
		Eventually(raw("framed")).Should(Equal("\x01\x00\x00\x00\x00\x00\x00\x0cboxed-words"))
		Eventually(raw("terminal")).Should(Equal("boxed-words\r"))
		g := start(root, "checks: [{container: framed}, {container: terminal}]")
		for _, tool := range []string{gen.DockerHealthName, gen.AppHealthName} {
			Expect(g.text(tool, `{}`)).To(And(HavePrefix(`{"status":"HEALTHY"`), Not(ContainSubstring("boxed"))))
		}
	})

	It("leave the verdict unknown for a user outside the docker group", func() {
		g := start(plain, "")
		Expect(g.call(gen.DockerHealthName, `{}`)).To(And(golden.Have(`{"status": "UNAVAILABLE"}`), golden.Say("summary", "docker group")))
		Expect(g.call(gen.VPSWhyDownName, `{}`)).To(And(golden.Have(`{"status": "UNKNOWN"}`), golden.Say("signals", "docker group")))
	})

	It("are found at a rootless socket when the system's is denied", func() {
		sh(`mkdir -p /tmp/rootless/podman; chmod 755 /tmp/rootless`)
		install("relay.socket", "[Socket]\nListenStream=/tmp/rootless/podman/podman.sock\nSocketUser=plain\n")
		install("relay.service", "[Service]\nExecStart=/lib/systemd/systemd-socket-proxyd /run/docker.sock\n")
		sh("systemctl start relay.socket")
		command := as(plain, "", "mcp")
		command.Env = append(command.Env, "XDG_RUNTIME_DIR=/tmp/rootless")
		Expect(connect(command).call(gen.DockerHealthName, `{}`)).To(golden.Have(`{"status": "HEALTHY"}`))
	})

	It("give way to a file that is set, and to --sealed", func() {
		Write("/tmp", Files{"docker.json": `{"observedAt": "2026-01-01T00:00:00Z", "source": "mine", "runtimeAvailable": false, ` +
			`"containers": {}}`})
		Expect(start(root, "evidence: {dockerHealth: {file: /tmp/docker.json}}").call(gen.DockerHealthName, `{}`)).
			To(golden.Have(`{"source": "mine"}`))
		sealed := start(root, "checks: [{unit: nginx}]", "--sealed")
		for _, tool := range []string{gen.DockerHealthName, gen.LogsExplainName, gen.AppHealthName} {
			Expect(sealed.call(tool, `{}`)).To(golden.Have(`{"status": "UNAVAILABLE"}`))
		}
		Expect(sh(fmt.Sprintf("ls -l /proc/%d/fd", sealed.command.Process.Pid))).NotTo(Or(ContainSubstring("socket:"), ContainSubstring(".db")))
	})
})

var _ = Describe("Application checks", Label("lab"), func() {
	It("follow the real nginx, Redis and a container up and down", func() {
		container("web", "", "sleep 600")
		g := start(member, `{application: shop, checks: [{http: "http://me:hush@127.0.0.1/?k=hush"}, {http: "http://127.0.0.1/absent", `+
			`status: 404},
			{tcp: "127.0.0.1:6379"}, {unit: redis}, {container: web}], thresholds: {loadPerCpu: 1000}}`)
		Expect(g.call(gen.AppHealthName, `{}`)).To(golden.Have(`{"status": "HEALTHY", "source": "config-checks", "applicationId": "shop"}`))
		Expect(g.text(gen.AppHealthName, `{}`)).NotTo(ContainSubstring("hush"))
		Expect(g.call(gen.DeployReadyName, `{}`)).To(golden.Have(`{"status": "READY"}`))

		sh("systemctl stop redis-server; docker stop -t 0 web")
		DeferCleanup(sh, "systemctl start redis-server")
		Expect(g.call(gen.AppHealthName, `{}`)).To(golden.Have(
			`{"status": "DEGRADED", "checks": [{"status": "HEALTHY"}, {"status": "HEALTHY"}, {"status": "DEGRADED"}, ` +
				`{"status": "DEGRADED"}, {"status": "DEGRADED"}]}`))
		Expect(g.call(gen.DeployReadyName, `{}`)).To(golden.Have(`{"status": "NOT_READY"}`))
		Expect(g.call(gen.VPSWhyDownName, `{}`)).To(golden.Say("summary", "APPLICATION_HEALTH is DEGRADED"))
	})

	It("fail for a server that accepts and never answers", func() {
		install("mute.service", "[Service]\nExecStart=/bin/sleep 600\n")
		install("mute.socket", "[Socket]\nListenStream=127.0.0.1:8099\n") // so that it is stopped first, and cannot start the service again
		sh("systemctl start mute.socket")
		Expect(start(plain, `checks: [{http: "http://127.0.0.1:8099", timeout: 0.2s}]`).call(gen.AppHealthName, `{}`)).
			To(And(golden.Have(`{"status": "DEGRADED"}`), golden.Say("summary", "did not answer in time")))
	})
})

var _ = Describe("The host", Label("lab"), func() {
	It("is judged by a real cgroup's limits", func() {
		output := Must(exec.Command("systemd-run", "-q", "--pipe", "--collect", "-p", "MemoryMax=200M", "-p", "CPUQuota=50%",
			"/opt/guardian/guardian", "call", gen.VPSHealthName).Output())
		Expect(golden.Given[any](string(output))).
			To(golden.Have(`{"evidence": {"memoryScope": "CGROUP", "memoryTotalBytes": 209715200, "cpuQuota": 0.5}}`))
	})

	It("without systemd or Docker says UNAVAILABLE, and stores nothing", func() {
		command := exec.Command("unshare", "--mount", "sh", "-c", "mount -t tmpfs none /run; exec /opt/guardian/guardian mcp")
		home := Tree(nil)
		command.Env = []string{"HOME=" + home, "PATH=/bin"}
		g := connect(command)
		for tool, arguments := range everyTool("nginx") {
			Expect(g.text(tool, arguments)).To(And(ContainSubstring(`"status":"UNAVAILABLE"`), ContainSubstring("was not found on this host")), tool)
		}
		Expect(sh("ls -A " + home)).To(BeEmpty())
	})
})
