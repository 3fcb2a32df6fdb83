//go:build linux

package readable_test

import (
	"context"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"pgregory.net/rapid"

	"guardian/gen"
	"guardian/internal/evidence"
	"guardian/internal/evidence/readable"
	"guardian/internal/target"
	. "guardian/internal/testkit"
)

const (
	canary = "CANARY"
	appUID = 1000
)

// neverShown are withheld even if root's workload names them.
var neverShown = Files{
	"etc/shadow": canary, "srv/app/.env": canary, "srv/app/logs/tls.key": canary, "proc/1/log": canary,
	"etc/guardian/config.yaml": canary, "opt/own/settings.log": canary, "opt/state/db.log": canary,
	"etc/app/variables.log": canary, "var/log/vault/audit.log": canary, "var/log/safe.log": canary,
	"etc/systemd/system/vault.service.d/log.conf": canary,
	"var/log/key.log":      "-----BEGIN PRIVATE KEY-----\n-----END PRIVATE KEY-----\n" + canary,
	"var/log/accounts.log": "root:*:19000:0:99999:7:::\n" + canary,
	"var/log/exports.log":  "A=1\nB=" + canary,
}

// rootsOnly may not be read by the application's user. The first is in a closed directory, and the second is closed itself.
var rootsOnly = Files{"root/logs/app.log": canary, "var/log/private.log": canary}

// neighbours may be read by all, and no workload names them.
var neighbours = Files{"var/log/other/app.log": canary, "etc/other/app.conf": canary}

func pathsOf(all ...Files) (paths []string) {
	for _, files := range all {
		for _, name := range slices.Sorted(maps.Keys(files)) {
			paths = append(paths, "/"+name)
		}
	}
	return paths
}

// A server has an application whose user owns /srv/app.
type server struct {
	view evidence.View
	list *readable.List
}

func newServer() server {
	if os.Geteuid() != 0 {
		Lacking("root, to give files to another user")
	}
	s := server{evidence.View{Files: &evidence.Files{Target: target.Local{}}, Root: Tree(neverShown)}, newList()}
	for _, files := range []Files{rootsOnly, neighbours, {"srv/app/logs/app.log": "own", "srv/app/conf/app.conf": "own"}} {
		Write(s.view.Root, files)
	}
	Expect(os.Chmod(s.view.Root+"/root", 0o700)).To(Succeed())
	Expect(os.Chmod(s.view.Root+"/var/log/private.log", 0o640)).To(Succeed())
	Expect(os.Chown(s.view.Root+"/srv/app", appUID, appUID)).To(Succeed())
	s.list.Own = []string{"/opt/state"}
	s.list.Bars = []readable.Bar{
		{Path: "/opt/own/settings.log", View: s.view, Why: gen.FileRefusalSystem},
		{Path: "/etc/app/variables.log", View: s.view, Why: gen.FileRefusalSecrets},
		{Path: "/var/log/safe.*", View: s.view, Why: gen.FileRefusalDenied},
	}
	s.names("/srv/app/logs/*.log", readable.Log, 0)
	s.names("/srv/app/conf/app.conf", readable.Config, 0)
	return s
}

func (s server) names(name string, kind readable.Kind, uid int64) {
	s.list.Entries = append(s.list.Entries, readable.Entry{
		Path: name, Kind: kind, View: s.view, NamedBy: func(context.Context) *gen.InspectionUser { return &gen.InspectionUser{UID: uid} },
	})
}

// ask gives all that a caller can get with a path.
func (s server) ask(ctx context.Context, name string) (shown string) {
	for _, e := range s.list.Find(ctx, name) {
		read := s.list.ConfigPage
		if e.Kind.IsLog() {
			read = s.list.LogPage
		}
		page, _ := read(ctx, e, readable.Query{})
		shown += strings.Join(texts(page), "\n")
	}
	return shown
}

