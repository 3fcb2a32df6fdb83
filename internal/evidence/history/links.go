package history

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"strings"
	"time"

	"guardian/internal/evidence"
	"guardian/internal/pick"
)

// A Link is a symbolic link named current, which a deployment points at each new release.
type Link struct {
	Path     string
	Target   string // absolute. It need not exist.
	Switched time.Time
}

// CurrentLink finds the link that a unit's working directory or command goes through. It gives fs.ErrNotExist if there is none.
func CurrentLink(ctx context.Context, host evidence.View, directory string, command []string) (Link, error) {
	for _, name := range CurrentSteps(LaunchPaths(directory, command)) {
		if link, err := ReadLink(ctx, host, name); !errors.Is(err, fs.ErrNotExist) {
			return link, err
		}
	}
	return Link{}, fs.ErrNotExist
}

// LaunchPaths returns a working directory and the paths in a command, those within a flag or a shell's script too.
func LaunchPaths(directory string, command []string) []string {
	paths := []string{directory}
	separates := func(r rune) bool { return strings.ContainsRune(" \t\n=:;&|'\"", r) }
	for _, word := range strings.FieldsFunc(strings.Join(command, " "), separates) {
		if !path.IsAbs(word) && strings.Contains(word, "/") {
			word = path.Join(directory, word)
		}
		paths = append(paths, word)
	}
	return pick.Where(paths, path.IsAbs)
}

// CurrentSteps gives each path up to its step named current, once.
func CurrentSteps(paths []string) (steps []string) {
	for _, name := range paths {
		if before, _, found := strings.Cut(path.Clean(name)+"/", "/current/"); found && path.IsAbs(name) {
			steps = append(steps, before+"/current")
		}
	}
	return pick.Distinct(steps)
}

// ReadLink describes a link on the host. It returns fs.ErrNotExist for a path that is no link.
func ReadLink(ctx context.Context, host evidence.View, name string) (Link, error) {
	file, err := host.Files.Lstat(ctx, name)
	if evidence.IsAbsent(err) || (err == nil && file.IsDir) {
		return Link{}, fs.ErrNotExist
	} else if err != nil {
		return Link{}, err
	}
	directory, directoryErr := host.Resolve(ctx, path.Dir(name))
	to, err := host.Resolve(ctx, name)
	err = errors.Join(directoryErr, err)
	if err == nil && to == path.Join(directory, path.Base(name)) {
		err = fs.ErrNotExist
	}
	return Link{Path: name, Target: to, Switched: file.Modified}, err
}
