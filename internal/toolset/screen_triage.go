package toolset

import (
	"context"
	"sync"

	"guardian/gen"
	"guardian/internal/collect"
	"guardian/internal/pick"
	"guardian/internal/redact"
	"guardian/internal/unitname"
)

// A triageScreen applies the deny list and the redactor to the text of a triage. Only the few lines that are quoted are redacted, and
// not the hundreds that were read.
type triageScreen struct {
	collect.Result
	units func() *screen
}

func (m hostTools) triageScreen(ctx context.Context, look collect.Result) triageScreen {
	return triageScreen{look, sync.OnceValue(func() *screen { return m.screen(ctx, m.Live.System) })}
}

// Withholds reports whether the deny list hides a subject's text. It covers a program by its own name, and by the unit of its
// manager.
func (s triageScreen) Withholds(of gen.Subject) bool {
	if of.Type == gen.SubjectTypeProgram {
		program := pick.First(s.Stack.Programs, func(p gen.Program) bool { return p.Name == of.Name })
		return s.units().allow(unitname.Full(of.Name)) != nil || (program.Under != nil && s.Withholds(*program.Under))
	}
	return of.Type == gen.SubjectTypeUnit && s.units().allow(of.Name) != nil
}

// Clean hides a workload's own secrets in its text, and those of the others, which it may repeat.
func (s triageScreen) Clean(from gen.Subject, text string) string {
	secrets := s.Secrets().In(from)
	if from.Type == gen.SubjectTypeUnit && !s.Secrets().Knows(from) {
		secrets = append(secrets, s.units().ownSecrets(from.Name)...)
	}
	return redact.Text(text, secrets...)
}
