package action

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"guardian/internal/classify"
)

// vacuum deletes only archived files, so it has journald archive those in use first. On a full disk that may fail, and the
// files that were archived before can go all the same.
func (a Actor) vacuum(ctx context.Context, size string) (check, error) {
	before, _ := a.journalBytes(ctx, "*.journal*")
	journalctl := func(flag string) (string, error) {
		exit, err := a.Files.Target.Run(ctx, []string{"journalctl", flag}, func(out io.Reader) error {
			_, err := io.Copy(io.Discard, out)
			return cmp.Or(err, io.EOF)
		})
		return exit.Stderr, err
	}
	_, _ = journalctl("--rotate")
	complaint, err := journalctl("--vacuum-size=" + size)
	if err != nil {
		return nil, unknown(err)
	} else if strings.Contains(complaint, "Permission denied") || strings.Contains(complaint, "insufficient permissions") {
		return nil, errPrivilege
	}
	limit, _ := strconv.ParseInt(size[:len(size)-1], 10, 64) // the config has checked it
	limit <<= 10 * (1 + strings.Index("KMG", size[len(size)-1:]))
	return func(ctx context.Context) (string, error) {
		after, err := a.journalBytes(ctx, "*.journal*")
		archived, archivedErr := a.journalBytes(ctx, "*@*.journal*")
		if err = cmp.Or(err, archivedErr); err != nil {
			return "", unknown(err)
		} else if archived > limit {
			err = errors.New("its archived files still take more than " + size)
		}
		return fmt.Sprintf("it took %s, and takes %s", classify.Bytes(before), classify.Bytes(after)), err
	}, nil
}

func (a Actor) journalBytes(ctx context.Context, pattern string) (bytes int64, _ error) {
	files, err := a.Files.StatAll(ctx, "/var/log/journal/*/"+pattern, "/run/log/journal/*/"+pattern)
	for _, file := range files {
		bytes += file.OnDisk
	}
	return bytes, err
}
