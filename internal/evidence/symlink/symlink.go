// Package symlink decides whether Guardian may follow a symbolic link to a file that it will quote.
//
// Guardian can often read more than the workloads whose files it shows. Without this rule, a workload could replace its log
// with a link to someone else's file and have that file quoted.
package symlink

import (
	"context"
	"io/fs"
	"path"
	"slices"
	"strings"

	"guardian/internal/evidence"
	"guardian/internal/target"
)

// The permission bits that let others than its owner write to a directory.
const (
	groupWrites = 0o020
	allWrite    = 0o002
)

// AllTrusted reports whether every link on the way to a file may be followed. The links come from [evidence.View.Trace], and the
// file from ReadExact.
//
//   - A link that only root can have made is trusted.
//   - A link below a user's directory must lead to a file or directory of that user's, who gains nothing by it.
//   - A link in a directory that a group may write to must stay below that directory.
//   - A link in a directory that everyone may write to must stay in that directory.
func AllTrusted(ctx context.Context, view evidence.View, links []string, to target.Part) (bool, error) {
	for _, link := range links {
		trusted, err := isTrusted(ctx, view, link, to)
		if err != nil || !trusted {
			return false, err
		}
	}
	return true, nil
}

func isTrusted(ctx context.Context, view evidence.View, link string, to target.Part) (bool, error) {
	var modes fs.FileMode
	// From the top down, since whoever owns one directory can replace all that is below it.
	for end := 1; end < len(link); end++ {
		if link[end] != '/' {
			continue
		}
		directory, err := view.Stat(ctx, link[:end])
		if err != nil {
			return false, err
		}
		if directory.UID != 0 {
			hasSameOwner := func(f target.File) bool { return f.UID == directory.UID }
			return hasSameOwner(to.File) || slices.ContainsFunc(to.Directories, hasSameOwner), nil
		}
		modes |= directory.Permissions
	}
	linkDirectory := path.Dir(link)
	if modes&allWrite != 0 && path.Dir(to.Path) != linkDirectory {
		directory, err := view.Stat(ctx, linkDirectory)
		if err != nil || directory.Permissions&allWrite != 0 {
			return false, err
		}
	}
	onlyRootWrites := modes&(groupWrites|allWrite) == 0
	staysBelow := strings.HasPrefix(to.Path, strings.TrimSuffix(linkDirectory, "/")+"/")
	return onlyRootWrites || staysBelow, nil
}
