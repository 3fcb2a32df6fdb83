package specs

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/chromedp/chromedp"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/gen"
	. "guardian/internal/testkit"
)

// quickly is for specs that do not test the default times.
const quickly = "watch: {interval: 0.3s, triage: 1s, patience: 0.5s, recovery: 0.5s}\n"

// A served is a running guardian serve.
type served struct {
	*account
	url, token string
	process    *exec.Cmd
}

// serve starts one on a free port. The lab shares its CPUs, so their use must not be a finding.
func serve(a *account) *served {
	GinkgoHelper()
	Write(a.home, Files{"config.yaml": strings.Replace(Read(a.home+"/config.yaml"), "thresholds: {", "thresholds: {cpuRisePoints: 100, ", 1)})
	s := &served{account: a}
	s.start("127.0.0.1:0")
	DeferCleanup(func() { s.stop(syscall.SIGTERM) })
	return s
}

func (s *served) start(address string) {
	GinkgoHelper()
	s.process = s.command("serve", "--listen", address)
	out := bufio.NewScanner(Must(s.process.StdoutPipe()))
	Expect(s.process.Start()).To(Succeed())
	for out.Scan() {
		if link := regexp.MustCompile(`(http://\S+?)/(?:#token=(\S+))?$`).FindStringSubmatch(out.Text()); link != nil {
			s.url, s.token = link[1], s.token+link[2]
			return
		}
	}
	Fail("it printed no link")
}

func (s *served) stop(signal os.Signal) {
	_ = s.process.Process.Signal(signal) // it may have been stopped already
	_ = s.process.Wait()
}

func (s *served) resume() { s.start(strings.TrimPrefix(s.url, "http://")) }

// as is the same server under a new token.
func (s *served) as(role gen.Role) *served {
	other := *s
	other.token = strings.TrimSpace(s.run("token", "create", string(role), "--role", string(role)))
	return &other
}

// ask gives the body of an answer that has to have a status.
func (s *served) ask(status int, method, path, body string) []byte {
	GinkgoHelper()
	request := Must(http.NewRequest(method, s.url+path, strings.NewReader(body)))
	request.Header.Set("Authorization", "Bearer "+s.token)
	response, err := http.DefaultClient.Do(request)
	Expect(err).NotTo(HaveOccurred())
	defer func() { _ = response.Body.Close() }()
	text := Must(io.ReadAll(response.Body))
	Expect(response.StatusCode).To(Equal(status), string(text))
	return text
}

func (s *served) status() gen.Overview {
	GinkgoHelper()
	return typed[gen.Overview](s.ask(http.StatusOK, "GET", "/api/status", ""))
}

// incident waits until the store has one about a subject in a state. It asks another process than the server.
func (s *served) incident(subject string, state gen.IncidentState) (found gen.Incident) {
	GinkgoHelper()
	Eventually(func() []gen.Incident {
		return typed[gen.HostIncidentsResult]([]byte(s.run("call", gen.HostIncidentsName))).Incidents
	}).Should(ContainElement(And(HaveField("Subject.Name", subject), HaveField("State", state)), &found))
	return found
}

// A hook is a webhook that keeps the alerts about one subject.
type hook struct {
	*httptest.Server
	mu     sync.Mutex
	alerts []gen.Alert
}

// newHook has an address, and refuses connections until it is started.
func newHook(subject string) *hook {
	h := &hook{}
	h.Server = httptest.NewUnstartedServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		defer GinkgoRecover()
		h.mu.Lock()
		defer h.mu.Unlock()
		if a := typed[gen.Alert](Must(io.ReadAll(r.Body))); strings.HasSuffix(a.Title, ": "+subject) {
			h.alerts = append(h.alerts, a)
		}
	}))
	Expect(h.Listener.Close()).To(Succeed())
	DeferCleanup(h.Close)
	return h
}

func (h *hook) started() *hook {
	h.Listener = Must(net.Listen("tcp", h.Listener.Addr().String()))
	h.Start()
	return h
}

func (h *hook) setting() string {
	return fmt.Sprintf("alerts: {endpoints: [{url: 'http://%s/hook'}]}\n", h.Listener.Addr())
}

func (h *hook) received() []gen.Alert {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.Clone(h.alerts)
}

func (h *hook) events() (events []string) {
	for _, a := range h.received() {
		events = append(events, string(a.Event))
	}
	return events
}

// A tab is a real Chromium's.
type tab struct{ context.Context }

func browse(url string) tab {
	GinkgoHelper()
	allocated, free := chromedp.NewExecAllocator(context.Background(),
		append(chromedp.DefaultExecAllocatorOptions[:], chromedp.NoSandbox, chromedp.DisableGPU)...)
	ctx, closeTab := chromedp.NewContext(allocated)
	DeferCleanup(func() {
		closeTab()
		free()
	})
	t := tab{ctx}
	t.do(chromedp.EmulateViewport(1280, 900), chromedp.Navigate(url))
	return t
}

// dashboard opens the link that serve prints.
func (s *served) dashboard() tab {
	GinkgoHelper()
	t := browse(s.url + "/#token=" + s.token)
	Eventually(t.text).WithArguments("#live").Should(Equal("Live"))
	return t
}

func (t tab) do(steps ...chromedp.Action[chromedp.Void]) {
	GinkgoHelper()
	Expect(chromedp.Do(t, steps...)).To(Succeed())
}

func (t tab) eval(script string) (string, error) {
	return chromedp.Run(t, chromedp.Evaluate[string]("String("+script+")"))
}

// text is what a person can see of the elements that a selector picks.
func (t tab) text(selector string) (string, error) {
	return t.eval(fmt.Sprintf(`[...document.querySelectorAll(%q)].filter(e => e.checkVisibility()).map(e => e.innerText).join("\n")`,
		selector))
}

// click waits, as a person must, until a button has stood still for long enough to work.
func (t tab) click(selector string) {
	GinkgoHelper()
	Eventually(t.text).WithArguments(selector).ShouldNot(BeEmpty())
	Must(t.eval(fmt.Sprintf(`document.querySelector(%q).scrollIntoView({block: "center"})`, selector)))
	if Must(t.eval(fmt.Sprintf(`document.querySelector(%q).matches(".steady")`, selector))) == "false" {
		t.do(chromedp.Click(chromedp.CSS(selector)))
		return
	}
	// The page can move between a look and the click, which is then ignored. Each button of this kind goes once it has worked.
	Eventually(func() (string, error) {
		if ready, _ := t.eval(fmt.Sprintf(`document.querySelector(%q)?.ariaDisabled`, selector)); ready == "false" {
			soon, cancel := context.WithTimeout(t, 5*time.Second)
			defer cancel()
			_ = chromedp.Do(soon, chromedp.Click(chromedp.CSS(selector))) // it may just have been rebuilt
		}
		return t.eval(fmt.Sprintf(`document.querySelector(%q) === null`, selector))
	}).Should(Equal("true"))
}
