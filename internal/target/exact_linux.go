package target

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"guardian/gen/limit"
	"guardian/internal/document"
)

// ReadExact reads a part of a local file. It opens each step of the path from the descriptor of the one before, and opens
// nothing for reading until it is known to be a regular file.
func (Local) ReadExact(_ context.Context, root, path string, window Window) (part Part, _ error) {
	at, err := os.OpenFile(root+"/", unix.O_PATH, 0)
	if err != nil {
		return Part{}, err
	}
	defer func() { at.Close() }()
	var info fs.FileInfo
	for name := range strings.SplitSeq(strings.TrimPrefix(path, "/"), "/") {
		if info != nil {
			part.Directories = append(part.Directories, part.File)
		}
		descriptor, err := unix.Openat(int(at.Fd()), name, unix.O_PATH|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
		if err != nil {
			return Part{}, &fs.PathError{Op: "open", Path: path, Err: err}
		}
		at.Close()
		at = os.NewFile(uintptr(descriptor), name)
		info, err = at.Stat()
		if err != nil {
			return Part{}, err
		}
		if info.Mode()&fs.ModeSymlink != 0 {
			return Part{}, ErrLink
		}
		part.File = describe(part.Path+"/"+name, info)
	}
	if !info.Mode().IsRegular() {
		return Part{}, document.ErrNotRegular
	}
	file, err := os.Open("/proc/self/fd/" + strconv.Itoa(int(at.Fd())))
	if err != nil {
		return Part{}, err
	}
	defer file.Close()
	err = part.fill(file, window)
	return part, err
}

// fill reads the file's head and the window, and counts the lines before the window.
func (p *Part) fill(file io.ReaderAt, window Window) error {
	start, end := window.Within(p.Size)
	head, headErr := io.ReadAll(io.NewSectionReader(file, 0, min(p.Size, HeadBytes)))
	content, err := io.ReadAll(io.NewSectionReader(file, start, end-start))
	p.Head = head
	p.Content = content
	p.Start = start
	p.LinesBefore = -1
	err = errors.Join(headErr, err)
	if err != nil || window.Uncounted || start > limit.LineNumberedBytes {
		return err
	}
	var before lineCounter
	_, err = io.Copy(&before, io.NewSectionReader(file, 0, start))
	p.LinesBefore = int64(before)
	return err
}

// A lineCounter counts the line breaks that are written to it.
type lineCounter int64

func (c *lineCounter) Write(text []byte) (int, error) {
	*c += lineCounter(bytes.Count(text, []byte("\n")))
	return len(text), nil
}
