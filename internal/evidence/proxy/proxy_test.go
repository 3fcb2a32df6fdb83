package proxy_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/evidence/proxy"
	"guardian/internal/evidence/proxy/proxytest"
	. "guardian/internal/testkit"
)

func TestProxy(t *testing.T) { Run(t, "Proxy") }

func FuzzArguments(f *testing.F) {
	f.Add(`sh -c "nginx -t && exec nginx -c ${A} $A -g 'daemon off;'"`)
	f.Fuzz(func(_ *testing.T, command string) {
		proxy.Launch{Command: []string{command}, Environment: []string{"A=b c"}}.Arguments("nginx").All("-c")
	})
}

var _ = DescribeTable("A launch finds a flag",
	func(command ...string) {
		launch := proxy.Launch{Command: command, Environment: []string{"CONFIG=/x.conf", "OPTIONS=-c /x.conf"}}
		Expect(launch.Arguments("nginx").Last("-c")).To(Equal("/x.conf"))
	},
	Entry("in a title", "nginx: master process /usr/sbin/nginx -g daemon on; -c /x.conf", "", ""),
	Entry("behind an entrypoint", "/docker-entrypoint.sh", "nginx", "-c/x.conf"),
	Entry("in a script", "/bin/sh", "-ec", "envsubst <a >/etc/nginx/a && exec nginx -g 'daemon off;' -c /x.conf; nginx -s reload"),
	Entry("in a unit's variable", "/usr/sbin/nginx", "-c", "${CONFIG}"),
	Entry("in a unit's options", "/usr/sbin/nginx", "$OPTIONS"),
)

var _ = DescribeTable("A URL gives only its host and port",
	func(url string) {
		address, _ := proxy.ParseURL(url)
		Expect(address).To(Equal(gen.Address{Host: "app", Port: 81, Wire: gen.WireHTTP}))
	},
	Entry(nil, "http://user:secret@app:81/a?key=1"),
	Entry(nil, "http://user:sec/ret@app:81/"),
	Entry(nil, "http://app:81/@someone"),
)

var _ = Describe("Reading a config", func() {
	It("keeps what was read before a panic", func() {
		found := proxy.Collect(func(result *proxy.Result) {
			result.AddSite(gen.Site{})
			panic("bug")
		})
		Expect(proxytest.Describe(found)).To(Equal("\n[]\nUNREADABLE: the rest of the config"))
	})

	DescribeTable("stops includes at a limit, and says so",
		func(depth, fanOut int) {
			tree := Files{fmt.Sprint(depth): ""}
			for i := range depth {
				tree[fmt.Sprint(i)] = strings.Repeat(fmt.Sprintf("/%d ", i+1), fanOut)
			}
			found := proxy.Collect(func(result *proxy.Result) {
				files := proxy.Files{View: proxytest.View(tree), Result: result}
				var visit func(proxy.File)
				visit = func(file proxy.File) {
					for name := range strings.FieldsSeq(file.Text) {
						files.Include(context.Background(), name, visit)
					}
				}
				files.Include(context.Background(), "/0", visit)
			})
			Expect(found.Omissions).To(ContainElement(HaveField("Gap", gen.GapTooLarge)))
		},
		Entry("too deep", limit.ProxyIncludeDepth, 1),
		Entry("too many", 10, 10),
	)
})
