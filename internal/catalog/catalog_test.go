package catalog_test

import (
	"context"
	"log/slog"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/gen"
	"guardian/internal/catalog"
	. "guardian/internal/testkit"
)

func TestCatalog(t *testing.T) { Run(t, "Catalog") }

// tool borrows the schemas of a real tool that takes no arguments.
func tool(name string, change func(*gen.Tool), answer func(context.Context) any) gen.Tool {
	t := gen.Tool{
		Toolset: "vps", Effect: "read", Sealed: true, Deadline: "1m", AcceptedSchema: "schemas/tools/engineering_vps_health.accepted.json",
	}
	t.Name = name
	t.Call = func(ctx context.Context, _ *gen.Toolsets, decode func(any) error) (any, error) {
		if err := decode(&struct{}{}); err != nil {
			return nil, err
		}
		return answer(ctx), nil
	}
	if change != nil {
		change(&t)
	}
	return t
}

func only(t gen.Tool) *catalog.Tool {
	deadline := func(class string) time.Duration { return Must(time.ParseDuration(class)) }
	return Must(catalog.New([]gen.Tool{t}, nil, catalog.Options{Deadline: deadline})).Tools()[0]
}

var _ = Describe("The catalog", func() {
	tools := []gen.Tool{
		tool("a.b.c_d", nil, nil),
		tool("live", func(t *gen.Tool) { t.Sealed, t.Toolset = false, "host" }, nil),
		tool("restart", func(t *gen.Tool) { t.Effect, t.Toolset = "change", "host" }, nil),
	}

	DescribeTable("lists and finds the same tools",
		func(options catalog.Options, listed []string, hidden ...string) {
			c := Must(catalog.New(tools, nil, options))
			var names []string
			for _, t := range c.Tools() {
				names = append(names, t.ListedName)
			}
			Expect(names).To(Equal(listed))
			Expect(c.Find("a.b.c_d")).To(BeIdenticalTo(Must(c.Find("a_b_c_d"))))
			for _, name := range append(hidden, "restart", "a.b.c.d") {
				Expect(c.Find(name)).Error().To(MatchError(catalog.ErrUnknownTool))
			}
		},
		Entry("by default", catalog.Options{}, []string{"a_b_c_d", "live"}),
		Entry("with dotted names", catalog.Options{DottedNames: true}, []string{"a.b.c_d", "live"}),
		Entry("when sealed", catalog.Options{Sealed: true}, []string{"a_b_c_d"}, "live"),
		Entry("of one toolset", catalog.Options{Toolsets: []string{"vps"}}, []string{"a_b_c_d"}, "live"),
	)

	It("lists a tool that changes something only if it could be allowed, and finds it for the gate to refuse", func() {
		for _, allowed := range []bool{true, false} {
			c := Must(catalog.New(tools, nil, catalog.Options{CouldAllow: func(string) bool { return allowed }}))
			Expect(c.Lists("restart")).To(Equal(allowed))
			Expect(c.Find("restart")).Error().NotTo(HaveOccurred())
		}
	})

	It("withholds all but the verdicts when reading is switched off", func(ctx context.Context) {
		c := Must(catalog.New(tools, nil, catalog.Options{VerdictsOnly: true}))
		Expect(c.Tools()).To(ConsistOf(HaveField("ListedName", "a_b_c_d")))
		Expect(Must(c.Find("live")).Run(ctx, nil)).Error().To(MatchError(ContainSubstring("permissions.read")))
	})

	It("refuses an unknown toolset", func() {
		Expect(catalog.New(tools, nil, catalog.Options{Toolsets: []string{"hosts"}})).Error().
			To(MatchError(ContainSubstring(`nearest known one is "host"`)))
	})

	It("takes absent arguments as {}, refuses any others, and writes a nil list as []", func(ctx context.Context) {
		t := only(tool("t", nil, func(context.Context) any { return struct{ List []int }{} }))
		for _, arguments := range []string{"", "null", "{}", " { } "} {
			Expect(t.Run(ctx, []byte(arguments))).To(BeEquivalentTo(`{"List":[]}`))
		}
		for _, arguments := range []string{`{"path": null}`, `[]`, `"{}"`, `0`, `{`} {
			Expect(t.Run(ctx, []byte(arguments))).Error().To(MatchError(catalog.ErrArguments))
		}
	})

	It("ends a call at its deadline", func(ctx context.Context) {
		t := only(tool("t", func(t *gen.Tool) { t.Deadline = "1ms" }, func(ctx context.Context) any {
			<-ctx.Done()
			return ctx.Err().Error()
		}))
		Expect(t.Run(ctx, nil)).To(ContainSubstring("deadline exceeded"))
	}, SpecTimeout(time.Minute))

	It("turns a panic into an error that does not repeat it", func(ctx context.Context) {
		DeferCleanup(slog.SetDefault, slog.Default())
		slog.SetDefault(slog.New(slog.DiscardHandler))
		_, err := only(tool("t", nil, func(context.Context) any { panic("/secret/path") })).Run(ctx, nil)
		Expect(err).To(MatchError(And(ContainSubstring("a bug in Guardian"), Not(ContainSubstring("secret")))))
	})
})

