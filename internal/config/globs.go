package config

import (
	"path"
	"slices"
	"strings"
)

// Covers reports whether one of a permission's globs matches a path, or a directory above it. The path must be absolute and clean.
func Covers(globs []string, name string) bool {
	if !path.IsAbs(name) || path.Clean(name) != name {
		return false
	}
	return slices.ContainsFunc(globs, func(glob string) bool { return path.IsAbs(glob) && coversParts(pathParts(glob), pathParts(name)) })
}

func pathParts(name string) []string {
	return strings.FieldsFunc(name, func(r rune) bool { return r == '/' })
}

// coversParts reports whether a glob matches the start of a name, both split at their slashes. It keeps the set of places in the
// name that the glob can have reached, so that many ** cost no more than one.
func coversParts(glob, name []string) bool {
	reached := make([]bool, len(name)+1)
	reached[0] = true
	for _, pattern := range glob {
		next := make([]bool, len(reached))
		for i := range next {
			switch {
			case pattern == "**":
				next[i] = reached[i] || (i > 0 && next[i-1])
			case i > 0 && reached[i-1]:
				next[i], _ = path.Match(pattern, name[i-1]) // the config refuses a malformed one
			}
		}
		reached = next
	}
	return slices.Contains(reached, true)
}

func malformedGlob(glob string) bool {
	return slices.ContainsFunc(pathParts(glob), func(pattern string) bool {
		_, err := path.Match(pattern, "")
		return err != nil || pattern == "." || pattern == ".."
	})
}
