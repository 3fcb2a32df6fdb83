package target

import (
	"context"
	"crypto/sha256"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strconv"
	"strings"
)

// Snapshot copies the files to a private directory, and keeps the links in memory, where none can lead to a local file.
// The processes of Guardian's own session are left out.
func (s *SSH) Snapshot(ctx context.Context, batch Batch) (Snapshot, error) {
	output, l, err := s.askWithLink(ctx, "/proc", func(l *sshLink) string {
		in := func(dir string) func(string) string {
			return func(name string) string { return `"$P"` + quotePattern(dir+name) }
		}
		var dirs []string
		for _, pattern := range batch.Links {
			if dir, all := strings.CutSuffix(pattern, "/*"); all {
				dirs = append(dirs, dir)
			}
		}
		return "P=" + l.unguessableRoot() + "; cd /proc && contents" + words(batch.Proc, in("proc/")) + words(batch.Sys, in("sys/")) +
			nextSection + "links" + words(batch.Links, quotePattern) + nextSection + "closed" + words(dirs, quotePattern)
	})
	if err != nil {
		return Snapshot{}, err
	}
	parts, err := l.sections(output, 3)
	if err != nil {
		return Snapshot{}, err
	}
	files := parseContents(parts[0], l.unguessableRoot())
	if len(files) == 0 && len(batch.Proc) > 0 { // every batch names a file that every kernel has
		return Snapshot{}, errGarbled
	}
	root, err := privateDir()
	if err != nil {
		return Snapshot{}, errNoRoom
	}
	snapshot := Snapshot{
		Procfs: filepath.Join(root, "proc"), Sysfs: filepath.Join(root, "sys"), Release: func() { _ = os.RemoveAll(root) },
		links: map[string]string{}, dirs: map[string][]string{},
	}
	for _, pair := range parseLinks(l.items(parts[1])) {
		dir := path.Dir(pair[0])
		snapshot.links[pair[0]] = pair[1]
		snapshot.dirs[dir] = append(snapshot.dirs[dir], path.Base(pair[0]))
	}
	for _, dir := range l.items(parts[2]) {
		snapshot.dirs[dir] = nil
	}
	if err := writeFiles(root, files, l.account.shell); err != nil {
		snapshot.Release()
		return Snapshot{}, errNoRoom
	}
	return snapshot, nil
}

// errNoRoom wraps nothing, so that a fault of this machine is not taken for one of the host.
var errNoRoom = errors.New("the host's kernel files cannot be copied to a temporary directory here")

// unguessableRoot returns a spelling of / that is hard to guess. head prints it before each file, where a process could
// otherwise pass its command line off as the start of another file.
func (l *sshLink) unguessableRoot() string {
	root, bits := "/", sha256.Sum256([]byte(l.mark))
	for _, b := range bits[:24] {
		root += []string{"/", "./"}[b&1]
	}
	return root
}

// parseContents reads what head -v prints. It drops a name that comes twice, or that would lead out of a directory.
func parseContents(output, prefix string) map[string]string {
	files, seen := map[string]string{}, map[string]bool{}
	for _, part := range strings.Split("\n"+output, "\n==> "+prefix)[1:] {
		name, content, _ := strings.Cut(part, " <==\n")
		if !seen[name] && fs.ValidPath(name) && filepath.IsLocal(name) {
			files[name] = strings.ReplaceAll(content, "\x01", "\x00")
		} else {
			delete(files, name)
		}
		seen[name] = true
	}
	return files
}

// writeFiles writes the files below root, less those of the processes in Guardian's own session.
func writeFiles(root string, files map[string]string, ownSession int) error {
	made := map[string]bool{}
	session := strconv.Itoa(ownSession)
	if err := os.Mkdir(filepath.Join(root, "proc"), 0o700); err != nil {
		return err
	}
	for name, content := range files {
		dir := path.Dir(name)
		stat := files[dir+"/stat"] // after the name: the state, the parent, the group and the session
		fields := strings.SplitN(stat[strings.LastIndexByte(stat, ')')+1:], " ", 6)
		if dir != "proc" && len(fields) == 6 && fields[4] == session {
			continue
		}
		if !made[dir] {
			if err := os.MkdirAll(filepath.Join(root, dir), 0o700); err != nil {
				return err
			}
			made[dir] = true
		}
		if err := os.WriteFile(filepath.Join(root, name), []byte(content), 0o600); err != nil {
			return err
		}
	}
	return nil
}
