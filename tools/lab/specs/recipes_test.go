package specs

import (
	"fmt"
	"strings"
	"syscall"

	"github.com/go-json-experiment/json"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/gen"
	. "guardian/internal/testkit"
	"guardian/tools/lab/login"
	"guardian/tools/specgen/golden"
)

// bothWays runs a table's spec on this machine, and through its own sshd.
var bothWays = []TableEntry{Entry("locally", false), Entry("over SSH", true)}

// recipeAccount is root's, on this machine or through sshd.
func recipeAccount(overSSH bool, config string) *account {
	GinkgoHelper()
	if overSSH {
		Expect(login.Prepare(member, plain)).To(Succeed())
		config += login.Settings("lab")
	}
	return newAccount(root, config+"\nneverhang: {status_timeout_ms: 20000, action_timeout_ms: 60000}\n")
}

// approveRecipe answers a request that has to be waiting, and gives what came of it.
func approveRecipe(a *account, g *guardian, asked gen.ActionResult) gen.ActionResult {
	GinkgoHelper()
	Expect(asked).To(golden.Have(`{"status": "PENDING"}`))
	_ = a.command("approve", *asked.ID).Run() // it fails for every status but DONE
	var report gen.ActionReport
	Expect(json.Unmarshal([]byte(g.text(gen.ActionStatusName, `{"id": "`+*asked.ID+`"}`)), &report)).To(Succeed())
	return report.Results[0].ActionResult
}

func refusedFor(why string) OmegaMatcher {
	return And(golden.Have(`{"status": "REFUSED"}`), golden.Say("error", why))
}

