package spec

import (
	"path"
	"strings"
)

// Limits is spec/limits/<rank>-<group>.yaml: the caps, waits and fixed thresholds of one part of Guardian. The rank orders the page.
type Limits struct {
	// The group's heading on the page of limits.
	Title string `json:"title"`
	// Each becomes a constant in the package gen/limit.
	Limits Ordered[*Limit] `json:"limits"`

	Group string `json:"-"`
}

// A Limit is a figure that users cannot set, but may need to know.
type Limit struct {
	Value float64 `json:"value" jsonschema:"minimum=0"`
	// With ms, s, min, h or days the constant is a time.Duration, and with KiB, MiB or GiB a number of bytes. Any other unit, such as
	// lines, leaves the value as it is.
	Unit string `json:"unit" jsonschema:"pattern=^[A-Za-z %]+$"`
	// What is limited, and what happens beyond it.
	Doc string `json:"doc" jsonschema:"minLength=1"`
}

func (c *Catalog) addLimits(group *Limits, at place) {
	group.Group = strings.TrimLeft(strings.TrimSuffix(path.Base(at.file), ".yaml"), "0123456789-")
	for _, limit := range group.Limits {
		c.claim("limit", GoName(limit.Name), at.in("limits", limit.Name))
	}
	c.Limits = append(c.Limits, group)
}
