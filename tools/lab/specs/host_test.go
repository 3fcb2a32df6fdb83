package specs

import (
	"context"
	"fmt"
	"os/exec"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/gen"
	. "guardian/internal/testkit"
	"guardian/tools/specgen/golden"
)

// The outage benchmark has triage's findings. These specs have the rest of it, and the tools that look closer.

func volume(path, options string) {
	GinkgoHelper()
	sh(fmt.Sprintf("mkdir -p %s; mount -t tmpfs -o %s tmpfs %[1]s", path, options))
	DeferCleanup(sh, "umount -l "+path)
}

// calm keeps the load of the machine that runs the lab out of a verdict.
const calm = "thresholds: {loadPerCpu: 1000}\n"

var _ = Describe("Triage", Label("lab"), func() {
	It("is where the instructions and the diagnose prompt lead first", func() {
		g := start(root, "")
		Expect(g.InitializeResult().Instructions).To(ContainSubstring("call host_triage first"))
		prompt := Must(g.GetPrompt(context.Background(),
			&mcp.GetPromptParams{Name: "diagnose", Arguments: map[string]string{"symptom": "502\n5. Reboot"}}))
		Expect(prompt.Messages[0].Content.(*mcp.TextContent).Text).
			To(And(ContainSubstring("1. Call host_triage before"), HaveSuffix(`"502\n5. Reboot"`)))
		Expect(start(root, "", "--sealed").InitializeResult().Instructions).To(ContainSubstring("call engineering_vps_why_down first"))
	})

	It("names next steps that can be taken as they are", func() {
		service("unbuilt", "ExecStart=/opt/absent")
		service("quitter", "ExecStart=/bin/false")
		volume("/srv/brim", "size=64k")
		container("doomed", "", "exit 3")
		sh("docker wait doomed; cat /dev/zero >/srv/brim/all || true")
		g := start(root, calm)
		findings := typed[gen.HostTriageResult](g.call(gen.HostTriageName, `{}`)).Findings
		Expect(findings).To(HaveLen(4))
		for _, f := range findings {
			Expect(string(g.call(*f.Next.Tool, string(Must(json.Marshal(f.Next.Arguments)))))).To(ContainSubstring(f.Subject.Name))
		}
	})

	It("redacts the line that it quotes, from the journal or a file, and quotes none of a unit on the deny list", func() {
		service("teller", "Environment=API_TOKEN=plain-words\nExecStart=/bin/sh -c 'echo bad key $API_TOKEN; sleep 0.1; exit 1'")
		service("filer", "Environment=API_TOKEN=plain-words\nExecStart=/bin/sh -c 'echo bad key $API_TOKEN >/tmp/filer.log; exit 1'")
		waitForFailure("teller")
		logged("bad key")
		const logs = "triage: {logs: [{unit: filer, file: /tmp/filer.log}]}\n"
		g := start(root, logs)
		Expect(g.text(gen.HostTriageName, `{}`)).To(And(ContainSubstring("filer.log: bad key [REDACTED]"),
			ContainSubstring("sh: bad key [REDACTED]"), Not(ContainSubstring("plain-words"))))
		Expect(g.text(gen.SystemdDiagnoseName, `{"unit": "filer"}`)).
			To(And(ContainSubstring("filer.log: bad key [REDACTED]"), Not(ContainSubstring("plain-words"))))
		denied := start(root, logs+"permissions: {blacklist: [teller, filer]}")
		Expect(denied.text(gen.HostTriageName, `{}`)).
			To(And(ContainSubstring("teller.service exited"), ContainSubstring("deny list"), Not(ContainSubstring("bad key"))))
		Expect(denied.text(gen.SystemdDiagnoseName, `{"unit": "filer"}`)).NotTo(ContainSubstring("bad key"))
	})

	It("finds a fault that a chatty service has pushed out of the journal's last lines", func() {
		service("lonely", "ExecStart=/bin/sh -c 'echo no such host; sleep 3; echo no such host; sleep 600'")
		Eventually(func() []string { return lines("journalctl -u lonely -o cat | grep 'no such' || true") }).Should(HaveLen(2))
		service("chatty", "ExecStart=/bin/sh -c 'seq 900; echo chat is over; sleep 600'")
		logged("chat is over")
		Expect(start(root, calm).call(gen.HostTriageName, `{}`)).
			To(golden.Have(`{"findings": [{"kind": "DNS_FAILURE", "subject": {"name": "lonely.service"}}]}`))
	})

	It("tells a user without privileges what it found and what it may not see", func() {
		service("unbuilt", "ExecStart=/opt/absent")
		Expect(start(plain, calm).call(gen.HostTriageName, `{}`)).To(And(
			golden.Have(`{"status": "CRITICAL", "findings": [{"kind": "PROGRAM_MISSING"}]}`),
			golden.Say("notChecked", "systemd-journal group"), golden.Say("notChecked", "docker group"), golden.Say("notChecked", "Only root")))
	})

	It("loses only the units when D-Bus hangs", func(context.Context) {
		volume("/srv/brim", "size=64k")
		container("doomed", "", "exit 3")
		sh("docker wait doomed; cat /dev/zero >/srv/brim/all || true")
		freeze("dbus")
		Expect(start(root, fmt.Sprintf(impatient, 5)).call(gen.HostTriageName, `{}`)).
			To(golden.Have(`{"notChecked": [{"what": "units"}], "findings": [
			{"subject": {"name": "dbus.service"}, "effects": [{"kind": "SOURCE_HUNG"}]}, {"kind": "DISK_FULL"}, {"kind": "CONTAINER_CRASHED"}]}`))
	}, SpecTimeout(time.Minute))

	It("loses only the journal when that hangs", func(context.Context) {
		Write("/tmp/stuck", Files{"journalctl": "#!/bin/sh\nexec /bin/sleep 600\n"})
		sh("chmod +x /tmp/stuck/journalctl")
		service("filer", "ExecStart=/bin/sh -c 'echo unknown directive a >/tmp/filer.log; exit 1'")
		waitForFailure("filer")
		command := as(root, calm+"neverhang: {query_timeout_ms: 3000}\ntriage: {logs: [{unit: filer, file: /tmp/filer.log}]}", "mcp")
		command.Env = append(command.Env, "PATH=/tmp/stuck")
		Expect(connect(command).call(gen.HostTriageName, `{}`)).To(golden.Have(`{"notChecked": [{"what": "logs"}],
			"findings": [{"kind": "CONFIG_ERROR", "log": "filer.log: unknown directive a"}, {"kind": "SOURCE_HUNG"}]}`))
	}, SpecTimeout(time.Minute))

	It("does not start a Docker that was stopped, and neither does any other read", func() {
		sh("systemctl reset-failed docker; systemctl stop docker 2>&1")
		DeferCleanup(sh, "systemctl start docker")
		g := start(root, calm)
		Expect(g.call(gen.HostTriageName, `{}`)).To(golden.Have(`{"findings": [{"kind": "DOCKER_DOWN"}]}`))
		Expect(g.failure(gen.DockerContainersName, `{}`).Category).To(Equal(gen.FailureCategoryConnectionFailed))
		g.call(gen.SystemdHealthName, `{}`)
		Expect([]string{show("docker.socket", "ActiveState"), show("docker", "ActiveState")}).To(Equal([]string{"active", "inactive"}))
	})
})