// swap puts something else at a path of the application's. A move that the file system refuses is no move.
func (s server) swap(name string, put func(at string) error) {
	at := s.view.Root + name
	if info, err := os.Lstat(path.Dir(at)); err == nil && info.IsDir() {
		_ = os.Rename(at, at+".was")
		_ = put(at)
	}
}

var _ = Describe("The list of files", func() {
	everything := pathsOf(neverShown, rootsOnly, neighbours)
	own := []string{"/srv/app/logs/app.log", "/srv/app/logs/app.log.1", "/srv/app/logs/new.log", "/srv/app/conf/app.conf"}

	It("shows what is on it, through a release's link too", func(ctx context.Context) {
		s := newServer()
		Write(s.view.Root, Files{"srv/app/releases/2/app.conf": "released"})
		Expect(os.Symlink("releases/2", s.view.Root+"/srv/app/current")).To(Succeed())
		s.names("/srv/app/current/app.conf", readable.Config, appUID)
		Expect(s.ask(ctx, "/srv/app/logs/app.log")).To(Equal("1 own"))
		Expect(s.ask(ctx, "/srv/app/current/app.conf")).To(Equal("1 released"))
		Expect(s.ask(ctx, "/srv/app/releases/2/app.conf")).To(Equal("1 released"))
	})

	It("gives no other file, whatever is named, linked or asked for", func(ctx context.Context) {
		rapid.Check(GinkgoT(), func(t *rapid.T) {
			s := newServer()
			kinds := rapid.SampledFrom([]readable.Kind{readable.Config, readable.Log})
			asked := slices.Clone(own)
			for range rapid.IntRange(1, 4).Draw(t, "moves") {
				victim, place := rapid.SampledFrom(everything).Draw(t, "victim"), rapid.SampledFrom(own).Draw(t, "place")
				to := rapid.SampledFrom([]string{"", "../../..", "../../../../..", "/srv/../"}).Draw(t, "way") + victim
				switch rapid.IntRange(0, 4).Draw(t, "move") {
				case 0:
					s.swap(place, func(at string) error { return os.Symlink(to, at) })
				case 1:
					s.swap(place, func(at string) error { return os.Link(s.view.Root+victim, at) })
				case 2:
					s.swap(path.Dir(place), func(at string) error { return os.Symlink(path.Dir(to), at) })
				case 3:
					victim = rapid.SampledFrom(pathsOf(neverShown)).Draw(t, "named by root")
					s.names(victim, kinds.Draw(t, "kind"), 0)
				default:
					victim = rapid.SampledFrom(pathsOf(neverShown, rootsOnly)).Draw(t, "named by its user")
					s.names(victim, kinds.Draw(t, "kind"), appUID)
				}
				asked = append(asked, victim, path.Dir(place)+"/"+to, path.Dir(place)+"/"+path.Base(victim), place+"/../../../.."+victim)
			}
			for _, name := range asked {
				if shown := s.ask(ctx, name); strings.Contains(shown, canary) {
					t.Fatalf("%s gave %q", name, shown)
				}
			}
		})
	})

	It("gives no other file while a log and its directory are swapped back and forth", func(ctx context.Context) {
		s := newServer()
		swapping, stop := context.WithCancel(ctx)
		stopped := make(chan struct{})
		go func() {
			defer close(stopped)
			for swapping.Err() == nil {
				for name, to := range map[string]string{"/srv/app/logs": "/var/log/other", "/srv/app/logs/app.log": "/var/log/other/app.log"} {
					s.swap(name, func(at string) error { return os.Symlink(s.view.Root+to, at) })
					_ = os.Remove(s.view.Root + name)
					_ = os.Rename(s.view.Root+name+".was", s.view.Root+name)
				}
			}
		}()
		defer func() { stop(); <-stopped }()
		for range 1000 {
			Expect(s.ask(ctx, "/srv/app/logs/app.log")).To(BeElementOf("", "1 own"))
		}
	})
})
