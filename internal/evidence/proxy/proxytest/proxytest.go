// Package proxytest holds what the specs of the proxy readers share. It is not linked into Guardian.
package proxytest

import (
	"context"
	"io/fs"
	"strings"
	"testing"

	"guardian/gen"
	"guardian/internal/evidence"
	"guardian/internal/evidence/proxy"
	"guardian/internal/target"
	"guardian/internal/testkit"
)

// A Reader is the Read function of a proxy.
type Reader func(context.Context, evidence.View, proxy.Launch) gen.Proxy

// View writes files to a directory that lasts for one spec, and returns a view that has it as a container's root.
func View(files testkit.Files) evidence.View {
	return evidence.View{Files: &evidence.Files{Target: target.Local{}}, Root: testkit.Tree(files)}
}

// Read runs the reader on some files, for a proxy that is started with a command.
func (read Reader) Read(files testkit.Files, command ...string) gen.Proxy {
	return read(context.Background(), View(files), proxy.Launch{Command: command})
}

// Saved returns files as an editor with another encoding would save them.
func Saved(files testkit.Files, encode func(string) string) testkit.Files {
	saved := testkit.Files{}
	for name, text := range files {
		saved[name] = encode(text)
	}
	return saved
}

// Fuzz checks that no text in the file at a path makes a reader panic, or give a backend without an address.
func (read Reader) Fuzz(f *testing.F, path string, launch proxy.Launch, seeds ...string) {
	for _, seed := range seeds {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		view := evidence.View{Files: &evidence.Files{Target: oneFile{path: path, text: text}}}
		found := read(t.Context(), view, launch)
		for _, omission := range found.Omissions {
			if omission.Gap == gen.GapUnreadable {
				t.Fatalf("the reader panicked at %s", omission.What)
			}
		}
		if strings.Contains(Describe(found), noAddress) {
			t.Fatal("a listener or backend has no address")
		}
	})
}

// oneFile is a target with a single file, so that a made-up include reads nothing of this machine.
type oneFile struct {
	target.Local
	path, text string
}

func (o oneFile) ReadFile(ctx context.Context, path string, _ int64) ([]byte, error) {
	_, err := o.Stat(ctx, path)
	return []byte(o.text), err
}

func (o oneFile) Stat(_ context.Context, path string) (target.File, error) {
	if path != o.path {
		return target.File{}, fs.ErrNotExist
	}
	return target.File{Path: path}, nil
}

func (oneFile) Glob(context.Context, ...string) ([]string, error) {
	return nil, nil
}