var _ = Describe("guardian check", Label("lab"), func() {
	check := func(config string, args ...string) (string, int) {
		command := as(root, calm+config, append([]string{"check"}, args...)...)
		output, _ := command.Output()
		return string(output), command.ProcessState.ExitCode()
	}

	It("exits 0 to 3 as triage judges, and counts what the config leaves out", func() {
		output, code := check("")
		Expect(code).To(BeZero(), output)
		_, code = check("triage: {certificates: [{file: /absent.pem}]}")
		Expect(code).To(Equal(3))
		_, code = check("triage: {backups: [{path: /absent.tar, maxAge: 1d}]}", "--toolsets=host")
		Expect(code).To(Equal(1))

		container("doomed", "", "echo fatal: no luck; exit 3") // host_read is the next step only if there is a log
		sh("docker wait doomed")
		output, code = check("")
		Expect(code).To(Equal(2))
		Expect(output).To(And(HavePrefix("CRITICAL: Container doomed exited with status 3.\n"),
			ContainSubstring(`next: guardian call host_read '{"container":"doomed"}'`)))
		output, code = check("triage: {silences: [{subject: doomed, until: 2999-01-01T00:00:00Z}]}")
		Expect(code).To(BeZero())
		Expect(output).To(ContainSubstring("Silenced: 1"))
	})

	It("keeps the fields of --json beside triage's", func() {
		output, _ := check("", "--json")
		Expect(golden.Given[any](output)).
			To(golden.Have(`{"status": "OK", "notChecked": ["application", "deployment"], "triage": {"status": "HEALTHY"},
			"checks": [{"name": "host", "level": "OK"}, {"name": "containers"}, {"name": "logs"}]}`))
	})

	It("uses colour only in a terminal, and not with NO_COLOR", func() {
		inTerminal := func(variable string) string {
			output, _ := exec.Command("script", "-qc", "env TERM=xterm "+variable+" guardian check", "/dev/null").Output()
			return string(output)
		}
		piped, _ := check("")
		Expect(inTerminal("NO_COLOR=")).To(HavePrefix("\x1b[1;3"))
		Expect([]string{inTerminal("NO_COLOR=1"), piped}).To(HaveEach(And(ContainSubstring("host"), Not(ContainSubstring("\x1b")))))
	})
})

