package proxy

import (
	"path"
	"slices"
	"strings"
)

// LogFile returns a log's absolute path. It returns "" for a log that is no plain file, such as a pipe, syslog or standard error.
func LogFile(directory, name string) string {
	if slices.Contains([]string{"off", "stderr", "stdout", "syslog"}, name) || strings.ContainsAny(name, "$|{") {
		return ""
	}
	for _, prefix := range []string{"/dev/", "/proc/", "syslog:", "memory:", "journald"} {
		if strings.HasPrefix(name, prefix) {
			return ""
		}
	}
	return Absolute(directory, name)
}

// FixedPath is Absolute for a path that may hold variables or placeholders. It returns "" for one that does.
func FixedPath(directory, name string) string {
	if strings.ContainsAny(name, "${") {
		return ""
	}
	return Absolute(directory, name)
}

// Absolute resolves a path against a directory. An empty path stays empty.
func Absolute(directory, name string) string {
	switch {
	case name == "":
		return ""
	case path.IsAbs(name):
		return path.Clean(name)
	}
	return path.Join("/", directory, name)
}
