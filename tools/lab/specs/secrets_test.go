package specs

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"

	"github.com/go-json-experiment/json"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/gen"
	"guardian/internal/redact"
	"guardian/internal/redact/redacttest"
	. "guardian/internal/testkit"
	"guardian/tools/lab/login"
	"guardian/tools/specgen/golden"
)

const plantingSeed = 2026

// carriers are the variables that hold a secret, at §.
var carriers = []string{
	"DB_PASSWORD=§",
	"API_TOKEN=§",
	"DATABASE_URL=postgres://shop:§@db/shop",
	"CACHE_URL=redis://:§@cache",
	"DB=shop:§@tcp(db:3306)/shop",
	"DB=Server=db;Password=§;Database=shop",
	"DB=jdbc:postgresql://db/shop?password=§&ssl=true",
	"BASIC_AUTH=shop:§",
	"JAVA_OPTS=-Ddb.password=§",
}

// A planted is a workload that has one secret in its settings, and prints its own and others' before it fails.
type planted struct {
	name, secret string
	variable     string // NAME=value, with the secret in it
}

func (p planted) directory() string { return "/srv/planted/" + p.name }

func (p planted) isContainer() bool { return strings.HasPrefix(p.name, "container") }

// subject is its name in a finding.
func (p planted) subject() string {
	if p.isContainer() {
		return p.name
	}
	return p.name + ".service"
}

// unit takes settings for [Service], and a command that comes before the one that prints.
func (p planted) unit(settings, before string) {
	service(p.name, fmt.Sprintf("WorkingDirectory=%s\n%s\nExecStart=%s /bin/sh print", p.directory(), settings, before))
	waitForFailure(p.name)
}

func (p planted) container(flags string) {
	DeferCleanup(sh, "docker rm -f "+p.name+" || true")
	sh(fmt.Sprintf("docker run -d --network none --restart on-failure:1 --name %s -v %s:/app -w /app %s busybox sh print", p.name,
		p.directory(), flags))
	Eventually(sh).WithArguments("docker inspect -f '{{.State.Status}} {{.RestartCount}}' " + p.name).Should(Equal("exited 1"))
}

// plantings are the places in which a workload can have a secret. Each starts one.
var plantings = []struct {
	name  string
	start func(planted)
}{
	{"unit-variable", func(p planted) { p.unit("Environment="+p.variable, "") }},
	{"unit-env-file", func(p planted) {
		Write(p.directory(), Files{"settings": p.variable + "\n"})
		p.unit("EnvironmentFile="+p.directory()+"/settings", "")
	}},
	{"unit-dotenv", func(p planted) {
		Write(p.directory(), Files{".env": p.variable + "\n"})
		p.unit("", "")
	}},
	{"unit-secret-file", func(p planted) {
		Write(p.directory(), Files{"password": p.secret + "\n"})
		p.unit("Environment=DB_PASSWORD_FILE="+p.directory()+"/password", "")
	}},
	{"unit-command", func(p planted) { p.unit("", "/usr/bin/env "+p.variable) }},
	{"unit-script", func(p planted) {
		Write(p.directory(), Files{"start.sh": "export DB_PASSWORD='" + p.secret + "'\nexec \"$@\"\n"})
		p.unit("", "/bin/sh "+p.directory()+"/start.sh")
	}},
	{"unit-log-file", func(p planted) {
		p.unit("Environment="+p.variable+"\nStandardOutput=append:"+p.directory()+"/out.log", "")
	}},
	{"unit-transient", func(p planted) {
		DeferCleanup(sh, "systemctl reset-failed "+p.name)
		sh(fmt.Sprintf("systemd-run -q -u %s --working-directory %s -E '%s' sh print %s", p.name, p.directory(), p.variable, p.secret))
		waitForFailure(p.name)
	}},
	{"container-variable", func(p planted) { p.container("-e '" + p.variable + "'") }},
	{"container-in-journal", func(p planted) { p.container("--log-driver journald -e '" + p.variable + "'") }},
	{"container-dotenv", func(p planted) {
		Write(p.directory(), Files{".env": p.variable + "\n"})
		p.container("")
	}},
	{"container-secret", func(p planted) {
		Write(p.directory(), Files{"password": p.secret + "\n"})
		p.container("-v " + p.directory() + "/password:/run/secrets/db:ro")
	}},
}

// plantedSecret matches every secret that newSecret makes, and the start of one that was cut.
var plantedSecret = regexp.MustCompile(`Zq7\w*`)

func newSecret(random *rand.Rand) string {
	const alphabet = "abcdefghijkmnpqrstuvwxyzABCDEFGHJKLMNPQRSTUVWXYZ23456789"
	secret := "Zq7"
	for range 5 + random.IntN(20) {
		secret += string(alphabet[random.IntN(len(alphabet))])
	}
	return secret
}

// plant starts the workloads. Between them they print each shape with a secret that is in no setting, and each prints every
// workload's secret bare.
func plant(random *rand.Rand) (all []planted) {
	for _, planting := range plantings {
		secret := newSecret(random)
		all = append(all, planted{planting.name, secret, strings.ReplaceAll(carriers[random.IntN(len(carriers))], "§", secret)})
	}
	printed := make([]string, len(all))
	for i, place := range random.Perm(len(redacttest.Shapes)) {
		if shape := redacttest.Shapes[place]; !strings.Contains(shape, "\n") { // a log parts the lines of the others
			printed[i%len(all)] += strings.ReplaceAll(shape, "§", newSecret(random)) + "\n"
		}
	}
	DeferCleanup(sh, "rm -r /srv/planted")
	for i, p := range all {
		for _, other := range all {
			printed[i] += "tried " + other.secret + " in vain\n"
		}
		printed[i] += fmt.Sprintf("fatal: permission denied, with %s and with %s\n", p.secret, all[random.IntN(len(all))].secret)
		Write(p.directory(), Files{"lines": printed[i], "print": "cat lines; sleep 0.2; exit 1\n"})
		plantings[i].start(p)
	}
	return all
}

