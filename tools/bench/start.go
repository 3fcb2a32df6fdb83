package main

import (
	"fmt"
	"log"
	"os"
)

const (
	coldRuns  = 40 // processes that only start
	warmRuns  = 7  // processes that go on to make warmCalls
	warmCalls = 500
)

// besideOtherServers compares the start, a call and the memory with those of one-tool servers in Go and TypeScript.
func besideOtherServers() {
	servers := []server{
		{name: "Guardian", tool: "engineering_vps_health", command: []string{"bin/guardian", "mcp", "--config", os.DevNull}},
		{name: "Go SDK, one tool (the floor)", tool: "status", command: []string{"bin/floor"}},
		{name: "TypeScript SDK 1, one tool", tool: "status", command: []string{"node", "tools/typescript/server.mjs", "v1"}},
		{name: "TypeScript SDK 2, one tool", tool: "status", command: []string{"node", "tools/typescript/server.mjs", "v2"}},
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
		peak := guardian.peak / ts.peak
		target(fmt.Sprintf("At most half the peak memory of TypeScript SDK %d", i+1), peak, peak <= 0.5)
	}
	start := guardian.start / floor.start
	target("Starts within 4 times the floor", start, start <= 4)
	call := guardian.call / floor.call
	target("A warm `vps.health` within 3 times the floor's call", call, call <= 3)
}
