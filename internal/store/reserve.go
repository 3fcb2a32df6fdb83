package store

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"syscall"

	sqlitecodes "modernc.org/sqlite/lib"

	"guardian/gen"
	"guardian/gen/limit"
)

// A full disk is when a fix is needed most, so the audit log holds space in reserve. It is in pieces: each frees an inode
// as well, and whatever is filling the disk cannot take all of it at once.
const (
	reservePieces = limit.AuditReservePieces
	pieceBytes    = limit.AuditReservePieceBytes
)

// A Need is how many pieces of the reserve a write must leave.
type Need int

// What a write is for. However many requests are refused, an action can still be recorded, and then its outcome.
const (
	Routine Need = reservePieces * 3 / 4
	Asking  Need = reservePieces / 2
	Intent  Need = reservePieces / 4
	Outcome Need = 0
)

// needs holds the Need of the records that must leave some of the reserve. Any other may use it all.
var needs = map[gen.AuditEvent]Need{
	gen.AuditEventRefused: Routine, gen.AuditEventRejected: Routine, gen.AuditEventExpired: Routine, gen.AuditEventAsked: Asking,
}

func (a *Audit) piecePath(i int) string {
	return filepath.Join(reserveDir(a.Path), fmt.Sprint(i))
}

// NoSpace reports whether an error means a full disk. That includes SQLite's errors when it cannot make or grow its log and
// shared-memory files.
func NoSpace(err error) bool {
	if code := sqliteCode(err); code != sqlitecodes.SQLITE_OK {
		return code == sqlitecodes.SQLITE_FULL || code == sqlitecodes.SQLITE_IOERR || code == sqlitecodes.SQLITE_CANTOPEN
	}
	return errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT)
}

// freePiece deletes one piece of the reserve, if the need allows it, and reports whether it did.
func (a *Audit) freePiece(need Need) (released bool) {
	for i := reservePieces - 1; i >= int(need); i-- {
		if err := os.Remove(a.piecePath(i)); err == nil {
			return true
		}
	}
	return false
}

// Reserve makes the store, and the pieces of the reserve that are missing.
func (a *Audit) Reserve(ctx context.Context) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	if err := a.open(ctx); err != nil {
		return err
	}
	if err := os.MkdirAll(reserveDir(a.Path), 0o700); err != nil {
		return err
	}
	var noise []byte // which no file system can compress
	for i := range reservePieces {
		if info, err := os.Stat(a.piecePath(i)); err == nil && info.Size() == pieceBytes {
			continue
		}
		if noise == nil {
			noise = make([]byte, pieceBytes)
		}
		_, _ = rand.Read(noise) // it never fails
		if err := os.WriteFile(a.piecePath(i), noise, 0o600); err != nil {
			_ = os.Remove(a.piecePath(i)) // it may not have been made
			return err
		}
	}
	return nil
}