var _ = Describe("With several hosts, a tool", func() {
	var opened []string
	among := func(names ...string) *catalog.Tool {
		opened = nil
		t := tool("read", func(t *gen.Tool) { t.Sealed, t.ListedSchema = false, t.AcceptedSchema }, func(context.Context) any { return "answer" })
		minute := func(string) time.Duration { return time.Minute }
		hosts := catalog.Hosts{Names: names, Open: func(name string) (catalog.HostTools, error) {
			opened = append(opened, name)
			return catalog.HostTools{Deadline: minute, VerdictsOnly: name == "private"}, nil
		}}
		return Must(catalog.New([]gen.Tool{t}, nil, catalog.Options{Deadline: minute, Hosts: hosts})).Tools()[0]
	}

	It("lists their names, unless they are many, and is as it was with one", func(ctx context.Context) {
		Expect(string(Must(among("a", "b").ListedInput()))).To(ContainSubstring(`"host":{"type":"string","enum":["a","b"],"default":"a"}`))
		Expect(string(Must(among(strings.Split("abcdefghijklm", "")...).ListedInput()))).
			To(ContainSubstring(`"host":{"type":"string","default":"a"}`))
		one := among("a")
		Expect([]byte(Must(one.ListedInput()))).To(Equal(Must(gen.Schemas.ReadFile(one.ListedSchema))))
		Expect(one.Run(ctx, []byte(`{"host": "a"}`))).Error().To(MatchError(catalog.ErrArguments))
	})

	It("runs on the one that is named, under that host's permission to read", func(ctx context.Context) {
		t := among("a", "b", "private")
		for _, arguments := range []string{``, `null`, `{"host": "b"}`} {
			Expect(t.Run(ctx, []byte(arguments))).To(BeEquivalentTo(`"answer"`))
		}
		Expect(t.Run(ctx, []byte(`{"host": "private"}`))).Error().To(MatchError(ContainSubstring("switched off")))
		Expect(opened).To(Equal([]string{"a", "a", "b", "private"}))
	})

	DescribeTable("takes only a configured name",
		func(ctx context.Context, host string) {
			Expect(among("a", "b").Run(ctx, []byte(`{"host": `+host+`}`))).Error().
				To(And(MatchError(catalog.ErrArguments), MatchError(ContainSubstring("host"))))
			Expect(opened).To(BeEmpty())
		},
		Entry(nil, `"root@elsewhere"`), Entry(nil, `""`), Entry(nil, `null`), Entry(nil, `["a"]`), Entry(nil, `"-oProxyCommand=x"`),
	)
})
