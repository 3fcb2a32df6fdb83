package loop_test

import (
	"bytes"
	"fmt"
	"testing"

	"guardian/internal/supervise/loop"
)

func BenchmarkStep(b *testing.B) {
	var arguments, results [1000][]byte
	for i := range arguments {
		arguments[i] = fmt.Appendf(nil, `{"order_id":"A-%d","fields":["status","total"],"attempt":1}`, i)
		results[i] = fmt.Appendf(nil, `{"id":"A-%d","status":"shipped","total":19.90,"updated_at":"2026-03-14T09:10:11Z"}`, i)
	}
	step := func(breaker *loop.Breaker, i int) {
		s, trip := breaker.Call("get_order", arguments[i%len(arguments)])
		if trip != nil {
			b.Fatal(trip.Reason)
		}
		breaker.Result(s, results[i%len(results)], false)
	}
	b.Run("the first 100", func(b *testing.B) {
		var breaker loop.Breaker
		for i := 0; b.Loop(); i++ {
			if i%100 == 0 {
				breaker.Reset()
			}
			step(&breaker, i)
		}
	})
	b.Run("after 100000", func(b *testing.B) {
		var breaker loop.Breaker
		for i := range 100_000 {
			step(&breaker, i)
		}
		for i := 0; b.Loop(); i++ {
			step(&breaker, i)
		}
	})
}

func BenchmarkResult(b *testing.B) {
	for _, sample := range []struct{ name, line string }{
		{"log", "2026-03-14T09:10:11.%03dZ INFO api[812]: GET /orders/%d answered 200 in 12ms request_id=9f2c41d7\n"},
		{"JSON", `{"id":%d,"customer":"Ana Ruiz","status":"shipped","total":%d.90,"tags":["gift","express"]},`},
		{"prose", "Goods may be sent back within %d days of delivery, provided that all %d of them are unused.\n"},
	} {
		var text bytes.Buffer
		for i := 0; text.Len() < 1<<20; i++ {
			fmt.Fprintf(&text, sample.line, i%1000, i)
		}
		b.Run(sample.name, func(b *testing.B) {
			var breaker loop.Breaker
			b.SetBytes(int64(text.Len()))
			for b.Loop() {
				breaker.Reset()
				s, _ := breaker.Call("read", nil)
				breaker.Result(s, text.Bytes(), false)
			}
		})
	}
}
