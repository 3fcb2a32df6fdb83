package setup

import (
	"maps"
	"os"
	"slices"
	"strings"

	"guardian/gen/limit"
)

// variables are an environment.
type variables map[string]string

func parseVariables(environment []string) variables {
	v := make(variables, len(environment))
	for _, assignment := range environment {
		if name, value, found := strings.Cut(assignment, "="); found {
			v[name] = value
		}
	}
	return v
}

// with returns a copy that has one more NAME=value.
func (v variables) with(assignment string) variables {
	changed := parseVariables([]string{assignment})
	return changed.over(v)
}

// over returns a copy of the variables, with those of others added where they are not set.
func (v variables) over(others variables) variables {
	merged := make(variables, len(v)+len(others))
	maps.Copy(merged, others)
	maps.Copy(merged, v)
	return merged
}

func (v variables) names() []string { return slices.Sorted(maps.Keys(v)) }

// list returns the variables as NAME=value, sorted by name.
func (v variables) list() (assignments []string) {
	for _, name := range v.names() {
		assignments = append(assignments, name+"="+v[name])
	}
	return assignments
}

// first returns the first of the named variables that has a value.
func (v variables) first(names string) setting {
	for name := range strings.FieldsSeq(names) {
		if v[name] != "" {
			return setting{v[name], name}
		}
	}
	return setting{}
}

// unknown stands for the value of a variable that is not set, so that a half-expanded word is no address or path.
const unknown = "\ufffd"

// expand replaces $NAME, ${NAME} and ${NAME:-default}.
func (v variables) expand(text string) string {
	added := 0
	return os.Expand(text, func(reference string) string {
		name := reference
		otherwise := unknown
		if end := strings.IndexAny(reference, ":-=?"); end > 0 {
			name = reference[:end]
			if rest := strings.TrimPrefix(reference[end:], ":"); rest != "" && (rest[0] == '-' || rest[0] == '=') {
				otherwise = rest[1:]
			}
		}
		added += len(v[name])
		if v[name] == "" || added > limit.WorkloadExpandedBytes {
			return otherwise
		}
		return v[name]
	})
}

// isAssignment reports whether a word is NAME=value.
func isAssignment(word string) bool {
	name, _, found := strings.Cut(word, "=")
	return found && name != "" && !strings.ContainsFunc(name, func(r rune) bool {
		return r != '_' && (r < '0' || r > '9') && (r < 'a' || r > 'z') && (r < 'A' || r > 'Z')
	})
}
