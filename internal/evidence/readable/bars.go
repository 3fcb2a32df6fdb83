package readable

import (
	"context"
	"errors"
	"io/fs"
	"strings"

	"guardian/gen"
	"guardian/internal/evidence"
	"guardian/internal/target"
)

// checkBars returns a [Refusal] if a file is barred under any of its names. It also fails if a barred file could not be looked at in
// time.
func (l *List) checkBars(ctx context.Context, file target.File) error {
	l.findBarred.Do(func() {
		l.barred = map[fileID]gen.FileRefusal{}
		var all [][]target.File
		all, l.barsErr = evidence.Each(ctx, l.Bars, atOnce, barredFiles)
		for i, files := range all {
			for _, f := range files {
				l.barred[fileID{f.Device, f.Inode}] = l.Bars[i].Why
			}
		}
	})
	if why, found := l.barred[fileID{file.Device, file.Inode}]; found {
		return Refusal(why)
	}
	return l.barsErr
}

// barredFiles returns the files that a bar stands for. It fails only if they could not be looked at in time, or the host is out of
// reach.
func barredFiles(ctx context.Context, bar Bar) (files []target.File, err error) {
	names := []string{bar.Path}
	if strings.ContainsAny(bar.Path, "*?[") {
		names, err = bar.View.Glob(ctx, bar.Path)
	}
	for _, name := range names {
		file, statErr := bar.View.Stat(ctx, name)
		if statErr == nil {
			files = append(files, file)
		} else if !evidence.IsAbsent(statErr) && !errors.Is(statErr, fs.ErrPermission) {
			err = statErr
		}
	}
	if gap := evidence.GapOf(err); gap == gen.GapTimedOut || gap == gen.GapCancelled || gap == gen.GapUnreachable {
		return nil, err
	}
	return files, nil
}
