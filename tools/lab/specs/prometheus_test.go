package specs

import (
	"fmt"
	"net/http"
	"os/exec"
	"strings"
	"syscall"

	"github.com/go-json-experiment/json/jsontext"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/gen"
	. "guardian/internal/testkit"
	"guardian/tools/specgen/golden"
)

// All targets share the lab host. Each watches something of its own, so that an outage shows on one alone.
var _ = Describe("A fleet behind Prometheus", Label("lab", "prometheus"), Ordered, func() {
	const address, exporter, disk = "127.0.0.1:19090", "127.0.0.1:19100", "/srv/metered"
	const ignoring = "triage: {ignore: [{subject: " + disk + "}, %s]}\n"
	var (
		web, db *served
		reader  *account
	)
	triage := func(arguments string) jsontext.Value {
		result := jsontext.Value(reader.run("call", gen.FleetTriageName, arguments))
		Expect(result).To(golden.FitSchemaOf(gen.FleetTriageName))
		return result
	}
	eventually := func(want string) {
		GinkgoHelper()
		Eventually(func() any { return typed[any](triage("{}")) }).Should(golden.Have(want))
	}
	exitCode := func(command *exec.Cmd) (int, string) {
		output, _ := command.Output()
		return command.ProcessState.ExitCode(), string(output)
	}

	BeforeAll(func() {
		volume(disk, "size=8m")
		service("shop", sleeper)
		web = serve(newAccount(root, quickly+fmt.Sprintf(ignoring, "{kind: REBOOT_PENDING}")))
		db = serve(newAccount(root, quickly+fmt.Sprintf(ignoring, "{subject: shop}")))
		service("metering", "ExecStart=prometheus-node-exporter --web.listen-address="+exporter+" "+
			"--collector.filesystem.mount-points-exclude=^/($$|[^s]|sys)")
		job := func(name, token, target, labels string) string {
			return fmt.Sprintf("  - {job_name: %s, authorization: {credentials: %q}, static_configs: [{targets: [%q], labels: {%s}}]}\n",
				name, token, strings.TrimPrefix(target, "http://"), labels)
		}
		dir := Tree(Files{"prometheus.yml": "global: {scrape_interval: 1s}\nscrape_configs:\n" +
			job("shops", web.token, web.url, "box: web1, group: web") + job("stores", db.token, db.url, "box: db1, group: db") +
			job("bare", "none", exporter, "box: bare1") + job("beside", "none", exporter, "box: web1") + job("itself", "none", address, "")})
		service("scraping", "ExecStart=prometheus --config.file="+dir+"/prometheus.yml --storage.tsdb.path="+dir+"/data "+
			"--web.listen-address="+address)
		reader = newAccount(plain, "fleet: {prometheus: {url: 'http://"+address+"', hostLabel: box, maxAge: 20s}}\n")
	})

	It("counts a host with both once, and not Prometheus itself", func() {
		eventually(`{"status": "HEALTHY", "hosts": {"total": 3, "healthy": 3}}`)
		// Until its Guardian's first scrape, web1 has only a node_exporter.
		Eventually(func() []gen.FleetTriageNotChecked { return typed[gen.FleetTriageResult](triage("{}")).NotChecked }).
			Should(ContainElement(golden.Have(`{"what": "services", "hosts": ["bare1"]}`)))
		doctor, _ := reader.command("doctor").Output() // this user may not read the journal
		Expect(string(doctor)).To(MatchRegexp(`ok +prometheus +hosts: 2 with Guardian, 1 with node_exporter alone, 0 down`))
	})

	It("finds a killed service through a Guardian", func() {
		sh("systemctl kill -s KILL shop")
		eventually(`{"status": "CRITICAL", "hosts": {"critical": 1, "healthy": 2},
			"findings": [{"kind": "UNIT_FAILED", "subject": {"name": "shop.service"}, "hosts": ["web1"]}]}`)
		Expect(triage(`{"group": "db"}`)).To(golden.Have(`{"status": "HEALTHY", "hosts": {"total": 1}}`))
		code, output := exitCode(reader.command("check", "--all"))
		Expect(code).To(Equal(2))
		Expect(output).To(ContainSubstring("CRITICAL  shop.service  UNIT_FAILED  on web1\n"))

		By("giving the same through a server")
		hub := serve(newAccount(root, "fleet: {prometheus: {url: 'http://"+address+"', hostLabel: box}}\n")).as(gen.RoleViewer)
		hub.ask(http.StatusBadRequest, "POST", "/api/tools/fleet_triage", `{"group": "wed"}`)
		code, output = exitCode(newAccount(plain, "").command("check", "--all", "--json", "--connect", hub.url+"/#token="+hub.token))
		Expect(code).To(Equal(2))
		Expect(jsontext.Value(output)).To(golden.Have(`{"status": "CRITICAL", "fleet": {"findings": [{"hosts": ["web1"]}]}}`))

		sh("systemctl restart shop")
		eventually(`{"status": "HEALTHY"}`)
	})

	It("finds a full disk through node_exporter, in the words of the host's own triage", func() {
		sh("cat /dev/zero > " + disk + "/filler || true")
		own := typed[gen.HostTriageResult]([]byte(newAccount(root, "").run("call", gen.HostTriageName))).Findings[0]
		Expect(own.Kind).To(Equal(gen.FindingKindDiskFull))
		eventually(fmt.Sprintf(`{"status": "CRITICAL", "findings": [{"kind": "DISK_FULL", "hosts": ["bare1"], "summary": %q}]}`, own.Summary))
		sh("rm " + disk + "/filler")
		eventually(`{"status": "HEALTHY"}`)
	})

	It("is unknown of a Guardian and a node_exporter that have stopped", func() {
		db.stop(syscall.SIGTERM)
		sh("systemctl stop metering")
		eventually(`{"status": "UNKNOWN", "hosts": {"total": 3, "unknown": 2, "healthy": 1},
			"findings": [{"kind": "HOST_UNREACHABLE", "unreachable": "down", "hosts": ["bare1", "db1"]}]}`)
		code, _ := exitCode(reader.command("check", "--all"))
		Expect(code).To(Equal(3))
	})

	It("is unavailable once Prometheus has stopped, and does not say where it is", func() {
		sh("systemctl stop scraping")
		result := triage("{}")
		Expect(result).To(And(golden.Have(`{"status": "UNAVAILABLE"}`), golden.Say("summary", "not accepting connections")))
		Expect(string(result)).NotTo(ContainSubstring("19090"))
	})
})
