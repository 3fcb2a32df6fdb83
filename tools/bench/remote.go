package main

import (
	"fmt"
	"io"
	"log"
	"net"
	"os"
	"os/exec"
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

// remoteTool gives the milliseconds of a process's first call, connection included, and of a warm one.
func remoteTool(name, arguments string, calls int, latency time.Duration) figures {
	const sshConfig, config = "/root/lab-ssh/delayed", "/root/lab-ssh/guardian.yaml"
	text := "Include " + login.Config + "\n"
	if latency > 0 {
		text = fmt.Sprintf("ProxyCommand /opt/guardian/bench %s %s\n%s", delayFlag, latency, text)
	}
	sh(fmt.Sprintf("printf '%s' >%s; echo 'ssh: {enabled: true, host: lab, config: %[2]s}' >%s", text, sshConfig, config))
	r, err := measure(server{tool: name, arguments: arguments, command: []string{"guardian", "mcp", "--config", config}}, calls)
	if err != nil {
		log.Fatalf("%s: %v", name, err)
	}
	return summarise([]run{r})
}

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

	fmt.Println("\n| One unit's status over SSH | Guardian | `ssh host systemctl status` | The same, sharing a connection |\n|---|--:|--:|--:|")
	var fresh, shared []float64
	for _, lines := range []string{"10", "0"} {
		status := remoteTool("systemd_unit_status", `{"units":"nginx","logs":`+lines+`}`, 100, 0).call
		alone := commands(10, ssh("lab", "systemctl", "status", "-n", lines, "nginx"))
		sharing := commands(50, ssh("-S", socket, "lab", "systemctl", "status", "-n", lines, "nginx"))
		fmt.Printf("| With %s log lines | %.1f ms | %.1f ms | %.1f ms |\n", lines, status, alone, sharing)
		fresh, shared = append(fresh, alone/status), append(shared, sharing/status)
	}

	fmt.Println("\n| Triage over SSH | No latency | 50 ms | Round trips | First call at 50 ms | Its round trips |\n|---|--:|--:|--:|--:|--:|")
	healthy := triageTrips("Healthy")
	sh("systemd-run -q --unit=broken sh -c 'echo no luck; sleep 0.1; exit 1'; sleep 1")
	defer sh("systemctl reset-failed broken")
	broken := triageTrips("One failed unit")

	fmt.Println("\n| Target | Ratio | |\n|---|--:|---|")
	target("A warm remote `unit_status` at least 5 times faster than `ssh host systemctl status`", fresh[0], fresh[0] >= 5)
	target("The same, against an ssh that shares a connection", shared[0], shared[0] >= 5)
	target("At most 6 round trips for a warm triage of a healthy host", healthy, healthy < 6.5)
	target("At most 6 round trips for a warm triage with a failed unit", broken, broken < 6.5)
}

// triageTrips counts the round trips that follow one another by what more latency adds to the time. Both latencies are long
// enough to hide the work.
func triageTrips(host string) float64 {
	const short, long = 100, 300
	at := func(ms time.Duration, calls int) figures {
		return remoteTool("host_triage", "{}", calls, ms*time.Millisecond)
	}
	none, usual, near, far := at(0, 11), at(50, 7), at(short, 5), at(long, 3)
	trips := (far.call - near.call) / (long - short)
	fmt.Printf("| %s | %.0f ms | %.0f ms | %.1f | %.0f ms | %.0f |\n", host, none.call, usual.call, trips, usual.start, (far.start-near.start)/(long-short))
	return trips
}