var _ = Describe("Cleaning files", Label("lab", "recipes"), func() {
	const policy = "permissions: {clean: [/srv/litter, /srv/mirror, /var/lib/docker/containers, /etc]}\n"
	left := func() []string { return lines("cd /srv/litter; find . ! -type d | sort") }
	clean := func(g *guardian, more string) gen.ActionResult {
		GinkgoHelper()
		return g.act(gen.FilesCleanName, `{"path": "/srv/litter`+more+`}`)
	}
	BeforeEach(func() {
		volume("/srv/litter", "size=4m")
		Write("/srv", Files{"treasure/old.log": "keep"})
		sh("touch -d -30days /srv/treasure/old.log")
		DeferCleanup(sh, "rm -r /srv/treasure")
	})

	DescribeTable("frees a full disk of its old files alone, and follows no link and crosses no mount", func(overSSH bool) {
		sh(`cd /srv/litter; mkdir -p deep/er bound .ssh; mkfifo pipe; ln -s /srv/treasure link; mount --bind /srv/treasure bound
			for name in "it's a
file" ./-rf deep/er/old held .ssh/key; do echo x >"$name"; done; echo x >fresh; cat /dev/zero >big 2>&- || true
			find . -xdev ! -name fresh ! -name bound -exec touch -h -d -9days {} +`)
		service("litter-holder", "ExecStart=/bin/sh -c 'exec sleep 600 </srv/litter/held'")
		a := recipeAccount(overSSH, policy)
		g := a.connect()
		asked := clean(g, `"`)
		Expect(asked).To(And(golden.Say("state", "4 files, 4.0 MB"), golden.Say("state", "because they are open: 1")))
		Expect("/srv/litter/big").To(BeAnExistingFile())
		sh("touch /srv/litter/later")
		Expect(approveRecipe(a, g, asked)).To(And(golden.Have(`{"status": "DONE", "action": "cleaned"}`), golden.Say("state", "4 files")))
		Expect(left()).To(Equal([]string{"./.ssh/key", "./bound/old.log", "./fresh", "./held", "./later", "./link", "./pipe"}))
		sh("head -c 3M /dev/zero >/srv/litter/room")
	}, bothWays)

	DescribeTable("truncates a log that is open and has grown since the request", func(overSSH bool) {
		sh("head -c 3M /dev/zero >/srv/litter/app.log")
		service("litter-writer", "ExecStart=/bin/sh -c 'exec sleep 600 >>/srv/litter/app.log'")
		a := recipeAccount(overSSH, policy)
		g := a.connect()
		Expect(clean(g, `/app.log"`)).To(refusedFor("can be truncated"))
		asked, inode := clean(g, `/app.log", "truncate": true`), sh("echo more >>/srv/litter/app.log; stat -c %i /srv/litter/app.log")
		Expect(approveRecipe(a, g, asked)).To(golden.Have(`{"status": "DONE", "action": "truncated"}`))
		Expect(sh("stat -c '%i %s' /srv/litter/app.log")).To(Equal(inode + " 0"))
	}, bothWays)

	It("works when the full disk is the one that holds its own audit log", func() {
		volume("/srv/litter/shared", "size=16m")
		a := recipeAccount(false, policy)
		a.variables = []string{"XDG_STATE_HOME=/srv/litter/shared/state"}
		g := a.connect()
		Eventually(sh).WithArguments("du -sm /srv/litter/shared | cut -f1").Should(MatchRegexp(`^[5-9]$`), "its reserve")
		sh("cat /dev/zero >/srv/litter/shared/app.log 2>&- || true")
		Expect(clean(g, `/shared/state/guardian/guardian.db-wal"`)).To(refusedFor("own files"))
		asked := clean(g, `/shared/app.log", "truncate": true`)
		Expect(approveRecipe(a, g, asked)).To(golden.Have(`{"status": "DONE", "verified": {"finding": "gone"}}`))
	})

	It("truncates a container's log, and nothing else of the runtime's", func() {
		container("chatter", "", "seq 1000; sleep 600")
		log, a := inspect("chatter", "LogPath")(), recipeAccount(false, policy)
		Eventually(sh).WithArguments("docker logs chatter").Should(HaveSuffix("1000"))
		g := a.connect()
		other := inspect("chatter", "ResolvConfPath")()
		Expect(g.act(gen.FilesCleanName, `{"path": "`+log+`"}`)).To(refusedFor("system path"))
		Expect(g.act(gen.FilesCleanName, `{"path": "`+other+`", "truncate": true}`)).To(refusedFor("system path"))
		Expect(approveRecipe(a, g, g.act(gen.FilesCleanName, `{"path": "`+log+`", "truncate": true}`)).Success).To(BeTrue())
		Expect(sh("docker logs chatter")).To(BeEmpty())
	})

	DescribeTable("changes nothing when something is swapped between request and approval", func(overSSH bool) {
		a := recipeAccount(overSSH, policy)
		g := a.connect()
		for _, swap := range []struct{ arguments, script string }{
			{`/logs"`, "mv logs moved; ln -s /srv/treasure logs"},
			{`/logs"`, "cp -p logs/old.log copy; mv copy logs/old.log"},
			{`/logs"`, "cp -p logs/old.log logs/unlisted"},
			{`/logs/old.log", "truncate": true`, "ln -sf /srv/treasure/old.log logs/old.log"},
			{`/logs/old.log", "truncate": true`, "ln logs/old.log twin"},
		} {
			sh("cd /srv/litter; rm -rf ./*; cp -a /srv/treasure logs")
			asked := clean(g, swap.arguments)
			sh("cd /srv/litter; " + swap.script)
			Expect(approveRecipe(a, g, asked).Status).To(Equal(gen.ActionStatusRefused), swap.script)
			Expect(sh("cat /srv/litter/logs/old.log /srv/treasure/old.log")).To(Equal("keepkeep"), swap.script)
		}
	}, bothWays)

	It("refuses what is outside its bounds, or beyond this user, before anyone is asked", func() {
		sh(`mkdir -p /srv/mirror /var/backups/mirrored; mount --bind /var/backups/mirrored /srv/mirror
			cd /srv/litter; echo x >shop.db; touch -d -9days shop.db; ln -s /srv/treasure link; mkdir new; touch new/a; chmod 755 .`)
		DeferCleanup(sh, "umount /srv/mirror; rmdir /srv/mirror /var/backups/mirrored")
		g := recipeAccount(false, policy).connect()
		for arguments, why := range map[string]string{
			`/../treasure"`: "absolute path", `/link"`: "symbolic link", `/link/old.log"`: "symbolic link", `/absent"`: "no such file",
			`/shop.db", "truncate": true`: "only a log", `", "truncate": true`: "regular file", `/new"`: "shorter olderThan",
		} {
			Expect(strings.ToLower(*clean(g, arguments).Error)).To(ContainSubstring(strings.ToLower(why)), arguments)
		}
		outside := map[string]string{"/srv/treasure": "permissions.clean", "/etc/nginx": "system path", "/srv/mirror": "system path"}
		for name, why := range outside {
			Expect(g.act(gen.FilesCleanName, `{"path": "`+name+`"}`)).To(refusedFor(why), name)
		}
		Expect(clean(newAccount(plain, policy).connect(), `"`)).To(refusedFor("does not let this user"))
	})

	It("fails, and says which, when a listed file cannot be deleted", func() {
		sh("cd /srv/litter; echo x >roots; touch -d -9days roots; chmod 1777 .")
		a := newAccount(plain, policy)
		g := a.connect()
		Expect(approveRecipe(a, g, clean(g, `"`))).To(And(golden.Have(`{"status": "FAILED"}`), golden.Say("error", "1 file could not")))
	})
})

