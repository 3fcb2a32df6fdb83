package evidence

import (
	"context"
	"errors"
	"io/fs"
	"strings"
	"time"

	"guardian/internal/document"
	"guardian/internal/target"
)

// KernelText reads a small file of a snapshot.
func KernelText(root, name string) (string, error) {
	content, err := readFile(root + "/" + name)
	return strings.TrimSpace(string(content)), err
}

// Patience is how long one look at a path may take. It may be on a dead mount.
const Patience = time.Second

// Files reads a target's files so that a path that hangs costs only its own answer.
type Files struct {
	Target target.Target
	lanes  target.Lanes
}

func patiently[T any](ctx context.Context, f *Files, path string, read func(context.Context, string) (T, error)) (T, error) {
	ctx, cancel := context.WithTimeout(ctx, Patience)
	defer cancel()
	return target.Apart(ctx, &f.lanes, path, func() (T, error) { return read(ctx, path) })
}

// Read gives a file of at most 1 MiB.
func (f *Files) Read(ctx context.Context, path string) ([]byte, error) {
	return patiently(ctx, f, path, func(ctx context.Context, path string) ([]byte, error) { return f.Target.ReadFile(ctx, path, 1<<20) })
}

// Text is Read for a text file, however it was saved.
func (f *Files) Text(ctx context.Context, path string) (string, error) {
	content, err := f.Read(ctx, path)
	if err == nil {
		content, err = document.ToUTF8(content)
	}
	return string(content), err
}

// Tail gives the whole lines in a file's last bytes.
func (f *Files) Tail(ctx context.Context, path string, limit int64) (string, error) {
	content, err := patiently(ctx, f, path, func(ctx context.Context, path string) ([]byte, error) { return f.Target.Tail(ctx, path, limit) })
	text := string(content)
	if int64(len(content)) == limit {
		_, text, _ = strings.Cut(text, "\n")
	}
	return strings.TrimPrefix(text, "\ufeff"), err
}

// Stat follows links.
func (f *Files) Stat(ctx context.Context, path string) (target.File, error) {
	return patiently(ctx, f, path, f.Target.Stat)
}

// Space measures a mount.
func (f *Files) Space(ctx context.Context, path string) (target.Space, error) {
	return patiently(ctx, f, path, f.Target.Space)
}

// Glob lists the paths that match.
func (f *Files) Glob(ctx context.Context, patterns ...string) ([]string, error) {
	return patiently(ctx, f, strings.Join(patterns, "\x00"), func(ctx context.Context, _ string) ([]string, error) {
		return f.Target.Glob(ctx, patterns...)
	})
}

// StatAll describes the files that match, and passes over a link that leads nowhere.
func (f *Files) StatAll(ctx context.Context, patterns ...string) (files []target.File, _ error) {
	paths, err := f.Glob(ctx, patterns...)
	for _, path := range paths {
		file, err := f.Stat(ctx, path)
		if err == nil {
			files = append(files, file)
		} else if !errors.Is(err, fs.ErrNotExist) {
			return files, err
		}
	}
	return files, err
}

// Newest is the latest written of the files that match and are not empty.
func (f *Files) Newest(ctx context.Context, patterns ...string) (newest target.File, _ error) {
	files, err := f.StatAll(ctx, patterns...)
	for _, file := range files {
		if (file.Size > 0 || file.IsDir) && file.Modified.After(newest.Modified) {
			newest = file
		}
	}
	if err == nil && newest.Path == "" {
		err = fs.ErrNotExist
	}
	return newest, err
}
