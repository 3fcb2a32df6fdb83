package setup

import (
	"context"
	"errors"
	"maps"
	"path"
	"strings"

	"github.com/joho/godotenv"

	"guardian/internal/document"
	"guardian/internal/evidence"
)

// parseDotenv reads a .env file. If it has bad lines, the good ones are kept.
func parseDotenv(text string) variables {
	v, understood := tryDotenv(text)
	if !understood {
		v = variables{}
		for line := range strings.Lines(text) {
			one, _ := tryDotenv(line)
			maps.Copy(v, one)
		}
	}
	delete(v, "")
	return v
}

// tryDotenv reads a text as a .env file, and reports whether it could. It recovers from the panics that godotenv has on some odd
// lines.
func tryDotenv(text string) (_ variables, understood bool) {
	defer func() { _ = recover() }()
	v, err := godotenv.Unmarshal(text)
	return v, err == nil
}

// readDotenv reads the .env file of a directory. It reads none in the root directory.
func readDotenv(ctx context.Context, view evidence.View, directory string) (variables, error) {
	if !path.IsAbs(directory) || directory == "/" {
		return nil, nil
	}
	text, err := view.Text(ctx, path.Join(directory, ".env"))
	if errors.Is(err, document.ErrNotRegular) { // Python's virtual environments often have this name
		return nil, nil
	}
	return parseDotenv(text), err
}

// withDotenv adds a directory's .env file. As in the libraries that load it, a variable that is set keeps its value.
func (r *reader) withDotenv(v variables, directory string) variables {
	loaded, err := readDotenv(r.ctx, r.view, directory)
	r.omit(path.Join(directory, ".env"), err)
	return v.over(loaded)
}

// Secrets returns the NAME=value lines of the .env file in a workload's directory, so that their values can be hidden.
func Secrets(ctx context.Context, view evidence.View, l Launch) (assignments []string) {
	directories := []string{l.Directory}
	for _, c := range commandCalls(l) {
		directories = appendNew(directories, c.directory)
		directories = appendNew(directories, c.projectDirectory())
	}
	for _, directory := range directories {
		loaded, _ := readDotenv(ctx, view, directory) // Read reports a file that cannot be read
		assignments = append(assignments, loaded.list()...)
	}
	return assignments
}
