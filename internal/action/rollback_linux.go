package action

import (
	"errors"
	"path"

	"golang.org/x/sys/unix"
)

// relinkLocal makes the new link beside the old, with the same owner, and renames it over that. So there is always a link.
func relinkLocal(link, from, to, spare string) error {
	dir, err := openDirectory(path.Dir(link))
	if err != nil {
		return err
	}
	defer dir.Close()
	fd := int(dir.Fd())
	name := path.Base(link)
	var stat unix.Stat_t
	text := make([]byte, unix.PathMax)
	if length, err := unix.Readlinkat(fd, name, text); err != nil || string(text[:length]) != from {
		return errLinkMoved
	}
	if err := unix.Fstatat(fd, name, &stat, unix.AT_SYMLINK_NOFOLLOW); err != nil {
		return err
	}
	if err := unix.Symlinkat(to, fd, spare); err != nil {
		return err
	}
	// Only root may give it away. The owner of a link matters only in a sticky directory.
	if handle, err := openBelow(fd, spare, unix.O_PATH); err == nil {
		var made unix.Stat_t
		err := unix.Fstat(int(handle.Fd()), &made)
		if err == nil && made.Mode&unix.S_IFMT == unix.S_IFLNK && made.Nlink == 1 {
			_ = unix.Fchownat(int(handle.Fd()), "", int(stat.Uid), int(stat.Gid), unix.AT_EMPTY_PATH)
		}
		_ = handle.Close()
	}
	if err := unix.Renameat(fd, spare, fd, name); err != nil {
		return errors.Join(err, unix.Unlinkat(fd, spare, 0))
	}
	_ = dir.Sync() // not every file system can, and the link has been switched
	return nil
}
