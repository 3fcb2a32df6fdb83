package mcpserver_test

import (
	"bufio"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"guardian/gen"
)

// BenchmarkWarmHealth is the server's share of a warm call on this machine, for profiling.
func BenchmarkWarmHealth(b *testing.B) {
	in, requests := io.Pipe()
	answers, out := io.Pipe()
	go func() { _ = serve(b.Context(), gen.Tools, in, out) }()
	reader := bufio.NewReader(answers)
	ask := func(request string) {
		fmt.Fprintln(requests, request)
		if answer, err := reader.ReadString('\n'); err != nil || !strings.Contains(answer, `"result"`) {
			b.Fatal(answer, err)
		}
	}
	ask(initialize)
	for b.Loop() {
		ask(call(1, "engineering_vps_health", "{}"))
	}
}

// BenchmarkSession shows what a larger catalog adds to a session that initializes, lists the tools and calls one.
func BenchmarkSession(b *testing.B) {
	for _, size := range []int{len(gen.Tools), 60} {
		tools := slices.Clone(gen.Tools)
		for i := range size {
			if i >= len(gen.Tools) {
				tools = append(tools, gen.Tools[i%len(gen.Tools)])
				tools[i].Name = fmt.Sprint("tool", i)
			}
			tools[i].Sealed = true
		}
		input := initialize + "\n" + `{"jsonrpc":"2.0","id":1,"method":"tools/list"}` + "\n" + call(2, "engineering_app_health", "{}")
		b.Run(fmt.Sprint(size, " tools"), func(b *testing.B) {
			for b.Loop() {
				if err := serve(b.Context(), tools, strings.NewReader(input), io.Discard); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
