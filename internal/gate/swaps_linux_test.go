package gate_test

import (
	"context"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"pgregory.net/rapid"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/gen"
	"guardian/internal/config"
	"guardian/internal/gate"
	"guardian/internal/pick"
	. "guardian/internal/testkit"
	"guardian/internal/toolset"
	"guardian/tools/specgen/golden"
)

// A yard is real files behind a real gate. The policy covers in/, and out/ has a twin of each file, with the same content and age.
type yard struct {
	root string
	gate *gate.Gate
}

const yardPolicy = `procfs: proc
sysfs: sys
triage: {probe: false}
fixes: [{name: tidy, directory: srv/in/app, decision: ask}]
`

// newYard sends no probe, and reaches neither this machine's systemd nor its Docker.
func newYard() yard {
	const mounts = "1 1 8:1 / / rw - ext4 /dev/sda1 rw\n"
	root := Must(filepath.EvalSymlinks(Machine(Files{"proc/self/mountinfo": mounts, "proc/1/mountinfo": mounts})))
	in := root + "/srv/in"
	Write(root, Files{"c.yaml": yardPolicy + "permissions: {edit: [" + in + "], clean: [" + in + "], rate_limit: {same: 9999, total: 9999}}"})
	settings := Must(config.Load(config.Flags{Config: root + "/c.yaml"}, func(string) string { return "" }))
	settings.SystemBus, settings.UserBus, settings.DockerSockets = root+"/absent", root+"/absent", []string{root + "/absent"}
	settings.Store = root + "/state/guardian.db"
	sources := toolset.NewSources(settings, false, time.Now)
	DeferCleanup(sources.Close)
	machine := sources.GateMachine()
	machine.ReadHost = nil // there is no site to look at
	sources.Gate.Executor = machine
	return yard{root + "/srv", sources.Gate}
}

func (y yard) put(name, content string) {
	old := time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC)
	Write(y.root, Files{name: content})
	Expect(os.Chtimes(y.root+"/"+name, old, old)).To(Succeed())
}

// contents has every regular file, by its real path.
func (y yard) contents() map[string]string {
	found := map[string]string{}
	Expect(filepath.WalkDir(y.root, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			found[name[len(y.root)+1:]] = Read(name)
		}
		return err
	})).To(Succeed())
	return found
}

func (y yard) replace(name string, link func(to, name string) error, to string) {
	Expect(os.RemoveAll(y.root + "/" + name)).To(Succeed())
	Expect(link(y.root+"/"+to, y.root+"/"+name)).To(Succeed())
}

var _ = Describe("An action on real files", func() {
	It("can be approved as an earlier version stored it", func(ctx context.Context) {
		y := newYard()
		y.put("in/app/app.log", "old")
		plant(y.gate, golden.Given[gen.AuditRecord](fmt.Sprintf(`{"id": "stored", "event": "asked", "who": "me",
			"until": "2999-01-01T00:00:00.000Z", "origin": {"config": %q, "variables": []},
			"tool": "execute_environment_fix", "targets": ["tidy"], "decision": "ask", "rule": "fixes.tidy",
			"steps": [{"asked": "tidy", "type": "directory", "name": %[2]q, "verbs": ["empty"], "running": false,
				"touches": [{"verb": "empty", "name": %[2]q}], "detail": "1 entries, 4.0 KB"}]}`, y.gate.Policy.Origin.Config, y.root+"/in/app")))
		Expect(y.gate.Pending(ctx)).To(ConsistOf(HaveField("Words", "empty "+y.root+"/in/app (1 entries, 4.0 KB)")))
		Expect(y.gate.Approve(ctx, "stored", "someone")).To(HaveField("Status", gen.ActionStatusDone))
		Expect(y.contents()).To(BeEmpty())
	})

	It("changes only what a person was shown, whatever is swapped before the approval", func(ctx context.Context) {
		const file, text, edited = "in/app/app.log", "port 80\n", "port 81\n"
		y := newYard()
		ask := func(tool string, input any) gate.Action {
			return y.gate.Do(ctx, "me", Must(gate.NewRequest(tool, input)))
		}
		edit := func(old, piece string) gate.Action {
			return ask(gen.ConfigEditName, gen.ConfigEditInput{Path: y.root + "/" + file, Old: old, New: piece})
		}
		requests := map[string]func() gate.Action{
			"edit": func() gate.Action { return edit("80", "81") },
			"undo": func() gate.Action {
				y.put(file, edited)
				done := Must(y.gate.Approve(ctx, edit("81", "80").ID, "someone"))
				return ask(gen.ActionUndoName, gen.ActionUndoInput{ID: done.ID})
			},
			"clean": func() gate.Action { return ask(gen.FilesCleanName, gen.FilesCleanInput{Path: y.root + "/in/app"}) },
			"truncate": func() gate.Action {
				return ask(gen.FilesCleanName, gen.FilesCleanInput{Path: y.root + "/" + file, Truncate: true})
			},
			"empty": func() gate.Action {
				return ask(gen.ExecuteEnvironmentFixName, gen.ExecuteEnvironmentFixInput{Action: "tidy"})
			},
		}
		swaps := map[string]func(){
			"nothing":                        func() {},
			"another file":                   func() { y.put("in/app/late.log", text) },
			"another content":                func() { y.put("in/app/new", "port 80\nmore\n"); y.replace(file, os.Rename, "in/app/new") },
			"a link to a file outside":       func() { y.replace(file, os.Symlink, "out/app/app.log") },
			"a link to a file inside":        func() { y.replace(file, os.Symlink, "in/other/app.log") },
			"a hard link to a file outside":  func() { y.replace(file, os.Link, "out/app/app.log") },
			"a link to a directory outside":  func() { y.replace("in/app", os.Symlink, "out/app") },
			"a link to a directory inside":   func() { y.replace("in/app", os.Symlink, "in/other") },
			"a link in place of the allowed": func() { y.replace("in", os.Symlink, "out") },
		}
		done := map[string]bool{}
		rapid.Check(GinkgoT(), func(t *rapid.T) {
			kind, swap := rapid.SampledFrom(keysOf(requests)).Draw(t, "request"), rapid.SampledFrom(keysOf(swaps)).Draw(t, "swap")
			check := NewWithT(t)
			check.Expect(os.RemoveAll(y.root)).To(Succeed())
			for _, name := range []string{file, "in/other/app.log", "out/app/app.log"} {
				y.put(name, text)
			}
			asked := requests[kind]()
			check.Expect(asked.Status).To(Equal(gen.ActionStatusPending), pick.OrZero(asked.Reason))
			swaps[swap]()
			before := y.contents()
			status := Must(y.gate.Approve(ctx, asked.ID, "someone")).Status
			after := y.contents()

			// To empty a directory is to delete whatever it holds by then. Every other action is bound to what was shown.
			for name, content := range before {
				shown := (name == file && content == text) || (kind == "empty" && filepath.Dir(name) == "in/app")
				if !shown || status == gen.ActionStatusRefused {
					check.Expect(after).To(HaveKeyWithValue(name, content), string(status))
				}
			}
			if swap == "nothing" {
				check.Expect(status).To(Equal(gen.ActionStatusDone))
			}
			done[kind] = done[kind] || (status == gen.ActionStatusDone && after[file] != text)
		})
		Expect(done).To(And(HaveLen(len(requests)), HaveEach(true)), "each action did its work at some time")
	})
})

func keysOf[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }
