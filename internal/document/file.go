package document

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"syscall"
)

// These errors say why ReadFile refuses a file that exists.
var (
	ErrNotRegular = errors.New("not a regular file")
	ErrTooLarge   = errors.New("too large")
)

// Open opens a regular file. It never waits for a FIFO's writer and never opens a device.
func Open(path string) (*os.File, error) {
	if err := requireRegular(os.Stat(path)); err != nil {
		return nil, err
	}
	// The path may have been swapped since the check, so open it without blocking and check again.
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	if err := requireRegular(file.Stat()); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

// ReadFile reads a regular file of at most limit bytes.
func ReadFile(path string, limit int64) ([]byte, error) {
	file, err := Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, limit+1))
	if int64(len(content)) > limit {
		return nil, fmt.Errorf("%w: the limit is %d bytes", ErrTooLarge, limit)
	}
	return content, err
}

// requireRegular takes the results of a stat, and returns an error unless they describe a regular file.
func requireRegular(info fs.FileInfo, err error) error {
	switch {
	case err != nil || info.Mode().IsRegular():
		return err
	case info.IsDir():
		return fmt.Errorf("%w: it is a directory", ErrNotRegular)
	case info.Mode()&fs.ModeNamedPipe != 0:
		return fmt.Errorf("%w: it is a FIFO", ErrNotRegular)
	}
	return fmt.Errorf("%w: it is a device or a socket", ErrNotRegular)
}
