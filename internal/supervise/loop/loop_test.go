package loop_test

import (
	"fmt"
	"strings"
	"testing"
	"unsafe"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"pgregory.net/rapid"

	"guardian/internal/supervise/loop"
	. "guardian/internal/testkit"
)

func TestLoop(t *testing.T) { Run(t, "Loop") }

var _ = Describe("A breaker", func() {
	var b *loop.Breaker
	BeforeEach(func() { b = new(loop.Breaker) })
	call := func(tool, arguments string) *loop.Trip {
		_, trip := b.Call(tool, []byte(arguments))
		return trip
	}
	do := func(tool, arguments, result string) *loop.Trip {
		step, trip := b.Call(tool, []byte(arguments))
		b.Result(step, []byte(result), false)
		return trip
	}
	// tripsAt is the number of the first of 60 steps to trip, or 0.
	tripsAt := func(step func(i int) *loop.Trip) int {
		for i := range 60 {
			if step(i) != nil {
				return i + 1
			}
		}
		return 0
	}

	DescribeTable("trips at one call 3 times in 6 steps", func(tools string, at int) {
		Expect(tripsAt(func(i int) *loop.Trip {
			if i >= len(tools) {
				return nil
			}
			return do("get_"+strings.Repeat(tools[i:i+1], 2), "{}", "same")
		})).To(Equal(at))
	}, Entry(nil, "aaa", 3), Entry(nil, "abcada", 6), Entry(nil, "abcadea", 0))

	DescribeTable("compares arguments by value", func(one, other string, same bool) {
		Expect(call("put", one)).To(BeNil())
		Expect(call("put", other)).To(BeNil())
		trip := call("put", one)
		Expect(trip != nil && trip.Kind == loop.Repeat).To(Equal(same))
	},
		Entry(nil, `{"a":1,"b":"é"}`, ` { "b": "\u00e9", "a": 1.0 }`, true),
		Entry(nil, `[150,-0,0.05]`, `[1.5E+2,0,5e-2]`, true),
		Entry(nil, ``, `{"attempt":1,"retry":1,"retries":1,"nonce":[1],"timestamp":1,"ts":1,"request_id":1,"traceId":1}`, true),
		Entry(nil, `{"meta":{"nonce":1}}`, `{"meta":{"nonce":2}}`, true),
		Entry(nil, `{"a":`, `{"a":`, true),
		Entry(nil, `{"rows":[{"ts":1}]}`, `{"rows":[{"ts":2}]}`, false),
		Entry(nil, `[1,2]`, `[2,1]`, false),
		Entry(nil, `{"a":1,"b":2}`, `{"a":2,"b":1}`, false),
		Entry(nil, `{"a":1}`, `{"a":-1}`, false),
		Entry(nil, `{"a":9007199254740992}`, `{"a":9007199254740993}`, false),
		Entry(nil, `{} 1`, `{} 2`, false),
	)

	DescribeTable("tells noise from progress in a poll", func(format string, at int) {
		Expect(tripsAt(func(i int) *loop.Trip { return do("get_job", "{}", fmt.Sprintf(format, i)) })).To(Equal(at))
	},
		Entry(nil, `{"updated":"2026-03-14T09:10:%02d.5Z"}`, 3),
		Entry(nil, `{"createdAt":17734794%02d}`, 3),
		Entry(nil, `{"durationMs":%d}`, 3),
		Entry(nil, `{"retry_count": %d}`, 3),
		Entry(nil, `X-Request-Id: ab%dcd-ef`, 3),
		Entry(nil, `locked (attempt %d/99)`, 3),
		Entry(nil, `gave up after %d attempts`, 3),
		Entry(nil, `ok in 0.%ds`, 3),
		Entry(nil, `seen %d seconds ago`, 3),
		Entry(nil, `no lag, took %dms`, 3),
		Entry(nil, `pending for %ds`, 5),
		Entry(nil, `09:10:%02d batch written`, 5),
		Entry(nil, `latency: %dms`, 5),
		Entry(nil, `%d%%`, 0),
		Entry(nil, `took 3s, %d rows`, 0),
		Entry(nil, `{"bytes":17734794%02d}`, 0),
		Entry(nil, `{"lag_seconds":%d}`, 0),
		Entry(nil, `ETA %dm`, 0),
		Entry(nil, `%d min left`, 0),
		Entry(nil, `{"watermark":"2026-03-14T09:10:%02dZ"}`, 0),
		Entry(nil, `due 20%02d-03-14`, 0),
		Entry(nil, `HEAD is 9f2c41d7%02d`, 0),
	)

	It("trips as a cycle begins its third round, or without results as it ends its second", func() {
		for length := 2; length <= 16; length++ {
			page := func(i int) string { return fmt.Sprintf(`{"page":%d}`, i%length) }
			b.Reset()
			Expect(tripsAt(func(i int) *loop.Trip { return do("open", page(i), "same") })).To(Equal(2*length + 1))
			Expect(call("open", page(0))).To(HaveField("Kind", loop.Cycle))
			b.Reset()
			Expect(tripsAt(func(i int) *loop.Trip { return call("open", page(i)) })).To(Equal(2 * length))
		}
	})

	It("trips on a few calls in no fixed order", func() {
		const order = "abcdefbadcfeabdcefbacdfeabcdfebadcefabdcfe"
		Expect(tripsAt(func(i int) *loop.Trip { return do("set_"+string(order[i%len(order)]), "{}", "ok") })).To(Equal(31))
	})

	DescribeTable("tells rewording from a list", func(at int, queries ...string) {
		Expect(tripsAt(func(i int) *loop.Trip {
			if i >= len(queries) {
				return nil
			}
			return do("search", fmt.Sprintf(`{"query":%q}`, queries[i]), "No results for "+queries[i])
		})).To(Equal(at))
	},
		Entry(nil, 3, "cancel order 7", "order 7 cancellation", "How do I cancel purchase #7?"),
		Entry(nil, 4, "rotate key", "rotate signing key", "key rotate steps", "safely rotate the key"),
		Entry(nil, 0, "cancel order 7", "order 8 cancellation", "How do I cancel purchase #9?"),
		Entry(nil, 0, "oak dining table", "pine dining table", "glass dining table", "solid ash dining table"),
		Entry(nil, 0, "status", "state", "data", "get"),
	)

	It("sees one command behind its descriptions", func() {
		Expect(tripsAt(func(i int) *loop.Trip {
			return do("bash", fmt.Sprintf(`{"description":"Build, try %d","command":"make"}`, i), "no rule")
		})).To(Equal(3))
	})

	It("lets parallel calls fly, and takes their results in any order", func() {
		b.ExpectResults = true
		var steps [4]loop.Step
		for i := range steps {
			var trip *loop.Trip
			steps[i], trip = b.Call("get_health", nil)
			Expect(trip).To(BeNil())
		}
		for _, i := range []int{3, 0, 2, 1} {
			b.Result(steps[i], []byte("ok"), false)
		}
		Expect(call("get_health", "")).To(HaveField("Kind", loop.Repeat))
	})

	It("judges by the calls alone once results stop coming", func() {
		Expect(do("get_user", "", "ok")).To(BeNil())
		Expect(tripsAt(func(int) *loop.Trip { return call("get_health", "") })).To(Equal(17))
	})

	It("drops a result from before a reset", func() {
		old, _ := b.Call("get_job", nil)
		b.Reset()
		Expect(call("get_job", "")).To(BeNil())
		b.Result(old, []byte("news"), false)
		Expect(call("get_job", "")).To(BeNil())
		Expect(call("get_job", "")).NotTo(BeNil())
	})

	It("gives a short reason that quotes no arguments or results", func() {
		tool := "get\n" + strings.Repeat("x", 1000)
		Expect(tripsAt(func(int) *loop.Trip { return do(tool, `{"a":"secret"}`, "secret") })).To(Equal(3))
		Expect(call(tool, `{"a":"secret"}`).Reason).To(MatchRegexp(`^You have already called get_x{44} 2 times with [\w ,.]+$`))
	})

	It("takes huge and deep input in bounded memory", func() {
		Expect(int(unsafe.Sizeof(*b))).To(BeNumerically("<", 32<<10))
		for _, part := range []string{"[", `{"a":`, "1", "a1-", "req ", "0."} {
			text := strings.Repeat(part, 200_000)
			Expect(tripsAt(func(int) *loop.Trip { return do("create", text, text) })).To(Equal(3))
		}
	})

	It("never trips while every result is news", func() {
		rapid.Check(GinkgoT(), func(t *rapid.T) {
			b.Reset()
			tools := rapid.SampledFrom([]string{"get_job", "fetch_job", "restart", "sleep", "scroll"})
			arguments := rapid.SampledFrom([]string{"", `{"id":1}`, `{"q":"job 1"}`, `{"q":"the job 1"}`, "{"})
			for i := range rapid.IntRange(1, 150).Draw(t, "steps") {
				if trip := do(tools.Draw(t, "tool"), arguments.Draw(t, "arguments"), fmt.Sprint(i, " rows")); trip != nil {
					t.Fatalf("step %d: %+v", i, trip)
				}
			}
		})
	})

	It("stops any block that goes on for ever, and remembers nothing of a refused call", func() {
		rapid.Check(GinkgoT(), func(t *rapid.T) {
			b.Reset()
			block := rapid.SliceOfN(rapid.StringMatching(`(get|set|sleep|scroll)_[w-z]`), 1, 16).Draw(t, "block")
			result := rapid.SampledFrom([]string{"ok", "pending", ""}).Draw(t, "result")
			at := tripsAt(func(i int) *loop.Trip { return do(block[i%len(block)], "{}", result) })
			if at == 0 {
				t.Fatal("never tripped")
			}
			before := *b
			if do(block[(at-1)%len(block)], "{}", "news") == nil || *b != before {
				t.Fatal("a refused call left a trace")
			}
		})
	})
})