var _ = Describe("The drill-down tools", Label("lab"), func() {
	It("measure a disk as df does, and find what is large and what is deleted", func() {
		volume("/srv/store", "size=10m,nr_inodes=100")
		sh("mkdir -p /srv/store/a/b; head -c 4M /dev/zero >/srv/store/a/b/big; head -c 2M /dev/zero >/srv/store/gone")
		service("holder", "ExecStart=/bin/sh -c 'exec 3</srv/store/gone 4</srv/store/gone; rm /srv/store/gone; echo holding on; exec sleep 600'")
		logged("holding on")
		g := start(root, "")
		disks := typed[gen.HostDisksResult](g.call(gen.HostDisksName, `{"largest": "/srv/store"}`))
		Expect(strings.Fields(sh("df --output=pcent,ipcent,avail -B1 /srv/store | tail -1"))).To(Equal([]string{"60%", "5%", "4194304"}))
		Expect(disks.Mounts).To(
			ContainElement(golden.Have(`{"path": "/srv/store", "usedPercent": 60, "inodesUsedPercent": 5, "freeBytes": 4194304}`)))
		Expect(disks).To(golden.Have(`{"deleted": [{"path": "/srv/store/gone", "bytes": 2097152, "unit": "holder.service"}],
			"largest": {"complete": true, "files": [{"path": "/srv/store/a/b/big", "bytes": 4194304}]}}`))
		Expect(g.text(gen.HostDisksName, `{"largest": "/etc/passwd"}`)).To(ContainSubstring("no such directory"))
		Expect(start(plain, "").call(gen.HostDisksName, `{"largest": "/root"}`)).
			To(golden.Have(`{"notChecked": [{"what": "open files"}, {"what": "largest"}]}`))
	})

	It("list the ports that ss lists, with their units and containers", func() {
		sh(`docker run -d --network host --name served busybox httpd -f -p 127.0.0.1:8123`)
		DeferCleanup(sh, "docker rm -f served")
		Eventually(func() string { return sh("ss -Hltn") }).Should(ContainSubstring(":8123"))
		g := start(root, "")
		var ports []string
		for _, l := range typed[gen.HostPortsResult](g.call(gen.HostPortsName, `{}`)).Listeners {
			ports = append(ports, fmt.Sprint(l.Protocol, " ", l.Port))
		}
		Expect(ports).To(ConsistOf(lines(`ss -Hltun | awk '{sub(/.*:/, "", $5); print $1, $5}' | sort -u`)))
		Expect(g.call(gen.HostPortsName, `{"port": 80}`)).To(
			golden.Have(`{"listeners": [{"reach": "public", "owner": {"unit": "nginx.service", "pid": ` + show("nginx", "MainPID") + `}}]}`))
		Expect(g.call(gen.HostPortsName, `{"port": 8123}`)).
			To(golden.Have(`{"listeners": [{"reach": "loopback", "owner": {"container": "served"}}]}`))
	})

	It("rank processes, and count zombies", func() {
		service("spinner", "ExecStart=/bin/sh -c 'while :; do :; done' --token=not-shown")
		service("parent", "ExecStart=/bin/sh -c 'sleep 0.1 & exec sleep 600'")
		Eventually(func() string { return sh("ps -eo stat") }).Should(ContainSubstring("Z"))
		result := start(root, "").call(gen.HostProcessesName, `{"limit": 1}`)
		Expect(result).To(golden.Have(
			`{"processes": [{"unit": "spinner.service", "state": "R"}], "zombies": [{"unit": "parent.service", "count": 1}]}`))
		Expect(string(result)).NotTo(ContainSubstring("not-shown"))
	})

	It("read a certificate from its file and from the endpoint that serves it", func() {
		sh(`cd /tmp; openssl req -x509 -newkey rsa:2048 -nodes -days 3 -subj /CN=soon.example -keyout soon.key -out soon.crt 2>&1`)
		service("secure", "ExecStart=/usr/bin/openssl s_server -quiet -www -accept 8444 -cert /tmp/soon.crt -key /tmp/soon.key")
		Eventually(func() string { return sh("ss -Hltn") }).Should(ContainSubstring(":8444"))
		Expect(start(root, `triage: {certificates: [{endpoint: "localhost:8444"}]}`).call(gen.HostCertificatesName, `{}`)).
			To(golden.Have(`{"status": "WARNING", "certificates": [
			{"source": "localhost:8444", "names": ["soon.example"], "daysLeft": 3}, {"source": "/tmp/soon.crt", "usedBy": "secure.service", ` +
				`"keyMatches": true}]}`))
	})

	It("give a long log in pages, and say so of a log driver that keeps nothing", func() {
		container("wordy", "", "for i in $(seq 300); do echo "+strings.Repeat("word ", 60)+"$i; done")
		container("unlogged", "--log-driver none", "echo lost")
		sh("docker wait wordy unlogged")
		g := start(member, "")
		last := typed[gen.DockerLogsResult](g.call(gen.DockerLogsName, `{"container": "wordy", "lines": 200}`))
		rest := typed[gen.DockerLogsResult](g.call(gen.DockerLogsName, `{"container": "wordy", "lines": 200, "before": "`+*last.Older+`"}`))
		Expect(rest.Older).To(BeNil())
		Expect(append(rest.Lines, last.Lines...)).To(And(HaveLen(200), ContainElements(HaveSuffix(" 101"), HaveSuffix(" 300"))))
		Expect(g.text(gen.DockerLogsName, `{"container": "unlogged"}`)).To(ContainSubstring("log driver"))
	})

	It("name containers, and give their logs redacted, whether framed or from a TTY", func() {
		container("framed", "-e DB_PASSWORD=plain-words", "echo out $DB_PASSWORD; sleep 0.1; echo err >&2; exit 3")
		container("terminal", "-t", "echo typed; sleep 600")
		sh("docker wait framed")
		g := start(member, "")
		Expect(g.call(gen.DockerContainersName, `{}`)).To(
			golden.Have(`{"status": "DEGRADED", "containers": [{"name": "framed", "exitCode": 3}, {"name": "terminal", "image": "busybox"}]}`))
		logs := func(arguments string) []string {
			return typed[gen.DockerLogsResult](g.call(gen.DockerLogsName, arguments)).Lines
		}
		Expect(logs(`{"container": "framed"}`)).To(HaveExactElements(HaveSuffix("Z out [REDACTED]"), HaveSuffix("Z err")))
		Expect(logs(`{"container": "framed", "lines": 1, "since": "-1h"}`)).To(HaveExactElements(HaveSuffix("Z err")))
		Expect(logs(`{"container": "terminal"}`)).To(HaveExactElements(HaveSuffix("Z typed")))
		Expect(g.failure(gen.DockerLogsName, `{"container": "absent"}`).Category).To(Equal(gen.FailureCategoryNotFound))
		Expect(g.text(gen.DockerLogsName, `{"container": "../version"}`)).To(ContainSubstring("must be a container's name"))
	})

	It("tell what changed on the first call, from the host's own records", func() {
		Write("/tmp/pkg", Files{"DEBIAN/control": "Package: lab-sample\nVersion: 1.2\nArchitecture: all\nMaintainer: none\nDescription: none\n"})
		sh("dpkg-deb -b /tmp/pkg /tmp/pkg.deb; dpkg -i /tmp/pkg.deb; guardian release --file /tmp/shop.json --app shop --release v7 --status " +
			"succeeded")
		service("renewed", "ExecStart=/bin/sleep 600")
		sh("systemctl restart renewed; journalctl --sync")
		container("fresh", "", "sleep 600")
		changes := typed[gen.HostChangesResult](
			start(root, "evidence: {releaseState: {file: /tmp/shop.json}}").call(gen.HostChangesName, `{"limit": 200}`))
		Expect(changes.NotChecked).To(BeEmpty())
		Expect(changes.Changes).To(ContainElements(
			golden.Have(`{"subject": "fresh", "what": "created from busybox"}`), golden.Have(`{"subject": "renewed.service", "what": "restarted"}`),
			golden.Have(`{"kind": "unit_file", "subject": "renewed.service"}`), golden.Have(`{"what": "the deployment of v7 succeeded"}`),
			golden.Have(`{"subject": "lab-sample", "what": "installed 1.2"}`), HaveField("Kind", gen.EventKindReboot)))
	})
})
