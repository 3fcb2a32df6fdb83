package evidence

import (
	"errors"
	"io/fs"
	"slices"
	"syscall"
)

// readFile is os.ReadFile without the stat and the registration with the poller, which for the dozen small kernel files
// of one sample cost more than reading them.
func readFile(path string) ([]byte, error) {
	fd, err := retryInterrupted(func() (int, error) { return syscall.Open(path, syscall.O_RDONLY|syscall.O_CLOEXEC, 0) })
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: path, Err: err}
	}
	defer func() { _ = syscall.Close(fd) }()
	var content []byte
	for {
		content = slices.Grow(content, 512)
		n, err := retryInterrupted(func() (int, error) { return syscall.Read(fd, content[len(content):cap(content)]) })
		if err != nil {
			return nil, &fs.PathError{Op: "read", Path: path, Err: err}
		}
		// The kernel writes each of these files in one piece, so a read that leaves room has reached the end.
		content = content[:len(content)+n]
		if len(content) < cap(content) {
			return content, nil
		}
	}
}

// retryInterrupted makes a system call again for as long as a signal interrupts it.
func retryInterrupted(call func() (int, error)) (int, error) {
	for {
		if n, err := call(); !errors.Is(err, syscall.EINTR) {
			return n, err
		}
	}
}
