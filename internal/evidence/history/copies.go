package history

import (
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"guardian/gen"
	"guardian/internal/redact"
	"guardian/internal/stamp"
	"guardian/internal/store"
)

// OfCopies gives the changes between the copies of one thing, which come newest first. A diff is redacted again with the secrets
// that are known now.
func OfCopies(copies []store.Copy, secrets func(gen.Subject) []string) (events []gen.Event) {
	for i, c := range copies {
		var before *store.Copy
		if i+1 < len(copies) {
			before = &copies[i+1]
		}
		e := gen.Event{Time: stamp.At(c.Changed), Subject: redact.Line(c.Name)}
		switch c.Kind {
		case store.CopyConfig:
			describeEdit(&e, before, c, secrets)
		case store.CopyLink:
			e.Kind = gen.EventKindLink
			e.What = "switched to " + redact.Line(c.Text)
			if before != nil && before.Text != c.Text {
				e.What += " from " + redact.Line(before.Text)
			}
		case store.CopyImage:
			if before != nil && before.Text != c.Text {
				e.Kind = gen.EventKindImage
				e.What = "changed to " + imageInWords(c.Text) + " from " + imageInWords(before.Text)
			}
		}
		if e.What != "" {
			events = append(events, e)
		}
	}
	return events
}

func describeEdit(e *gen.Event, before *store.Copy, c store.Copy, secrets func(gen.Subject) []string) {
	e.Kind = gen.EventKindConfig
	if name, isUnit := strings.CutPrefix(e.Subject, unitDirectory+"/"); isUnit {
		e.Kind, e.Subject = gen.EventKindUnitFile, name
	}
	switch {
	case before == nil && c.Absent:
		return
	case before == nil:
		e.What = "written"
		return
	case c.Absent:
		e.What = "removed"
	case before.Absent:
		e.What = "added"
	case before.Text == c.Text:
		e.What = "written, with no change outside redacted values"
		return
	default:
		e.What = "edited"
	}
	const contextLines = 2
	// It fails only for edits that do not fit the text, and these were made from it.
	diff, _ := udiff.ToUnified("a", "b", before.Text, udiff.Lines(before.Text, c.Text), contextLines)
	if hunks := strings.Index(diff, "@@"); hunks >= 0 {
		e.Diff = new(redact.Known(strings.TrimSuffix(diff[hunks:], "\n"), secrets(c.Of)))
	}
}

// imageInWords returns an image's name with the start of its id, since a tag such as latest stays the same.
func imageInWords(text string) string {
	const shortID = 12
	name, id, _ := strings.Cut(text, " ")
	id = strings.TrimPrefix(id, "sha256:")
	return name + " (" + id[:min(len(id), shortID)] + ")"
}

// CoveredBy reports whether one of the events from the copies already gives an event, in more detail.
func CoveredBy(fromCopies []gen.Event, e gen.Event) bool {
	return (e.Kind == gen.EventKindUnitFile || e.Kind == gen.EventKindContainer) &&
		slices.ContainsFunc(fromCopies, func(told gen.Event) bool { return told.Subject == e.Subject && told.Time == e.Time })
}
