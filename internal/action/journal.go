package action

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"guardian/gen"
	"guardian/internal/phrase"
	"guardian/internal/target"
)

// vacuumJournal is the operation of a fix that names a size for the journal.
type vacuumJournal struct{ Size string }

func (vacuumJournal) Name() string { return "vacuum" }

func (v vacuumJournal) Permit(_ context.Context, _ Actor, g Grant) error {
	if !hasFix(g.Policy, func(fix gen.Fix) bool { return fix.Journal != nil && *fix.Journal == v.Size }) {
		return errors.New("no fix cuts the journal to that size")
	}
	return nil
}

// Do vacuums the journal. That deletes only archived files, so it has journald archive those in use first. On a full disk that may
// fail, and the files that were archived before can go all the same.
func (v vacuumJournal) Do(ctx context.Context, a Actor) (ran bool, _ error) {
	journalctl := func(flag string) (string, error) {
		exit, err := a.Files.Target.Run(ctx, []string{"journalctl", flag}, target.Discard)
		return exit.Stderr, err
	}
	_, _ = journalctl("--rotate")
	complaint, err := journalctl("--vacuum-size=" + v.Size)
	if err != nil {
		return false, unknownOutcome(err)
	}
	if strings.Contains(complaint, "Permission denied") || strings.Contains(complaint, "insufficient permissions") {
		return false, notPermitted()
	}
	return true, nil
}

// vacuum cuts the journal to a size such as 500M. Its verification fails if the archived files still take more.
func (a Actor) vacuum(ctx context.Context, size string) (Verify, error) {
	before, _, _ := a.journalBytes(ctx)
	if _, err := Perform(ctx, a, vacuumJournal{size}); err != nil {
		return nil, err
	}
	wantedBytes, _ := strconv.ParseInt(size[:len(size)-1], 10, 64) // the config has checked it
	wantedBytes <<= 10 * (1 + strings.Index("KMG", size[len(size)-1:]))
	return func(ctx context.Context) (string, error) {
		after, archived, err := a.journalBytes(ctx)
		if err != nil {
			return "", unknownOutcome(err)
		}
		if archived > wantedBytes {
			err = errors.New("its archived files still take more than " + size)
		}
		return fmt.Sprintf("it took %s, and takes %s", phrase.Bytes(before), phrase.Bytes(after)), err
	}, nil
}

// journalBytes measures this machine's journal, and the most that is archived in one directory: the size applies to each.
func (a Actor) journalBytes(ctx context.Context) (all, mostArchived int64, _ error) {
	id, err := a.Files.Text(ctx, "/etc/machine-id")
	for _, dir := range []string{"/var/log/journal/", "/run/log/journal/"} {
		files, statErr := a.Files.StatAll(ctx, dir+strings.TrimSpace(id)+"/*.journal*")
		archived := int64(0)
		for _, file := range files {
			all += file.OnDisk
			if strings.Contains(file.Path, "@") {
				archived += file.OnDisk
			}
		}
		mostArchived = max(mostArchived, archived)
		err = cmp.Or(err, statErr)
	}
	return all, mostArchived, err
}
