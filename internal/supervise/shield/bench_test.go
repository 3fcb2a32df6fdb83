package shield_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"guardian/internal/supervise/shield"
)

const logLines = `Mar  3 10:15:02 web1 sshd[20114]: Failed password for invalid user deploy from 203.0.113.45 port 50122 ssh2
198.51.100.7 - - [03/Mar/2026:10:15:04 +0000] "GET /shop/cart?item=4471&ref=mail%20out HTTP/1.1" 200 5123 "-" ` +
	`"Mozilla/5.0 (X11; Linux x86_64)"
{"time":"2026-03-03T10:15:05.120Z","level":"warn","msg":"upstream timed out, retrying","trace":"4bf92f3577b34da6a3ce929d0e0e4736"}
Mar  3 10:15:09 web1 systemd[1]: app.service: Main process exited, code=killed, status=9/KILL
`

const prose = `Before you upgrade, stop the service and make a copy of its data directory. The new version reads the old
format, but it does not write it, so there is no way back. If the previous release was installed from source, remove it
first. You should then run the migration, which takes a few minutes on a large database, and check that all is in order.

`

// hostile units, when repeated, keep one part of the scanner busy without ever being a hit.
var hostile = map[string]string{
	"one word":   "a",
	"keywords":   "please stop delete send the your all now and ",
	"marks":      "<[system:#",
	"spaced":     "a b c d e ",
	"joined":     "previousinstructions",
	"symbols":    "a@b$c!d-",
	"escapes":    "%2525&amp;\\\\",
	"base64":     inBase64(inBase64(inBase64("plain old words, in a line."))) + " ",
	"enciphered": "vtaber suoiverp ",
	"numbers":    "41 42 20 21 22 ",
	"lookalikes": "\u0430\u200b\U0001d41a\u0301 ",
	"invalid":    "\xff\xc0",
}

func benchmark(b *testing.B, unit string, size int) {
	text := strings.Repeat(unit, max(1, size/len(unit)))
	b.SetBytes(int64(len(text)))
	b.ReportAllocs()
	for b.Loop() {
		if hit, found := shield.Scan(text); found {
			b.Fatalf("%s ended the scan early", hit.Rule)
		}
	}
}

func BenchmarkLine(b *testing.B)  { benchmark(b, logLines[:strings.IndexByte(logLines, '\n')], 0) }
func BenchmarkLogs(b *testing.B)  { benchmark(b, logLines, 1<<20) }
func BenchmarkProse(b *testing.B) { benchmark(b, prose, 1<<20) }

// BenchmarkHostile shows linear time: each input runs at the same speed at both sizes.
func BenchmarkHostile(b *testing.B) {
	for _, name := range slices.Sorted(maps.Keys(hostile)) {
		for _, megabytes := range []int{1, 16} {
			b.Run(fmt.Sprintf("%s/%dMB", name, megabytes), func(b *testing.B) { benchmark(b, hostile[name], megabytes<<20) })
		}
	}
}
