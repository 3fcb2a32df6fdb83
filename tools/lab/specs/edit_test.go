package specs

import (
	"fmt"
	"os"
	"strings"

	"github.com/go-json-experiment/json"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/gen"
	. "guardian/internal/testkit"
	"guardian/tools/lab/login"
	"guardian/tools/specgen/golden"
)

const (
	editedFile = "/etc/nginx/sites-available/edited"
	editedLink = "/etc/nginx/sites-enabled/edited"
	// editedSite is saved as Windows would, and has a secret. Its application listens on 8711.
	editedSite = "server {\r\n  listen 80;\r\n  server_name edited.example;\r\n  location / {\r\n" +
		"    proxy_set_header Authorization \"Bearer kq83hd72hfk29dj4\";\r\n    proxy_pass http://127.0.0.1:%d;\r\n  }\r\n}\r\n"
	editPolicy = "neverhang: {status_timeout_ms: 20000, query_timeout_ms: 40000}\n" +
		"permissions: {edit: [/etc/nginx/sites-*, /srv/edited], settle: 0.3s, rate_limit: {same: 100}}\n"
)

// An editor asks for edits and approves them.
type editor struct {
	*account
	*guardian
}

func newEditor(user, more string) editor {
	a := newAccount(user, editPolicy+more)
	return editor{a, a.connect()}
}

func (e editor) ask(path, old, piece string) gen.ActionResult {
	GinkgoHelper()
	return e.act(gen.ConfigEditName, string(Must(json.Marshal(map[string]string{"path": path, "old": old, "new": piece}))))
}

// approve gives what became of a request.
func (e editor) approve(pending gen.ActionResult) gen.ActionResult {
	GinkgoHelper()
	Expect(pending).To(golden.Have(`{"status": "PENDING"}`))
	_ = e.account.command("approve", *pending.ID).Run() // it fails unless the action is done
	return e.statusOf(pending)
}

func (e editor) statusOf(asked gen.ActionResult) gen.ActionResult {
	GinkgoHelper()
	return golden.Given[gen.ActionReport](e.text(gen.ActionStatusName, `{"id": "`+*asked.ID+`"}`)).Results[0].ActionResult
}

func (e editor) undo(done gen.ActionResult) gen.ActionResult {
	GinkgoHelper()
	return e.act(gen.ActionUndoName, `{"id": "`+*done.ID+`"}`)
}

func editedAnswer() string {
	return sh(`curl -s -o /dev/null -w '%{http_code}' -H 'Host: edited.example' 127.0.0.1 || true`)
}

// pointEditedSite has nginx pass the site to a port.
func pointEditedSite(port int, answer string) {
	GinkgoHelper()
	sh("rm -f " + editedFile)
	Write("/", Files{editedFile: fmt.Sprintf(editedSite, port)})
	sh("chown www-data:adm " + editedFile + "; chmod 664 " + editedFile + "; systemctl reset-failed nginx; systemctl reload-or-restart nginx")
	Eventually(editedAnswer).Should(Equal(answer))
}

