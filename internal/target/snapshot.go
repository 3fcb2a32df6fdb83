package target

import (
	"io/fs"
	"os"
)

// A Batch names files by their paths within procfs and sysfs, and symbolic links within procfs. A name may hold wildcards.
type Batch struct{ Proc, Sys, Links []string }

// A Snapshot is two local directories that hold at least the files of a Batch.
type Snapshot struct {
	Procfs, Sysfs string
	Self          int // Guardian's own process in Procfs, or 0
	Release       func()

	// These are set only in a copy from a remote host. In dirs, a directory that may not be read has nil.
	links map[string]string
	dirs  map[string][]string
}

// Link returns where one of the Batch's links leads, or "".
func (s Snapshot) Link(name string) string {
	if s.links != nil {
		return s.links[name]
	}
	to, _ := os.Readlink(s.Procfs + "/" + name)
	return to
}

// List returns the names in a directory. The Batch must have asked for all of them as links.
func (s Snapshot) List(name string) ([]string, error) {
	if s.links != nil {
		names, known := s.dirs[name]
		if known && names == nil {
			return nil, fs.ErrPermission
		}
		return names, nil
	}
	dir, err := os.Open(s.Procfs + "/" + name)
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	return dir.Readdirnames(-1)
}

// OnTarget returns the path that a name within procfs has on the machine itself.
func (s Snapshot) OnTarget(name string) string {
	if s.links != nil {
		return "/proc/" + name
	}
	return s.Procfs + "/" + name
}
