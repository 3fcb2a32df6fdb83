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
	return redact.Secrets(l.environment, l.words)
}

// A launch is how a service's process is started. It holds secrets.
type launch struct{ environment, words, missingFiles []string }

// launch reads more properties in the same batch.
func (s *Source) launch(ctx context.Context, name string, more ...property) (l launch, _ error) {
	var (
		commands []command
		files    []struct {
			Path     string
			Optional bool
		}
	)
	if _, err := s.readLoaded(ctx, name, append(more, property{"Service", "Environment", &l.environment},
		property{"Service", "EnvironmentFiles", &files}, property{"Service", "ExecStart", &commands})...); errors.Is(err, ErrNoUnit) {
		return l, nil
	} else if err != nil {
		return l, err
	}
	for _, file := range files {
		content, err := s.readFile(ctx, file.Path)
		if l.environment = append(l.environment, strings.Split(content, "\n")...); errors.Is(err, os.ErrNotExist) && !file.Optional {
			l.missingFiles = append(l.missingFiles, redact.Line(file.Path))
		}
	}
	for _, c := range commands {
		l.words = append(l.words, c.Arguments...)
	}
	return l, nil
}

// Aliases come from the links on disk and not from the bus, so that the journal can be read while the bus hangs.
func (s *Source) Aliases(ctx context.Context) (unitname.Aliases, error) {
	return target.Within(ctx, &s.files, func() (unitname.Aliases, error) {
		links, err := s.target.Links(ctx, s.UnitDirs)
		return unitname.NewAliases(links), err
	})
}
