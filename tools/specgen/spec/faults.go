package spec

import (
	stdjson "encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/invopop/jsonschema"

	"guardian/internal/document"
)

// A place is a value in a spec file.
type place struct {
	file    string
	doc     *document.Document
	pointer jsontext.Pointer
}

// in returns the place of a value further down, by its keys and list indexes.
func (p place) in(steps ...any) place {
	for _, step := range steps {
		p.pointer = p.pointer.AppendToken(fmt.Sprint(step))
	}
	return p
}

// report records an error in the file:line:column form that editors follow, and tells whether there was none.
func (c *Catalog) report(at place, err error) (ok bool) {
	var fault *document.Error
	if errors.As(err, &fault) {
		c.faults = append(c.faults, fmt.Errorf("%s:%d:%d: %s", at.file, fault.Line, fault.Column, fault.Fault()))
	} else if err != nil {
		c.faults = append(c.faults, fmt.Errorf("%s: %w", at.file, err))
	}
	return err == nil
}

// failf records a fault at a place.
func (c *Catalog) failf(at place, format string, args ...any) {
	c.report(at, at.doc.Errorf(at.pointer, format, args...))
}

// claim records a name that may be defined only once, and reports whether it was still free.
func (c *Catalog) claim(kind, name string, at place) (ok bool) {
	key := fmt.Sprintf("%s %q", kind, name)
	if first, taken := c.names[key]; taken {
		c.failf(at, "duplicate %s: %s has it too", key, first.file)
		return false
	}
	c.names[key] = at
	return true
}

// known reports whether a name is among some names, and records a fault if it is not.
func (c *Catalog) known(kind, name string, names []string, at place) (ok bool) {
	if slices.Contains(names, name) {
		return true
	}
	c.failf(at, "unknown %s %q; %s", kind, name, document.Suggest(name, names))
	return false
}

// fits checks a value in a spec against one view of a shape.
func (c *Catalog) fits(value jsontext.Value, shape *Shape, view View, at place) {
	c.check(value, schemaKey{shape: shape, view: view}, func() *jsonschema.Schema { return shape.Schema(view) }, at)
}

// A schemaKey is a view of a shape, or the format of one kind of spec file.
type schemaKey struct {
	shape  *Shape
	view   View
	format reflect.Type
}

// check checks a value against a schema, with the validator that Guardian and the SDK use when they run. Hundreds of examples share
// a schema, so each is built and compiled once.
func (c *Catalog) check(value jsontext.Value, key schemaKey, build func() *jsonschema.Schema, at place) (ok bool) {
	if c.compiled[key] == nil {
		text, err := stdjson.Marshal(build())
		if err == nil {
			c.compiled[key], err = document.Compile(text)
		}
		if err != nil {
			return c.report(at, err)
		}
	}
	return c.report(at, at.doc.Check(c.compiled[key], value, at.pointer))
}

// allKnown checks each of a list of references to names.
func (c *Catalog) allKnown(kind string, used, names []string, at place) {
	for i, name := range used {
		c.known(kind, name, names, at.in(i))
	}
}
