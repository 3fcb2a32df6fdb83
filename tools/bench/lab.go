package main

import (
	"fmt"
	"log"
	"os/exec"
	"time"
)

func sh(script string) {
	if output, err := exec.Command("bash", "-ec", script).CombinedOutput(); err != nil {
		log.Fatalf("%s: %v\n%s", script, err, output)
	}
}

// tool returns the figures of one process that makes some warm calls of a tool.
func tool(name, arguments string, calls int) figures {
	r, err := measure(server{tool: name, arguments: arguments, command: []string{"guardian", "mcp"}}, calls)
	if err != nil {
		log.Fatalf("%s: %v", name, err)
	}
	return summarise([]run{r})
}

// commands returns the median milliseconds of running some programs one after another, with no shell.
func commands(runs int, programs ...[]string) float64 {
	var took []time.Duration
	for range runs {
		began := time.Now()
		for _, program := range programs {
			if _, err := exec.Command(program[0], program[1:]...).Output(); err != nil {
				log.Fatalf("%v: %v", program, err)
			}
		}
		took = append(took, time.Since(began))
	}
	return median(took).Seconds() * 1000
}

// besideCommands compares two tools with the systemctl and journalctl commands that answer the same questions.
func besideCommands() {
	sh(`for n in 1 2 3; do systemd-run -q --unit=broken$n sh -c 'echo no luck; sleep 0.1; exit 1'; done; sleep 1`)
	byHand := [][]string{
		{"systemctl", "--failed"},
		{"systemctl", "show", "-p", "Description,Result,ExecMainStatus,StateChangeTimestamp", "broken1", "broken2", "broken3"},
	}
	for _, unit := range []string{"broken1", "broken2", "broken3"} {
		byHand = append(byHand, []string{"journalctl", "-u", unit, "-n", "12"})
	}
	status := tool("systemd_unit_status", `{"units":"nginx","logs":0}`, 300).call
	show := commands(300, []string{"systemctl", "show", "nginx"})
	failed := tool("systemd_failed_units", "{}", 50).call
	manual := commands(50, byHand...)

	fmt.Println("| Question | Guardian | Commands |\n|---|--:|--:|")
	fmt.Printf("| One unit's status, without logs | %.2f ms | %.2f ms |\n", status, show)
	fmt.Printf("| Three failed units, with their last lines | %.1f ms | %.1f ms |\n", failed, manual)
	fmt.Println("\n| Target | Ratio | |\n|---|--:|---|")
	target("`unit_status` at least 3 times faster than `systemctl show`", show/status, show/status >= 3)
	target("`failed_units` faster than the commands", manual/failed, manual > failed)
}

// atScale measures the systemd tools with many units and a long journal, at two sizes.
func atScale() {
	calls := []struct{ tool, arguments string }{
		{"systemd_list_units", `{}`},
		{"systemd_failed_units", `{}`},
		{"systemd_unit_status", `{"units":"nginx"}`},
		{"systemd_analyze_boot", `{"blame":true}`},
		{"systemd_journal_query", `{}`},
		{"systemd_journal_query", `{"grep":"no such line"}`},
		{"engineering_logs_explain", `{}`},
		{"host_triage", `{}`},
	}
	sh(`printf '[Service]\nType=oneshot\nRemainAfterExit=yes\nExecStart=/bin/true\n' > /etc/systemd/system/filler@.service`)
	rows := make([]string, len(calls))
	units, lines := 0, 0
	for _, size := range []struct{ units, lines int }{{200, 100_000}, {2000, 1_000_000}} {
		sh(fmt.Sprintf(`seq -f 'filler@%%.0f' %d %d | xargs -n 100 systemctl start
			seq -f 'request %%.0f served in 12ms for /cart' %d %d | systemd-cat -t filler
			journalctl --sync
			until journalctl -t filler -n1 -o cat | grep -q 'request %[4]d '; do sleep 1; done`, units+1, size.units, lines+1, size.lines))
		units, lines = size.units, size.lines
		for i, c := range calls {
			f := tool(c.tool, c.arguments, 5)
			rows[i] += fmt.Sprintf(" %.0f ms, %.1f MiB |", f.call, f.peak)
		}
	}
	fmt.Println("\n| Call | 200 units, 100,000 lines | 2,000 units, 1,000,000 lines |\n|---|--:|--:|")
	for i, c := range calls {
		fmt.Printf("| `%s %s` |%s\n", c.tool, c.arguments, rows[i])
	}
}
