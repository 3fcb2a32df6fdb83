package target

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"guardian/internal/document"
)

func (s *SSH) about(ctx context.Context, function, path string) (string, error) {
	return s.ask(ctx, path, func(l *link) string { return function + " " + l.path(path) })
}

// encoded reads base64, which has no colon, while every complaint has one.
func (s *SSH) encoded(ctx context.Context, function, path string) ([]byte, error) {
	output, err := s.about(ctx, function, path)
	if err != nil {
		return nil, err
	} else if strings.Contains(output, ":") {
		said, _, _ := strings.Cut(output, "\n:\n")
		return nil, complaint(path, said)
	}
	return base64.StdEncoding.DecodeString(output)
}

// ReadFile brings no more than one byte over the limit.
func (s *SSH) ReadFile(ctx context.Context, path string, limit int64) ([]byte, error) {
	content, err := s.encoded(ctx, fmt.Sprint("part head ", limit+1), path)
	if int64(len(content)) > limit {
		return nil, fmt.Errorf("%w: the limit is %d bytes", document.ErrTooLarge, limit)
	}
	return content, err
}

// Head brings only those bytes.
func (s *SSH) Head(ctx context.Context, path string, limit int64) ([]byte, error) {
	return s.encoded(ctx, fmt.Sprint("part head ", limit), path)
}

// Tail brings only those bytes.
func (s *SSH) Tail(ctx context.Context, path string, limit int64) ([]byte, error) {
	return s.encoded(ctx, fmt.Sprint("part tail ", limit), path)
}

// Certificates gives a file's certificates, in PEM or DER, and leaves on the host any key that is in it too.
func (s *SSH) Certificates(ctx context.Context, path string) ([]byte, error) {
	return s.encoded(ctx, "certificates", path)
}

// PublicKey has the host's openssl derive the public half of a private key, in PEM.
func (s *SSH) PublicKey(ctx context.Context, path string) ([]byte, error) {
	output, err := s.about(ctx, "public", path)
	return []byte(output), err
}

// Exists is false only if the host says so. The read that follows tells why a host did not answer.
func (s *SSH) Exists(ctx context.Context, path string) bool {
	_, err := s.about(ctx, "exists", path)
	return !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ENOTDIR)
}

// Stat gives whole seconds under busybox.
func (s *SSH) Stat(ctx context.Context, path string) (File, error) {
	output, err := s.about(ctx, "facts", path)
	if err != nil {
		return File{}, err
	}
	return parseFacts(path, output)
}

func parseFacts(path, text string) (File, error) {
	const blockSize, typeBits, directory, regular = 512, 0xf000, 0x4000, 0x8000
	var (
		f                    = File{Path: path}
		mode, names, seconds int64
		day, hour            string
	)
	if _, err := fmt.Sscanf(text, "%d %d %x %d %d %d %d %d %d %s %s",
		&f.Size, &f.OnDisk, &mode, &f.Device, &f.Inode, &names, &f.UID, &f.GID, &seconds, &day, &hour); err != nil {
		return File{}, errGarbled
	}
	f.Permissions, f.Regular = fs.FileMode(mode).Perm(), mode&typeBits == regular
	_, fraction, _ := strings.Cut(hour, ".")
	nanoseconds, _ := strconv.ParseInt(fraction, 10, 64)
	f.OnDisk, f.Modified, f.IsDir, f.Linked = f.OnDisk*blockSize, time.Unix(seconds, nanoseconds), mode&typeBits == directory, names > 1
	return f, nil
}

// Space has stat call statfs.
func (s *SSH) Space(ctx context.Context, path string) (space Space, _ error) {
	output, err := s.about(ctx, "space", path)
	if err != nil {
		return Space{}, err
	}
	var size, blocks, free, available, inodes uint64
	if _, err := fmt.Sscan(output, &size, &blocks, &free, &available, &inodes, &space.FreeInodes); err != nil {
		return Space{}, errGarbled
	}
	space.Used, space.Free, space.Inodes = int64((blocks-min(blocks, free))*size), int64(available*size), int64(inodes)
	return space, nil
}

// nextSection joins calls into one, whose output sections takes apart.
const nextSection = `; printf %s "/$MARK/"; `

func (l *link) sections(output string, count int) ([]string, error) {
	parts := strings.Split(output, "/"+l.mark+"/")
	if len(parts) != count {
		return nil, errGarbled
	}
	return parts, nil
}

// marked splits what the script prints with the mark before each item.
func (l *link) marked(output string) []string { return strings.Split(output, l.mark)[1:] }

// Glob is the remote shell's, whose wildcards do not match a dot at the start of a name.
func (s *SSH) Glob(ctx context.Context, patterns ...string) ([]string, error) {
	var dirs []string
	for _, pattern := range patterns {
		if wildcard := strings.IndexAny(pattern, "*?["); wildcard >= 0 {
			dirs = append(dirs, path.Dir(pattern[:wildcard]+"x"))
		} else {
			dirs = append(dirs, pattern)
		}
	}
	output, l, err := s.askOn(ctx, "", func(l *link) string {
		return "present" + words(patterns, l.pattern) + nextSection + "closed" + words(dirs, l.path)
	})
	if err != nil {
		return nil, err
	}
	parts, err := l.sections(output, 2)
	switch {
	case err != nil:
		return nil, err
	case parts[0] != "":
		return l.marked(parts[0]), nil
	case parts[1] != "":
		return nil, fs.ErrPermission
	}
	return nil, nil
}

// Links takes one round trip for all the directories.
func (s *SSH) Links(ctx context.Context, dirs []string) (map[string]string, error) {
	output, l, err := s.askOn(ctx, "", func(l *link) string {
		return "links" + words(dirs, func(dir string) string { return l.path(dir) + "/*" })
	})
	if err != nil {
		return nil, err
	}
	links := map[string]string{}
	for _, pair := range parseLinks(l.marked(output)) {
		if name := path.Base(pair[0]); links[name] == "" && pair[1] != "" {
			links[name] = path.Base(pair[1])
		}
	}
	return links, nil
}

// Readlinks takes one round trip for all the paths.
func (s *SSH) Readlinks(ctx context.Context, paths []string) ([]string, error) {
	output, l, err := s.askOn(ctx, "", func(l *link) string { return "links" + words(paths, l.path) })
	if err != nil {
		return nil, err
	}
	leadsTo := map[string]string{}
	for _, pair := range parseLinks(l.marked(output)) {
		leadsTo[pair[0]] = pair[1]
	}
	targets := make([]string, len(paths))
	for i, path := range paths {
		targets[i] = leadsTo[l.resolve(path)]
	}
	return targets, nil
}

// parseLinks reads stat's %n and %N into a name and where it leads, which is empty if it cannot be read. busybox and old
// coreutils put single quotes around both in %N, and uutils up to 0.2.2 puts double ones.
func parseLinks(items []string) (pairs [][2]string) {
	for item := range slices.Chunk(items, 2) {
		name, long := item[0], strings.TrimSuffix(item[len(item)-1], "\n")
		to, bare := strings.CutPrefix(long, name+" -> ")
		if !bare {
			_, quoted, found := strings.Cut(long, "' -> ")
			if !found {
				_, quoted, _ = strings.Cut(long, `" -> `)
			}
			if to = ""; len(quoted) > 2 {
				to = quoted[1 : len(quoted)-1]
			}
		}
		pairs = append(pairs, [2]string{name, to})
	}
	return pairs
}
