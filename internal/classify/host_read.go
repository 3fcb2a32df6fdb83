package classify

import (
	"fmt"
	"strings"

	"guardian/gen"
	"guardian/internal/phrase"
	"guardian/internal/pick"
)

// HostRead words a page of a file or a log. It never calls a source empty if a part of it was not read.
func HostRead(e gen.Excerpt, in gen.HostReadInput) gen.HostReadResult {
	r := gen.NewHostReadResult()
	r.Lines, r.Files, r.Rotations = pick.Each(e.Lines, numberedLine), e.Files, e.Rotations
	if len(r.Files) == 0 {
		r.Files = nil
	}
	if len(r.Rotations) == 0 {
		r.Rotations = nil
	}
	for _, o := range e.Omissions {
		r.NotChecked = append(r.NotChecked, uncheckedIf(o.What, &o.Gap)...)
	}
	r.Status, r.Summary = excerptVerdict(e, in)
	if e.NextPage != "" {
		r.NextPage = &e.NextPage
		r.Summary += " For more, call again with nextPage as page."
	}
	if r.NotChecked != nil {
		r.Summary += " Some sources could not be read: see notChecked."
	}
	if e.SecretsUnread {
		r.Limitations = append(r.Limitations, gen.HostReadCaveatSecretsUnread)
	}
	if e.Kind == gen.ExcerptKindLog && len(e.Lines) > 0 && e.Lines[0].Number == 0 {
		r.Limitations = append(r.Limitations, gen.HostReadCaveatUnnumbered)
	}
	if e.Withheld {
		r.Limitations = append(r.Limitations, gen.HostReadCaveatWithheld)
	}
	return r
}

// numberedLine returns a line with its file and number, as far as it has them.
func numberedLine(line gen.ExcerptLines) string {
	switch {
	case line.File != "":
		return fmt.Sprintf("%s:%d: %s", line.File, line.Number, line.Text)
	case line.Number > 0:
		return fmt.Sprintf("%d: %s", line.Number, line.Text)
	}
	return line.Text
}

func excerptVerdict(e gen.Excerpt, in gen.HostReadInput) (gen.Status, string) {
	source := map[gen.ExcerptKind]string{gen.ExcerptKindStream: "the log of " + e.Name, gen.ExcerptKindSearch: "the configs"}[e.Kind]
	if source == "" {
		source = e.Name
	}
	switch {
	case pick.OrZero(e.Refusal) == gen.FileRefusalUnlisted && len(e.Omissions) > 0:
		return gen.StatusUnknown, e.Name + " is not in the part of the map that could be read."
	case e.Refusal != nil:
		return gen.StatusWithheld, e.Name + " " + e.Refusal.Meaning() + "."
	case e.Gap != nil:
		return gen.StatusUnknown, e.Name + strings.TrimPrefix(WhyUnread(*e.Gap), "It")
	case len(e.Files) > 0:
		return gen.StatusShown, listSummary(e.Files)
	case len(e.Lines) > 0:
		return gen.StatusShown, linesSummary(e, in, source)
	case e.NextPage != "", len(e.Omissions) > 0:
		return gen.StatusUnknown, "Nothing was found in the part that was read."
	case e.Kind == gen.ExcerptKindList:
		return gen.StatusEmpty, "The map knows no config or log that can be read. Name some in triage.files in the config."
	case in.Grep != nil:
		return gen.StatusEmpty, "No line of " + source + " matches."
	case e.TotalLines > 0:
		return gen.StatusEmpty, source + " has only " + phrase.Count(e.TotalLines, "line", "lines") + "."
	case in.Since != nil:
		return gen.StatusEmpty, "There is no line in " + source + " since then."
	}
	return gen.StatusEmpty, "There is no line to show in " + source + "."
}

func listSummary(files []gen.ReadableFiles) string {
	configs, logs := 0, 0
	for _, f := range files {
		configs, logs = configs+len(f.Configs), logs+len(f.Logs)
	}
	return "These " + phrase.Count(configs, "config", "configs") + " and " + phrase.Count(logs, "log", "logs") +
		" can be read, and so can the log of a unit or container."
}

func linesSummary(e gen.Excerpt, in gen.HostReadInput, source string) string {
	first, last := e.Lines[0].Number, pick.Last(e.Lines).Number
	switch {
	case in.Grep != nil:
		return phrase.Count(len(e.Lines), "matching line", "matching lines") + " of " + source + "."
	case e.Kind == gen.ExcerptKindConfig:
		return fmt.Sprintf("Lines %d to %d of %s, which has %d.", first, last, source, e.TotalLines)
	case first > 0:
		return fmt.Sprintf("Lines %d to %d of %s.", first, last, source)
	}
	return phrase.Count(len(e.Lines), "line", "lines") + " of " + source + ", oldest first."
}
