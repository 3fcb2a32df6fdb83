package requests

import (
	"bytes"
	"compress/gzip"
	"context"
	"fmt"
	"math"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/gen"
	"guardian/internal/evidence"
	machine "guardian/internal/target"
	. "guardian/internal/testkit"
)

func logLine(ago time.Duration, client, path string, status int) string {
	return fmt.Sprintf("%s - - [%s] \"GET %s HTTP/1.1\" %d 5 \"-\" \"curl\"\n", client, now.Add(-ago).Format(layouts[0]), path, status)
}

func repeated(count int, ago time.Duration, status int) string {
	return strings.Repeat(logLine(ago, "192.0.2.1", "/a", status), count)
}

func packed(text string) string {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	Must(w.Write([]byte(text)))
	Expect(w.Close()).To(Succeed())
	return out.String()
}

var _ = Describe("A log file", func() {
	readWithin := func(bytes int64, files Files) (gen.RequestLogReading, gen.Requests) {
		view := evidence.View{Files: &evidence.Files{Target: machine.Local{}}, Root: Tree(files)}
		tally, log := NewTally(now.Add(-time.Hour), now), Log{Engine: gen.EngineNginx, View: view, File: "/access.log", Zone: time.UTC}
		reading := tally.Read(context.Background(), log, NewBudget(time.Now().Add(time.Hour), bytes))
		return reading, tally.Result()
	}
	read := func(files Files) gen.RequestLogReading {
		reading, _ := readWithin(math.MaxInt64, files)
		return reading
	}
	whole := func(requests int64) gen.RequestLogReading {
		return gen.RequestLogReading{Requests: requests, Untimed: requests, Unattributed: requests}
	}

	It("is read only as far back as is asked, with no line lost between blocks or behind one that is dated early", func() {
		recent := repeated(2500, time.Minute, 200)
		text := "another format\n" + repeated(100_000, 2*time.Hour, 500) + recent + repeated(1, 3*time.Hour, 101) + recent
		reading, _ := readWithin(2<<20, Files{"access.log": text})
		Expect(reading).To(Equal(whole(5000)))
	})

	It("is joined by its rotated files, each once, and by no other log", func() {
		one := repeated(1, time.Minute, 200)
		Expect(read(Files{
			"access.log": one, "access.log.1": one, "access.log.1.gz": packed(one), "access.log-20260301": one,
			"access.log.2.gz":                       packed(repeated(9000, 5*time.Hour, 500) + repeated(9000, time.Minute, 200)),
			"access-2026-03-01T08-30-00.000.log.gz": packed(one), "access-8080.log": one, "access.log.bak": one, "access_ssl.log": one,
		})).To(Equal(whole(9004)))
	})

	It("says why it was not wholly read", func() {
		one := repeated(1, time.Minute, 200)
		Expect(read(Files{"access.log.1": one}).Gap).To(HaveValue(Equal(gen.GapMissing)))
		Expect(read(Files{"access.log": one, "access.log.1.gz": packed(one)[:40]}).Gap).To(HaveValue(Equal(gen.GapUnreadable)))
		Expect(read(Files{"access.log": one, "access.log.1.zst": "x"}).Problem).To(HaveValue(Equal(gen.RequestLogReadingProblemCompression)))
		Expect(read(Files{"access.log": one + "what\nis this\n"}).NotUnderstood).To(BeEquivalentTo(2))
		reading, _ := readWithin(200_000, Files{"access.log": repeated(9000, time.Minute, 200)})
		Expect(reading.Problem).To(HaveValue(Equal(gen.RequestLogReadingProblemUnfinished)))
		Expect(reading.Requests).To(BeNumerically(">", 0))
	})

	It("keeps the path that fails and the client that floods among more than it can hold", func() {
		var text strings.Builder
		for i := range 30_000 {
			name := strings.Map(func(digit rune) rune { return 'a' + digit - '0' }, fmt.Sprint(i))
			text.WriteString(logLine(time.Minute, fmt.Sprintf("10.1.%d.%d", i/256, i%256), "/"+name, 404))
			if i%30 == 0 {
				text.WriteString(logLine(time.Minute, "203.0.113.9", fmt.Sprint("/orders/", i), 500))
			}
		}
		_, result := readWithin(math.MaxInt64, Files{"access.log": text.String()})
		Expect(result.Approximate).To(BeTrue())
		Expect(result.Paths[0]).To(And(HaveField("Request", "GET /orders/:id"), HaveField("Failed", int64(1000))))
		Expect(result.Clients[0]).To(And(HaveField("Address", "203.0.113.9"), HaveField("PerMinute", int64(1000))))
	})
})
