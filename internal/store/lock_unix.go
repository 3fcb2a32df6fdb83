//go:build unix

package store

import (
	"errors"
	"os"
	"syscall"
)

// held takes the lock if it is free. A file system without locks lets every process have it.
func held(file *os.File) bool {
	return errors.Is(syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB), syscall.EWOULDBLOCK)
}
