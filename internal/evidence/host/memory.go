package host

import (
	"errors"

	"github.com/prometheus/procfs"

	"guardian/internal/evidence"
)

const arcFile = "spl/kstat/zfs/arcstats"

func (s *sample) readMemory(fs procfs.FS, root string) {
	info, err := fs.Meminfo()
	if err != nil {
		s.addFault("memory", err)
		return
	}
	if info.MemTotalBytes == nil || amount(info.MemTotalBytes) <= 0 {
		s.addFault("memory", errors.New("meminfo gives no MemTotal"))
		return
	}
	total, free := amount(info.MemTotalBytes), amount(info.MemAvailableBytes)
	s.MemoryTotalBytes = &total
	if info.MemAvailableBytes == nil {
		// Kernels before 3.14, and OpenVZ. MemFree alone would count the page cache as used.
		if info.MemFreeBytes == nil || info.CachedBytes == nil {
			s.addFault("memory", errors.New("meminfo gives neither MemAvailable nor MemFree with Cached"))
			return
		}
		cache := max(0, amount(info.CachedBytes)-amount(info.ShmemBytes))
		free = amount(info.MemFreeBytes) + amount(info.BuffersBytes) + cache + amount(info.SReclaimableBytes)
		s.MemoryEstimated = true
	}
	if free > total {
		s.addFault("memory", errors.New("meminfo has more memory available than in total"))
	} else {
		free += min(reclaimableARC(root), total-free)
	}
	s.MemoryFreeBytes = &free
}

func amount(bytes *uint64) int64 {
	if bytes == nil {
		return 0
	}
	return int64(*bytes)
}

// reclaimableARC returns the part of the ZFS cache that is given back under pressure. MemAvailable leaves it out.
func reclaimableARC(root string) int64 {
	stats, _ := evidence.KernelText(root, arcFile) // absent without ZFS
	size, _ := field(stats, "size")
	floor, _ := field(stats, "c_min")
	return max(0, size-floor)
}
