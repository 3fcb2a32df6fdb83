package main

import (
	"bytes"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"guardian/gen"
)

const (
	fleetSize      = 10_000
	scrapeInterval = 30 * time.Second
)

// A simulatedHost is a Guardian if its number is even, and a node_exporter if it is odd. Of each hundred, one has a failed unit
// of its own, one a full disk, one little memory, and one is down.
type simulatedHost int

func (h simulatedHost) labels() (job, instance, group string) {
	job = []string{"guardian", "node"}[h%2]
	port := []int{3001, 9100}[h%2]
	return job, fmt.Sprintf("host%05d:%d", h, port), fmt.Sprint("rack", int(h)/250)
}

func (h simulatedHost) serve(w http.ResponseWriter) {
	pick := func(remainder simulatedHost, then, otherwise int) int {
		if h%100 == remainder {
			return then
		}
		return otherwise
	}
	switch {
	case h%100 == 2:
		w.WriteHeader(http.StatusServiceUnavailable)
	case h%2 == 0:
		fmt.Fprintf(w, "guardian_status{status=\"HEALTHY\"} %d\nguardian_status{status=\"CRITICAL\"} %d\n", pick(0, 0, 1), pick(0, 1, 0))
		fmt.Fprintf(w, "guardian_status{status=\"WARNING\"} 0\nguardian_status{status=\"UNKNOWN\"} 0\n")
		fmt.Fprintf(w, "guardian_last_poll_timestamp_seconds %d\n", time.Now().Unix())
		if h%100 == 0 {
			fmt.Fprintf(w, "guardian_finding{kind=\"UNIT_FAILED\",severity=\"critical\",subject_type=\"unit\",subject=\"app%d.service\"} 1\n", h)
		}
	default:
		fmt.Fprintf(w, "node_load1 0.5\nnode_boot_time_seconds 1e9\nnode_memory_MemTotal_bytes 8e9\n")
		fmt.Fprintf(w, "node_memory_MemAvailable_bytes %de8\n", pick(3, 1, 40))
		for cpu := range 4 {
			fmt.Fprintf(w, "node_cpu_seconds_total{cpu=\"%d\",mode=\"idle\"} 1000\n", cpu)
		}
		for i, path := range []string{"/", "/boot", "/var"} {
			free := []int{60, 60, pick(1, 0, 60)}[i] * 1e6
			for name, value := range map[string]int{
				"size_bytes": 1e8, "free_bytes": free, "avail_bytes": free, "files": 1e6, "files_free": 9e5, "readonly": 0, "device_error": 0,
			} {
				fmt.Fprintf(w, "node_filesystem_%s{device=\"/dev/vda%d\",fstype=\"ext4\",mountpoint=%q} %d\n", name, i+1, path, value)
			}
		}
	}
}

// startPrometheus starts a real Prometheus with a target for each host. It already has an hour of up, all of which a triage reads.
func startPrometheus(dir, simulator string) daemon {
	var config, past bytes.Buffer
	fmt.Fprintf(&config, "global: {scrape_interval: %s}\nscrape_configs:\n- job_name: fleet\n  static_configs:\n", scrapeInterval)
	now := time.Now()
	for h := range simulatedHost(fleetSize) {
		job, instance, group := h.labels()
		fmt.Fprintf(&config, "  - {targets: [%q], labels: {job: %s, instance: %q, group: %s, __metrics_path__: /%d}}\n", simulator, job,
			instance, group, h)
		for at := now.Add(-time.Hour - 5*time.Minute); at.Before(now.Add(-5 * time.Minute)); at = at.Add(scrapeInterval) {
			fmt.Fprintf(&past, "up{job=%q,instance=%q,group=%q} 1 %d\n", job, instance, group, at.Unix())
		}
	}
	must(0, os.WriteFile(dir+"/prometheus.yml", config.Bytes(), 0o600))
	must(0, os.WriteFile(dir+"/past", append(past.Bytes(), "# EOF\n"...), 0o600))
	sh("promtool tsdb create-blocks-from openmetrics " + dir + "/past " + dir + "/data")
	const address = "127.0.0.1:19090"
	d := daemon{url: "http://" + address}
	d.Cmd = exec.Command("prometheus", "--config.file="+dir+"/prometheus.yml", "--storage.tsdb.path="+dir+"/data",
		"--web.listen-address="+address)
	must(0, d.Start())
	return d
}

// throughPrometheus measures fleet_triage on a real Prometheus that scrapes fleetSize simulated hosts.
func throughPrometheus() {
	const calls = 7
	simulator := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/plain; version=0.0.4")
		simulatedHost(must(strconv.Atoi(r.URL.Path[1:]))).serve(w)
	}))
	defer simulator.Close()
	dir := must(os.MkdirTemp("/var/tmp", "bench"))
	prometheus := startPrometheus(dir, strings.TrimPrefix(simulator.URL, "http://"))
	defer prometheus.stop()
	config := dir + "/config.yaml"
	must(0, os.WriteFile(config, []byte("fleet: {prometheus: {url: '"+prometheus.url+"'}}"), 0o600))

	planted := gen.FleetTriageHosts{
		Total: fleetSize, Critical: fleetSize / 50, Warning: fleetSize / 100, Unknown: fleetSize / 100, Healthy: fleetSize * 96 / 100,
	}
	var result gen.FleetTriageResult
	var call *exec.Cmd
	for began := time.Now(); result.Hosts != planted; {
		if time.Since(began) > 8*scrapeInterval {
			log.Panicf("fleet_triage never saw what was planted: %s", result.Summary)
		}
		time.Sleep(scrapeInterval / 2)
		call = exec.Command("guardian", "call", gen.FleetTriageName, "--config", config)
		result = gen.FleetTriageResult{}
		must(0, json.Unmarshal(must(call.Output()), &result))
	}
	guardian := server{tool: gen.FleetTriageName, command: []string{"guardian", "mcp", "--config", config}, want: `"total":10000`}
	f := summarise([]run{must(measure(guardian, calls))})
	size := len(must(json.Marshal(result)))
	used := call.ProcessState.UserTime() + call.ProcessState.SystemTime()
	fmt.Println("\n| Simulated hosts | A call | Guardian's CPU | Its peak memory | The answer | Prometheus's memory |\n" +
		"|--:|--:|--:|--:|--:|--:|")
	fmt.Printf("| %d | %.0f ms | %d ms | %.1f MiB | %d bytes | %.0f MiB |\n", fleetSize, f.call, used.Milliseconds(), f.peak, size,
		prometheus.mebibytes())
	fmt.Printf("\n%s\nIt lists %d findings, and leaves off %d.\n", result.Summary, len(result.Findings), *result.Omitted)
	fmt.Println("\n| Target | Ratio | |\n|---|--:|---|")
	target("An answer of at most 4,000 bytes", float64(size)/4000, size <= 4000)
}
