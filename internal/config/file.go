package config

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/document"
)

// readFile reads the named config file, which must exist, or else the first of the usual ones that does. The foreign file is one
// that was written for systemd-mcp. A fault in that forbids every action, but does not keep Guardian from reading the host.
func (l *loader) readFile(named, foreign string) (gen.Config, error) {
	if named == os.DevNull {
		return defaults()
	}
	candidates := []string{cmp.Or(named, foreign)}
	optional := named == "" && foreign == ""
	if optional {
		candidates = l.usualFiles()
		if l.home() != "" {
			foreign = filepath.Join(l.home(), ".config/systemd-mcp/config.json")
			candidates = append(candidates, foreign)
		}
	}
	for _, candidate := range candidates {
		path := l.absolute(candidate, "")
		content, err := document.ReadFile(path, limit.ConfigFileBytes)
		if optional && isAbsent(path, err) {
			continue
		}
		var stored gen.Config
		if err == nil {
			err = parse(path, content, &stored)
		}
		if err != nil {
			err = fmt.Errorf("config file %s: %w", path, err)
			if named == "" && candidate == foreign {
				l.broken = err.Error()
				return defaults()
			}
			return stored, err
		}
		l.file = path
		return stored, nil
	}
	return defaults()
}

func defaults() (config gen.Config, err error) {
	err = json.Unmarshal([]byte(gen.ConfigDefaults), &config)
	return config, err
}

// isAbsent reports whether an error means that there is no config file. A home that this user cannot enter, as after su or sudo
// -u, counts as having none.
func isAbsent(path string, err error) bool {
	if errors.Is(err, fs.ErrPermission) {
		_, err = os.Stat(filepath.Dir(path))
		return err != nil
	}
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

func (l *loader) usualFiles() []string {
	system := "/etc/guardian/config.yaml"
	if own := l.baseDir("XDG_CONFIG_HOME", ".config", "guardian/config.yaml"); own != "" {
		return []string{own, system}
	}
	return []string{system}
}

// parse decodes a config file, and checks it against the schema and the further rules.
func parse(path string, content []byte, stored *gen.Config) error {
	if err := document.CheckEncoding(content); err != nil {
		return err
	}
	parse := document.ParseYAML
	if strings.EqualFold(filepath.Ext(path), ".json") {
		parse = document.ParseJSON
	}
	doc, err := parse(content)
	if err != nil {
		return err
	}
	if err := doc.Decode(document.LazySchema(gen.Schemas, gen.ConfigFile.Schema)(), stored); err != nil {
		return err
	}
	return cmp.Or(checkSections(doc, "", *stored), checkWatch(doc, *stored), checkHosts(doc, stored.SSH), checkFleet(doc, stored.Fleet),
		checkDatabases(doc, *stored))
}

// checkSections checks the sections that a host may have for itself: checks, triage, permissions and fixes.
func checkSections(doc *document.Document, top jsontext.Pointer, stored gen.Config) error {
	for i, c := range stored.Checks {
		at := top + jsontext.Pointer(fmt.Sprint("/checks/", i))
		if !exactlyOne(c.HTTP, c.TCP, c.Unit, c.Container) {
			return doc.Errorf(at, "needs exactly one of http, tcp, unit and container")
		}
		if c.HTTP == nil && c.Status != nil {
			return doc.Errorf(at+"/status", "goes with http")
		}
		if _, err := url.Parse(*cmp.Or(c.HTTP, new(""))); err != nil {
			return doc.Errorf(at+"/http", "is not a URL")
		}
	}
	return cmp.Or(checkTriage(doc, top, stored.Triage), checkPolicy(doc, top, stored))
}

// exactlyOne reports whether exactly one of the keys is set.
func exactlyOne(keys ...*string) bool {
	return len(slices.DeleteFunc(keys, func(s *string) bool { return s == nil })) == 1
}
