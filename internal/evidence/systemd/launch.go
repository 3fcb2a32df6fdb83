package systemd

import (
	"context"
	"errors"
	"os"
	"strings"

	"guardian/internal/redact"
	"guardian/internal/unitname"
)

// A Launch is how a service's process is started. It holds secrets, and is never shown.
type Launch struct {
	Command, Environment []string
	Directory            string
	EnvironmentFiles     []string

	missingFiles []string
}

// Secrets returns the values in a service's environment and command line that must not show in its log. They are as many as
// can be had: a file that this user may not read adds none.
func (s *Source) Secrets(ctx context.Context, name string) []string {
	if unitname.Type(name) != "service" {
		return nil
	}
	l, _ := s.launch(ctx, name)
	return l.Secrets()
}

// Secrets returns the values that must not show in the service's log.
func (l Launch) Secrets() []string { return redact.Secrets(l.Environment, l.Command) }

// Launch reads how a service is started, and nothing else of it.
func (s *Source) Launch(ctx context.Context, name string) (Launch, error) { return s.launch(ctx, name) }

// launch is Launch, and reads more properties in the same batch.
func (s *Source) launch(ctx context.Context, name string, more ...property) (l Launch, _ error) {
	var (
		commands []command
		files    []struct {
			Path     string
			Optional bool
		}
	)
	_, err := s.readLoaded(ctx, name, append(more,
		property{"Service", "Environment", &l.Environment}, property{"Service", "WorkingDirectory", &l.Directory},
		property{"Service", "EnvironmentFiles", &files}, property{"Service", "ExecStart", &commands})...)
	if errors.Is(err, ErrNoUnit) {
		return l, nil
	}
	if err != nil {
		return l, err
	}
	for _, file := range files {
		l.EnvironmentFiles = append(l.EnvironmentFiles, file.Path)
		content, err := s.readFile(ctx, file.Path)
		l.Environment = append(l.Environment, assignments(content)...)
		if errors.Is(err, os.ErrNotExist) && !file.Optional {
			l.missingFiles = append(l.missingFiles, redact.Line(file.Path))
		}
	}
	for _, c := range commands {
		l.Command = append(l.Command, c.Arguments...)
	}
	l.Directory = strings.TrimLeft(l.Directory, "!-")
	return l, nil
}

// assignments gives the lines of an environment file, with their values unquoted.
func assignments(content string) (variables []string) {
	for line := range strings.Lines(content) {
		name, value, found := strings.Cut(strings.TrimSpace(line), "=")
		if found && !strings.HasPrefix(name, "#") && !strings.HasPrefix(name, ";") {
			variables = append(variables, strings.TrimSpace(name)+"="+strings.Trim(strings.TrimSpace(value), `"'`))
		}
	}
	return variables
}
