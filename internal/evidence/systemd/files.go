package systemd

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"

	"guardian/internal/document"
	"guardian/internal/redact"
	"guardian/internal/target"
	"guardian/internal/unitname"
)

const maxFileBytes = 64 << 10

// Files are where a unit is defined.
type Files struct {
	Names   []string // its own first
	Paths   []string
	Changed bool // on disk, since systemd loaded them
}

// Files reads no file, so that the deny list can be asked first.
func (s *Source) Files(ctx context.Context, name string) (f Files, err error) {
	var fragment string
	id, err := s.readLoaded(ctx, name, property{"Unit", "Names", &f.Names}, property{"Unit", "FragmentPath", &fragment},
		property{"Unit", "DropInPaths", &f.Paths}, property{"Unit", "NeedDaemonReload", &f.Changed})
	if f.Names = slices.Insert(f.Names, 0, id); fragment != "" {
		f.Paths = slices.Insert(f.Paths, 0, fragment)
	}
	return f, err
}

func (s *Source) readFile(ctx context.Context, path string) (string, error) {
	content, err := target.Within(ctx, &s.files, func() ([]byte, error) { return s.target.ReadFile(ctx, path, maxFileBytes) })
	return string(content), err
}

// Text is the files one after another, redacted.
func (s *Source) Text(ctx context.Context, f Files) (string, error) {
	var parts []string
	known, size := s.Secrets(ctx, f.Names[0]), 0
	for _, path := range f.Paths {
		content, err := s.readFile(ctx, path)
		switch size += len(content); {
		case errors.Is(err, document.ErrNotRegular):
			content = "# Masked."
		case errors.Is(err, os.ErrNotExist):
			content = "# Deleted since it was loaded."
		case errors.Is(err, document.ErrTooLarge), size > maxFileBytes:
			content = "# Left out for its size."
		case err != nil:
			return "", err
		}
		parts = append(parts, "# "+redact.Text(path)+"\n"+strings.TrimSpace(redact.UnitFile(content, known...)))
	}
	return strings.Join(parts, "\n\n"), nil
}

// Secrets are the values in a service's environment and command line that must not show in its log. They are as many as
// can be had: a file that this user may not read adds none.
func (s *Source) Secrets(ctx context.Context, name string) []string {
	if unitname.Type(name) != "service" {
		return nil
	}
	l, _ := s.launch(ctx, name)
	return l.Secrets()
}

// A Launch is how a service's process is started. It holds secrets, and is never shown.
type Launch struct {
	Command, Environment []string
	Directory            string
	EnvironmentFiles     []string

	missingFiles []string
}

// Secrets are the values that must not show in the service's log.
func (l Launch) Secrets() []string { return redact.Secrets(l.Environment, l.Command) }

// Launch reads how a service is started, and nothing else of it.
func (s *Source) Launch(ctx context.Context, name string) (Launch, error) { return s.launch(ctx, name) }

// launch reads more properties in the same batch.
func (s *Source) launch(ctx context.Context, name string, more ...property) (l Launch, _ error) {
	var (
		commands []command
		files    []struct {
			Path     string
			Optional bool
		}
	)
	if _, err := s.readLoaded(ctx, name, append(more, property{"Service", "Environment", &l.Environment}, property{"Service", "WorkingDirectory", &l.Directory},
		property{"Service", "EnvironmentFiles", &files}, property{"Service", "ExecStart", &commands})...); errors.Is(err, ErrNoUnit) {
		return l, nil
	} else if err != nil {
		return l, err
	}
	for _, file := range files {
		l.EnvironmentFiles = append(l.EnvironmentFiles, file.Path)
		content, err := s.readFile(ctx, file.Path)
		if l.Environment = append(l.Environment, assignments(content)...); errors.Is(err, os.ErrNotExist) && !file.Optional {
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
		if name, value, found := strings.Cut(strings.TrimSpace(line), "="); found && !strings.HasPrefix(name, "#") && !strings.HasPrefix(name, ";") {
			variables = append(variables, strings.TrimSpace(name)+"="+strings.Trim(strings.TrimSpace(value), `"'`))
		}
	}
	return variables
}

// Aliases come from the links on disk and not from the bus, so that the journal can be read while the bus hangs.
func (s *Source) Aliases(ctx context.Context) (unitname.Aliases, error) {
	return target.Within(ctx, &s.files, func() (unitname.Aliases, error) {
		links, err := s.target.Links(ctx, s.UnitDirs)
		return unitname.NewAliases(links), err
	})
}
