package systemd

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"

	"guardian/gen/limit"
	"guardian/internal/document"
	"guardian/internal/redact"
	"guardian/internal/target"
	"guardian/internal/unitname"
)

// Files are where a unit is defined.
type Files struct {
	Names   []string // its own first
	Paths   []string
	Changed bool // on disk, since systemd loaded them
}

// Files lists a unit's names and files. It reads no file, so that the deny list can be asked first.
func (s *Source) Files(ctx context.Context, name string) (f Files, err error) {
	var fragment string
	id, err := s.readLoaded(ctx, name, property{"Unit", "Names", &f.Names}, property{"Unit", "FragmentPath", &fragment},
		property{"Unit", "DropInPaths", &f.Paths}, property{"Unit", "NeedDaemonReload", &f.Changed})
	f.Names = slices.Insert(f.Names, 0, id)
	if fragment != "" {
		f.Paths = slices.Insert(f.Paths, 0, fragment)
	}
	return f, err
}

func (s *Source) readFile(ctx context.Context, path string) (string, error) {
	content, err := target.Within(ctx, &s.files, func() ([]byte, error) { return s.target.ReadFile(ctx, path, limit.UnitFileBytes) })
	return string(content), err
}

// Text returns the content of the files one after another, redacted.
func (s *Source) Text(ctx context.Context, f Files) (string, error) {
	var parts []string
	known := s.Secrets(ctx, f.Names[0])
	size := 0
	for _, path := range f.Paths {
		content, err := s.readFile(ctx, path)
		size += len(content)
		switch {
		case errors.Is(err, document.ErrNotRegular):
			content = "# Masked."
		case errors.Is(err, os.ErrNotExist):
			content = "# Deleted since it was loaded."
		case errors.Is(err, document.ErrTooLarge), size > limit.UnitFileBytes:
			content = "# Left out for its size."
		case err != nil:
			return "", err
		}
		parts = append(parts, "# "+redact.Text(path)+"\n"+strings.TrimSpace(redact.UnitFile(content, known...)))
	}
	return strings.Join(parts, "\n\n"), nil
}

// Aliases returns the units' other names. They come from the links on disk and not from the bus, so that the journal can be
// read while the bus hangs.
func (s *Source) Aliases(ctx context.Context) (unitname.Aliases, error) {
	return target.Within(ctx, &s.files, func() (unitname.Aliases, error) {
		links, err := s.target.Links(ctx, s.UnitDirs)
		return unitname.NewAliases(links), err
	})
}
