package target

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"guardian/internal/document"
)

// A File is what stat says of a path.
type File struct {
	Path          string
	Size, OnDisk  int64
	Modified      time.Time
	IsDir         bool
	Device, Inode uint64
	Regular       bool // it is no directory, link, socket, pipe or device
	Linked        bool // it has other names
	Permissions   fs.FileMode
	UID, GID      int64
}

// Space is a file system's use. Free leaves out the blocks reserved for root.
type Space struct{ Used, Free, Inodes, FreeInodes int64 }

// Glob lists the local paths that match any of the patterns.
func (Local) Glob(_ context.Context, patterns ...string) (paths []string, err error) {
	for _, pattern := range patterns {
		found, _ := filepath.Glob(pattern) // a malformed pattern matches nothing
		paths = append(paths, found...)
	}
	if paths != nil {
		return paths, nil
	}
	// filepath.Glob keeps quiet about what it may not read.
	for _, pattern := range patterns {
		if wildcard := strings.IndexAny(pattern, "*?["); wildcard < 0 {
			_, err = os.Stat(pattern)
		} else {
			_, err = os.ReadDir(filepath.Dir(pattern[:wildcard] + "x"))
		}
		if errors.Is(err, fs.ErrPermission) {
			return nil, err
		}
	}
	return nil, nil
}

// Stat describes a local path, following links.
func (Local) Stat(_ context.Context, path string) (File, error) {
	info, err := os.Stat(path)
	if err != nil {
		return File{}, err
	}
	return describe(path, info), nil
}

// Readlinks returns where each local path leads, or "" for one that is no link.
func (Local) Readlinks(_ context.Context, paths []string) ([]string, error) {
	targets := make([]string, len(paths))
	for i, path := range paths {
		targets[i], _ = os.Readlink(path) // it fails for what is no link
	}
	return targets, nil
}

// Head reads the start of a local file.
func (Local) Head(_ context.Context, path string, limit int64) ([]byte, error) {
	file, err := document.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, limit))
}

// Tail reads the end of a local file.
func (Local) Tail(_ context.Context, path string, limit int64) ([]byte, error) {
	file, err := document.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	size, err := file.Seek(0, io.SeekEnd)
	if err != nil {
		return nil, err
	}
	return io.ReadAll(io.NewSectionReader(file, max(0, size-limit), limit))
}

// Walk visits what is below a local directory, the shallowest first.
func (l Local) Walk(ctx context.Context, dir string, skip func(path string) bool, visit func(File) bool) (complete bool, err error) {
	top, err := l.Stat(ctx, dir)
	if err != nil {
		return false, err
	}
	complete = true
	for queue := []string{dir}; len(queue) > 0; queue = queue[1:] {
		stopped := false
		err := eachEntry(queue[0], func(entry fs.DirEntry) bool {
			path := filepath.Join(queue[0], entry.Name())
			if skip(path) {
				return true
			}
			info, err := entry.Info()
			if err != nil { // it has just been removed
				return true
			}
			file := describe(path, info)
			if file.IsDir && file.Device == top.Device {
				queue = append(queue, path)
			}
			stopped = !visit(file) || ctx.Err() != nil
			return !stopped
		})
		if stopped || (err != nil && queue[0] == dir) {
			return false, err
		}
		complete = complete && err == nil
	}
	return complete, nil
}

// eachEntry calls more for each entry of a directory until it returns false. It reads a batch at a time, since a directory
// that has used up the inodes may hold millions of names.
func eachEntry(dir string, more func(fs.DirEntry) bool) error {
	file, err := os.Open(dir + "/.") // which fails, and does not block, for a FIFO
	if err != nil {
		return err
	}
	defer file.Close()
	for {
		entries, err := file.ReadDir(1024)
		for _, entry := range entries {
			if !more(entry) {
				return nil
			}
		}
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
}
