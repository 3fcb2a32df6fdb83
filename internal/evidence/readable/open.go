package readable

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"slices"

	"guardian/gen"
	"guardian/internal/evidence"
	"guardian/internal/target"
)

// Check tells whether a file would be shown, as far as its start can tell.
func (l *List) Check(ctx context.Context, e Entry) error {
	ctx, cancel := context.WithTimeout(ctx, 3*evidence.Patience) // it may be on a dead mount
	defer cancel()
	_, err := l.open(ctx, e, target.Window{End: 1, Bytes: 1})
	return err
}

// open is the one way to a file's bytes. The links are followed first, and the path that they lead to is then opened through none.
func (l *List) open(ctx context.Context, e Entry, window target.Window) (none target.Part, _ error) {
	if err := l.allowsName(e, e.Path); err != nil {
		return none, err
	}
	resolved, links, err := e.View.Trace(ctx, e.Path)
	if err != nil {
		return none, err
	}
	mounted := e.View.Mounted(resolved)
	if err := errors.Join(l.allowsName(e, resolved), l.Forbids(mounted)); err != nil {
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
	e.View, e.NamedBy = evidence.View{Files: e.View.Files}, nil
	resolved, links, err := e.View.Trace(ctx, mounted)
	if err = errors.Join(err, l.Forbids(resolved)); err != nil {
		return target.Part{}, err
	}
	return l.openResolved(ctx, e, resolved, links, window)
}

func (l *List) openResolved(ctx context.Context, e Entry, resolved string, links []string, window target.Window,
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
	for _, link := range links {
		if err := allowsLink(ctx, e.View, link, part); err != nil {
			return none, err
		}
	}
	if e.NamedBy != nil && !mayRead(e.NamedBy(ctx), part) {
		return none, Refusal(gen.FileRefusalForeign)
	}
	if err := l.barredAs(ctx, part.File); err != nil {
		return none, err
	}
	if startsLikeSecret(part.Head) {
		return none, Refusal(gen.FileRefusalSecrets)
	}
	return part, nil
}

func (l *List) allowsName(e Entry, name string) error {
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

// allowsLink accepts a link that only root can have made. One below a user's directory must lead to a file or directory of
// that user's, who gains nothing by it. One in a directory that a group may write to must stay below it, and one in a directory
// that all may write to must stay in it.
func allowsLink(ctx context.Context, view evidence.View, link string, to target.Part) error {
	const groupWrites, allWrite = 0o020, 0o002
	var modes fs.FileMode
	allowedIf := func(allowed bool) error {
		if allowed {
			return nil
		}
		return Refusal(gen.FileRefusalLink)
	}
	// From the top down, since whoever owns one directory can replace all that is below it.
	for end := 1; end < len(link); end++ {
		if link[end] != '/' {
			continue
		}
		directory, err := view.Stat(ctx, link[:end])
		if err != nil {
			return err
		}
		if owns := func(f target.File) bool { return f.UID == directory.UID }; directory.UID != 0 {
			return allowedIf(owns(to.File) || slices.ContainsFunc(to.Directories, owns))
		}
		modes |= directory.Permissions
	}
	if modes&allWrite != 0 && path.Dir(to.Path) != path.Dir(link) {
		holder, err := view.Stat(ctx, path.Dir(link))
		if err != nil || holder.Permissions&allWrite != 0 {
			return errors.Join(err, allowedIf(false))
		}
	}
	return allowedIf(modes&(groupWrites|allWrite) == 0 || below(to.Path, path.Dir(link)))
}

// mayRead tells whether a user could read a file without Guardian, going by its mode and those of its directories.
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
	return may(part.File, read) && !slices.ContainsFunc(part.Directories, func(directory target.File) bool { return !may(directory, search) })
}
