package classify

import (
	"slices"

	"guardian/gen"
	"guardian/internal/phrase"
)

// LogsExplain groups log entries by category.
func LogsExplain(logs gen.LogReading) gen.LogsExplainResult {
	result, state := gen.NewLogsExplainResult(), logs.State
	if state == nil {
		result.Status, result.Summary = gen.StatusUnavailable, whyUnavailable(gen.LogEvidenceFile, logs.Reading)
		result.Source = nameIfOnHost(logs.Reading, LiveJournal)
		return result
	}
	result.Provenance = provenance(logs.Reading, state.Source, state.ObservedAt)
	if stale := Staleness(logs.Age); stale != "" {
		result.Status, result.Summary = gen.StatusUnknown, stale
		return result
	}

	result.Explanations = groupByCategory(state.Entries, logs.Live != nil)
	if logs.Live != nil {
		result.Limitations = append(result.Limitations, gen.LogsExplainCaveatJournal)
	}
	var known []string
	for _, e := range result.Explanations {
		if e.Category != gen.LogCategoryUnknown {
			known = append(known, string(e.Category))
		}
	}
	entries := phrase.Count(int64(len(state.Entries)), "log entry", "log entries")
	switch {
	case len(state.Entries) == 0:
		result.Status, result.Summary = gen.StatusUnknown, "The source has no log entries to explain."
	case len(known) == 0:
		result.Status, result.Summary = gen.StatusUnknown, "No known kind of fault shows in "+entries+"."
	default:
		result.Status, result.Summary = gen.StatusExplained, "Found "+phrase.List(known)+" in "+entries+"."
	}
	return result
}

func logRule(category gen.LogCategory) gen.LogRule {
	return gen.LogRules[slices.IndexFunc(gen.LogRules, func(r gen.LogRule) bool { return r.Category == category })]
}

// groupByCategory counts the entries of each category. Every entry of a file counts, since a monitor picked it. The journal's are
// unsorted: there, an entry counts if it states a fault or was logged as an error.
func groupByCategory(entries []gen.LogEntry, unsorted bool) (explanations []gen.LogsExplainExplanations) {
	for _, entry := range entries {
		category := entryCategory(entry)
		if unsorted && category == gen.LogCategoryUnknown && entry.Severity != gen.SeverityError && entry.Severity != gen.SeverityCritical {
			continue
		}
		i := slices.IndexFunc(explanations, func(e gen.LogsExplainExplanations) bool { return e.Category == category })
		if i < 0 {
			i = len(explanations)
			explanations = append(explanations, gen.LogsExplainExplanations{
				Category: category, Meaning: category.Meaning(), SuggestedCheck: logRule(category).SuggestedCheck,
			})
		}
		e := &explanations[i]
		e.Count++
		if slices.Index(gen.SeverityValues, entry.Severity) > slices.Index(gen.SeverityValues, e.Severity) {
			e.Severity = entry.Severity
		}
	}
	return explanations
}

func entryCategory(entry gen.LogEntry) gen.LogCategory {
	category := gen.LogCategoryUnknown
	if entry.Code != nil {
		category = LogCode(*entry.Code)
	}
	if category == gen.LogCategoryUnknown && entry.Message != nil {
		category = LogLine(*entry.Message)
	}
	return category
}

// SeverityOfPriority returns the severity of a journal entry's priority, which is from 0 to 7.
func SeverityOfPriority(priority int64) gen.Severity {
	return []gen.Severity{
		gen.SeverityCritical, gen.SeverityCritical, gen.SeverityCritical, gen.SeverityError,
		gen.SeverityWarning, gen.SeverityInfo, gen.SeverityInfo, gen.SeverityDebug,
	}[priority]
}
