package process

import (
	"cmp"
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/evidence"
	"guardian/internal/lazy"
	"guardian/internal/pick"
	"guardian/internal/redact"
	"guardian/internal/unitname"
)

// Replaced finds the host's services that run a program or a library which is no longer on disk. It looks into the oldest
// processes of each. With an error, it gives those that it could look into.
func (t *Table) Replaced(ctx context.Context, files *evidence.Files) (stale []gen.StaleService, failed error) {
	type mapped struct {
		files []string
		err   error
	}
	taken := map[string]int{}
	chosen := pick.Where(t.oldestFirst(), func(p gen.Process) bool {
		unit := pick.OrZero(p.Unit)
		taken[unit]++
		return p.Container == nil && unitname.Type(unit) == "service" && taken[unit] <= limit.StaleProcessesPerService
	})
	all, _ := evidence.Each(ctx, chosen, limit.StaleProcessesAtOnce, func(ctx context.Context, p gen.Process) (mapped, error) {
		text, err := files.Head(ctx, t.Details[p.PID].Path+"/maps", limit.StaleMapBytes)
		return mapped{replacedIn(string(text)), err}, nil
	})
	byUnit := map[string][]string{}
	for i, m := range all {
		if m.files != nil {
			byUnit[*chosen[i].Unit] = append(byUnit[*chosen[i].Unit], m.files...)
		}
		if !evidence.IsAbsent(m.err) { // it has ended
			failed = cmp.Or(failed, m.err)
		}
	}
	for _, unit := range slices.Sorted(maps.Keys(byUnit)) {
		stale = append(stale, gen.StaleService{Unit: unit, Files: pick.AtMost(pick.Distinct(byUnit[unit]), limit.StaleFilesNamed)})
	}
	return stale, failed
}

func (t *Table) oldestFirst() []gen.Process {
	return slices.SortedStableFunc(slices.Values(t.Processes.Processes), func(a, b gen.Process) int {
		return cmp.Compare(b.AgeSeconds, a.AgeSeconds)
	})
}

// deletedCode is a line of /proc/PID/maps. Only the directories of packages count, since a JIT compiler runs deleted files too.
var deletedCode = lazy.Regexp(`^\S+ ..x. \S+ \S+ \d+ +(/(?:usr|lib\w*|s?bin|opt)/.*) \(deleted\)\n?$`)

func replacedIn(table string) (names []string) {
	for line := range strings.Lines(table) {
		if !strings.Contains(line, "(deleted)") {
			continue
		}
		if parts := deletedCode().FindStringSubmatch(line); parts != nil {
			name, _, _ := strings.Cut(path.Base(parts[1]), ";") // rpm adds a number after it
			names = append(names, redact.Shorten(redact.Line(name), limit.PackageNameBytes))
		}
	}
	return names
}
