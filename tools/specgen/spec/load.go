package spec

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"reflect"
	"regexp"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/invopop/jsonschema"

	"guardian/internal/document"
)

// A Catalog is all of spec/, checked and with every name resolved.
type Catalog struct {
	Shared
	Tools      []*Tool
	Thresholds Ordered[*Threshold] // where each is defined
	Statuses   []string            // of all tools
	Kinds      []*Kind
	LogRules   []*LogRule
	Ordinary   *OrdinaryLogs
	Limits     []*Limits
	Payloads   Ordered[*Shape] // the named types that routes and webhooks send

	names    map[string]place
	compiled map[schemaKey]*document.Schema
	sends    []use
	faults   []error
}

// Load reads spec/ from a repository. Its error has a line for each fault.
func Load(repository fs.FS) (*Catalog, error) {
	c := &Catalog{names: map[string]place{}, compiled: map[schemaKey]*document.Schema{}}
	paths, err := fs.Glob(repository, "spec/*/*")
	if err != nil {
		return nil, err
	}
	for _, name := range paths {
		c.loadFile(repository, name)
	}
	if c.Ordinary == nil && c.faults == nil {
		return nil, errors.New("spec/logrules/ordinary.yaml is missing")
	}
	// Each step relies on the one before it.
	for _, step := range []func(){
		c.attachKinds, c.defineThresholds, c.extendShared, c.resolveShapes, c.resolveActions, c.resolveKinds, c.resolveRoutes,
		c.checkSamples, c.resolveAlertRules, c.resolveUnitFailures,
	} {
		if c.faults == nil {
			step()
		}
	}
	return c, errors.Join(c.faults...)
}

// loadFile reads one spec file, in the format that its folder calls for.
func (c *Catalog) loadFile(repository fs.FS, name string) {
	switch dir := path.Base(path.Dir(name)); {
	case strings.HasPrefix(path.Base(name), "."): // an editor's own file
	case path.Ext(name) != ".yaml":
		c.faults = append(c.faults, fmt.Errorf("%s: the name of a spec file ends in .yaml", name))
	case dir == "shared":
		load(c, repository, name, c.addShared)
	case name == "spec/logrules/ordinary.yaml":
		load(c, repository, name, func(o *OrdinaryLogs, at place) {
			c.checkPatterns(o.Routine, at.in("routine"))
			c.checkPatterns(o.Masks, at.in("masks"))
			c.checkPatterns(o.Aftermath, at.in("aftermath"))
			c.Ordinary = o
		})
	case dir == "limits":
		load(c, repository, name, c.addLimits)
	case dir == "findings":
		load(c, repository, name, c.addKinds)
	case dir == "logrules":
		load(c, repository, name, c.addLogRule)
	default:
		load(c, repository, name, func(t *Tool, at place) {
			t.Path, t.Toolset, t.at = name, dir, at
			t.GoName = GoName(strings.TrimPrefix(t.Name, "engineering."))
			if c.claim("tool", strings.ReplaceAll(t.Name, ".", "_"), at.in("name")) {
				c.Tools = append(c.Tools, t)
			}
		})
	}
}

// load checks one file against the schema of its format, and hands it on if it fits.
func load[T any](c *Catalog, repository fs.FS, name string, add func(*T, place)) {
	at, value := place{file: name}, new(T)
	text, err := fs.ReadFile(repository, name)
	if err == nil {
		at.doc, err = document.ParseYAML(text)
	}
	if err != nil {
		c.report(at, err)
		return
	}
	format := func() *jsonschema.Schema { return FormatSchema(value) }
	if c.check(at.doc.JSON, schemaKey{format: reflect.TypeFor[T]()}, format, at) && c.report(at, json.Unmarshal(at.doc.JSON, value)) {
		add(value, at)
	}
}

func (c *Catalog) addShared(s *Shared, at place) {
	for _, t := range s.Types {
		t.Value.at = at.in("types", t.Name)
		if c.claim("type", t.Name, t.Value.at) {
			c.Types = append(c.Types, t)
		}
	}
	for _, e := range s.Evidence {
		e.Value.at = at.in("evidence", e.Name)
		if c.claim("evidence", e.Name, e.Value.at) {
			c.Evidence = append(c.Evidence, e)
		}
	}
	for _, f := range s.Files {
		f.Value.at = at.in("files", f.Name)
		if c.claim("file", f.Name, f.Value.at) {
			c.Files = append(c.Files, f)
		}
	}
	c.addRoutes(s, at)
	c.addAlertRules(s, at)
	c.addUnitFailures(s, at)
}

func (c *Catalog) addLogRule(r *LogRule, at place) {
	c.claim("category", r.Category, at.in("category"))
	for i, code := range r.Codes {
		c.claim("code", strings.ToUpper(code), at.in("codes", i))
	}
	c.checkPatterns(r.Overrides, at.in("overrides"))
	c.checkPatterns(r.Causes, at.in("causes"))
	c.checkPatterns(r.Hints, at.in("hints"))
	c.LogRules = append(c.LogRules, r)
}

// capital finds a capital letter that is no part of an escape such as \S or of a group name's (?P<.
var capital = regexp.MustCompile(`(^|[^\\?])[A-Z]`)

// checkPatterns refuses a log pattern that does not compile, or that can never match.
func (c *Catalog) checkPatterns(patterns []string, at place) {
	for i, pattern := range patterns {
		if _, err := regexp.Compile(pattern); err != nil {
			c.failf(at.in(i), "%v", err)
		} else if capital.MatchString(pattern) {
			c.failf(at.in(i), "lines are matched in lower case, so a capital letter never matches")
		}
	}
}
