package classify

import (
	"fmt"
	"math"

	"guardian/gen"
	"guardian/internal/measure"
)

// VPSWhatChanged compares a sample with the previous good one.
func VPSWhatChanged(host gen.HostSample, history gen.History, clock gen.Clock, t gen.Thresholds) gen.VPSWhatChangedResult {
	result, _ := compareWithHistory(host, history, clock, t)
	return result
}

// HistoryAfter returns the history after a sample. One that gave UNKNOWN leaves it as it was.
func HistoryAfter(host gen.HostSample, history gen.History, clock gen.Clock, t gen.Thresholds) gen.History {
	_, next := compareWithHistory(host, history, clock, t)
	return next
}

// compareWithHistory returns the verdict on a sample, and the history after it.
func compareWithHistory(
	host gen.HostSample, history gen.History, clock gen.Clock, t gen.Thresholds,
) (gen.VPSWhatChangedResult, gen.History) {
	result := gen.NewVPSWhatChangedResult(t)
	missing := MissingFigures(host)
	if len(missing) == 0 && history.Previous != nil {
		result.Changes = sampleChanges(*history.Previous, host, t)
	}
	switch {
	case len(missing) > 0:
		result.Status, result.Summary = gen.StatusUnknown, HostUnknown(host, missing)
	case history.Previous == nil:
		history.BaselineCapturedAt = &clock.Now
		result.Status, result.Summary = gen.StatusBaselineCreated, "The baseline is set. The next call is compared with it."
	case len(result.Changes) > 0:
		result.Status, result.Summary = gen.StatusChanged, "Since the previous observation:"
		for _, change := range result.Changes {
			result.Summary += " " + change.Description
		}
	case *usableMemory(*history.Previous).total != *usableMemory(host).total:
		result.Status = gen.StatusUnknown
		result.Summary = "Total memory differs from the previous observation, so the two cannot be compared. " +
			"If the new size is meant to stay, restart Guardian for a new baseline."
	default:
		result.Status, result.Summary = gen.StatusNoChange, "Nothing observed has changed much since the previous observation."
	}
	if result.Status != gen.StatusUnknown {
		history.Previous = &host
		history.Observations++
	}
	result.BaselineCapturedAt, result.ObservationsSinceBaseline = history.BaselineCapturedAt, history.Observations
	return result, history
}

// sampleChanges lists what differs between two samples, which must both be complete.
func sampleChanges(before, after gen.HostSample, t gen.Thresholds) (found []gen.VPSWhatChangedChanges) {
	add := func(category gen.VPSWhatChangedChangesCategory, from, to float64, description string) {
		found = append(found, gen.VPSWhatChangedChanges{Category: category, Before: from, After: to, Description: description})
	}
	if from, to := *before.CPUCount, *after.CPUCount; from != to {
		add(gen.VPSWhatChangedChangesCategoryCPUCount, float64(from), float64(to), fmt.Sprintf("CPUs went from %d to %d.", from, to))
	}
	newBootID := before.BootID != nil && after.BootID != nil && *before.BootID != *after.BootID
	if from, to := *before.UptimeSeconds, *after.UptimeSeconds; to < from || newBootID {
		add(gen.VPSWhatChangedChangesCategoryReboot, from, to, fmt.Sprintf("The server rebooted %.0f seconds ago.", to))
	}
	if old, now := usableMemory(before), usableMemory(after); *old.total == *now.total {
		const mebibyte = 1 << 20
		from, to := float64(*old.free), float64(*now.free)
		if math.Abs(to-from)*100/float64(*now.total) > t.MemoryChangePercent {
			add(gen.VPSWhatChangedChangesCategoryMemory, from, to,
				fmt.Sprintf("Free memory went from %.1f to %.1f MiB.", from/mebibyte, to/mebibyte))
		}
	}
	if from, to := *LoadPerCPU(before), *LoadPerCPU(after); measure.Decimal(math.Abs(to-from)) > t.LoadPerCPUChange {
		add(gen.VPSWhatChangedChangesCategoryCPU, from, to, fmt.Sprintf("Load per CPU went from %.1f to %.1f.", from, to))
	}
	return found
}
