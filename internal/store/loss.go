package store

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"modernc.org/sqlite"
	sqlitecodes "modernc.org/sqlite/lib"

	"guardian/internal/hint"
)

// A store that is lost or damaged is never replaced unasked, since a new audit chain would verify as if nothing had happened.
var (
	ErrLost    = errors.New("the store has been lost, and its audit log with it")
	ErrDamaged = errors.New("the store is damaged")
)

// RecoveryAdvice returns the advice for ErrLost and ErrDamaged.
func RecoveryAdvice() string {
	return "restore the store from a backup, or start a new one with " + hint.Quoted("doctor", "--new-store")
}

// A Loss is ErrLost or ErrDamaged, with what showed it.
type Loss struct {
	Kind error
	Sign string
}

func (l *Loss) Error() string { return fmt.Sprintf("%v: %s; %s", l.Kind, l.Sign, RecoveryAdvice()) }
func (l *Loss) Unwrap() error { return l.Kind }

const pageBytes = 4096

func markFile(path string) string   { return path + ".made" }
func reserveDir(path string) string { return filepath.Join(filepath.Dir(path), "reserve") }

// wasMade reports whether a whole store has been at path. Both signs are made only after one is on the disk, so neither a crash
// nor a second process can show them beside a store that is still being made. Earlier releases left only the reserve.
func wasMade(path string) bool {
	_, markErr := os.Stat(markFile(path))
	_, reserveErr := os.Stat(reserveDir(path))
	return markErr == nil || reserveErr == nil
}

// markMade leaves the sign for wasMade. A full disk must not keep the store from opening, and the next opening tries again.
func markMade(path string) {
	if file, err := os.OpenFile(markFile(path), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600); err == nil {
		_ = file.Close() // it is empty
	}
}

// checkFile finds a loss before SQLite can hide it: it would fill an empty file, and delete the write-ahead log beside it.
func checkFile(path string) error {
	// The file is looked at last, since another process may be making it.
	made := wasMade(path)
	log, err := os.Stat(path + "-wal")
	logged := err == nil && log.Size() > 0
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist) && (made || logged):
		return &Loss{ErrLost, "its file has been deleted"}
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return err
	case !info.Mode().IsRegular(): // opening it gives the cause
	case info.Size() == 0 && (made || logged):
		return &Loss{ErrLost, "its file has been cut to 0 bytes"}
	case info.Size()%pageBytes != 0 && !logged: // the log completes a page that a full disk cut off
		return &Loss{ErrDamaged, "its file has been cut short, or is no database"}
	}
	return nil
}

func sqliteCode(err error) int {
	if failure, is := errors.AsType[*sqlite.Error](err); is {
		return failure.Code() & 0xff
	}
	return sqlitecodes.SQLITE_OK
}

// asDamage turns SQLite's error for a damaged file into ErrDamaged. It returns any other error as it is.
func asDamage(err error) error {
	if code := sqliteCode(err); code == sqlitecodes.SQLITE_CORRUPT || code == sqlitecodes.SQLITE_NOTADB {
		return &Loss{ErrDamaged, err.Error()}
	}
	return err
}

// Busy reports whether another process kept the store locked for too long.
func Busy(err error) bool { return sqliteCode(err) == sqlitecodes.SQLITE_BUSY }

// CheckPages reads the whole store, and so finds damage that no query has met yet.
func (l Tx) CheckPages() error {
	var report string
	if err := l.tx.QueryRowContext(l.ctx, "PRAGMA quick_check(1)").Scan(&report); err != nil || report == "ok" {
		return err
	}
	return &Loss{ErrDamaged, "SQLite's check of its pages fails"}
}

// ErrNotDamaged is the error for a store that Renew leaves alone.
var ErrNotDamaged = errors.New("the store is neither lost nor damaged, so it is left as it is")

const remainsPrefix = "lost-"

// Renew moves what is left of a lost or damaged store into a directory beside it, which it names, and makes a new store.
func Renew(ctx context.Context, path string, now time.Time) (remains string, _ error) {
	lock, err := Lock(path)
	if err != nil {
		return "", err
	}
	defer func() { _ = lock.Close() }()
	audit := &Audit{Path: path}
	defer audit.Close()
	err = audit.Read(ctx, Tx.CheckPages)
	if err == nil {
		return "", ErrNotDamaged
	}
	if _, isLoss := errors.AsType[*Loss](err); !isLoss {
		return "", err
	}
	audit.Close()
	remains, err = os.MkdirTemp(filepath.Dir(path), remainsPrefix+now.UTC().Format("20060102T150405Z-"))
	if err == nil {
		err = os.RemoveAll(reserveDir(path))
	}
	if err != nil {
		return "", err
	}
	// The mark goes last, so that a crash here leaves a store that is still known to be lost.
	for _, file := range []string{path, path + "-wal", path + "-shm", path + "-journal", markFile(path)} {
		if err := os.Rename(file, filepath.Join(remains, filepath.Base(file))); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return "", err
		}
	}
	return remains, audit.Reserve(ctx)
}

// SetAsideDirectories lists the directories that Renew has left beside a store, the oldest first.
func SetAsideDirectories(path string) []string {
	names, _ := fs.Glob(os.DirFS(filepath.Dir(path)), remainsPrefix+"*") // only a malformed pattern is an error
	for i, name := range names {
		names[i] = filepath.Join(filepath.Dir(path), name)
	}
	return names
}
