//go:build unix

package release

import (
	"io/fs"
	"os"
	"syscall"
)

// keepOwner returns a file the old one's group and owner, as far as it may. Only root can give a file away, but any member of the
// group can keep that.
func keepOwner(file *os.File, old fs.FileInfo) {
	if stat, ok := old.Sys().(*syscall.Stat_t); ok {
		_ = file.Chown(-1, int(stat.Gid))
		_ = file.Chown(int(stat.Uid), -1)
	}
}