var _ = Describe("Rolling a unit back", Label("lab", "recipes"), func() {
	const policy, target = "permissions: {rollback: ask, settle: 0.3s}\n", `{"target": "boutique"}`
	release := func(name, script string) {
		Write("/srv/boutique/releases/"+name, Files{"run": "#!/bin/sh\n" + script + "\n"})
		sh("chmod +x /srv/boutique/releases/" + name + "/run")
	}
	link := func() string { return sh("readlink /srv/boutique/current") }
	runsFrom := func(unit string) string { return sh("basename $(readlink /proc/" + show(unit, "MainPID") + "/cwd)") }
	const settings = "WorkingDirectory=/srv/boutique/current\nExecStart=/srv/boutique/current/run\n[Unit]\nStartLimitIntervalSec=0"
	BeforeEach(func() {
		for _, name := range []string{"10", "9", "8"} { // so their times say the opposite of their names
			release(name, "exec sleep 600")
		}
		sh("cd /srv/boutique; ln -s releases/10 current; chown -h plain current")
		DeferCleanup(sh, "rm -r /srv/boutique")
		service("boutique", settings)
	})

	DescribeTable("switches the link, restarts all that runs from it, and is undone", func(overSSH bool) {
		service("boutique-worker", settings)
		a := recipeAccount(overSSH, policy)
		g := a.connect()
		asked := g.act(gen.ReleaseRollbackName, target)
		Expect(a.run("pending")).To(And(ContainSubstring("releases/9"), ContainSubstring("boutique-worker"), ContainSubstring("not rolled back")))
		Expect(approveRecipe(a, g, asked)).To(golden.Have(`{"status": "DONE", "action": "rolled back"}`))
		Expect([]string{link(), runsFrom("boutique"), runsFrom("boutique-worker")}).To(Equal([]string{"releases/9", "9", "9"}))
		Expect(sh("ls -A /srv/boutique | xargs; stat -c %U /srv/boutique/current")).To(Equal("current releases\nplain"))

		Expect(approveRecipe(a, g, g.act("action_undo", `{"id": "`+*asked.ID+`"}`)).Success).To(BeTrue())
		Expect([]string{link(), runsFrom("boutique")}).To(Equal([]string{"releases/10", "10"}))
	}, bothWays)

	It("puts the link back when the release before does not start", func() {
		release("9", "exit 1")
		a := recipeAccount(false, policy)
		g := a.connect()
		Expect(approveRecipe(a, g, g.act(gen.ReleaseRollbackName, target)).Status).To(Equal(gen.ActionStatusFailed))
		Expect([]string{link(), runsFrom("boutique")}).To(Equal([]string{"releases/10", "10"}))
	})

	It("is bound to the exact releases", func() {
		a := recipeAccount(false, policy)
		g := a.connect()
		for _, swap := range []string{"ln -sfn releases/8 current", "mv releases/9 gone", "mv releases/9 gone; cp -a gone releases/9"} {
			asked := g.act(gen.ReleaseRollbackName, target)
			before := sh("cd /srv/boutique; " + swap + "; readlink current")
			Expect(approveRecipe(a, g, asked).Status).To(Equal(gen.ActionStatusRefused), swap)
			Expect(link()).To(Equal(before))
			sh("cd /srv/boutique; ln -sfn releases/10 current; if [ -e gone ]; then rm -rf releases/9; mv gone releases/9; fi")
		}
	})

	It("refuses what it cannot do before anyone is asked", func() {
		g := recipeAccount(false, policy).connect()
		Expect(g.act(gen.ReleaseRollbackName, `{"target": "nginx"}`)).To(refusedFor("link named current"))
		Expect(g.act(gen.ReleaseRollbackName, `{"target": "nobody-knows"}`)).To(refusedFor("no such container"))
		Expect(newAccount(plain, policy).connect().act(gen.ReleaseRollbackName, target)).To(refusedFor("does not let this user"))
		sh("cd /srv/boutique; ln -s 10 releases/latest; ln -sfn releases/latest current")
		Expect(g.act(gen.ReleaseRollbackName, `{"target": "boutique", "dry_run": true}`)).To(golden.Say("state", "latest to releases/9"))
		sh("cd /srv/boutique/releases; mv 9/run 9/half")
		Expect(g.act(gen.ReleaseRollbackName, target)).To(refusedFor("lacks the unit's program"))
		sh("cd /srv/boutique/releases; rm -r 8 9; ln -s /etc 9")
		Expect(g.act(gen.ReleaseRollbackName, target)).To(refusedFor("no release before"))
	})
})

