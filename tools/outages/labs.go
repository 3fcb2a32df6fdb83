package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"sync/atomic"

	"guardian/tools/lab/host"
)

// sharedDir is where a lab sees the files that it was booted with.
const sharedDir = "/opt/guardian"

// labs boots the labs of one run. It reads its files once, so that a rebuild or an edit does not change a run that has begun.
type labs struct {
	inVM      bool
	missing   []string // the programs that the image was built without
	guardian  []byte
	libraries map[string][]byte // what cases source, by file name
	booted    atomic.Int64
}

func newLabs(o options) (*labs, error) {
	guardian, err := os.ReadFile(o.guardian)
	if err != nil {
		return nil, fmt.Errorf("reading the binary to test (run make build, or pass -guardian): %w", err)
	}
	l := &labs{inVM: o.inVM, guardian: guardian, libraries: map[string][]byte{}}
	libraries, err := filepath.Glob(filepath.Join(o.dir, libraryDir, "*.sh"))
	if err != nil {
		return nil, err
	}
	for _, file := range libraries {
		if l.libraries[filepath.Base(file)], err = os.ReadFile(file); err != nil {
			return nil, err
		}
	}
	if o.inVM {
		return l, host.VM{}.Build()
	}
	image, err := host.Build()
	l.missing = image.Missing
	return l, err
}

// bootForCase boots a lab for one case. The script has the same name in every lab, so that no command line that triage reads gives the
// answer away.
func (l *labs) bootForCase(ctx context.Context, c outageCase, config string) (*runningLab, error) {
	files := maps.Clone(l.libraries)
	files["case.sh"] = []byte(c.script)
	files["config.yaml"] = []byte(config)
	return l.boot(ctx, files)
}

// boot starts a fresh lab that has Guardian and the files in sharedDir. The lab stops if the context ends.
func (l *labs) boot(ctx context.Context, files map[string][]byte) (*runningLab, error) {
	dir, err := os.MkdirTemp("", "outages")
	if err != nil {
		return nil, err
	}
	name := fmt.Sprintf("outages-%d-%d", os.Getpid(), l.booted.Add(1))
	lab := &runningLab{Machine: host.Lab{Name: name}, dir: dir}
	if l.inVM {
		lab.Machine = host.VM{Name: name}
	}
	err = errors.Join(os.Chmod(dir, 0o755), os.WriteFile(filepath.Join(dir, "guardian"), l.guardian, 0o755))
	for name, content := range files {
		err = errors.Join(err, os.WriteFile(filepath.Join(dir, name), content, 0o644))
	}
	if err == nil {
		err = lab.Boot(dir)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("booting a lab: %w", err), os.RemoveAll(dir))
	}
	lab.stopWatching = context.AfterFunc(ctx, func() { _ = lab.Down() }) // finish reports a failure
	return lab, nil
}

// A runningLab is a lab, with the directory of this machine that it sees as sharedDir.
type runningLab struct {
	host.Machine
	dir          string
	stopWatching func() bool // false if the run was interrupted
}

// finish takes the lab down, or tells how to enter it if it is to be kept.
func (l *runningLab) finish(keep bool) error {
	interrupted := !l.stopWatching()
	if keep && !interrupted {
		fmt.Printf("The last lab is still up.\n  Enter it: %s\n  Stop it:  %s; rm -r %s\n", l.CommandLine("enter"), l.CommandLine("down"), l.dir)
		return nil
	}
	return errors.Join(l.Down(), os.RemoveAll(l.dir))
}
