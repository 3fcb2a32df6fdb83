// Package upkeep reads what goes wrong slowly: the clock, a pending reboot, and backups.
package upkeep

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"

	"guardian/gen"
	"guardian/internal/config"
	"guardian/internal/evidence"
	"guardian/internal/evidence/history"
	"guardian/internal/redact"
	"guardian/internal/stamp"
)

const rebootFile = "/run/reboot-required"

// Read returns the state of the clock, any pending reboot, and the configured backups.
func Read(ctx context.Context, files *evidence.Files, backups []config.Backup) (u gen.Upkeep) {
	rpmChanges := evidence.Start(ctx, func(ctx context.Context) packageChanges { return readRPMChanges(ctx, files) })
	// A container has its host's clock, and may not set it.
	if t := files.Target; t.Exists(ctx, "/run/systemd/system") && !t.Exists(ctx, "/run/systemd/container") {
		if inSync, err := t.ClockInSync(ctx); err == nil {
			u.ClockInSync = &inSync
		}
	}
	if flag, err := files.Stat(ctx, rebootFile); err == nil {
		packages, _ := files.Text(ctx, rebootFile+".pkgs")
		u.RebootAskedAt = stamp.IfSet(flag.Modified)
		u.RebootFor = slices.Compact(slices.Sorted(strings.FieldsSeq(redact.Text(packages))))
	}
	u.Backups = Backups(ctx, files, backups)
	changes := rpmChanges()
	u.RpmChanges, u.RpmGap = changes.events, changes.gap
	return u
}

type packageChanges struct {
	events []gen.Event
	gap    *gen.Gap
}

// readRPMChanges reads dnf's logs, since nothing on Fedora or RHEL writes a file to ask for a reboot.
func readRPMChanges(ctx context.Context, files *evidence.Files) packageChanges {
	events, err := history.PackagesIn(ctx, files, history.RPMLogs)
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return packageChanges{events, evidence.GapIf(err)}
}
