package main

import (
	"embed"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"guardian/tools/outages/checklist"
)

//go:embed stacks
var stackScripts embed.FS

const (
	// caseLibrary is where make bench puts the functions that outage cases are written with.
	caseLibrary = "/opt/guardian/scenarios/lib"
	stackConfig = "/root/stack.yaml"
)

// wholeStacks measures triage of a healthy stack, of hanging sites and of a very large host. It needs a fresh lab.
func wholeStacks() {
	// The lab's load average is that of the machine around it.
	if err := os.WriteFile(stackConfig, []byte("thresholds: {loadPerCpu: 1000, cpuHogPercent: 100}\n"), 0o600); err != nil {
		log.Fatal(err)
	}
	fmt.Println("\n| Stack | Measure | Result | Target | |\n|---|---|--:|--:|---|")
	healthyStack()
	hangingSites()
	largeHost()
}

// setUpStack runs one script of the directory stacks, after some assignments.
func setUpStack(name, variables string) {
	script := must(stackScripts.ReadFile("stacks/" + name + ".sh"))
	sh(fmt.Sprintf(". %s/helpers.sh; . %[1]s/stack.sh; %s\n%s\njournalctl --sync", caseLibrary, variables, script))
}

func healthyStack() {
	const rounds = 21
	setUpStack("healthy", "")
	byHand := manualCommands("http://notes.example/", "http://shop.example/")
	var (
		first, withStart, warm, manual []float64
		last                           run
	)
	// They take turns, so that a busy moment on the machine falls on both.
	for range rounds {
		last = must(callOnStack("host_triage", 1))
		first = append(first, milliseconds(last.first))
		withStart = append(withStart, milliseconds(last.start))
		warm = append(warm, milliseconds(last.calls[0]))
		manual = append(manual, commands(1, byHand...))
	}
	table := stackTable("Healthy, two sites")
	table.fact(fmt.Sprintf("The %d manual commands", len(byHand)), fmt.Sprintf("%.0f ms", median(manual)))
	table.atMost("Triage, a new process's first call", median(first), median(manual), "ms")
	table.fact("The same, with the start of the process", fmt.Sprintf("%.0f ms", median(withStart)))
	table.atMost("Triage, a warm call", median(warm), median(manual), "ms")
	table.atMost("The answer", float64(len(answerText(last.firstReply))), 2000, "B")
	table.verdict(last)

	mapped, err := callOnStack("host_map", 0)
	if errors.Is(err, errNoSuchTool) {
		table.fact("The answer of `host_map`", "no such tool")
		return
	}
	table.atMost("The answer of `host_map`", float64(len(answerText(must(mapped, err).firstReply))), 4000, "B")
}

// manualCommands returns the checklist, and what a person adds to it to see sites and containers.
func manualCommands(sites ...string) [][]string {
	var all [][]string
	for _, line := range checklist.Commands {
		all = append(all, strings.Fields(line))
	}
	all = append(all, []string{"nginx", "-T"})
	for _, site := range sites {
		all = append(all, []string{"curl", "-fsS", site})
	}
	for _, container := range runningContainers() {
		all = append(all, []string{"docker", "logs", "--tail", "50", container})
	}
	return all
}

func runningContainers() []string {
	return strings.Fields(string(must(exec.Command("docker", "ps", "-q").Output())))
}

func hangingSites() {
	setUpStack("hanging", "sites=20")
	runs := triageInNewProcesses()
	table := stackTable("20 hanging sites")
	table.atMost("Triage", medianFirstCall(runs), 4000, "ms")
	table.verdict(runs[0])
}

func largeHost() {
	setUpStack("large", "sites=500 containers=60 units=1000")
	runs := triageInNewProcesses()
	var peaks []uint64
	for _, r := range runs {
		peaks = append(peaks, r.peakBytes)
	}
	table := stackTable("500 sites, 60 containers, 1,000 units")
	table.atMost("Triage", medianFirstCall(runs), 5000, "ms")
	table.atMost("Peak memory", float64(slices.Max(peaks))/(1<<20), 100, "MiB")
	table.verdict(runs[0])
}

func callOnStack(tool string, warmCalls int) (run, error) {
	return measure(server{tool: tool, command: []string{"guardian", "mcp", "--config", stackConfig}}, warmCalls)
}

func triageInNewProcesses() (runs []run) {
	for range 3 {
		runs = append(runs, must(callOnStack("host_triage", 0)))
	}
	return runs
}

func medianFirstCall(runs []run) float64 {
	var calls []time.Duration
	for _, r := range runs {
		calls = append(calls, r.first)
	}
	return milliseconds(median(calls))
}
