package store

import (
	"errors"
	"io"
	"os"
	"path/filepath"
)

// ErrWatched is the error for a store that another guardian serve is using. Two would send every alert twice.
var ErrWatched = errors.New("another guardian serve is using this store")

func lockFile(path string) string { return filepath.Join(filepath.Dir(path), "serve.lock") }

// Lock makes this process the store's one watcher, until it ends or closes the lock.
func Lock(path string) (io.Closer, error) {
	if path == "" {
		return nil, ErrNoHome
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	file, err := os.OpenFile(lockFile(path), os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	if locked := tryLock(file); !locked {
		return nil, errors.Join(ErrWatched, file.Close())
	}
	return file, nil
}

// EverWatched reports whether guardian serve has ever used the store, so that it can have a history. It does not open the store.
func (h *History) EverWatched() bool {
	_, err := os.Stat(lockFile(h.file.Path))
	return h.file.Path != "" && err == nil
}
