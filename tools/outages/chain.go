package main

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// A chain is a root cause, followed by its effects in the order of the answer.
type chain []link

// A link is one finding of a chain. An expected one has room for what depends on the moment, as in a crash loop: its kind may be
// "THIS|THAT", * in its subject stands for any text, and it may be optional.
type link struct {
	kind     string
	subject  string
	optional bool
}

// parseChain reads "KIND subject > KIND subject". A ? before a kind makes the link optional.
func parseChain(text string) (chain, error) {
	var links chain
	for part := range strings.SplitSeq(text, " > ") {
		kind, subject, found := strings.Cut(strings.TrimSpace(part), " ")
		if !found {
			return nil, fmt.Errorf("%q is not a kind and a subject", part)
		}
		kind, optional := strings.CutPrefix(kind, "?")
		links = append(links, link{kind, strings.TrimSpace(subject), optional})
	}
	return links, nil
}

// chain returns the chain of the answer's first finding, or nil if it has none.
func (a answer) chain() chain {
	if len(a.Findings) == 0 {
		return nil
	}
	root := a.Findings[0]
	links := chain{{kind: root.Kind, subject: root.Subject.Name}}
	for _, effect := range root.Effects {
		links = append(links, link{kind: effect.Kind, subject: effect.Subject.Name})
	}
	return links
}

// String returns the chain as parseChain reads it.
func (c chain) String() string {
	var parts []string
	for _, l := range c {
		part := l.kind + " " + l.subject
		if l.optional {
			part = "?" + part
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, " > ")
}

// matches reports whether an answer's chain has the expected links in their order, and no others.
func (c chain) matches(got chain) bool {
	switch {
	case len(c) == 0:
		return len(got) == 0
	case c[0].optional && c[1:].matches(got):
		return true
	}
	return len(got) > 0 && c[0].matches(got[0]) && c[1:].matches(got[1:])
}

func (l link) matches(got link) bool {
	subject := strings.ReplaceAll(regexp.QuoteMeta(l.subject), `\*`, ".*")
	return slices.Contains(strings.Split(l.kind, "|"), got.kind) && regexp.MustCompile("^"+subject+"$").MatchString(got.subject)
}
