package readable

import (
	"context"
	"errors"
	"io/fs"
	"slices"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/evidence"
	"guardian/internal/evidence/symlink"
	"guardian/internal/target"
)

// Check returns the error that keeps a file from being shown, as far as the file's start reveals one.
func (l *List) Check(ctx context.Context, e Entry) error {
	ctx, cancel := context.WithTimeout(ctx, limit.FileCheckWait) // it may be on a dead mount
	defer cancel()
	_, err := l.open(ctx, e, target.Window{End: 1, Bytes: 1})
	return err
}

// open reads a window of a file, if every rule allows it. It is the only way to a file's bytes in this package. It follows the links
// first, and then opens the path that they lead to through no link.
func (l *List) open(ctx context.Context, e Entry, window target.Window) (none target.Part, _ error) {
	if err := l.checkName(e, e.Path); err != nil {
		return none, err
	}
	resolved, links, err := e.View.Trace(ctx, e.Path)
	if err != nil {
		return none, err
	}
	mounted := e.View.Mounted(resolved)
	if err := errors.Join(l.checkName(e, resolved), l.Forbids(mounted)); err != nil {
		return none, err
	}
	if e.View.Root == "" && e.View.Binds != nil { // a container that does not run has only the host's files
		if mounted == "" {
			return none, evidence.ErrNotMounted
		}
		return l.openMounted(ctx, e, mounted, window)
	}
	return l.openResolved(ctx, e, resolved, links, window)
}

// openMounted follows the host's own links to the source of a mount.
func (l *List) openMounted(ctx context.Context, e Entry, mounted string, window target.Window) (target.Part, error) {
	e.View = evidence.View{Files: e.View.Files}
	e.NamedBy = nil
	resolved, links, err := e.View.Trace(ctx, mounted)
	if err = errors.Join(err, l.Forbids(resolved)); err != nil {
		return target.Part{}, err
	}
	return l.openResolved(ctx, e, resolved, links, window)
}

// openResolved reads a path that has no link left in it, and applies the rules to the file that was really opened.
func (l *List) openResolved(
	ctx context.Context, e Entry, resolved string, links []string, window target.Window,
) (none target.Part, _ error) {
	part, err := e.View.Files.ReadExact(ctx, e.View.Root, resolved, window)
	switch {
	case errors.Is(err, target.ErrLink): // it has been put there just now
		return none, Refusal(gen.FileRefusalLink)
	case err != nil:
		return none, err
	case part.Linked:
		return none, Refusal(gen.FileRefusalHardlink)
	}
	trusted, err := symlink.AllTrusted(ctx, e.View, links, part)
	if err != nil {
		return none, err
	}
	if !trusted {
		return none, Refusal(gen.FileRefusalLink)
	}
	if e.NamedBy != nil && !mayRead(e.NamedBy(ctx), part) {
		return none, Refusal(gen.FileRefusalForeign)
	}
	if err := l.checkBars(ctx, part.File); err != nil {
		return none, err
	}
	if startsLikeSecret(part.Head) {
		return none, Refusal(gen.FileRefusalSecrets)
	}
	return part, nil
}

// checkName returns a [Refusal] if an entry may not be shown under a name.
func (l *List) checkName(e Entry, name string) error {
	if err := l.Forbids(name); err != nil {
		return err
	}
	if e.Denied {
		return Refusal(gen.FileRefusalDenied)
	}
	if e.Kind.IsLog() && !e.Listed && !NamedLikeLog(name) {
		return Refusal(gen.FileRefusalUnlike)
	}
	return nil
}

// mayRead reports whether a user could read a file without Guardian, going by its mode and those of its directories.
func mayRead(user *gen.InspectionUser, part target.Part) bool {
	const read, search = 0o4, 0o1
	may := func(f target.File, right fs.FileMode) bool {
		switch {
		case user == nil, user.UID == 0, user.UID == f.UID: // an owner can give itself any right
			return true
		case slices.Contains(user.Groups, f.GID):
			return f.Permissions>>3&right != 0
		}
		return f.Permissions&right != 0
	}
	isClosed := func(directory target.File) bool { return !may(directory, search) }
	return may(part.File, read) && !slices.ContainsFunc(part.Directories, isClosed)
}
