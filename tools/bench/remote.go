package main

import (
	"fmt"
	"io"
	"log"
	"net"
	"os"
	"os/exec"
	"slices"
	"time"

	"guardian/tools/lab/login"
)

// delayFlag makes this program a ProxyCommand to the lab's sshd, which adds a duration to each round trip.
const delayFlag = "-delay"

func delayingProxy(roundTrip string) {
	delay, err := time.ParseDuration(roundTrip)
	if err != nil {
		log.Fatal(err)
	}
	sshd, err := net.Dial("tcp", "127.0.0.1:22")
	if err != nil {
		log.Fatal(err)
	}
	go relay(sshd, os.Stdin, delay/2)
	relay(os.Stdout, sshd, delay/2)
}

// relay delays each piece without holding up the next, as a long wire does. Its end ends the program.
func relay(to io.Writer, from io.Reader, delay time.Duration) {
	type piece struct {
		data []byte
		due  time.Time
	}
	wire := make(chan piece, 4096)
	go func() {
		defer close(wire)
		for buffer := make([]byte, 64<<10); ; {
			n, err := from.Read(buffer)
			if err != nil {
				return
			}
			wire <- piece{append([]byte(nil), buffer[:n]...), time.Now().Add(delay)}
		}
	}()
	for p := range wire {
		time.Sleep(time.Until(p.due))
		if _, err := to.Write(p.data); err != nil {
			break
		}
	}
	os.Exit(0)
}

// remoteTool measures one process, whose start includes the connection.
func remoteTool(name, arguments string, calls int, latency time.Duration) run {
	const sshConfig, config = "/root/lab-ssh/delayed", "/root/lab-ssh/guardian.yaml"
	text := "Include " + login.Config + "\n"
	if latency > 0 {
		text = fmt.Sprintf("ProxyCommand /opt/guardian/bench %s %s\n%s", delayFlag, latency, text)
	}
	// The first call has room for its many round trips.
	const longDeadlines = "neverhang: {status_timeout_ms: 30000, query_timeout_ms: 60000}"
	sh(fmt.Sprintf("printf '%s' >%s; printf 'ssh: {enabled: true, host: lab, config: %[2]s}\\n%s' >%s", text, sshConfig, longDeadlines,
		config))
	r, err := measure(server{tool: name, arguments: arguments, command: []string{"guardian", "mcp", "--config", config}}, calls)
	if err != nil {
		log.Fatalf("%s: %v", name, err)
	}
	return r
}

// overSSH compares remote calls with plain ssh, and counts the round trips of a remote triage.
func overSSH() {
	if err := login.Prepare(); err != nil {
		log.Fatal(err)
	}
	ssh := func(args ...string) []string { return append([]string{"ssh", "-F", login.Config}, args...) }
	const socket = "/root/lab-ssh/master"
	master := exec.Command("ssh", ssh("-M", "-S", socket, "-N", "lab")[1:]...) // it also keeps the user's service manager up
	if err := master.Start(); err != nil {
		log.Fatal(err)
	}
	defer func() {
		_ = master.Process.Kill()
		_ = master.Wait()
	}()
	sh("until [ -S " + socket + " ]; do sleep 0.1; done; sleep 1")

	fmt.Println("\n| One unit's status over SSH | Guardian | `ssh host systemctl status` | The same, sharing a connection |\n" +
		"|---|--:|--:|--:|")
	var fresh, shared []float64
	for _, lines := range []string{"10", "0"} {
		status := summarise([]run{remoteTool("systemd_unit_status", `{"units":"nginx","logs":`+lines+`}`, 100, 0)}).call
		alone := commands(10, ssh("lab", "systemctl", "status", "-n", lines, "nginx"))
		sharing := commands(50, ssh("-S", socket, "lab", "systemctl", "status", "-n", lines, "nginx"))
		fmt.Printf("| With %s log lines | %.1f ms | %.1f ms | %.1f ms |\n", lines, status, alone, sharing)
		fresh = append(fresh, alone/status)
		shared = append(shared, sharing/status)
	}

	fmt.Println("\n| Triage over SSH | No latency | 50 ms | Round trips, at most | First call at 50 ms | Its round trips, at most |\n" +
		"|---|--:|--:|--:|--:|--:|")
	healthy := triageTrips("Healthy")
	sh("systemd-run -q --unit=broken sh -c 'echo no luck; sleep 0.1; exit 1'; sleep 1")
	defer sh("systemctl reset-failed broken")
	broken := triageTrips("One failed unit")

	fmt.Println("\n| Target | Ratio | |\n|---|--:|---|")
	target("A warm remote `unit_status` at least 5 times faster than `ssh host systemctl status`", fresh[0], fresh[0] >= 5)
	target("The same, against an ssh that shares a connection", shared[0], shared[0] >= 5)
	target("At most 6 round trips for a warm triage of a healthy host", healthy, healthy <= 6)
	target("At most 6 round trips for a warm triage with a failed unit", broken, broken <= 6)
}

// triageTrips counts the round trips that follow one another: as many of a long latency as fit into the call, so never too few.
// It takes the fastest call, since on a busy machine triage also samples the CPUs, which adds two.
func triageTrips(host string) float64 {
	const long = 250 * time.Millisecond
	at := func(latency time.Duration, calls int) run { return remoteTool("host_triage", "{}", calls, latency) }
	none := summarise([]run{at(0, 11)})
	usual := summarise([]run{at(50*time.Millisecond, 11)})
	far := at(long, 8)
	trips := float64(slices.Min(far.calls) / long)
	fmt.Printf("| %s | %.0f ms | %.0f ms | %.0f | %.0f ms | %d |\n", host, none.call, usual.call, trips, usual.start, far.start/long)
	return trips
}
