package site_test

import (
	"context"
	"fmt"
	"os"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "guardian/internal/testkit"
)

// A tab is one page open in Chromium.
type tab struct{ context.Context }

// do carries out steps that must all succeed.
func (t tab) do(steps ...chromedp.Action[chromedp.Void]) {
	GinkgoHelper()
	Expect(chromedp.Do(t, steps...)).To(Succeed())
}

// sees returns an assertion that waits on the value of a JavaScript expression.
func (t tab) sees(script string) AsyncAssertion {
	return Eventually(func() (string, error) {
		return chromedp.Run(t, chromedp.Evaluate[string]("String("+script+")"))
	}, 20*time.Second, 20*time.Millisecond)
}

// shows returns an assertion that waits on the visible text of the elements that a selector matches.
func (t tab) shows(selector string) AsyncAssertion {
	script := fmt.Sprintf(`[...document.querySelectorAll(%q)].filter(e => e.checkVisibility()).map(e => e.innerText).join("\n")`, selector)
	return t.sees(script)
}

func openTab() tab {
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(Program("chromium")), chromedp.DisableGPU,
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), chromedp.Flag("disable-component-update", true), chromedp.WSURLReadTimeout(time.Minute))
	allocated, free := chromedp.NewExecAllocator(context.Background(), options...)
	ctx, closeTab := chromedp.NewContext(allocated)
	DeferCleanup(func() {
		closeTab()
		free()
	})
	return tab{ctx}
}

// describeInChromium adds the specs that use the built site in a browser. The site's directory is known only when they run.
func describeInChromium(site *string) {
	Context("in Chromium, from file://", func() {
		var t tab
		BeforeAll(func() { t = openTab() })
		BeforeEach(func() { t.do(chromedp.EmulateViewport(1280, 900)) })
		open := func(name string) { t.do(chromedp.Navigate("file://" + *site + "/" + name)) }
		search := func(words string) {
			open("reference/tools/host_ports.html")
			t.do(chromedp.KeyEvent("/" + words))
			t.shows("#count").ShouldNot(BeEmpty())
		}

		DescribeTable("a search by keyboard leads to the best page", func(words, name string) {
			search(words)
			t.do(chromedp.KeyEvent(kb.Enter))
			t.sees("location.href").Should(Equal("file://" + *site + "/" + name))
		},
			Entry(nil, "engineering.vps.health", "reference/tools/engineering_vps_health.html"),
			Entry(nil, "port_taken", "reference/findings/PORT_TAKEN.html"),
			Entry(nil, "Beyond loopback", "watch.html#beyond-loopback"),
			Entry(nil, "silences", "watch.html#silences"),
		)

		It("moves through results with the arrows, and closes them with Escape", func() {
			search("redact")
			t.do(chromedp.KeyEvent(kb.ArrowDown), chromedp.KeyEvent(kb.ArrowDown))
			t.sees(`document.activeElement.matches("#results li:nth-child(2) a")`).Should(Equal("true"))
			t.do(chromedp.KeyEvent(kb.Escape))
			t.shows("#results").Should(BeEmpty())
			t.sees("document.activeElement.id").Should(Equal("search"))
		})

		It("says when it finds nothing", func() {
			search("zzyzx<b>")
			t.shows("#results").Should(Equal("Nothing found"))
		})

		It("lets the keyboard skip the navigation", func() {
			open("fixes.html")
			t.do(chromedp.KeyEvent(kb.Tab), chromedp.KeyEvent(kb.Enter))
			t.sees("document.activeElement.tagName").Should(Equal("MAIN"))
		})

		DescribeTable("shows every column of the config's table on a desktop", func(width int, font string) {
			t.do(chromedp.EmulateViewport(int64(width), 900))
			open("reference/files/config.html")
			addStyle := `document.head.appendChild(document.createElement("style")).textContent = "* { ` + font + ` }"`
			Must(chromedp.Run(t, chromedp.Evaluate[string](addStyle)))
			t.shows(".keys th").Should(Equal("Key\nType\nIf left out\nMeaning"))
			const boxAndCells = `[document.querySelector(".keys").parentElement, ...document.querySelectorAll(".keys :is(th, td)")]`
			t.sees(boxAndCells + `.filter(e => e.scrollWidth > e.clientWidth).length`).Should(Equal("0"))
		},
			Entry("in this machine's fonts", 1280, ""),
			Entry("in a font about twice as wide", 1280, "font-family: monospace !important; letter-spacing: 0.5em"),
			Entry("in that font and a small window", 1024, "font-family: monospace !important; letter-spacing: 0.5em"),
		)

		It("keeps the chosen theme from page to page", func() {
			const background, light, dark = "getComputedStyle(document.body).backgroundColor", "rgb(244, 245, 248)", "rgb(14, 17, 23)"
			open("index.html")
			t.sees(background).Should(Equal(light))
			t.do(chromedp.Click(chromedp.CSS("#theme")))
			t.sees(background).Should(Equal(dark))
			open("reference/routes.html")
			t.sees(background).Should(Equal(dark))
		})

		It("fits a phone, with the navigation behind a button", func() {
			t.do(chromedp.EmulateViewport(360, 740, chromedp.EmulateMobile))
			for _, name := range []string{
				"index.html", "questions.html", "benchmarks.html", "reference/flags.html", "reference/files/config.html", "reference/routes.html",
				"reference/tools/host_triage.html", "source/internal/gate/hazards.go.html",
			} {
				open(name)
				t.sees("document.documentElement.scrollWidth").Should(Equal("360"), name)
			}
			t.shows("#pages").Should(BeEmpty())
			t.do(chromedp.Click(chromedp.CSS("#menu")), chromedp.Click(chromedp.CSS(`#pages a[href$="/security.html"]`)))
			t.shows("h1").Should(Equal("Security"))
		})
	})
}
