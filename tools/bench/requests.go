package main

import (
	"bufio"
	"fmt"
	"log"
	"os"
	"strconv"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/prometheus/procfs"

	"guardian/tools/lab/login"
)

const (
	largeLog           = "/var/log/nginx/large.log"
	largeLogLines      = 4_800_000 // of about 225 bytes
	largeSite          = `{"site": "large.example"}`
	longDeadlineConfig = "/root/long-deadline.yaml"
)

// aLargeAccessLog measures host_requests on a log of 1 GB: with a day's even traffic, and with ten times as much in the last hour.
func aLargeAccessLog() {
	must(0, os.WriteFile(longDeadlineConfig, []byte("neverhang: {query_timeout_ms: 60000}\n"), 0o600))
	sh(`cat >/etc/nginx/conf.d/large.conf <<'END'
log_format large '$remote_addr - $remote_user [$time_local] "$request" $status $body_bytes_sent "$http_referer" "$http_user_agent" '
                 '$request_time $upstream_response_time';
server { listen 8099; server_name large.example; access_log ` + largeLog + ` large; }
END`)
	if err := login.Prepare(); err != nil {
		log.Fatal(err)
	}
	defer sh("rm /etc/nginx/conf.d/large.conf " + largeLog + " " + longDeadlineConfig)
	fmt.Println("\n| Stack | Measure | Result | Target | |\n|---|---|--:|--:|---|")

	const usualLines = largeLogLines / 24
	writeLargeLog(usualLines)
	table := largeLogTable(usualLines)
	usual := reportRequests(table, usualLines)
	table.atMostIf(usual.whole, "The call", usual.milliseconds, 2000, "ms")
	table.fact("Peak memory of host_map, which the call begins with", fmt.Sprintf("%.0f MiB", tool("host_map", "{}", 2).peak))
	far := remoteTool("host_requests", largeSite, 0, 0)
	table.fact("The same over SSH", fmt.Sprintf("%.0f ms, %d requests", milliseconds(far.first), countedRequests(far.firstReply)))
	few := timeRequests(usualLines, "--config", longDeadlineConfig)

	writeLargeLog(10 * usualLines)
	table = largeLogTable(10 * usualLines)
	busy := reportRequests(table, 10*usualLines)
	table.atMostIf(busy.whole, "The call", busy.milliseconds, 10*2000, "ms")
	// The usual deadline may end the longer call early, which would make it look quick, so the growth is measured with a long one.
	many := timeRequests(10*usualLines, "--config", longDeadlineConfig)
	table.fact("With a long deadline", fmt.Sprintf("%.0f ms, against %.0f ms for a tenth of the lines", many.milliseconds, few.milliseconds))
	growth := many.milliseconds / few.milliseconds
	fmt.Printf("| %s | Ten times the lines take about ten times as long | %.1f times | 12 times | %s |\n",
		table, growth, outcome(few.whole && many.whole, growth <= 12))
}

func largeLogTable(inLastHour int) stackTable {
	return stackTable(fmt.Sprintf("1 GB, %d lines in the last hour", inLastHour))
}

// A requestsRun is a process that made three calls of host_requests.
type requestsRun struct {
	run
	milliseconds float64 // the median call
	uncounted    int     // the most lines that any call left out
	whole        bool    // every call counted every line, so that no deadline or cap cut it short
}

func timeRequests(inLastHour int, flags ...string) requestsRun {
	command := append([]string{"guardian", "mcp"}, flags...)
	r := requestsRun{run: must(measure(server{tool: "host_requests", arguments: largeSite, command: command, keepReplies: true}, 2))}
	r.milliseconds = milliseconds(median(append(r.calls, r.first)))
	for _, reply := range append(r.laterReplies, r.firstReply) {
		r.uncounted = max(r.uncounted, inLastHour-countedRequests(reply))
	}
	r.whole = r.uncounted == 0
	return r
}

// reportRequests measures host_requests with its usual deadline, and prints every row but that of its time.
func reportRequests(table stackTable, inLastHour int) requestsRun {
	before := childrenCPU()
	r := timeRequests(inLastHour)
	table.fact("CPU time for a call", fmt.Sprintf("%.0f ms", (childrenCPU()-before)*1000/3))
	table.atMostIf(r.whole, "Peak memory", float64(r.peakBytes)/(1<<20), 60, "MiB")
	table.atMost("Lines that were not counted", float64(r.uncounted), 0, "lines")
	table.atMost("The answer", float64(len(answerText(r.firstReply))), 3000, "B")
	table.verdict(r.run)
	return r
}

// childrenCPU returns the seconds that this process's ended children have used.
func childrenCPU() float64 {
	const ticksPerSecond = 100
	stat := must(must(procfs.Self()).Stat())
	return float64(stat.CUTime+stat.CSTime) / ticksPerSecond
}

func countedRequests(reply []byte) int {
	var answer struct {
		Requests int `json:"requests"`
	}
	if err := json.Unmarshal([]byte(answerText(reply)), &answer); err != nil {
		log.Fatal(err)
	}
	return answer.Requests
}

// writeLargeLog writes a log with a new client on most lines, an id in most paths, and a path that comes only once on every tenth.
// No line is near the start of the last hour, so that the count stays the same while it is measured.
func writeLargeLog(inLastHour int) {
	const agent = `"https://large.example/" "Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/120.0"`
	file := must(os.Create(largeLog))
	defer file.Close()
	out := bufio.NewWriterSize(file, 1<<20)
	now := time.Now()
	older := largeLogLines - inLastHour
	var line, stamp []byte
	for i := range largeLogLines {
		if i%100 == 0 {
			ago := time.Hour + 23*time.Hour/time.Duration(older)*time.Duration(older-i)
			if i >= older {
				ago = 55 * time.Minute / time.Duration(inLastHour) * time.Duration(largeLogLines-i)
			}
			stamp = now.Add(-ago).AppendFormat(stamp[:0], " - - [02/Jan/2006:15:04:05 -0700] \"GET ")
		}
		line = append(line[:0], "100"...)
		for _, part := range []int{64 + i>>16%64, i >> 8 % 256, i % 256} {
			line = strconv.AppendInt(append(line, '.'), int64(part), 10)
		}
		line = appendRequest(append(line, stamp...), i)
		must(out.Write(append(line, " 5120 "+agent+" 0.042 0.040\n"...)))
	}
	must(0, out.Flush())
}

func appendRequest(line []byte, i int) []byte {
	const rest = "?utm_source=news HTTP/1.1\" "
	switch i % 10 {
	case 0:
		line = append(line, "/pages/"...)
		for n := i; n > 0; n /= 26 {
			line = append(line, byte('a'+n%26))
		}
		return append(line, rest+"404"...)
	case 1:
		return append(strconv.AppendInt(append(line, "/orders/"...), int64(i), 10), rest+"500"...)
	}
	return append(strconv.AppendInt(append(line, "/products/"...), int64(i), 10), rest+"200"...)
}
