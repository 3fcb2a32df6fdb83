package action

import (
	"bytes"
	"context"
	"crypto/sha256"
	_ "embed" // for the script
	"encoding/base64"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strconv"
	"strings"

	"guardian/gen/limit"
	"guardian/internal/config"
	"guardian/internal/hint"
	"guardian/internal/target"
)

// A WriteConfig is the operation that replaces the content of a config. The file itself, with its owner and mode, is kept.
type WriteConfig struct {
	Path      string `json:"path"` // with no link in it
	Was       string `json:"was"`  // the hash that it must have
	Content   []byte `json:"content"`
	Modified  int64  `json:"modified,omitzero"`  // the Unix time to give it, if not now
	CheckOnly bool   `json:"checkOnly,omitzero"` // only find out whether it could be written, and clear away a killed edit
}

// A WriteResult says how a write that succeeded went.
type WriteResult struct {
	// NewInode is set if the path has the new content, and the file that was there could not be rewritten.
	NewInode bool
}

// editedFileLimit returns the size of the largest file that is edited, in words.
func editedFileLimit() string { return fmt.Sprint(limit.EditedFileBytes>>20, " MiB") }

//go:embed edit_write.sh
var writeScript string

// The exit codes of that script.
const (
	writeNotPlain   = 10
	writeHardLinked = 11
	writeChanged    = 12
	writeDenied     = 13
	writeFailed     = 14
	writeNewInode   = 20
	writeOvertaken  = 21
)

var (
	errFileChanged = errors.New("somebody else has changed the file")
	errHardLinked  = errors.New("it has a second name, a hard link, under which it would change too")
)

func hashOf(content []byte) string { return fmt.Sprintf("%x", sha256.Sum256(content)) }

func editsAllowed(p config.Policy) bool { return len(p.Edit) > 0 }

// Name implements Operation.
func (WriteConfig) Name() string { return "write-config" }

// String describes the operation in the root helper's log.
func (w WriteConfig) String() string {
	if w.CheckOnly {
		return w.Path + " (only a check)"
	}
	return w.Path
}

// Permit lets text be written to a file under permissions.edit. That no link leads elsewhere is checked during the write.
func (w WriteConfig) Permit(ctx context.Context, a Actor, g Grant) error {
	switch {
	case !path.IsAbs(w.Path) || path.Clean(w.Path) != w.Path || !config.Covers(g.Policy.Edit, w.Path):
		return errors.New("the file is not under permissions.edit in its policy")
	case len(w.Content) > limit.EditedFileBytes || bytes.IndexByte(w.Content, 0) >= 0:
		return errors.New("the content is not text of at most " + editedFileLimit())
	}
	return a.refuseToEdit(ctx, w.Path)
}

// Do writes the file with a shell script, which is the same on this machine and over SSH.
func (w WriteConfig) Do(ctx context.Context, a Actor) (WriteResult, error) {
	mode, modified := "write", ""
	if w.CheckOnly {
		mode = "check"
	}
	if w.Modified != 0 {
		modified = strconv.FormatInt(w.Modified, 10)
	}
	output, code, err := target.Shell(ctx, a.Files.Target, writeScript,
		mode, path.Dir(w.Path), path.Base(w.Path), w.Was, hashOf(w.Content), base64.StdEncoding.EncodeToString(w.Content), modified)
	if err != nil {
		return WriteResult{}, errors.Join(errUnknown, errors.New("the write was interrupted"), err)
	}
	complaint := strings.TrimSpace(output)
	switch code {
	case 0, writeNewInode:
		return WriteResult{NewInode: code == writeNewInode}, nil
	case writeNotPlain:
		return WriteResult{}, errors.New("it is not a plain file at that path: it is a link or is behind one, is gone, or has a set-id bit")
	case writeHardLinked:
		return WriteResult{}, errHardLinked
	case writeChanged, writeOvertaken:
		return WriteResult{}, errFileChanged
	case writeDenied:
		return WriteResult{}, fmt.Errorf("%w: it takes root or the file's owner, with the right to write in its directory. "+
			"%s shows what it takes",
			fs.ErrPermission, hint.Quoted("doctor"))
	case writeFailed:
		return WriteResult{}, errors.New("it could not be written, and is as it was: " + complaint)
	default:
		return WriteResult{}, errors.Join(errUnknown, fmt.Errorf("the write ended with the code %d: %s", code, complaint))
	}
}
