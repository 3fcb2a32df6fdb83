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

// askAbout calls a function of the remote script with one path, and returns its output.
func (s *SSH) askAbout(ctx context.Context, function, path string) (string, error) {
	return s.ask(ctx, path, func(l *sshLink) string { return function + " " + l.path(path) })
}

// askBase64 is askAbout for a function that prints base64. That has no colon, while every error message has one.
func (s *SSH) askBase64(ctx context.Context, function, path string) ([]byte, error) {
	output, err := s.askAbout(ctx, function, path)
	if err != nil {
		return nil, err
	}
	if strings.Contains(output, ":") {
		said, _, _ := strings.Cut(output, "\n:\n")
		return nil, parsePathError(path, said)
	}
	return base64.StdEncoding.DecodeString(output)
}

// ReadFile reads a remote file. It transfers no more than one byte over the limit.
func (s *SSH) ReadFile(ctx context.Context, path string, limit int64) ([]byte, error) {
	content, err := s.askBase64(ctx, fmt.Sprint("part head ", limit+1), path)
	if int64(len(content)) > limit {
		return nil, fmt.Errorf("%w: the limit is %d bytes", document.ErrTooLarge, limit)
	}
	return content, err
}

// Head reads the start of a remote file, and transfers only that.
func (s *SSH) Head(ctx context.Context, path string, limit int64) ([]byte, error) {
	return s.askBase64(ctx, fmt.Sprint("part head ", limit), path)
}

// Tail reads the end of a remote file, and transfers only that.
func (s *SSH) Tail(ctx context.Context, path string, limit int64) ([]byte, error) {
	return s.askBase64(ctx, fmt.Sprint("part tail ", limit), path)
}

// Certificates gives a file's certificates, in PEM or DER, and leaves on the host any key that is in it too.
func (s *SSH) Certificates(ctx context.Context, path string) ([]byte, error) {
	return s.askBase64(ctx, "certificates", path)
}

// PublicKey has the host's openssl derive the public half of a private key, in PEM.
func (s *SSH) PublicKey(ctx context.Context, path string) ([]byte, error) {
	output, err := s.askAbout(ctx, "public", path)
	return []byte(output), err
}

// Exists returns false only if the host says that nothing is at a path. If the host does not answer, the next read says why.
func (s *SSH) Exists(ctx context.Context, path string) bool {
	_, err := s.askAbout(ctx, "exists", path)
	return !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ENOTDIR)
}

// Stat describes a remote path, following links. Under busybox its time is in whole seconds.
func (s *SSH) Stat(ctx context.Context, path string) (File, error) {
	output, err := s.askAbout(ctx, "facts", path)
	if err != nil {
		return File{}, err
	}
	return parseStat(path, output)
}

// parseStat parses the line that the remote script has stat print for a path.
func parseStat(path, text string) (File, error) {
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
	_, fraction, _ := strings.Cut(hour, ".")
	nanoseconds, _ := strconv.ParseInt(fraction, 10, 64)
	f.Modified = time.Unix(seconds, nanoseconds)
	f.Permissions = fs.FileMode(mode).Perm()
	f.Regular = mode&typeBits == regular
	f.IsDir = mode&typeBits == directory
	f.OnDisk *= blockSize
	f.Linked = names > 1
	return f, nil
}

// Space measures the remote file system that holds a path.
func (s *SSH) Space(ctx context.Context, path string) (space Space, _ error) {
	output, err := s.askAbout(ctx, "space", path)
	if err != nil {
		return Space{}, err
	}
	var size, blocks, free, available, inodes uint64
	if _, err := fmt.Sscan(output, &size, &blocks, &free, &available, &inodes, &space.FreeInodes); err != nil {
		return Space{}, errGarbled
	}
	space.Used = int64((blocks - min(blocks, free)) * size)
	space.Free = int64(available * size)
	space.Inodes = int64(inodes)
	return space, nil
}

// nextSection joins two calls into one, and prints a separator between their outputs.
const nextSection = `; printf %s "/$MARK/"; `

// sections splits the output of calls that were joined with nextSection.
func (l *sshLink) sections(output string, count int) ([]string, error) {
	parts := strings.Split(output, "/"+l.mark+"/")
	if len(parts) != count {
		return nil, errGarbled
	}
	return parts, nil
}

// items splits an output in which the script has printed the mark before each item.
func (l *sshLink) items(output string) []string { return strings.Split(output, l.mark)[1:] }

// Glob lists the remote paths that match. It uses the shell's wildcards, which do not match a dot at the start of a name.
func (s *SSH) Glob(ctx context.Context, patterns ...string) ([]string, error) {
	var dirs []string
	for _, pattern := range patterns {
		if wildcard := strings.IndexAny(pattern, "*?["); wildcard >= 0 {
			dirs = append(dirs, path.Dir(pattern[:wildcard]+"x"))
		} else {
			dirs = append(dirs, pattern)
		}
	}
	output, l, err := s.askWithLink(ctx, "", func(l *sshLink) string {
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
		return l.items(parts[0]), nil
	case parts[1] != "":
		return nil, fs.ErrPermission
	}
	return nil, nil
}

// Links lists the symbolic links in remote directories, in one round trip.
func (s *SSH) Links(ctx context.Context, dirs []string) (map[string]string, error) {
	output, l, err := s.askWithLink(ctx, "", func(l *sshLink) string {
		return "links" + words(dirs, func(dir string) string { return l.path(dir) + "/*" })
	})
	if err != nil {
		return nil, err
	}
	links := map[string]string{}
	for _, pair := range parseLinks(l.items(output)) {
		if name := path.Base(pair[0]); links[name] == "" && pair[1] != "" {
			links[name] = path.Base(pair[1])
		}
	}
	return links, nil
}

// Readlinks returns where each remote path leads, in one round trip.
func (s *SSH) Readlinks(ctx context.Context, paths []string) ([]string, error) {
	output, l, err := s.askWithLink(ctx, "", func(l *sshLink) string { return "links" + words(paths, l.path) })
	if err != nil {
		return nil, err
	}
	leadsTo := map[string]string{}
	for _, pair := range parseLinks(l.items(output)) {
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
			to = ""
			if len(quoted) > 2 {
				to = quoted[1 : len(quoted)-1]
			}
		}
		pairs = append(pairs, [2]string{name, to})
	}
	return pairs
}
