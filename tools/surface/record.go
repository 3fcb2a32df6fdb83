package main

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
)

// A surface has an entry for each name. A name's first word is its kind, and the file that holds it. A value's name is its
// owner's, then "in" or "out", then a path: "tool host_ports out.ports[].port".
type surface map[string]entry

// An entry is what is promised of one name.
type entry struct {
	Is       []string           `json:"is,omitempty"`   // traits, none of which may be lost
	Role     string             `json:"role,omitempty"` // the least that a token needs
	Type     []string           `json:"type,omitempty"` // none means any
	Required bool               `json:"required,omitzero"`
	Closed   bool               `json:"closed,omitzero"` // unknown keys are refused
	Bounds   map[string]float64 `json:"bounds,omitempty"`
	Pattern  string             `json:"pattern,omitempty"`
	Enum     []string           `json:"enum,omitempty"`
	Default  string             `json:"default,omitempty"` // as JSON, or as a flag's help shows it
}

func (e entry) String() string {
	text, _ := json.Marshal(e, json.Deterministic(true)) // all of it came from JSON or Go source
	return string(text)
}

func (s surface) names() []string { return slices.Sorted(maps.Keys(s)) }

// read takes lines of a name, a tab and an entry.
func read(dir string) (surface, error) {
	s := surface{}
	paths, err := filepath.Glob(filepath.Join(dir, "*.txt"))
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		for line := range strings.Lines(string(text)) {
			var e entry
			name, promise, _ := strings.Cut(line, "\t")
			if err := json.Unmarshal([]byte(promise), &e, json.RejectUnknownMembers(true)); err != nil {
				return nil, fmt.Errorf("%s: %q: %w", path, name, err)
			}
			s[strings.TrimSuffix(filepath.Base(path), ".txt")+" "+name] = e
		}
	}
	return s, err
}

func write(dir string, s surface) error {
	files := map[string][]byte{}
	for _, name := range s.names() {
		kind, rest, _ := strings.Cut(name, " ")
		files[kind] = fmt.Appendf(files[kind], "%s\t%s\n", rest, s[name])
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	for kind, text := range files {
		if err := os.WriteFile(filepath.Join(dir, kind+".txt"), text, 0o644); err != nil {
			return err
		}
	}
	return nil
}
