package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"guardian/gen"
)

// A comparison is how a surface differs from its record.
type comparison struct {
	broken, added []string
	next          surface // the record, with what was added
}

func compare(recorded, now surface) comparison {
	c := comparison{next: surface{}}
	maps.Copy(c.next, recorded)
	for _, name := range recorded.names() {
		if _, kept := now[name]; !kept {
			c.broken = append(c.broken, name+": was removed")
		}
	}
	for _, name := range now.names() {
		is := now[name]
		was, known := recorded[name]
		var faults []string
		if known {
			faults = narrowings(name, was, is)
		} else if _, old := recorded[parent(name)]; old && is.Required && !isOutput(name) {
			faults = []string{"is new and required"}
		}
		if len(faults) > 0 {
			c.broken = append(c.broken, name+": "+strings.Join(faults, "; "))
		} else if !known || was.String() != is.String() {
			c.added, c.next[name] = append(c.added, name), is
		}
	}
	return c
}

func parent(name string) string { return name[:max(0, strings.LastIndexAny(name, ". "))] }

func isOutput(name string) bool { return strings.Contains(name, " out") }

func narrowings(name string, was, is entry) (faults []string) {
	when := func(broken bool, format string, args ...any) {
		if broken {
			faults = append(faults, fmt.Sprintf(format, args...))
		}
	}
	rank := func(role string) int { return slices.Index(gen.RoleValues, gen.Role(role)) }
	traits, values := without(was.Is, is.Is), without(was.Enum, is.Enum)
	when(len(traits) > 0, "is no longer %v", traits)
	when(rank(is.Role) > rank(was.Role), "needs the higher role %s", is.Role)
	if isOutput(name) {
		when(!covers(was.Type, is.Type), "was of type %v and is of type %v", was.Type, is.Type)
		when(was.Required && !is.Required, "became optional")
		when(len(values) > 0, "lost the values %v", values)
		return faults
	}
	when(!covers(is.Type, was.Type), "was of type %v and is of type %v", was.Type, is.Type)
	when(is.Required && !was.Required, "became required")
	when(is.Closed && !was.Closed, "refuses unknown keys")
	when(was.Default != "" && is.Default != was.Default, "no longer has the default %s", was.Default)
	when(is.Pattern != "" && is.Pattern != was.Pattern, "has a new pattern")
	when(is.Enum != nil && was.Enum == nil, "takes only %v", is.Enum)
	when(is.Enum != nil && len(values) > 0, "lost the values %v", values)
	for _, key := range slices.Sorted(maps.Keys(is.Bounds)) {
		old, had := was.Bounds[key]
		bound, upper := is.Bounds[key], strings.Contains(strings.ToLower(key), "max")
		when(!had || upper && bound < old || !upper && bound > old, "has a tighter %s, %v", key, bound)
	}
	return faults
}

// covers is whether every value of the narrow types is of one of the wide ones.
func covers(wide, narrow []string) bool {
	if slices.Contains(wide, "number") {
		wide = append(slices.Clip(wide), "integer")
	}
	return len(wide) == 0 || len(narrow) > 0 && len(without(narrow, wide)) == 0
}

func without(all, some []string) []string {
	return slices.DeleteFunc(slices.Clone(all), func(s string) bool { return slices.Contains(some, s) })
}
