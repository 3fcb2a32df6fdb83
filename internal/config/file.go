package config

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"guardian/gen"
	"guardian/internal/document"
)

const maxBytes = 1 << 20

// readFile reads the named config file, which must exist, or else the first of the usual ones that does.
func (l *loader) readFile(named string) (gen.Config, error) {
	defaults := gen.Config{Thresholds: gen.DefaultThresholds()}
	if named == os.DevNull {
		return defaults, nil
	}
	candidates := []string{named}
	if named == "" {
		candidates = l.usualFiles()
	}
	for _, path := range candidates {
		path = l.absolute(path, "")
		content, err := document.ReadFile(path, maxBytes)
		if named == "" && isAbsent(path, err) {
			continue
		}
		var stored gen.Config
		if err == nil {
			err = parse(path, content, &stored)
		}
		if err != nil {
			return stored, fmt.Errorf("config file %s: %w", path, err)
		}
		l.file = path
		return stored, nil
	}
	return defaults, nil
}

// isAbsent counts a home that this user cannot enter, as after su or sudo -u, as having no config in it.
func isAbsent(path string, err error) bool {
	if errors.Is(err, fs.ErrPermission) {
		_, err = os.Stat(filepath.Dir(path))
		return err != nil
	}
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

func (l *loader) usualFiles() []string {
	system := "/etc/guardian/config.yaml"
	if l.getenv("XDG_CONFIG_HOME") == "" && l.home() == "" {
		return []string{system}
	}
	return []string{filepath.Join(cmp.Or(l.getenv("XDG_CONFIG_HOME"), "~/.config"), "guardian", "config.yaml"), system}
}

func parse(path string, content []byte, stored *gen.Config) error {
	parse := document.ParseYAML
	if strings.EqualFold(filepath.Ext(path), ".json") {
		parse = document.ParseJSON
	}
	doc, err := parse(content)
	if err != nil {
		return err
	}
	return doc.Decode(document.LazySchema(gen.Schemas, gen.ConfigFile.Schema)(), stored)
}
