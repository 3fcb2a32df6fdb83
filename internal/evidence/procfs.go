package evidence

import (
	"context"

	"github.com/prometheus/procfs"

	"guardian/internal/target"
)

// FromProcfs calls read with a procfs that holds the named files of a target. The procfs is valid until read returns.
func FromProcfs[T any](ctx context.Context, t target.Target, names []string, read func(procfs.FS) (T, error)) (none T, _ error) {
	snapshot, err := t.Snapshot(ctx, target.Batch{Proc: names})
	if err != nil {
		return none, err
	}
	defer snapshot.Release()
	proc, err := procfs.NewFS(snapshot.Procfs)
	if err != nil {
		return none, err
	}
	return read(proc)
}