var _ = Describe("Rolling a container back", Label("lab", "recipes"), func() {
	const policy, target = "permissions: {rollback: true, settle: 0.5s}\n", `{"target": "kiosk"}`
	// Each release has a command and a variable of its own.
	build := func(tag, version, command string) {
		sh(fmt.Sprintf(`id=$(docker create busybox true)
			docker commit -c 'ENV VERSION=%s' -c 'CMD %s' $id %s; docker rm $id`, version, command, tag))
		DeferCleanup(sh, "docker rmi -f "+sh("docker inspect -f {{.Id}} "+tag)+" || true") // a spec may have removed it
	}
	deploy := func(image, flags string) {
		sh("docker rm -f kiosk 2>&1; docker run -d --name kiosk --stop-timeout 0 " + flags + " " + image)
	}
	names := func() string { return sh("docker ps -a -f name=kiosk --format '{{.Names}} {{.State}}'") }

	DescribeTable("keeps its settings, volumes, networks and labels, and is undone", func(overSSH bool) {
		build("kiosk", "1", `["httpd", "-fh", "/data", "-r", "one"]`)
		sh("docker network create --subnet 10.77.0.0/24 kiosk-front; docker network create kiosk-back")
		DeferCleanup(sh, "docker network rm kiosk-front kiosk-back")
		const flags = `--network kiosk-front --ip 10.77.0.9 --network-alias till -p 127.0.0.1:8471:80 -v /data -v /srv:/srv:ro -e OWN=mine
			--restart unless-stopped --pids-limit 50 -l com.docker.compose.project=mall -l com.docker.compose.service=kiosk`
		deploy("kiosk", "--network none")
		build("kiosk", "2", `["httpd", "-fh", "/data", "-r", "two"]`) // the tag moves, as latest does
		deploy("kiosk", strings.Join(strings.Fields(flags), " "))
		DeferCleanup(sh, "docker rm -fv kiosk")
		sh("docker network connect --alias counter kiosk-back kiosk; docker exec kiosk sh -c 'echo sold >/data/index.html'")
		kept := func() string {
			return sh(`docker inspect kiosk | jq -c '.[0] | [(.HostConfig | del(.Binds, .Mounts, .Links, .OomKillDisable)),
				(.Mounts | map(.Source) | sort), .Config.Labels["com.docker.compose.service"],
				(.Id[:12] as $id | .NetworkSettings.Networks | map_values([.IPAMConfig, .Aliases - [$id]]))]'`)
		}
		inside := func() string {
			return sh(`docker exec kiosk sh -c 'echo $VERSION $OWN $(cat /data/index.html) $(xargs -0 </proc/1/cmdline)'`)
		}
		before, a := kept(), recipeAccount(overSSH, policy)
		g := a.connect()

		done := g.act(gen.ReleaseRollbackName, target)
		Expect(done).To(golden.Have(`{"status": "DONE"}`))
		Expect([]string{inside(), kept(), names()}).To(Equal([]string{"1 mine sold httpd -fh /data -r one", before, "kiosk running"}))

		Expect(g.act("action_undo", `{"id": "`+*done.ID+`"}`)).To(golden.Have(`{"status": "DONE"}`))
		Expect([]string{inside(), kept(), inspect("kiosk", "Config.Image")()}).
			To(Equal([]string{"2 mine sold httpd -fh /data -r two", before, "kiosk"}))
	}, bothWays)

	It("puts the old one back when the previous image does not run, and refuses when that image is gone", func() {
		build("kiosk:1", "1", `["false"]`)
		build("kiosk:2", "2", `["sleep", "600"]`)
		deploy("kiosk:1", "--network none")
		deploy("kiosk:2", "--network none")
		DeferCleanup(sh, "docker rm -f kiosk")
		id, g := inspect("kiosk", "Id")(), recipeAccount(false, policy).connect()
		Expect(g.act(gen.ReleaseRollbackName, target)).To(And(golden.Have(`{"status": "FAILED"}`), golden.Say("error", "put back")))
		Expect([]string{inspect("kiosk", "Id")(), names()}).To(Equal([]string{id, "kiosk running"}))

		sh("docker tag kiosk:1 kiosk:spare; docker rmi kiosk:1 kiosk:spare")
		Expect(g.act(gen.ReleaseRollbackName, target)).To(refusedFor("no longer on this host"))
	})

	It("goes by serve's record once Docker has forgotten the deploy, and otherwise does not guess", func() {
		build("kiosk:1", "1", `["sleep", "600"]`)
		build("kiosk:2", "2", `["sleep", "600"]`)
		a := recipeAccount(false, policy+"watch: {interval: 1s, triage: 1s}\n")
		watching := serve(a)
		DeferCleanup(sh, "docker rm -f kiosk")
		for _, image := range []string{"kiosk:1", "kiosk:2"} {
			deploy(image, "--network none")
			Eventually(sh, "90s").WithArguments("sqlite3 " + a.home + "/.local/state/guardian/guardian.db 'select text from copies' || true").
				Should(ContainSubstring(image))
		}
		watching.stop(syscall.SIGTERM)
		sh(`curl -fs --unix-socket /run/docker.sock -X POST 'http://docker/images/kiosk:2/tag?repo=kiosk&tag=2&count=[1-260]'`)
		const dryRun = `{"target": "kiosk", "dry_run": true}`
		Expect(recipeAccount(false, policy).connect().act(gen.ReleaseRollbackName, dryRun)).To(golden.Say("error", "not known"))
		Expect(a.connect().act(gen.ReleaseRollbackName, dryRun)).To(golden.Say("state", "to kiosk:1"))
	})
})

