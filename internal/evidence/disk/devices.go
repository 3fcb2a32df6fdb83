package disk

import (
	"context"
	"strconv"
	"strings"
	"time"

	"github.com/prometheus/procfs"

	"guardian/internal/evidence"
	"guardian/internal/target"
)

// A device is a disk or a partition, with the errors that an ext4 on it has had since it was mounted.
type device struct {
	name      string
	errors    int64
	lastError time.Time
	options   string // all of that ext4's, a line each
}

// stopsWrites reports whether an ext4 takes no writes after an error, though it lacks the flag ro. Linux 6.15 and later give
// it the option emergency_ro, while 6.12 to 6.14 show nothing but the error.
func (d device) stopsWrites(m *procfs.MountInfo) bool {
	_, emergency := m.SuperOptions["emergency_ro"]
	_, shutDown := m.SuperOptions["shutdown"]
	return emergency || shutDown || (d.errors > 0 && strings.Contains(d.options, "errors=remount-ro"))
}

// readDevices returns the devices by their numbers, such as 8:1. It reports no error: if procfs cannot be read, the read of
// the table of mounts says so.
func (s *Source) readDevices(ctx context.Context) map[string]device {
	const columns = 4 // major, minor, size and name
	snapshot, err := s.files.Target.Snapshot(ctx, target.Batch{
		Proc: []string{"uptime", "partitions", "fs/ext4/*/options"},
		Sys:  []string{"fs/ext4/*/errors_count", "fs/ext4/*/last_error_time", "fs/ext4/*/journal_task"},
	})
	if err != nil {
		return nil
	}
	defer snapshot.Release()
	devices := map[string]device{}
	partitions, _ := evidence.KernelText(snapshot.Procfs, "partitions")
	for line := range strings.Lines(partitions) {
		if words := strings.Fields(line); len(words) == columns {
			devices[words[0]+":"+words[1]] = s.readDevice(ctx, snapshot, words[3])
		}
	}
	return devices
}

func (s *Source) readDevice(ctx context.Context, snapshot target.Snapshot, name string) device {
	number := func(file string) int64 {
		text, _ := evidence.KernelText(snapshot.Sysfs, "fs/ext4/"+name+"/"+file)
		n, _ := strconv.ParseInt(text, 10, 64)
		return n
	}
	count := number("errors_count")
	if count == 0 {
		return device{name: name}
	}
	// The count stays on the disk until a check clears it.
	last := time.Unix(number("last_error_time"), 0)
	if last.Before(s.mountedAt(ctx, number("journal_task"))) {
		return device{name: name}
	}
	options, _ := evidence.KernelText(snapshot.Procfs, "fs/ext4/"+name+"/options")
	return device{name: name, errors: count, lastError: last, options: options}
}

// mountedAt estimates when a file system was mounted: a little before the start of its journal thread, or else before the
// boot. The time is in 1970 if neither is known, so that no error is passed over.
func (s *Source) mountedAt(ctx context.Context, journalThread int64) time.Time {
	const slack = 2 // seconds, since the kernel rounds both times
	files := []string{"stat", strconv.FormatInt(journalThread, 10) + "/stat"}
	seconds, _ := evidence.FromProcfs(ctx, s.files.Target, files, func(proc procfs.FS) (float64, error) {
		if thread, err := proc.Proc(int(journalThread)); err == nil {
			if stat, err := thread.Stat(); err == nil {
				return stat.StartTime()
			}
		}
		stat, err := proc.Stat()
		return float64(stat.BootTime), err
	})
	return time.Unix(int64(seconds)-slack, 0)
}
