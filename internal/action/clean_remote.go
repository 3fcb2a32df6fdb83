package action

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"guardian/internal/target"
)

// A shell has no openat, but it has a working directory. Once the kernel confirms that this is the directory that was meant, a
// name in it leads through no link, whatever is swapped in above it.

// exitChanged is the exit code of a script that found things not as they were listed, and changed nothing.
const exitChanged = 3

// enterScript goes to the directory in $1, and drops that argument.
const enterScript = `cd -P -- "$1" && [ "$(readlink /proc/self/cwd && echo .)" = "$1
." ] || exit 3
shift
`

// deleteScript takes a directory, the facts of some files, and their names.
const deleteScript = enterScript + `facts=$1; shift
[ "$(stat -c '%d %i %s %Y' -- "$@")" = "$facts" ] || exit 3
rm -f -- "$@"`

// truncateScript takes a directory, the facts of a file, and its name. It checks the file that it has opened, and empties that one.
const truncateScript = enterScript + `[ -f "$2" ] && [ ! -L "$2" ] || exit 3
exec 7<"$2"
[ "$(stat -L -c '%d %i %h' /proc/self/fd/7)" = "$1" ] || exit 3
true >/proc/self/fd/7`

// runScript runs one of the scripts above, and returns errListChanged or the script's complaint. If lost is set, it is not known
// how the script ended.
func (a Actor) runScript(ctx context.Context, script string, arguments ...string) (lost bool, _ error) {
	output, code, err := target.Shell(ctx, a.Files.Target, script, arguments...)
	switch {
	case err != nil:
		return true, err
	case code == exitChanged:
		return false, errListChanged
	case code != 0:
		complaint, _, _ := strings.Cut(strings.TrimSpace(output), "\n")
		return false, fmt.Errorf("exit code %d: %s", code, complaint)
	}
	return false, nil
}

// deleteRemote deletes listed files over SSH, in batches. A batch in which any file has changed is left whole.
func (a Actor) deleteRemote(ctx context.Context, files []target.File) (done cleanResult, _ error) {
	const atOnce = 400 // so that a batch fits on a command line
	for _, run := range byDirectory(files) {
		for batch := range slices.Chunk(run, atOnce) {
			var facts, names []string
			for _, file := range batch {
				facts = append(facts, fmt.Sprint(file.Device, file.Inode, file.Size, file.Modified.Unix()))
				names = append(names, "./"+path.Base(file.Path))
			}
			lost, err := a.runScript(ctx, deleteScript, append([]string{path.Dir(run[0].Path), strings.Join(facts, "\n")}, names...)...)
			if lost {
				return done, err
			}
			for _, file := range batch {
				done.count(file, err)
			}
		}
	}
	return done, nil
}

// truncateRemote empties a listed file over SSH, if it is still the same file and has no other name.
func (a Actor) truncateRemote(ctx context.Context, file target.File) (done cleanResult, _ error) {
	const hardLinks = 1
	facts := fmt.Sprint(file.Device, file.Inode, hardLinks)
	lost, err := a.runScript(ctx, truncateScript, path.Dir(file.Path), facts, "./"+path.Base(file.Path))
	if lost {
		return done, err
	}
	done.count(file, err)
	return done, nil
}
