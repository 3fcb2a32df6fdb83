package process

import (
	"context"
	"path"
	"slices"
	"strconv"
	"strings"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/evidence"
	"guardian/internal/pick"
	"guardian/internal/target"
)

// Writers gives, by path, the oldest process that has each of some files open for writing.
func (s *Source) Writers(ctx context.Context, t *Table, files *evidence.Files, wanted []target.File) (map[string]gen.Owner, error) {
	return target.Within(ctx, &s.lane, func() (map[string]gen.Owner, error) {
		snapshot, err := s.target.Snapshot(ctx, target.Batch{Proc: []string{"uptime"}, Links: []string{"[0-9]*/fd/*"}})
		if err != nil {
			return nil, err
		}
		defer snapshot.Release()
		writers := map[string]gen.Owner{}
		for _, p := range t.oldestFirst() {
			pid := strconv.FormatInt(p.PID, 10)
			descriptors, _ := snapshot.List(pid + "/fd") // the table says if some may not be read
			for _, descriptor := range pick.AtMost(descriptors, limit.ProcessDescriptors) {
				// A container has its own path for a file. So the name only picks the candidates, and the inode decides.
				name := path.Base(snapshot.Link(pid + "/fd/" + descriptor))
				isCandidate := func(f target.File) bool { return path.Base(f.Path) == name && writers[f.Path].PID == 0 }
				if !slices.ContainsFunc(wanted, isCandidate) {
					continue
				}
				open, err := files.Stat(ctx, snapshot.OnTarget(pid+"/fd/"+descriptor))
				file := pick.First(wanted, func(f target.File) bool { return isCandidate(f) && isSameFile(f, open, p.Container != nil) })
				if err == nil && file.Path != "" && isForWriting(ctx, files, snapshot.OnTarget(pid+"/fdinfo/"+descriptor)) {
					writers[file.Path] = p.Owner
				}
			}
		}
		return writers, nil
	})
}

// isSameFile reports whether two files are one. In a container it goes by the inode alone, since the overlay has a device of
// its own.
func isSameFile(a, b target.File, inContainer bool) bool {
	return a.Inode == b.Inode && (a.Device == b.Device || inContainer)
}

func isForWriting(ctx context.Context, files *evidence.Files, fdinfo string) bool {
	const accessMode = 3                  // O_ACCMODE. O_RDONLY is 0.
	content, _ := files.Read(ctx, fdinfo) // it may have been closed
	_, rest, _ := strings.Cut(string(content), "flags:")
	line, _, _ := strings.Cut(rest, "\n")
	flags, _ := strconv.ParseUint(strings.TrimSpace(line), 8, 64)
	return flags&accessMode != 0
}