var _ = Describe("Starting containers", Label("lab", "recipes"), Ordered, ContinueOnFailure, func() {
	const policy = "permissions: {docker_restart: true, settle: 0.3s, rules: [{containers: [%s], decision: deny}]}\n"
	states := func() string {
		return sh("docker ps -a -f name=bazaar --format '{{.Names}} {{.State}}' | sort | xargs")
	}
	BeforeAll(func() {
		// The web service needs the database to be ready, which takes that a moment.
		Write("/srv/bazaar", Files{"docker-compose.yml": `
x-all: &all {image: busybox, network_mode: none, stop_grace_period: 0s, volumes: [/srv/bazaar:/shared]}
services:
  a-web:
    <<: *all
    command: sh -c 'test -e /shared/ready && exec sleep 600'
    depends_on: {z-db: {condition: service_healthy}, migrate: {condition: service_completed_successfully}}
  migrate: {<<: *all, command: sh -c 'echo ran >>/shared/migrations'}
  z-db:
    <<: *all
    command: sh -c 'test ! -e /shared/broken && sleep 0.5 && touch /shared/ready && exec sleep 600'
    healthcheck: {test: test -e /shared/ready, interval: 300ms, retries: 100}
`})
		sh("cd /srv/bazaar; docker-compose up -d 2>&1")
		DeferCleanup(sh, "docker rm -f bazaar_a-web_1 bazaar_z-db_1 bazaar_migrate_1; rm -r /srv/bazaar")
	})
	BeforeEach(func() { sh("docker stop -t 0 bazaar_a-web_1 bazaar_z-db_1; rm -f /srv/bazaar/{ready,broken}") })

	DescribeTable("brings a project up in dependency order, and runs no finished job again", func(overSSH bool) {
		result := recipeAccount(overSSH, fmt.Sprintf(policy, "other")).connect().act(gen.DockerStartName, `{"containers": "bazaar"}`)
		Expect(result).To(golden.Have(`{"status": "DONE", "action": "started"}`))
		Expect(states()).To(Equal("bazaar_a-web_1 running bazaar_migrate_1 exited bazaar_z-db_1 running"))
		Expect(Read("/srv/bazaar/migrations")).To(Equal("ran\n"))
	}, bothWays)

	It("judges a dependency too, and starts nothing after one that fails", func() {
		const web = `{"containers": "bazaar_a-web_1"}`
		Expect(recipeAccount(false, fmt.Sprintf(policy, "'*z-db*'")).connect().act(gen.DockerStartName, web)).To(refusedFor("bazaar_z-db_1"))
		started := sh("touch /srv/bazaar/broken; docker inspect -f {{.State.StartedAt}} bazaar_a-web_1")
		result := recipeAccount(false, fmt.Sprintf(policy, "other")).connect().act(gen.DockerStartName, web)
		Expect(result).To(And(golden.Have(`{"status": "FAILED"}`), golden.Say("error", "bazaar_z-db_1")))
		Expect(inspect("bazaar_a-web_1", "State.StartedAt")()).To(Equal(started))
	})

	It("unpauses a container without restarting it", func() {
		container("dozer", "", "sleep 600")
		pid := sh("docker pause dozer >&2; docker inspect -f {{.State.Pid}} dozer")
		g := recipeAccount(false, fmt.Sprintf(policy, "other")).connect()
		Expect(g.act(gen.DockerStartName, `{"containers": ["dozer"]}`).Success).To(BeTrue())
		Expect([]string{inspect("dozer", "State.Status")(), inspect("dozer", "State.Pid")()}).To(Equal([]string{"running", pid}))
		Expect(g.act(gen.DockerStartName, `{"containers": "../absent"}`).Rule).To(Equal("resolve"))
	})
})

