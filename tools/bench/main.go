// Command bench measures Guardian beside other servers and beside the commands of a real host. Run it with make bench.
// Its arguments name the parts to run.
package main

import (
	"cmp"
	"fmt"
	"log"
	"os"
	"slices"
	"time"

	"guardian/tools/lab/host"
)

const (
	coldRuns  = 40 // processes that only start
	warmRuns  = 7  // processes that go on to make warmCalls
	warmCalls = 500
)

type server struct {
	name, tool string
	command    []string
	arguments  string
	want       string // in every result, besides structured content
}

// figures are medians, in milliseconds and MiB.
type figures struct{ start, call, peak float64 }

// A part changes the host, and so runs only in the lab, or does not.
var parts = []struct {
	name  string
	inLab bool
	run   func()
}{
	{"start", false, besideOtherServers}, {"history", false, aYearOfHistory}, {"proxy", false, throughTheProxy},
	{"idle", true, besideNodeExporter}, {"streams", true, manyStreams}, {"polls", true, manyPolls}, {"commands", true, besideCommands}, {"scale", true, atScale},
	{"remote", true, overSSH}, {"fleet", true, manyTargets}, {"prometheus", true, throughPrometheus},
	{"requests", true, aLargeAccessLog},
}

func main() {
	if len(os.Args) == 3 && os.Args[1] == delayFlag {
		delayingProxy(os.Args[2])
	}
	// This part needs a lab to itself, so it runs only when it is named alone.
	if host.Inside() && slices.Equal(os.Args[1:], []string{"stack"}) {
		wholeStacks()
		return
	}
	for _, part := range parts {
		if part.inLab == host.Inside() && (len(os.Args) == 1 || slices.Contains(os.Args, part.name)) {
			part.run()
		}
	}
}

func besideOtherServers() {
	servers := []server{
		{"Guardian", "engineering_vps_health", []string{"bin/guardian", "mcp", "--config", os.DevNull}, "{}", ""},
		{"Go SDK, one tool (the floor)", "status", []string{"bin/floor"}, "{}", ""},
		{"TypeScript SDK 1, one tool", "status", []string{"node", "tools/typescript/server.mjs", "v1"}, "{}", ""},
		{"TypeScript SDK 2, one tool", "status", []string{"node", "tools/typescript/server.mjs", "v2"}, "{}", ""},
	}
	// The servers take turns, so that a busy moment on the machine falls on all of them.
	runs := make([][]run, len(servers))
	for round := range coldRuns + warmRuns {
		calls := 0
		if round >= coldRuns {
			calls = warmCalls
		}
		for i, s := range servers {
			r, err := measure(s, calls)
			if err != nil {
				log.Fatalf("%s: %v", s.name, err)
			}
			runs[i] = append(runs[i], r)
		}
	}

	fmt.Println("| Server | Start to first result | Warm call | Peak memory |\n|---|--:|--:|--:|")
	results := make([]figures, len(servers))
	for i, s := range servers {
		results[i] = summarise(runs[i])
		fmt.Printf("| %s | %.1f ms | %.3f ms | %.1f MiB |\n", s.name, results[i].start, results[i].call, results[i].peak)
	}

	guardian, floor := results[0], results[1]
	fmt.Println("\n| Target | Ratio | |\n|---|--:|---|")
	for i, ts := range results[2:] {
		start, peak := ts.start/guardian.start, guardian.peak/ts.peak
		target(fmt.Sprintf("Starts at least 20 times faster than TypeScript SDK %d", i+1), start, start >= 20)
		target(fmt.Sprintf("At most a third of the peak memory of TypeScript SDK %d", i+1), peak, peak <= 1.0/3)
	}
	start, call := guardian.start/floor.start, guardian.call/floor.call
	target("Starts within 2 times the floor", start, start <= 2)
	target("A warm `vps.health` within 3 times the floor's call", call, call <= 3)
}

func target(name string, ratio float64, met bool) {
	fmt.Printf("| %s | %.2f | %s |\n", name, ratio, metOrMissed(met))
}

func metOrMissed(met bool) string {
	if met {
		return "met"
	}
	return "MISSED"
}

func summarise(runs []run) figures {
	var starts, calls []time.Duration
	var peaks []uint64
	for _, r := range runs {
		starts, calls = append(starts, r.start), append(calls, r.calls...)
		if len(r.calls) > 0 {
			peaks = append(peaks, r.peakBytes)
		}
	}
	return figures{median(starts).Seconds() * 1000, median(calls).Seconds() * 1000, float64(median(peaks)) / (1 << 20)}
}

func median[T cmp.Ordered](values []T) T {
	slices.Sort(values)
	return values[len(values)/2]
}
