package classify

import (
	"fmt"
	"slices"
	"strings"

	"guardian/gen"
	"guardian/internal/phrase"
	"guardian/internal/pick"
)

// SystemdListUnits filters and orders units. systemd has applied the pattern.
func SystemdListUnits(list gen.UnitList, in gen.SystemdListUnitsInput) gen.SystemdListUnitsResult {
	var failed, others []gen.ListedUnit
	running := 0
	for _, u := range list.Units {
		inState := u.Active != "inactive"
		if in.State != nil {
			inState = slices.Contains([]string{"all", u.Active, u.Sub}, string(*in.State))
		}
		switch {
		case !inState || (in.Type != gen.SystemdListUnitsInputTypeAll && !strings.HasSuffix(u.Unit, "."+string(in.Type))):
			continue
		case u.Active == "failed":
			failed = append(failed, u)
		default:
			others = append(others, u)
		}
		if u.Sub == "running" {
			running++
		}
	}
	byName := func(a, b gen.ListedUnit) int { return strings.Compare(a.Unit, b.Unit) }
	slices.SortFunc(failed, byName)
	slices.SortFunc(others, byName)
	units := slices.Concat(failed, others)

	result := gen.NewSystemdListUnitsResult()
	result.Units = pick.AtMost(units, int(in.Limit))
	result.Summary = fmt.Sprintf("%d units (%d running, %d failed)", len(units), running, len(failed))
	result.Omitted = int64(len(units) - len(result.Units))
	if result.Omitted > 0 {
		result.Summary += fmt.Sprintf("; %d left off", result.Omitted)
	}
	return result
}

// SystemdUnitStatus describes each unit.
func SystemdUnitStatus(reports gen.UnitReports, _ gen.SystemdUnitStatusInput) gen.SystemdUnitStatusResult {
	result := gen.NewSystemdUnitStatusResult()
	result.Limitations = append(result.Limitations, secretsCaveat(gen.SystemdUnitStatusCaveatSecretsUnread, journalsOf(reports)...)...)
	if slices.ContainsFunc(journalsOf(reports), func(j *gen.Journal) bool { return j != nil && j.Full }) {
		result.Limitations = append(result.Limitations, gen.SystemdUnitStatusCaveatFull)
	}
	for _, r := range reports.Reports {
		status := gen.SystemdUnitStatusUnits{Unit: r.Asked, Error: new(noSuchUnit)}
		if r.Unit != nil && !UnitMissing(*r.Unit) {
			status = unitStatus(r.Asked, *r.Unit)
			status.LogsError = journalProblem(r.Journal)
			if r.Journal != nil {
				status.RecentLogs = shortLines(r.Journal.Entries)
			}
		}
		result.Units = append(result.Units, status)
	}
	return result
}

// UnitMissing reports whether a unit does not exist. One that still runs, or has failed, exists even if its file is gone.
func UnitMissing(u gen.Unit) bool {
	return u.LoadState == "not-found" && (u.ActiveState == "inactive" || u.ActiveState == "")
}

func unitStatus(asked string, u gen.Unit) gen.SystemdUnitStatusUnits {
	s := gen.SystemdUnitStatusUnits{
		Unit: asked, Status: &u.ActiveState, SubState: &u.SubState, StatusIcon: new("○"), PID: u.PID, StartedAt: u.StartedAt,
		Uptime: formatIfKnown(u.UpSeconds, phrase.Uptime), Enabled: new(u.FileState == "enabled"), Restarts: &u.Restarts,
		Memory: formatIfKnown(u.MemoryBytes, func(bytes int64) string {
			return strings.ReplaceAll(strings.TrimSuffix(phrase.Bytes(bytes), "B"), " ", "")
		}),
	}
	if icon, found := map[string]string{"active": "✓", "failed": "✗"}[u.ActiveState]; found {
		s.StatusIcon = &icon
	}
	if u.Name != asked {
		s.ID = &u.Name
	}
	if u.CPUNanoseconds != nil && u.UpSeconds != nil && *u.UpSeconds > 0 {
		s.CPU = new(fmt.Sprintf("%.1f%%", float64(*u.CPUNanoseconds)/1e7 / *u.UpSeconds))
	}
	summary := fmt.Sprintf("%s is %s (%s)", u.Name, u.ActiveState, u.SubState)
	if s.Uptime != nil {
		summary += " for " + *s.Uptime
	}
	if u.LoadState != "loaded" {
		summary += ", and its unit file is " + u.LoadState
	}
	if u.Restarts > 0 {
		summary += ", after " + phrase.Count(u.Restarts, "automatic restart", "automatic restarts")
	}
	s.Summary = &summary
	return s
}

// SystemdFailedUnits describes the failed units, and names those that are between two crashes.
func SystemdFailedUnits(reports gen.UnitReports, _ gen.SystemdFailedUnitsInput) gen.SystemdFailedUnitsResult {
	result := gen.NewSystemdFailedUnitsResult()
	result.Limitations = append(result.Limitations, secretsCaveat(gen.SystemdFailedUnitsCaveatSecretsUnread, journalsOf(reports)...)...)
	var names []string
	for _, r := range reports.Reports {
		switch u := r.Unit; {
		case u.ActiveState == "failed":
			names = append(names, u.Name)
			result.Units = append(result.Units, gen.SystemdFailedUnitsUnits{
				Unit: u.Name, Description: u.Description, FailedAt: u.ChangedAt, ExitCode: u.ExitCode, Result: u.Result,
				LastLog: lastLog(r.Journal), LogsError: journalProblem(r.Journal),
			})
		case AwaitsRestart(*u):
			result.Restarting = append(result.Restarting, u.Name)
		}
	}
	result.FailedCount = max(reports.Total, int64(len(names)))
	result.Summary = "No failed units"
	if result.FailedCount > 0 {
		result.Summary = fmt.Sprintf("%d failed: %s", result.FailedCount, strings.Join(names, ", "))
	}
	if omitted := result.FailedCount - int64(len(names)); omitted > 0 {
		result.Summary += fmt.Sprintf("; %d left off", omitted)
	}
	if len(result.Restarting) > 0 {
		result.Summary += "; crashed and restarting: " + strings.Join(result.Restarting, ", ")
	}
	return result
}

// lastLog returns the last line of a unit's log. It prefers the program's own words, since systemd's last line only says that it
// failed.
func lastLog(j *gen.Journal) string {
	if j == nil || len(j.Entries) == 0 {
		return ""
	}
	for _, e := range slices.Backward(j.Entries) {
		if e.Identifier != "systemd" {
			return e.Message
		}
	}
	return j.Entries[len(j.Entries)-1].Message
}