var _ = Describe("A named command", Label("lab", "recipes"), func() {
	run := func(g *guardian, name string) gen.ActionResult {
		GinkgoHelper()
		return g.act(gen.ExecuteEnvironmentFixName, `{"action": "`+name+`"}`)
	}

	DescribeTable("runs as its user with its exact words, hides secrets, and is ended at its timeout", func(overSSH bool) {
		g := recipeAccount(overSSH, `
fixes:
  - {name: who, description: Names the user., user: plain, command: [/usr/bin/id, -un]}
  - {name: echo, description: Echoes., user: root, command: [/bin/echo, '$HOME; * $(id)', --password=plain-words]}
  - {name: fail, description: Fails., user: root, command: [/bin/ls, /absent]}
  - {name: hang, description: Hangs., user: root, timeout: 1s, command: [/bin/sh, -c, 'sleep 7771 & sleep 7771']}
  - {name: missing, description: Is not there., user: root, command: [/usr/bin/absent]}
  - {name: stranger, description: Has no user., user: nobody-knows, command: [/bin/true]}
`).connect()
		Expect(run(g, "who")).To(golden.Have(`{"status": "DONE", "output": "plain"}`))
		Expect(run(g, "echo")).To(golden.Have(`{"status": "DONE", "output": "$HOME; * $(id) --password=[REDACTED]"}`))
		Expect(run(g, "fail")).To(And(golden.Have(`{"status": "FAILED"}`), golden.Say("error", "code 2"), golden.Say("output", "No such file")))
		Expect(run(g, "hang")).To(And(golden.Have(`{"status": "FAILED"}`), golden.Say("error", "timeout of 1s")))
		Eventually(sh).WithArguments("pgrep -cfx 'sleep 7771' || true").Should(Equal("0"))
		Expect(run(g, "missing")).To(refusedFor("/usr/bin/absent"))
		Expect(run(g, "stranger")).To(refusedFor("no user"))
	}, bothWays)

	It("is bound to the words that were approved, and refused if its user is out of reach", func() {
		const fix = "fixes: [{name: mark, description: Marks., user: root, decision: ask, command: [/usr/bin/touch, /tmp/%s]}]\n"
		a := newAccount(root, fmt.Sprintf(fix, "shown-mark"))
		g := a.connect()
		asked := run(g, "mark")
		Expect(a.run("pending")).To(And(ContainSubstring("/usr/bin/touch /tmp/shown-mark"), ContainSubstring("Marks.")))
		a.configure(fmt.Sprintf(fix, "other-mark"))
		Expect(approveRecipe(a, g, asked).Status).To(Equal(gen.ActionStatusRefused))
		Expect(run(newAccount(plain, fmt.Sprintf(fix, "shown-mark")).connect(), "mark")).To(refusedFor("takes root"))
		Expect(sh("find /tmp -maxdepth 1 -name '*-mark'")).To(BeEmpty())
	})

	It("may outlast action_timeout_ms", func() {
		g := newAccount(root, `
neverhang: {action_timeout_ms: 2500}
fixes: [{name: slow, description: Takes long., user: root, command: [/bin/sleep, "3"]}]`).connect()
		Expect(run(g, "slow")).To(golden.Have(`{"state": "exit code 0"}`))
	})

	It("is offered by triage for the kinds that it mends", func() {
		service("wilted", "ExecStart=/bin/false")
		waitForFailure("wilted")
		g := newAccount(root, `
fixes:
  - {name: other, description: Mends another., user: root, command: [/bin/true], mends: [{kind: UNIT_FAILED, subject: fresh}]}
  - {name: water, description: Mends it., user: root, command: [/bin/true], mends: [{kind: UNIT_FAILED, subject: wilt*}]}
`).connect()
		Expect(g.call(gen.HostTriageName, `{}`)).To(golden.Have(`{"findings": [{"fix": {"arguments": {"action": "water"}}}]}`))
	})
})
