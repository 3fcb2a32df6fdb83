package release

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"guardian/internal/document"
)

// replaceFile renames a finished file into place, so that a reader sees the old content or the new and never a part.
// The new file keeps the old one's mode and owner: a deploy that runs as root must not lock Guardian's user out.
func replaceFile(path string, content []byte) error {
	path = followLinks(path)
	old, err := os.Lstat(path)
	mode := fs.FileMode(0o644)
	if err == nil {
		mode = old.Mode()
		if !mode.IsRegular() {
			return fmt.Errorf("%s: %w", path, document.ErrNotRegular)
		}
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	file, err := os.CreateTemp(filepath.Dir(path), ".guardian-release-*")
	if err != nil {
		return err
	}
	if old != nil {
		keepOwner(file, old)
	}
	_, err = file.Write(content)
	err = errors.Join(err, file.Chmod(mode), file.Sync(), file.Close())
	if err == nil {
		err = os.Rename(file.Name(), path)
	}
	if err != nil {
		return errors.Join(err, os.Remove(file.Name()))
	}
	return nil
}

// followLinks finds the file that a link names, even if it is yet to be made. Renaming over the link would break it.
func followLinks(path string) string {
	const mostLinks = 40 // as in the kernel
	for range mostLinks {
		next, err := os.Readlink(path)
		if err != nil {
			break
		}
		if dir, err := filepath.EvalSymlinks(filepath.Dir(path)); err == nil && !filepath.IsAbs(next) {
			next = filepath.Join(dir, next)
		}
		path = next
	}
	return path
}
