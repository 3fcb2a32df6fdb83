package action

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path"

	"golang.org/x/sys/unix"

	"guardian/internal/target"
)

// openListed returns a handle on a file of an open directory, if that is still the file that was listed.
func openListed(dir *os.File, file target.File) (_ *os.File, now os.FileInfo, _ error) {
	handle, err := openBelow(int(dir.Fd()), path.Base(file.Path), unix.O_PATH)
	if err != nil {
		return nil, nil, err
	}
	var stat unix.Stat_t
	err = unix.Fstat(int(handle.Fd()), &stat)
	if err == nil {
		now, err = handle.Stat()
	}
	isSameFile := stat.Dev == file.Device && stat.Ino == file.Inode
	gainedLink := stat.Nlink > 1 && !file.Linked
	if err == nil && (!now.Mode().IsRegular() || !isSameFile || gainedLink) {
		err = errListChanged
	}
	if err != nil {
		return nil, nil, errors.Join(err, handle.Close())
	}
	return handle, now, nil
}

// deleteLocal deletes listed files on this machine, one directory at a time.
func deleteLocal(ctx context.Context, files []target.File) (done cleanResult, _ error) {
	for _, run := range byDirectory(files) {
		dir, err := openDirectory(path.Dir(run[0].Path))
		for _, file := range run {
			if err != nil || ctx.Err() != nil {
				done.count(file, cmp.Or(err, ctx.Err()))
			} else {
				done.count(file, deleteListed(dir, file))
			}
		}
		if err == nil {
			_ = dir.Close()
		}
	}
	return done, ctx.Err()
}

// deleteListed deletes a file, unless it has been replaced or written since it was listed.
func deleteListed(dir *os.File, file target.File) error {
	handle, now, err := openListed(dir, file)
	if err != nil {
		return err
	}
	defer handle.Close()
	if now.Size() != file.Size || !now.ModTime().Equal(file.Modified) {
		return errListChanged
	}
	return unix.Unlinkat(int(dir.Fd()), path.Base(file.Path), 0)
}

// truncateLocal empties a listed file on this machine. It goes through the handle's name in procfs, which leads to the file that
// was checked, whatever its path is by now.
func truncateLocal(file target.File) error {
	dir, err := openDirectory(path.Dir(file.Path))
	if err != nil {
		return err
	}
	defer dir.Close()
	handle, _, err := openListed(dir, file)
	if err != nil {
		return err
	}
	defer handle.Close()
	return unix.Truncate(fmt.Sprint("/proc/self/fd/", handle.Fd()), 0)
}
