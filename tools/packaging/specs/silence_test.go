package specs

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"regexp"
	"time"

	"github.com/go-json-experiment/json"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/gen"
	. "guardian/internal/testkit"
	"guardian/tools/specgen/golden"
)

// This comes last, since the others need a host that has never had the package.
var _ = Describe("Silencing through the packaged service", Label("lab", "container"), SpecPriority(-1), func() {
	It("mutes an outage for an hour when an agent asks and a person approves", func() {
		const config, unit = "/etc/guardian/config.yaml", "till.service"
		Expect("/run/guardian-lab").To(BeAnExistingFile(), "this spec changes the host, so it runs only in the lab")
		GinkgoT().Setenv("PATH", "/usr/sbin:/usr/bin")
		events := make(chan gen.IncidentEvent, 100)
		hook := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
			var a gen.Alert
			if json.UnmarshalRead(r.Body, &a) == nil && a.Incident != nil && a.Incident.Subject.Name == unit {
				events <- a.Event
			}
		}))
		DeferCleanup(hook.Close)
		DeferCleanup(sh, "systemctl reset-failed till || true; dpkg --purge guardian")
		shIn(packages(older), "dpkg -i ./*.deb")
		Write("/", Files{
			config: Read(config) + "neverhang: {status_timeout_ms: 20000, query_timeout_ms: 40000}\n" +
				"permissions: {silence: ask}\nalerts: {endpoints: [{url: '" + hook.URL + "'}]}\n",
		})
		sh("systemctl restart guardian; systemd-run --unit till sleep 1000")
		agent := sh("guardianctl token create till-assistant --role agent")
		ask := func(tool, arguments string) string {
			call := fmt.Sprintf("guardian --toolsets core call %s '%s' --connect %s", tool, arguments, address)
			output, _ := try("/", "GUARDIAN_TOKEN="+agent+" "+call)
			return output
		}

		asked := ask(gen.FindingSilenceName, `{"subject": "till", "for": "1h", "reason": "new hardware"}`)
		Expect(asked).To(ContainSubstring(`"PENDING"`))
		id := regexp.MustCompile(`"id": *"(\w+)"`).FindStringSubmatch(asked)[1]
		Expect(sh("guardianctl pending")).To(ContainSubstring("for 1h: new hardware"))
		Expect(sh("guardianctl approve " + id)).To(HavePrefix("DONE: "))
		sh("systemctl kill -s KILL till")

		Eventually(func() []gen.Incident {
			return golden.Given[gen.HostIncidentsResult](ask(gen.HostIncidentsName, "{}")).Incidents
		}).Should(ContainElement(And(HaveField("Subject.Name", unit), HaveField("Muted", Not(BeNil())))))
		triage := golden.Given[gen.HostTriageResult](ask(gen.HostTriageName, "{}"))
		Expect(triage).To(And(HaveField("Status", gen.StatusCritical), HaveField("Muted", HaveLen(1))))
		since, until := triage.Muted[0].Since.Time, triage.Muted[0].Until.Time
		Expect(until.Sub(since)).To(Equal(time.Hour))
		Expect(events).NotTo(Receive())

		sh("guardianctl silence --end " + id)
		Eventually(events).Should(Receive(Equal(gen.IncidentEventOpened)))
	})
})
