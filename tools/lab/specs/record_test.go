package specs

import (
	"net/http"
	"syscall"
	"time"

	"github.com/go-json-experiment/json"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/gen"
	. "guardian/internal/testkit"
	"guardian/tools/specgen/golden"
)

func (s *served) wholeRecord(id string) gen.IncidentRecord {
	GinkgoHelper()
	return typed[gen.IncidentRecord](s.ask(http.StatusOK, "GET", "/api/incidents/"+id, ""))
}

func (h *hook) lastTitle() string {
	if all := h.received(); len(all) > 0 {
		return all[len(all)-1].Title
	}
	return ""
}

var _ = Describe("The record of guardian serve", Label("lab", "record"), func() {
	It("leads from a failing site to its cause, and keeps the story once the fix is approved", func() {
		const unit = "storied.service"
		service("storied", "ExecStart=/usr/bin/python3 -m http.server --bind 127.0.0.1 --directory /usr/share/doc 8471")
		waitForPort(8471)
		keys := GinkgoT().TempDir()
		sh("cd " + keys + "; openssl req -x509 -newkey ed25519 -nodes -days 90 -subj /CN=sealed " +
			"-addext subjectAltName=DNS:sealed.example -keyout k -out c")
		sites(site("storied", pass("/", "http://127.0.0.1:8471")) +
			site("sealed", "listen 443 ssl; ssl_certificate "+keys+"/c; ssl_certificate_key "+keys+"/k; return 200 ok;"))
		h := newHook(unit).started()
		s := serve(newAccount(root, quickly+h.setting()+"permissions: {settle: 0.2s, rules: [{units: [storied], decision: ask}]}\n"))
		storied := func(state gen.SiteState) OmegaMatcher {
			return HaveField("Sites", ContainElement(And(HaveField("Name", "storied.example"), HaveField("State", state),
				HaveField("ResponseMS", Not(BeNil())))))
		}
		Eventually(s.status).Should(storied(gen.SiteStateUp))
		sh("systemctl kill -s KILL storied")
		waitForFailure(unit)
		Expect(typed[gen.Overview](s.ask(http.StatusOK, "POST", "/api/poll", ""))).
			To(storied(gen.SiteStateDown), "its last answer is out of date")
		Expect(s.status().Sites).To(ContainElement(golden.Have(
			`{"name": "sealed.example", "state": "up", "certificate": {"daysLeft": 89}}`)))
		opened := s.incident(unit, gen.IncidentStateOpen)
		graph := typed[gen.MapGraph](s.ask(http.StatusOK, "GET", "/api/map", ""))
		Expect(graph.Paths).To(ContainElement(HaveField("Nodes",
			Equal([]string{"site:storied.example", "unit:nginx.service", "unit:" + unit}))))
		for _, node := range graph.Nodes {
			if node.Subject.Name == "storied.example" || node.Subject.Name == unit {
				read := s.ask(http.StatusOK, "POST", "/api/tools/"+*node.Config.Tool, string(Must(json.Marshal(node.Config.Arguments))))
				Expect(string(read)).To(ContainSubstring("8471"))
			}
		}
		Expect(string(s.ask(http.StatusOK, "GET", "/metrics", ""))).To(ContainSubstring(`guardian_site_up{site="storied.example"} 0`))
		Expect(typed[gen.Uptime](s.ask(http.StatusOK, "GET", "/api/uptime?since=10m", "")).Sites).To(
			ContainElement(And(HaveField("Name", "storied.example"), HaveField("UpPercent", HaveValue(BeNumerically("<", 100))))))
		Eventually(s.wholeRecord).WithArguments(opened.ID).Should(HaveField("Evidence.ChangesRead", true))

		By("not counting the time in which nothing watched")
		s.ask(http.StatusOK, "POST", "/api/tools/systemd_start", units("storied"))
		s.stop(syscall.SIGTERM)
		stopped := time.Now()
		s.run("approve", s.audit("--event", "asked")[0].ID)
		waitForPort(8471)
		away := time.Since(stopped).Seconds()
		s.resume()
		s.incident(unit, gen.IncidentStateClosed)
		Eventually(s.status).Should(storied(gen.SiteStateUp))
		record := s.wholeRecord(opened.ID)
		episode := record.Incident.Episodes[0]
		Expect(*episode.UnwatchedSeconds).To(BeNumerically(">=", away))
		length := episode.To.Sub(episode.From.Time)
		Expect(*record.Incident.DowntimeSeconds).To(BeNumerically("~", length.Seconds()-*episode.UnwatchedSeconds, 0.01))
		Expect(record.Incident).To(golden.Have(`{"ending": "recovered", "sites": ["storied.example"]}`))
		Expect(record.Evidence.Changes).To(ContainElement(HaveField("Subject", ContainSubstring("storied"))))
		Expect(record.Evidence.Actions).To(HaveExactElements(And(HaveField("Status", gen.ActionStatusDone),
			HaveField("Approver", Not(BeNil())))))
		Eventually(h.received).Should(ContainElement(golden.Have(
			`{"event": "recovered", "sites": [{"name": "storied.example", "state": "up"}]}`)))
		written := s.run("postmortem", opened.ID)
		GinkgoWriter.Println(written)
		Expect(written).To(And(ContainSubstring("Site storied.example answers 502"), ContainSubstring("approved by"),
			ContainSubstring("Nothing was watching")))
	})

	It("says what became of a unit or a container that did not recover", func() {
		service("cleared", "ExecStart=/bin/false")
		service("rerun", "Type=oneshot\nExecStart=/usr/bin/test -e /run/rerun")
		container("halted", sick+" --stop-timeout 1", `trap exit TERM; sleep 600 & wait`)
		container("discarded", "", "exit 3")
		h := newHook("cleared.service").started()
		s := serve(newAccount(root, quickly+h.setting()))
		endings := map[string]gen.Ending{
			"cleared.service": gen.EndingReset, "rerun.service": gen.EndingRecovered, "halted": gen.EndingStopped,
			"discarded": gen.EndingRemoved,
		}
		for subject := range endings {
			s.incident(subject, gen.IncidentStateOpen)
		}
		sh("systemctl reset-failed cleared; touch /run/rerun; systemctl start rerun; rm /run/rerun")
		sh("docker stop halted; docker rm discarded")
		for subject, ending := range endings {
			Expect(s.incident(subject, gen.IncidentStateClosed).Ending).To(HaveValue(Equal(ending)), subject)
		}
		Eventually(h.lastTitle).Should(HavePrefix("Reset, not running"))
		Expect(h.events()).To(Equal([]string{"opened", "dropped"}))
	})

	It("keeps a trace of a crash that systemd restarts at once", func() {
		const unit = "bounced.service"
		service("bounced", sleeper+"\nRestart=always\nRestartSec=0")
		h := newHook(unit).started()
		s := serve(newAccount(root, quickly+h.setting()))
		s.status()
		sh("systemctl restart bounced") // which is no crash
		s.ask(http.StatusOK, "POST", "/api/poll", "")
		Expect(s.status().Incidents).NotTo(ContainElement(HaveField("Subject.Name", unit)))
		sh("systemctl kill -s SEGV bounced")
		crash := s.wholeRecord(s.incident(unit, gen.IncidentStateClosed).ID)
		Expect(crash.Incident.Ending).To(HaveValue(Equal(gen.EndingRestarted)))
		Expect(crash.Evidence.Findings[0].Facts).To(ContainElement(ContainSubstring("SEGV")))
		Eventually(h.lastTitle).Should(HavePrefix("Restarted after a crash"))
	})

	It("tests its alerts, and is not all well while they cannot be sent", func() {
		h := newHook("")
		s := serve(newAccount(root, quickly+h.setting()))
		Expect(s.ask(http.StatusOK, "POST", "/api/alerts/test", "")).To(ContainSubstring(`"error":"it is not accepting connections"`))
		Eventually(s.status).Should(And(HaveField("Cautions", HaveLen(1)), HaveField("Overall", Not(Equal(gen.StatusHealthy)))))
		printed, err := s.command("test-alert").Output()
		Expect(err).To(MatchError("exit status 1"))
		Expect(string(printed)).To(Equal("json: not delivered: it is not accepting connections\n"))

		h.started()
		s.variables = []string{"GUARDIAN_TOKEN=" + s.token}
		Expect(s.run("test-alert", "--connect", s.url)).To(HavePrefix("json: delivered in"))
		Eventually(s.status).Should(HaveField("Cautions", BeEmpty()))
	})
})
