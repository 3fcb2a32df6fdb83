package classify

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"guardian/gen"
	"guardian/internal/pick"
	"guardian/internal/unitname"
)

// formatEntry formats an entry, with some text before its writer. It indents a message's later lines, as journalctl does, so that none can
// pass for an entry.
func formatEntry(e gen.JournalEntry, before string) string {
	writer := e.Identifier
	if e.PID != nil {
		writer += fmt.Sprintf("[%d]", *e.PID)
	}
	return e.Time.String() + " " + before + writer + ": " + strings.ReplaceAll(e.Message, "\n", "\n    ")
}

func shortLines(entries []gen.JournalEntry) (lines []string) {
	for _, e := range entries {
		lines = append(lines, formatEntry(e, ""))
	}
	return lines
}

// journalCaveats picks those of a tool's two caveats that hold.
func journalCaveats(j gen.Journal, withheld, more string) (caveats []string) {
	if j.Withheld {
		caveats = append(caveats, withheld)
	}
	if j.More {
		caveats = append(caveats, more)
	}
	return caveats
}

// secretsCaveat gives a tool's caveat if any of its logs was redacted without all of the host's secrets.
//
//nolint:unparam // each tool has a constant of its own, though their words are the same today
func secretsCaveat(caveat string, journals ...*gen.Journal) []string {
	if slices.ContainsFunc(journals, func(j *gen.Journal) bool { return j != nil && j.SecretsUnread }) {
		return []string{caveat}
	}
	return nil
}

func journalsOf(reports gen.UnitReports) []*gen.Journal {
	return pick.Each(reports.Reports, func(r gen.UnitReport) *gen.Journal { return r.Journal })
}

// JournalLine returns an entry in one of the formats of systemd_journal_query.
func JournalLine(e gen.JournalEntry, format gen.SystemdJournalQueryInputOutput) string {
	switch format {
	case gen.SystemdJournalQueryInputOutputVerbose:
		return formatEntry(e, strings.TrimSpace(e.Unit+" "+string(gen.PriorityValues[e.Priority]))+" ")
	case gen.SystemdJournalQueryInputOutputJSON:
		encoded, _ := json.Marshal(e) // its text is valid UTF-8 once redacted
		return string(encoded)
	default:
		return formatEntry(e, "")
	}
}

// SystemdJournalQuery presents entries in the format asked for.
func SystemdJournalQuery(j gen.Journal, in gen.SystemdJournalQueryInput) gen.SystemdJournalQueryResult {
	result := gen.NewSystemdJournalQueryResult()
	result.Limitations = append(result.Limitations, secretsCaveat(gen.SystemdJournalQueryCaveatSecretsUnread, &j)...)
	result.Lines = pick.Each(j.Entries, func(e gen.JournalEntry) string { return JournalLine(e, in.Output) })
	result.Older = j.Older
	result.Count = int64(len(result.Lines))
	caveats := journalCaveats(j, gen.SystemdJournalQueryCaveatWithheld, gen.SystemdJournalQueryCaveatMore)
	result.Limitations = append(result.Limitations, caveats...)
	return result
}

// SystemdJournalTail presents a unit's entries and where to go on from.
func SystemdJournalTail(j gen.Journal, in gen.SystemdJournalTailInput) gen.SystemdJournalTailResult {
	result := gen.NewSystemdJournalTailResult()
	result.Limitations = append(result.Limitations, secretsCaveat(gen.SystemdJournalTailCaveatSecretsUnread, &j)...)
	result.Unit, result.Lines, result.Cursor = unitname.Full(in.Unit), shortLines(j.Entries), j.Cursor
	switch {
	case j.Cursor == nil:
		result.Note = "The journal has nothing from a unit of this name."
	case j.More && (in.Cursor != nil || in.Follow):
		result.Note = "More lines are waiting. Call again with this cursor."
	case j.Full:
		result.Note = "Older lines did not fit, and systemd_journal_query gives them in pages. Call again with this cursor for newer lines."
	default:
		result.Note = "Call again with this cursor for newer lines."
	}
	return result
}

// SystemdBootLog presents the entries of this boot.
func SystemdBootLog(j gen.Journal, in gen.SystemdBootLogInput) gen.SystemdBootLogResult {
	result := gen.NewSystemdBootLogResult()
	result.Limitations = append(result.Limitations, secretsCaveat(gen.SystemdBootLogCaveatSecretsUnread, &j)...)
	result.Boot, result.Priority, result.Lines = "current", string(in.Priority), shortLines(j.Entries)
	result.Older = j.Older
	result.Limitations = append(result.Limitations, journalCaveats(j, gen.SystemdBootLogCaveatWithheld, gen.SystemdBootLogCaveatMore)...)
	return result
}

// ReadEnvironmentLogs keeps the lines that tell of trouble.
func ReadEnvironmentLogs(j gen.Journal, in gen.ReadEnvironmentLogsInput) gen.ReadEnvironmentLogsResult {
	const warningPriority = 4
	r := gen.NewReadEnvironmentLogsResult()
	for _, e := range j.Entries {
		category := LogLine(e.Message)
		if category != gen.LogCategoryUnknown || e.Priority <= warningPriority {
			r.Logs = append(r.Logs, gen.ReadEnvironmentLogsLogs{
				Time: e.Time, Source: cmp.Or(e.Unit, e.Identifier), Category: category, Message: e.Message,
			})
		}
	}
	r.Omitted = max(0, int64(len(r.Logs))-in.Lines)
	r.Logs = r.Logs[r.Omitted:]
	r.Limitations = append(r.Limitations, secretsCaveat(gen.ReadEnvironmentLogsCaveatSecretsUnread, &j)...)
	r.Limitations = append(r.Limitations, journalCaveats(j, gen.ReadEnvironmentLogsCaveatWithheld, gen.ReadEnvironmentLogsCaveatMore)...)
	return r
}
