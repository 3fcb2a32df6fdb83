package main

import (
	"bufio"
	"fmt"
	"io"
	"log"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/prometheus/procfs"

	"guardian/gen"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

// A daemon is a process that is measured from outside.
type daemon struct {
	*exec.Cmd
	url, token string
}

func serve(config string) daemon {
	dir := must(os.MkdirTemp("/var/tmp", "bench"))
	must(0, os.WriteFile(dir+"/config.yaml", []byte(config), 0o600))
	d := daemon{Cmd: exec.Command("guardian", "serve", "--listen", "127.0.0.1:0", "--config", dir+"/config.yaml")}
	d.Env = append(os.Environ(), "XDG_STATE_HOME="+dir)
	out := bufio.NewScanner(must(d.StdoutPipe()))
	for must(0, d.Start()); d.url == "" && out.Scan(); {
		if link := regexp.MustCompile(`(http\S+)/#token=(\S+)`).FindStringSubmatch(out.Text()); link != nil {
			d.url, d.token = link[1], link[2]
		}
	}
	return d
}

func (d daemon) stop() {
	must(0, d.Process.Signal(os.Interrupt))
	_ = d.Wait() // node_exporter has no clean exit
}

func (d daemon) open(path string) io.ReadCloser {
	request := must(http.NewRequest(http.MethodGet, d.url+path, nil))
	request.Header.Set("Authorization", "Bearer "+d.token)
	response, err := http.DefaultClient.Do(request)
	if err != nil || response.StatusCode != http.StatusOK {
		log.Fatalf("%s: %v %v", path, err, response)
	}
	return response.Body
}

func (d daemon) get(path string) []byte {
	body := d.open(path)
	defer func() { _ = body.Close() }()
	return must(io.ReadAll(body))
}

func (d daemon) mebibytes() float64 {
	return float64(must(must(procfs.NewProc(d.Process.Pid)).Stat()).ResidentMemory()) / (1 << 20)
}

// cpu is the milliseconds that a process and the children that it has waited for have used.
func cpu(pid int) float64 {
	stat := must(must(procfs.NewProc(pid)).Stat())
	return float64(stat.UTime+stat.STime)*10 + float64(stat.CUTime+stat.CSTime)*10
}

// helpersCPU is that of the daemons that answer a monitor's questions.
func helpersCPU() float64 {
	total := cpu(1)
	for pid := range strings.FieldsSeq(string(must(exec.Command("pidof", "dbus-daemon", "dockerd").Output()))) {
		total += cpu(must(strconv.Atoi(pid)))
	}
	return total
}

const interval = 4 * time.Second

// idle scrapes a daemon at the interval, and gives the milliseconds of CPU in each, and its median memory.
func idle(d daemon) (own, helpers, mebibytes float64) {
	const warmUp, scrapes = 8, 45
	defer d.stop()
	var sizes []float64
	ticks := time.NewTicker(interval)
	defer ticks.Stop()
	for i := range warmUp + scrapes {
		if <-ticks.C; i == warmUp {
			own, helpers, sizes = cpu(d.Process.Pid), helpersCPU(), nil
		}
		d.get("/metrics")
		sizes = append(sizes, d.mebibytes())
	}
	return (cpu(d.Process.Pid) - own) / scrapes, (helpersCPU() - helpers) / scrapes, median(sizes)
}

// watchingFiveSites is a guardian serve that has seen the five sites of the script idle answer.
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

func besideNodeExporter() {
	sh(string(must(stackScripts.ReadFile("stacks/idle.sh"))))
	defer sh("systemctl stop nginx idle{1..5}; rm -r /etc/nginx/conf.d/idle.conf /srv/idle*")
	exporter := daemon{Cmd: exec.Command("prometheus-node-exporter", "--web.listen-address=127.0.0.1:9100"), url: "http://127.0.0.1:9100"}
	must(0, exporter.Start())
	theirs, theirHelpers, theirSize := idle(exporter)
	ours, ourHelpers, ourSize := idle(watchingFiveSites())
	fmt.Println("\n| Idle, with five sites, scraped every 4 seconds | Its own CPU | That of systemd, D-Bus and Docker | Memory |\n|---|--:|--:|--:|")
	fmt.Printf("| `guardian serve` | %.1f ms | %.1f ms | %.1f MiB |\n| node_exporter | %.1f ms | %.1f ms | %.1f MiB |\n", ours, ourHelpers, ourSize, theirs, theirHelpers, theirSize)
	fmt.Println("\n| Target | Ratio | |\n|---|--:|---|")
	target("Less CPU than node_exporter", ours/theirs, ours < theirs)
	target("At most 1.5 times its memory", ourSize/theirSize, ourSize <= 1.5*theirSize)
}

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
	before, began := cpu(d.Process.Pid), time.Now()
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
				if seen++; seen > 0 {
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
	fmt.Printf("\n%d SSE clients got %d of %d events: a median of %.0f ms after the poll and at most %.0f ms, with %.1f MiB and %.1f%% of a CPU.\n",
		clients, len(delays), clients*events, median(delays).Seconds()*1000, slices.Max(delays).Seconds()*1000, size, (cpu(d.Process.Pid)-before)/time.Since(began).Seconds()/10)
}

// manyPolls keeps the usual share of full triages, and has a dashboard's stream open throughout.
func manyPolls() {
	const polls, stretches = 10_000, 5
	d := serve("watch: {interval: 0.01s, triage: 0.15s}")
	defer d.stop()
	go func() { _, _ = io.Copy(io.Discard, d.open("/events")) }() // it ends with the server
	sizes := make([][]float64, stretches)
	for {
		var o gen.Overview
		if must(0, json.Unmarshal(d.get("/api/status"), &o)); o.Polls >= polls {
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
