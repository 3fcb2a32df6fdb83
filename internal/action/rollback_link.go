package action

import (
	"context"
	"crypto/rand"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"guardian/internal/evidence"
	"guardian/internal/evidence/history"
	"guardian/internal/evidence/systemd"
	"guardian/internal/target"
)

var (
	errLinkMoved = errors.New("its link has been switched by someone else, so nothing was changed")
	errNoLink    = errors.New("neither its command nor its working directory goes through a link named current")

	// managedTrees have links named current whose owners keep their own record of them.
	managedTrees = []string{"/nix", "/snap", "/var/lib/flatpak", "/var/snap"}
)

// A releaseLink is a unit's link to the release that it runs.
type releaseLink struct {
	path    string // with no link above it
	text    string // what it says, which may be relative
	program string // the unit's program within a release, if it lies in one
}

// leadsTo returns the directory that the link would lead to if it held a text.
func (l releaseLink) leadsTo(text string) string {
	if path.IsAbs(text) {
		return path.Clean(text)
	}
	return path.Join(path.Dir(l.path), text)
}

// textFor returns the link's text for a release beside the present one, in the same form: relative or absolute.
func (l releaseLink) textFor(release string) string {
	return path.Join(path.Dir(path.Clean(l.text)), path.Base(release))
}

// linkOf reads a unit's link.
func (a Actor) linkOf(ctx context.Context, unit string) (releaseLink, error) {
	launch, err := a.Systemd.Launch(ctx, unit)
	if err != nil {
		return releaseLink{}, errors.New("systemd " + evidence.GapOf(err).Meaning())
	}
	return a.linkIn(ctx, launch)
}

// linkIn finds the link named current in a unit's command or working directory.
func (a Actor) linkIn(ctx context.Context, launch systemd.Launch) (link releaseLink, _ error) {
	ctx = target.Unbatched(ctx)
	found, err := history.CurrentLink(ctx, evidence.View{Files: a.Files}, launch.Directory, launch.Command)
	if errors.Is(err, fs.ErrNotExist) {
		return link, errNoLink
	}
	if err != nil {
		return link, errors.New("its link " + evidence.GapOf(err).Meaning())
	}
	// A directory above it, such as /var/www, may be a link of its own.
	const script = `cd -P -- "$1" && pwd -P && readlink -- "./$2"`
	output, code, err := target.Shell(ctx, a.Files.Target, script, path.Dir(found.Path), path.Base(found.Path))
	lines := strings.Split(strings.TrimSuffix(output, "\n"), "\n")
	if err != nil || code != 0 || len(lines) != 2 {
		return link, errors.New("its link " + found.Path + " could not be read")
	}
	link.path = path.Join(lines[0], path.Base(found.Path))
	link.text = lines[1]
	if slices.ContainsFunc(managedTrees, func(tree string) bool { return within(link.path, tree) }) {
		return releaseLink{}, errors.New("its link " + link.path + " is a package manager's to switch")
	}
	if len(launch.Command) > 0 && within(launch.Command[0], found.Path) {
		link.program = strings.TrimPrefix(launch.Command[0], found.Path)
	}
	return link, nil
}

// releasesBeside returns the release that a link leads to, and the directories beside it that could be releases. The first may be gone.
func (a Actor) releasesBeside(ctx context.Context, link releaseLink) (current target.File, beside []target.File, _ error) {
	ctx = target.Unbatched(ctx)
	current.Path = link.leadsTo(link.text)
	home := path.Dir(current.Path)
	complete, err := target.InLane(ctx, &directoryLanes, home, func() (bool, error) {
		return a.Files.Target.Walk(ctx, home, func(name string) bool { return path.Dir(name) != home }, func(file target.File) bool {
			if file.IsDir && !strings.HasPrefix(path.Base(file.Path), ".") {
				beside = append(beside, file)
			}
			return true
		})
	})
	if err != nil || (!complete && ctx.Err() != nil) {
		return current, nil, errors.New(home + " " + evidence.GapOf(errors.Join(err, ctx.Err())).Meaning())
	}
	// It goes by the inode, since the link may lead there through another, such as releases/latest.
	reached, err := a.Files.Stat(ctx, link.path)
	if i := slices.IndexFunc(beside, func(f target.File) bool { return err == nil && identityOf(f) == identityOf(reached) }); i >= 0 {
		current = beside[i]
	} else {
		current.Modified = a.Now()
	}
	return current, beside, nil
}

// checkRelease refuses a release that a deploy has left half made: one that is empty, or lacks the unit's program.
func (a Actor) checkRelease(ctx context.Context, link releaseLink, release string) error {
	ctx = target.Unbatched(ctx)
	empty := true
	_, err := a.Files.Target.Walk(ctx, release, func(string) bool { return false }, func(target.File) bool {
		empty = false
		return false
	})
	switch {
	case err != nil:
		return errors.New("the release " + release + " " + evidence.GapOf(err).Meaning())
	case empty:
		return errors.New("the release " + release + " is empty")
	case link.program != "" && !a.Files.Target.Exists(ctx, release+link.program):
		return errors.New("the release " + release + " lacks the unit's program, " + link.program[1:])
	}
	return nil
}

// switchLink is the operation that points a unit's link at another release.
type switchLink struct {
	Unit, Link string
	From, To   string // what the link says
}

func (switchLink) Name() string { return "switch-link" }

// Permit allows only the link that the unit itself goes through, and only a directory beside the one that it leads to.
func (s switchLink) Permit(ctx context.Context, a Actor, g Grant) error {
	if !g.MayRollBack(s.Unit) {
		return errors.New("the policy allows no rollback of " + s.Unit)
	}
	link, err := a.linkOf(ctx, s.Unit)
	switch {
	case err != nil:
		return err
	case link.path != s.Link:
		return errors.New("that is not the link of " + s.Unit)
	case link.text != s.From:
		return errLinkMoved
	case strings.Count(s.To, "..") != strings.Count(path.Clean(s.To), ".."): // after a link, .. leads somewhere else than it seems to
		return errors.New("the release's path has a detour in it")
	}
	_, beside, err := a.releasesBeside(ctx, link)
	if err == nil && !slices.ContainsFunc(beside, func(release target.File) bool { return link.textFor(release.Path) == path.Clean(s.To) }) {
		err = errors.New("that is no release beside the present one")
	}
	return err
}

// relinkScript takes a directory, the link's name, what it says, what it shall say, and a spare name. Only root may give a link away.
const relinkScript = enterScript + `[ "$(readlink -- "./$1")" = "$2" ] || exit 3
ln -s -- "$3" "./$4" || exit
chown -h -- "$(stat -c %u:%g -- "./$1")" "./$4" 2>/dev/null
mv -T -f -- "./$4" "./$1" || { rm -f -- "./$4"; exit 1; }`

// Do switches the link in one step, and only if it still says From.
func (s switchLink) Do(ctx context.Context, a Actor) (switched bool, err error) {
	spare := "." + path.Base(s.Link) + "-" + strings.ToLower(rand.Text()[:10])
	if !a.isRemote() {
		err = relinkLocal(s.Link, s.From, s.To, spare)
		return err == nil, err
	}
	lost, err := a.runScript(ctx, relinkScript, path.Dir(s.Link), path.Base(s.Link), s.From, s.To, spare)
	if lost {
		err = unknownOutcome(err)
	} else if errors.Is(err, errListChanged) {
		err = errLinkMoved
	}
	return err == nil, err
}
