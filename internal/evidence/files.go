package evidence

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"

	"guardian/gen/limit"
	"guardian/internal/document"
	"guardian/internal/target"
)

// KernelText reads a small file of a snapshot.
func KernelText(root, name string) (string, error) {
	content, err := readFile(root + "/" + name)
	return strings.TrimSpace(string(content)), err
}

// Files reads a target's files so that a path that hangs costs only its own answer.
type Files struct {
	Target  target.Target
	lanes   target.Lanes
	readers readersByPath
}

// Read returns the content of a file of at most limit.HostFileBytes.
func (f *Files) Read(ctx context.Context, path string) ([]byte, error) {
	return readInTime(ctx, f, path, func(ctx context.Context, path string) ([]byte, error) {
		return f.Target.ReadFile(ctx, path, limit.HostFileBytes)
	})
}

// Certificates is Read for a file of certificates. A private key that is in it too stays on a remote host.
func (f *Files) Certificates(ctx context.Context, path string) ([]byte, error) {
	if remote, is := f.Target.(*target.SSH); is {
		return readInTime(ctx, f, path, remote.Certificates)
	}
	return f.Read(ctx, path)
}

// Key is Read for a private key. Of one on a remote host it gives only the public half.
func (f *Files) Key(ctx context.Context, path string) ([]byte, error) {
	if remote, is := f.Target.(*target.SSH); is {
		return readInTime(ctx, f, path, remote.PublicKey)
	}
	return f.Read(ctx, path)
}

// Text is Read for a text file, however it was saved.
func (f *Files) Text(ctx context.Context, path string) (string, error) {
	content, err := f.Read(ctx, path)
	if err == nil {
		content, err = document.ToUTF8(content)
	}
	return string(content), err
}

// Head returns a file's first bytes.
func (f *Files) Head(ctx context.Context, path string, limit int64) ([]byte, error) {
	return readInTime(ctx, f, path, func(ctx context.Context, path string) ([]byte, error) { return f.Target.Head(ctx, path, limit) })
}

// Tail returns the whole lines in a file's last bytes.
func (f *Files) Tail(ctx context.Context, path string, limit int64) (string, error) {
	content, err := readInTime(ctx, f, path, func(ctx context.Context, path string) ([]byte, error) { return f.Target.Tail(ctx, path, limit) })
	if int64(len(content)) == limit {
		_, content, _ = bytes.Cut(content, []byte("\n"))
	}
	text, decodeErr := document.ToUTF8(content)
	return string(text), cmp.Or(err, decodeErr)
}

// Stat describes a path, following links.
func (f *Files) Stat(ctx context.Context, path string) (target.File, error) {
	return readInTime(ctx, f, path, f.Target.Stat)
}

// Space measures a mount.
func (f *Files) Space(ctx context.Context, path string) (target.Space, error) {
	return readInTime(ctx, f, path, f.Target.Space)
}

// Glob lists the paths that match.
func (f *Files) Glob(ctx context.Context, patterns ...string) ([]string, error) {
	return readInTime(ctx, f, strings.Join(patterns, "\x00"), func(ctx context.Context, _ string) ([]string, error) {
		return f.Target.Glob(ctx, patterns...)
	})
}

// A Found is a file, or why it could not be described.
type Found struct {
	target.File
	Err error
}

// StatEach describes several paths at a time. After one that hangs, it starts on no more.
func (f *Files) StatEach(ctx context.Context, paths []string) (all []Found) {
	for batch := range slices.Chunk(paths, limit.PathsStatedAtOnce) {
		found, _ := Each(ctx, batch, len(batch), func(ctx context.Context, path string) (Found, error) {
			file, err := f.Stat(ctx, path)
			return Found{file, err}, nil
		})
		all = append(all, found...)
		if slices.ContainsFunc(found, func(f Found) bool { return errors.Is(f.Err, context.DeadlineExceeded) }) {
			break
		}
	}
	return all
}

// StatAll describes the files that match, and passes over a link that leads nowhere.
func (f *Files) StatAll(ctx context.Context, patterns ...string) (files []target.File, _ error) {
	paths, err := f.Glob(ctx, patterns...)
	for _, found := range f.StatEach(ctx, paths) {
		if found.Err == nil {
			files = append(files, found.File)
		} else if !errors.Is(found.Err, fs.ErrNotExist) {
			return files, found.Err
		}
	}
	return files, err
}

// Newest returns the latest written of the files that match and are not empty.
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
