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
	largeLog      = "/var/log/nginx/large.log"
	largeLogLines = 4_800_000 // of about 225 bytes
)

// aLargeAccessLog measures host_requests on a log of 1 GB: with a day's even traffic, and with ten times as much in the last hour.
func aLargeAccessLog() {
	const arguments = `{"site": "large.example"}`
	sh(`cat >/etc/nginx/conf.d/large.conf <<'END'
log_format large '$remote_addr - $remote_user [$time_local] "$request" $status $body_bytes_sent "$http_referer" "$http_user_agent" '
                 '$request_time $upstream_response_time';
server { listen 8099; server_name large.example; access_log ` + largeLog + ` large; }
END`)
	if err := login.Prepare(); err != nil {
		log.Fatal(err)
	}
	defer sh("rm /etc/nginx/conf.d/large.conf " + largeLog)
	fmt.Println("\n| Stack | Measure | Result | Target | |\n|---|---|--:|--:|---|")
	var took []float64
	for _, inLastHour := range []int{largeLogLines / 24, largeLogLines / 24 * 10} {
		writeLargeLog(inLastHour)
		table := stackTable(fmt.Sprintf("1 GB, %d lines in the last hour", inLastHour))
		before := childrenCPU()
		r := must(measure(server{tool: "host_requests", arguments: arguments, command: []string{"guardian", "mcp"}}, 2))
		table.fact("CPU time for a call", fmt.Sprintf("%.0f ms", (childrenCPU()-before)*1000/3))
		took = append(took, milliseconds(median(append(r.calls, r.first))))
		if len(took) == 1 {
			table.atMost("The call", took[0], 2000, "ms")
			table.fact("Peak memory of host_map, which the call begins with", fmt.Sprintf("%.0f MiB", tool("host_map", "{}", 2).peak))
			far := remoteTool("host_requests", arguments, 0, 0)
			table.fact("The same over SSH", fmt.Sprintf("%.0f ms, %d requests", milliseconds(far.first), countedRequests(far)))
		} else {
			table.atMost("The call", took[1], 10*took[0], "ms")
		}
		table.atMost("Peak memory", float64(r.peakBytes)/(1<<20), 60, "MiB")
		table.atMost("Lines that were not counted", float64(inLastHour-countedRequests(r)), 0, "lines")
		table.atMost("The answer", float64(len(answerText(r))), 3000, "B")
		table.verdict(r)
	}
}

// childrenCPU is the seconds that this process's ended children have used.
func childrenCPU() float64 {
	const ticksPerSecond = 100
	stat := must(must(procfs.Self()).Stat())
	return float64(stat.CUTime+stat.CSTime) / ticksPerSecond
}

func countedRequests(r run) int {
	var answer struct {
		Requests int `json:"requests"`
	}
	if err := json.Unmarshal([]byte(answerText(r)), &answer); err != nil {
		log.Fatal(err)
	}
	return answer.Requests
}

// writeLargeLog has a new client on most lines, an id in most paths, and a path that comes only once on every tenth. No line is
// near the start of the last hour, so that the count stays the same while it is measured.
func writeLargeLog(inLastHour int) {
	const agent = `"https://large.example/" "Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/120.0"`
	file := must(os.Create(largeLog))
	defer file.Close()
	out, now, older := bufio.NewWriterSize(file, 1<<20), time.Now(), largeLogLines-inLastHour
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