var _ = Describe("Editing a config", Label("lab"), Ordered, ContinueOnFailure, func() {
	const wrong, right = "127.0.0.1:8712", "127.0.0.1:8711"
	broken, mended := fmt.Sprintf(editedSite, 8712), fmt.Sprintf(editedSite, 8711)
	BeforeAll(func() {
		Expect(login.Prepare(member, plain)).To(Succeed())
		Write("/srv/edited", Files{"www/index.html": "<h1>Edited</h1>"})
		service("edited-app", "ExecStart=/bin/busybox httpd -f -p "+right+" -h /srv/edited/www")
		sh("ln -s " + editedFile + " " + editedLink)
		DeferCleanup(sh, "rm -rf /srv/edited "+editedFile+" "+editedLink+"; systemctl reset-failed nginx; systemctl restart nginx")
	})
	BeforeEach(func() { pointEditedSite(8712, "502") })

	DescribeTable("mends a wrong port, refuses a broken edit, and undoes the first",
		func(settings string) {
			e, identity := newEditor(root, settings), "stat -c '%i %U:%G %a %h' "+editedFile
			was := sh(identity)
			asked := e.ask(editedLink, wrong, right)
			Expect(*asked.Preview).To(And(ContainSubstring("-    proxy_pass http://"+wrong+";\n+    proxy_pass"), ContainSubstring("[REDACTED]")))
			Expect(asked).To(golden.Have(
				`{"touches": [{"verb": "edit", "name": "` + editedFile + `"}, {"verb": "reload", "name": "nginx.service"}]}`))
			Expect(Read(editedFile)).To(Equal(broken))
			Expect(e.approve(asked)).To(And(golden.Have(`{"status": "DONE"}`), golden.Say("state", "nginx accepts it")))
			Expect([]string{Read(editedFile), editedAnswer(), sh(identity), sh("readlink " + editedLink)}).To(
				Equal([]string{mended, "200", was, editedFile}))

			By("putting the file back when nginx rejects it")
			Expect(e.approve(e.ask(editedFile, "listen 80", "lissen 80"))).To(And(
				golden.Have(`{"status": "FAILED"}`), golden.Say("error", "put back"), golden.Say("error", `unknown directive "lissen"`)))
			Expect([]string{Read(editedFile), editedAnswer()}).To(Equal([]string{mended, "200"}))

			By("undoing an edit, once")
			second := e.approve(e.ask(editedFile, "listen 80;", "listen 80;\n  gzip off;"))
			Expect(Read(editedFile)).To(ContainSubstring("80;\r\n  gzip off;\r\n"))
			Expect(e.undo(asked)).To(And(golden.Have(`{"status": "REFUSED"}`), golden.Say("error", "changed since that edit")))
			Expect(e.approve(e.undo(second))).To(golden.Have(`{"status": "DONE"}`))
			Expect(Read(editedFile)).To(Equal(mended))
			Expect(e.undo(second)).To(golden.Say("error", "nothing to undo"))

			By("keeping the secret out of the audit log, even if a caller has it")
			secret := `Authorization "Bearer kq83hd72hfk29dj4"`
			Expect(e.ask(editedFile, secret, "X y")).To(golden.Say("error", "not in the file"))
			Expect(e.ask(editedFile, "listen 80;", "proxy_set_header "+secret+";")).To(golden.Say("error", "looks like a secret"))
			Expect(e.run("audit", "--json")).NotTo(ContainSubstring("kq83hd72"))
			Expect(sh("ls -A /etc/nginx/sites-available")).NotTo(ContainSubstring(".guardian"))
		},
		Entry("as root", ""),
		Entry("over SSH", login.Settings("lab")),
	)

	It("takes back an edit that passes the test and breaks the site", func() {
		pointEditedSite(8711, "200")
		e := newEditor(root, "")
		Expect(e.approve(e.ask(editedFile, right, wrong))).To(And(golden.Have(`{"status": "FAILED"}`), golden.Say("error", "taken back")))
		Expect(Read(editedFile)).To(Equal(mended))
		Eventually(editedAnswer).Should(Equal("200"))
	})

	It("starts a program that is down for its config", func() {
		Write("/", Files{editedFile: strings.Replace(mended, "listen", "lissen", 1)})
		sh("! systemctl restart nginx")
		e := newEditor(root, "")
		asked := e.ask(editedLink, "lissen", "listen")
		Expect(asked.Warnings).To(ContainElement(ContainSubstring("fails its test now")))
		Expect(e.approve(asked)).To(And(golden.Have(`{"status": "DONE"}`), golden.Say("state", "nginx.service was started")))
		Expect(editedAnswer()).To(Equal("200"))
	})

	It("brings back a program without a test that the edit has brought down", func() {
		Write("/srv/edited", Files{"redis.conf": "port 8713\nbind 127.0.0.1\nsave \"\"\n"})
		service("edited-redis", "ExecStart=/usr/bin/redis-server /srv/edited/redis.conf\nRestart=always")
		e := newEditor(root, "")
		e.configure(strings.Replace(editPolicy, "0.3s", "2s", 1))
		Expect(e.approve(e.ask("/srv/edited/redis.conf", "bind", "bond"))).To(golden.Say("error", "taken back"))
		Eventually(sh).WithArguments("redis-cli -p 8713 ping || true").Should(Equal("PONG"))
	})

	It("tests and changes a file that a container mounts by itself", func() {
		const file = "/srv/edited/boxed.conf"
		Write("/", Files{file: "pid /tmp/pid; error_log stderr; events {} http { access_log off; server { listen 80; return 200 one; } }\n"})
		sh(`docker run -d --name edited-box --stop-timeout 1 -p 127.0.0.1:8714:80 -v /usr:/usr:ro -v ` + file + `:/boxed.conf:ro \
			--tmpfs /var/lib/nginx debian nginx -c /boxed.conf -g 'daemon off;'`)
		DeferCleanup(sh, "docker rm -f edited-box")
		page := func() string { return sh("curl -s 127.0.0.1:8714 || true") }
		Eventually(page).Should(Equal("one"))
		e := newEditor(root, "")
		Expect(e.approve(e.ask(file, "return", "retorn"))).To(golden.Say("error", `unknown directive "retorn"`))
		Expect(e.approve(e.ask(file, "one", "two"))).To(golden.Have(`{"status": "DONE"}`))
		Expect(page()).To(Equal("two"))
		Expect(sh("echo '# by hand' >>" + file + "; docker exec edited-box cat /boxed.conf")).To(HaveSuffix("# by hand"))
	})

	It("refuses an approval after the file was swapped", func() {
		const decoy = "/etc/edited-decoy"
		DeferCleanup(sh, "rm -f "+decoy)
		e := newEditor(root, "")
		for _, swap := range []string{"echo '# more' >>$file", "ln -sf $decoy $file", "ln -f $decoy $file"} {
			Write("/", Files{decoy: broken})
			asked := e.ask(editedFile, wrong, right)
			sh("file=" + editedFile + " decoy=" + decoy + "; " + swap)
			Expect(e.approve(asked)).To(golden.Have(`{"status": "REFUSED"}`), swap)
			Expect(Read(editedFile)+Read(decoy)).NotTo(ContainSubstring(right), swap)
			pointEditedSite(8712, "502")
		}
	})

	It("refuses what is not its to edit, and a user without the rights", func() {
		Write("/srv/edited", Files{".env": "PORT=1\n"})
		sh("ln -s /etc/hostname /srv/edited/host.conf")
		e := newEditor(root, "")
		for path, why := range map[string]string{
			"/etc/nginx/nginx.conf": "permissions.edit does not cover it", "/srv/edited/host.conf": "a link to /etc/hostname",
			"/srv/edited/.env": "never edited", "/srv/edited/none.conf": "no such file",
		} {
			Expect(e.ask(path, "e", "x")).To(And(golden.Have(`{"status": "REFUSED"}`), golden.Say("error", why)))
		}
		Expect(newEditor(plain, "").ask(editedFile, wrong, right)).To(golden.Say("error", "root or the file's owner"))
	})

	It("lets an account edit its own file over SSH, and says that nothing reads it", func() {
		const file = "/srv/edited/own/app.conf"
		Write("/", Files{file: "\ufeffworkers 1\n"})
		sh("chown -R plain: /srv/edited/own")
		e := newEditor(root, login.Settings("lab-"+plain))
		asked := e.ask(file, "workers 1", "workers 2")
		Expect(asked.Warnings).To(ContainElement(ContainSubstring("No program is known")))
		Expect(e.approve(asked)).To(golden.Have(`{"status": "DONE"}`))
		Expect(Read(file)).To(Equal("\ufeffworkers 2\n"))
	})

	// Each program that the write runs has a stand-in here, which counts the steps. At the chosen one it does half its work, if it
	// writes, and kills Guardian and the script. nginx's test and its reload are steps too.
	const killer = `#!/bin/bash
program=${0##*/}
if [ -e /run/edited/pid ] && { [[ $PWD = */.guardian-edit.* ]] || ! cmp -s /run/edited/old ` + editedFile + `; }; then
  echo $program >>/run/edited/steps
  if [ $(wc -l </run/edited/steps) = $(cat /run/edited/step) ]; then
    [ $program != base64 ] || /usr/bin/base64 "$@" | head -c 40
    kill -9 $(cat /run/edited/pid) $([[ $PWD != */.guardian-edit.* ]] || echo ${PWD##*.})
    [ $program = true ]; exit
  fi
fi
exec /usr/bin/$program "$@"
`

	It("leaves the old file or the new, and says which, wherever it is killed", func() {
		const standIns, dropIn = "/usr/local/sbin/{ln,cp,base64,mv,rm,timeout,true}", "/etc/systemd/system/nginx.service.d/edited.conf"
		Write("/", Files{"run/edited/killer": killer, "run/edited/old": broken, dropIn: "[Service]\nExecReload=/usr/local/sbin/true\n"})
		sh("for name in " + standIns + "; do install /run/edited/killer $name; done; systemctl daemon-reload")
		DeferCleanup(sh, "/usr/bin/rm -r /run/edited "+standIns+" "+dropIn+"; systemctl daemon-reload")
		e := newEditor(root, "")
		var left []string
		for step := 1; ; step++ {
			Write("/run/edited", Files{"step": fmt.Sprint(step), "steps": ""})
			asked := e.ask(editedFile, wrong, right)
			approve := e.account.command("approve", *asked.ID)
			approve.Args = append([]string{"sh", "-c", `echo $$ >/run/edited/pid; exec "$@"`, "sh"}, approve.Args...)
			approve.Path = "/bin/sh"
			err := approve.Run()
			Expect(os.Remove("/run/edited/pid")).To(Succeed())
			if err == nil {
				break
			}
			Expect(err).To(MatchError("signal: killed"))
			content := map[string]string{broken: "old", mended: "new"}[Read(editedFile)]
			Expect(content).NotTo(BeEmpty(), Read(editedFile))
			Expect(e.statusOf(asked).Status).To(Equal(gen.ActionStatusUnknown))
			trail := e.audit("--id", *asked.ID)
			Expect(*trail[len(trail)-1].Outcomes[0].State).To(ContainSubstring(content + " content"))
			Expect(sh("ls -A /etc/nginx/sites-available; stat -c '%U:%G %a %h' " + editedFile)).To(And(
				Not(ContainSubstring(".guardian")), HaveSuffix("www-data:adm 664 1")))
			left = append(left, sh("tail -n1 /run/edited/steps")+":"+content)
			Write("/", Files{editedFile: broken})
		}
		Expect(strings.Join(left, " ")).To(Equal("ln:old cp:old base64:old mv:old base64:new mv:new rm:new timeout:new true:new"))
	})
})
