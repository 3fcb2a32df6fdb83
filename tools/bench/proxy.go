package main

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"guardian/internal/supervise/shield"
)

// throughTheProxy calls a server with a new page number each time, so that every layer does its work and none trips.
func throughTheProxy() {
	const rounds, calls, longRun = 7, 2000, 100_000
	dir := must(os.MkdirTemp("", "bench"))
	defer func() { _ = os.RemoveAll(dir) }()
	must(0, os.WriteFile(dir+"/config.yaml", []byte("supervision: {maxSteps: 1000000, tools: [{names: [status]}]}"), 0o600))
	must(0, os.Setenv("XDG_STATE_HOME", dir))
	paging := func(command ...string) server {
		return server{tool: "status", arguments: `{"page":` + callNumber + `}`, command: append(command, "bin/passthrough")}
	}
	plain := paging("bin/passthrough")
	proxy := paging("bin/guardian", "proxy", "--config", dir+"/config.yaml", "--")
	var plainRuns, proxyRuns []run
	for range rounds {
		plainRuns = append(plainRuns, must(measure(plain, calls)))
		proxyRuns = append(proxyRuns, must(measure(proxy, calls)))
	}
	theirs, ours := summarise(plainRuns), summarise(proxyRuns)
	long := must(measure(proxy, longRun))
	first, last := median(slices.Clone(long.calls[:longRun/10])), median(slices.Clone(long.calls[longRun*9/10:]))
	small, large := shieldSpeed(1<<20), shieldSpeed(16<<20)

	fmt.Printf("\nA call takes %.3f ms through the proxy (%.1f MiB), and %.3f ms through a pass-through on the Go SDK.\n", ours.call,
		ours.peak, theirs.call)
	fmt.Printf("In a run of %d, a step of the first tenth takes %v and one of the last %v, with %.1f MiB.\n", longRun, first, last,
		float64(long.peakBytes)/(1<<20))
	fmt.Printf("The shield scans 1 MiB of logs at %.0f MB/s, and 16 MiB at %.0f MB/s.\n\n| Target | Ratio | |\n|---|--:|---|\n", small, large)
	target("A call within 2 times the pass-through's", ours.call/theirs.call, ours.call <= 2*theirs.call)
	target("The last tenth within 20% of the first", last.Seconds()/first.Seconds(), last.Seconds() <= 1.2*first.Seconds())
	target("The shield at 50 MB/s or more, at both sizes", min(small, large)/50, min(small, large) >= 50)
}

// shieldSpeed returns how many MB a second the shield scans, on this machine's own package log over and over.
func shieldSpeed(size int) float64 {
	log := string(must(os.ReadFile("/var/log/dpkg.log")))
	text := strings.Repeat(log, size/len(log)+1)[:size]
	var took []time.Duration
	for range 5 {
		began := time.Now()
		if _, found := shield.Scan(text); found {
			panic("the scan ended early")
		}
		took = append(took, time.Since(began))
	}
	return float64(size) / 1e6 / median(took).Seconds()
}
