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
	var (
		environment, words []string
		commands           []command
		files              []struct {
			Path     string
			Optional bool
		}
	)
	if _, err := s.readLoaded(ctx, name, property{"Service", "Environment", &environment},
		property{"Service", "EnvironmentFiles", &files}, property{"Service", "ExecStart", &commands}); err != nil {
		return nil
	}
	for _, file := range files {
		content, _ := s.readFile(ctx, file.Path)
		environment = append(environment, strings.Split(content, "\n")...)
	}
	for _, c := range commands {
		words = append(words, c.Arguments...)
	}
	return redact.Secrets(environment, words)
}

// Aliases come from the links on disk and not from the bus, so that the journal can be read while the bus hangs.
func (s *Source) Aliases(ctx context.Context) (unitname.Aliases, error) {
	return target.Within(ctx, &s.files, func() (unitname.Aliases, error) {
		return unitname.NewAliases(s.target.Links(ctx, s.UnitDirs)), nil
	})
}
