//go:build unix

package release

import (
	"io/fs"
	"os"
	"syscall"
)

// keepOwner does what it may: only root can give a file away, but any member of its group can keep that.
func keepOwner(file *os.File, old fs.FileInfo) {
	if stat, ok := old.Sys().(*syscall.Stat_t); ok {
		_ = file.Chown(-1, int(stat.Gid))
		_ = file.Chown(int(stat.Uid), -1)
	}
}
