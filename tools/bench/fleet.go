package main

import (
	"fmt"
	"log"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"guardian/gen"
	"guardian/tools/lab/login"
)

// manyTargets triages 100 names. Each that answers is a real login to the lab host, whose CPUs so do the work of all of them.
// Those that hang are connected to something that never speaks.
func manyTargets() {
	const (
		targets   = 100
		hanging   = 10
		deadline  = 60 * time.Second
		sshConfig = "/root/lab-ssh/fleet"
		config    = "/root/lab-ssh/fleet.yaml"
	)
	if err := login.Prepare(); err != nil {
		log.Fatal(err)
	}
	sh("echo MaxStartups 200 >/etc/ssh/sshd_config.d/fleet.conf; systemctl restart ssh") // one sshd stands for 90
	var hosts []string
	for i := range targets {
		address := "lab"
		if i%(targets/hanging) == 0 {
			address = "hung"
		}
		hosts = append(hosts, fmt.Sprintf("{name: h%d, address: %s}", i, address))
	}
	for path, text := range map[string]string{
		sshConfig: "Host hung\n ProxyCommand sleep 600\nHost *\nInclude " + login.Config + "\n",
		config:    fmt.Sprintf("ssh: {config: %s, hosts: [%s]}\n", sshConfig, strings.Join(hosts, ", ")),
	} {
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			log.Fatal(err)
		}
	}
	began := time.Now()
	answer, err := exec.Command("guardian", "call", gen.FleetTriageName, "--config", config).Output()
	took := time.Since(began)
	sh("rm /etc/ssh/sshd_config.d/fleet.conf; systemctl restart ssh")
	var fleet gen.FleetTriageResult
	if err != nil || json.Unmarshal(answer, &fleet) != nil {
		log.Fatalf("fleet_triage: %v\n%s", err, answer)
	}
	var unreached int64
	for _, f := range fleet.Findings {
		if f.Unreachable != nil {
			unreached += f.Count
		}
	}
	fmt.Printf("\n%d SSH targets, of which %d hang, from cold: %.1f s. %d were not reached, and %d have no verdict.\n", targets, hanging,
		took.Seconds(), unreached, fleet.Hosts.Unknown)
	allJudged := unreached == hanging && fleet.Hosts.Unknown == hanging
	if !allJudged {
		fmt.Printf("\nThe answer, which says why:\n\n%s", answer)
	}
	fmt.Println("\n| Target | Ratio | |\n|---|--:|---|")
	target("All that answer are judged within the call's deadline", took.Seconds()/deadline.Seconds(), took < deadline && allJudged)
}
