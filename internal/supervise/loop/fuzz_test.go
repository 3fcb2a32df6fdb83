package loop_test

import (
	"testing"
	"unicode/utf8"

	"guardian/internal/supervise/loop"
)

// Whatever the bytes, two calls pass, and the same call with the same result is stopped by the fifth.
func FuzzBreaker(f *testing.F) {
	f.Add("get_order", []byte(`{"id":1.50e2,"ts":1,"a":[{"b":"\u00e9"}]}`), []byte(`2026-03-14T09:10:11.5Z took 3 ms req_9f`), false)
	f.Add("bash", []byte(`{"command":"sudo git -C x log | head; sleep 1"}`), []byte("Mar  4 09:10:11 0xc000123456 1.2.3.4:40000"), true)
	f.Add("\xff", []byte(`{"query":"What's Ana's order #5?`), []byte(`{"hits":[]}`), false)
	f.Fuzz(func(t *testing.T, tool string, arguments, result []byte, failed bool) {
		var b loop.Breaker
		for calls := 1; calls <= 5; calls++ {
			step, trip := b.Call(tool, arguments)
			if trip == nil {
				b.Result(step, result, failed)
				continue
			}
			if calls < 3 || trip.Kind != loop.Repeat || len(trip.Reason) > 400 || !utf8.ValidString(trip.Reason) {
				t.Fatalf("call %d: %+v", calls, trip)
			}
			return
		}
		t.Fatal("five identical calls passed")
	})
}
