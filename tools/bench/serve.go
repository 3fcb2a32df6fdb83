package main

import (
	"bufio"
	"fmt"
	"io"
	"log"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/go-json-experiment/json"

	"guardian/gen"
)

const interval = 4 * time.Second

// idle scrapes a daemon at the interval, and returns the milliseconds of CPU in each, and its median memory.
func idle(d daemon) (own, helpers, mebibytes float64) {
	const warmUp, scrapes = 8, 45
	defer d.stop()
	var sizes []float64
	ticks := time.NewTicker(interval)
	defer ticks.Stop()
	for i := range warmUp + scrapes {
		<-ticks.C
		if i == warmUp {
			own = cpu(d.Process.Pid)
			helpers = helpersCPU()
			sizes = nil
		}
		d.get("/metrics")
		sizes = append(sizes, d.mebibytes())
	}
	return (cpu(d.Process.Pid) - own) / scrapes, (helpersCPU() - helpers) / scrapes, median(sizes)
}

// watchingFiveSites returns a guardian serve that has seen the five sites of the script idle answer.
func watchingFiveSites() daemon {
	d := serve("")
	var o gen.Overview
	must(0, json.Unmarshal(d.get("/api/status"), &o))
	up := slices.DeleteFunc(slices.Clone(o.Sites), func(s gen.WatchedSite) bool {
		return s.State != gen.SiteStateUp || !strings.HasSuffix(s.Name, ".idle.example")
	})
	if len(up) != 5 {
		d.stop()
		log.Fatalf("five sites should be up: %+v", o.Sites)
	}
	return d
}

// besideNodeExporter compares an idle guardian serve with node_exporter.
func besideNodeExporter() {
	sh(string(must(stackScripts.ReadFile("stacks/idle.sh"))))
	defer sh("systemctl stop nginx idle{1..5}; rm -r /etc/nginx/conf.d/idle.conf /srv/idle*")
	exporter := daemon{Cmd: exec.Command("prometheus-node-exporter", "--web.listen-address=127.0.0.1:9100"), url: "http://127.0.0.1:9100"}
	must(0, exporter.Start())
	theirs, theirHelpers, theirSize := idle(exporter)
	ours, ourHelpers, ourSize := idle(watchingFiveSites())
	fmt.Println("\n| Idle, with five sites, scraped every 4 seconds | Its own CPU | That of systemd, D-Bus and Docker | Memory |\n" +
		"|---|--:|--:|--:|")
	fmt.Printf("| `guardian serve` | %.1f ms | %.1f ms | %.1f MiB |\n", ours, ourHelpers, ourSize)
	fmt.Printf("| node_exporter | %.1f ms | %.1f ms | %.1f MiB |\n", theirs, theirHelpers, theirSize)
	fmt.Println("\n| Target | Ratio | |\n|---|--:|---|")
	target("Less CPU than node_exporter", ours/theirs, ours < theirs)
	target("At most 1.5 times its memory", ourSize/theirSize, ourSize <= 1.5*theirSize)
}

// manyStreams measures how soon each of many clients of /events hears of a poll.
func manyStreams() {
	const clients, events = 500, 10
	d := serve("")
	defer d.stop()
	d.get("/api/status")
	var (
		readers sync.WaitGroup
		mu      sync.Mutex
		delays  []time.Duration
		size    float64
	)
	before := cpu(d.Process.Pid)
	began := time.Now()
	for range clients {
		body := d.open("/events")
		readers.Go(func() {
			defer func() { _ = body.Close() }()
			lines := bufio.NewReader(body)
			for seen := -1; seen < events; { // the first is of a poll before it came
				if must(lines.ReadString('\n')) != "event: status\n" {
					continue
				}
				text := must(lines.ReadString('\n'))
				_, polled, _ := strings.Cut(text, `"polledAt":"`)
				delay := time.Since(must(time.Parse(time.RFC3339, polled[:strings.IndexByte(polled, '"')])))
				mu.Lock()
				seen++
				if seen > 0 {
					delays = append(delays, delay)
				}
				if len(delays) == clients*events/2 {
					size = d.mebibytes()
				}
				mu.Unlock()
			}
		})
	}
	readers.Wait()
	cpuPercent := (cpu(d.Process.Pid) - before) / time.Since(began).Seconds() / 10
	fmt.Printf("\n%d SSE clients got %d of %d events: a median of %.0f ms after the poll and at most %.0f ms, "+
		"with %.1f MiB and %.1f%% of a CPU.\n",
		clients, len(delays), clients*events, milliseconds(median(delays)), milliseconds(slices.Max(delays)), size, cpuPercent)
}

// manyPolls checks that memory does not grow over many polls. It keeps the usual share of full triages, and has a dashboard's
// stream open throughout.
func manyPolls() {
	const polls, stretches = 10_000, 5
	d := serve("watch: {interval: 0.01s, triage: 0.15s}")
	defer d.stop()
	go func() { _, _ = io.Copy(io.Discard, d.open("/events")) }() // it ends with the server
	sizes := make([][]float64, stretches)
	for {
		var o gen.Overview
		must(0, json.Unmarshal(d.get("/api/status"), &o))
		if o.Polls >= polls {
			break
		}
		sizes[o.Polls*stretches/polls] = append(sizes[o.Polls*stretches/polls], d.mebibytes())
		time.Sleep(500 * time.Millisecond)
	}
	fmt.Printf("\nMedian memory in each %d of %d polls:", polls/stretches, polls)
	for _, stretch := range sizes {
		fmt.Printf(" %.1f", median(stretch))
	}
	fmt.Println(" MiB.\n\n| Target | Ratio | |\n|---|--:|---|")
	growth := median(sizes[stretches-1]) / median(sizes[1])
	target("The last stretch within 5% of the second", growth, growth <= 1.05)
}