var _ = Describe("Secrets that are planted in units, containers and logs", Label("lab", "secrets"), Ordered, ContinueOnFailure, func() {
	var all []planted
	const settings = "triage: {logs: [{unit: unit-log-file, file: /srv/planted/unit-log-file/out.log}]}\n"
	BeforeAll(func() {
		Expect(login.Prepare(member, plain)).To(Succeed())
		all = plant(rand.New(rand.NewPCG(plantingSeed, 0)))
		sites(site("planted", pass("/", "http://127.0.0.1:8417")) +
			`server { listen 127.0.0.1:8417; default_type text/plain; return 500 "error: no login with ` + all[0].secret + `"; }`)
		sh("journalctl --sync")
	})

	DescribeTable("are in no tool's result", func(config string) {
		g := start(root, settings+config)
		results := map[string]string{}
		ask := func(tool, arguments string) string {
			text := string(g.call(tool, arguments))
			results[tool+" "+arguments] = text
			return text
		}
		for _, p := range all {
			if p.isContainer() {
				Expect(ask(gen.DockerLogsName, `{"container": "`+p.name+`", "lines": 100}`)).To(ContainSubstring("tried " + redact.Mark))
			} else {
				Expect(ask(gen.SystemdDiagnoseName, `{"unit": "`+p.name+`"}`)).To(ContainSubstring("denied, with "+redact.Mark), p.name)
				ask(gen.SystemdJournalTailName, `{"unit": "`+p.name+`", "lines": 100}`)
				ask(gen.SystemdUnitStatusName, `{"units": "`+p.name+`", "logs": 100}`)
				ask(gen.SystemdListUnitsName, `{"pattern": "`+p.name+`"}`)
				ask(gen.SystemdCatUnitName, `{"unit": "`+p.name+`"}`)
			}
		}
		Expect(ask(gen.SystemdJournalQueryName, `{"unit": "docker", "limit": 200}`)).To(ContainSubstring("tried " + redact.Mark))
		Expect(ask(gen.HostTriageName, `{}`)).To(ContainSubstring("denied, with " + redact.Mark))
		for _, tool := range []string{
			gen.HostMapName, gen.HostChangesName, gen.HostProcessesName, gen.DockerContainersName, gen.SystemdFailedUnitsName,
			gen.SystemdListUnitsName, gen.ReadEnvironmentLogsName, gen.GetSystemStatusName, gen.LogsExplainName,
		} {
			ask(tool, `{}`)
		}
		ask(gen.SystemdJournalQueryName, `{"limit": 1000, "output": "json"}`)
		for call, text := range results {
			Expect(plantedSecret.FindAllString(text, -1)).To(BeEmpty(), call+"\n"+text)
		}
	},
		Entry("on this machine", patient),
		Entry("over SSH", patient+login.Settings("lab")),
	)

	It("are in no alert, page or store of guardian serve", func() {
		h := newHook("unit-variable.service").started()
		s := serve(newAccount(root, patient+quickly+settings+h.setting()))
		incidents := func() string { return s.run("call", gen.HostIncidentsName, `{"limit": 50}`) }
		for _, p := range all {
			Eventually(incidents).Should(ContainSubstring(`"` + p.subject() + `"`))
		}
		Eventually(h.events).Should(ContainElement("opened"))
		seen := fmt.Sprint(string(s.ask(http.StatusOK, "GET", "/api/status", "")), string(s.ask(http.StatusOK, "GET", "/metrics", "")))
		alerts := string(Must(json.Marshal(h.received())))
		Expect(alerts).To(ContainSubstring("denied, with " + redact.Mark))
		s.stop(syscall.SIGTERM)
		seen += alerts + incidents()
		for _, file := range Must(filepath.Glob(s.home + "/.local/state/guardian/*.db*")) {
			seen += Read(file)
		}
		Expect(seen).To(And(ContainSubstring("SQLite format"), ContainSubstring("denied, with "+redact.Mark)))
		Expect(plantedSecret.FindAllString(seen, -1)).To(BeEmpty())
	})

	It("stay hidden in a running process once their container is gone", func() {
		g, gone := start(root, patient), all[len(all)-1]
		const tail = `{"unit": "unit-variable", "lines": 100}`
		g.call(gen.SystemdJournalTailName, tail)
		sh("docker rm " + gone.name)
		Expect(g.text(gen.DockerLogsName, `{"container": "container-variable", "lines": 100}`)).To(And(
			ContainSubstring("tried "), Not(ContainSubstring(gone.secret))))
	})

	It("are still hidden in their own unit's log while Docker hangs, and the result says what it could not read", func() {
		g := start(root, "")
		freeze("docker")
		result := g.call(gen.SystemdJournalTailName, `{"unit": "unit-variable", "lines": 100}`)
		Expect(result).To(And(golden.Say("lines", "denied, with "+redact.Mark), golden.Say("limitations", "could not be read in time")))
		Expect(string(result)).NotTo(ContainSubstring(all[0].secret))
	})
})

// patient keeps a busy machine from cutting the reading of the secrets short.
const patient = "neverhang: {status_timeout_ms: 30000, query_timeout_ms: 30000}\n"
