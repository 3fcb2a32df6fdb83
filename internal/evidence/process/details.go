package process

import (
	"context"
	"strconv"
	"strings"

	"guardian/internal/evidence"
)

// This file has what is read of only a few processes. Nothing is known of one that has ended, or that this user may not look into.

// Environment gives a process's NAME=value variables. A server that rewrites its title loses them.
func (d *Details) Environment(ctx context.Context, files *evidence.Files) (variables []string) {
	content, _ := files.Read(ctx, d.Path+"/environ")
	for entry := range strings.SplitSeq(string(content), "\x00") {
		if strings.Contains(entry, "=") {
			variables = append(variables, entry)
		}
	}
	return variables
}

// A User is whom a process runs as.
type User struct {
	ID     int64
	Groups []int64
}

// User gives the ids that a process opens files with.
func (d *Details) User(ctx context.Context, files *evidence.Files) (user User, known bool) {
	status, _ := files.Read(ctx, d.Path+"/status")
	for line := range strings.Lines(string(status)) {
		name, rest, _ := strings.Cut(line, ":")
		var ids []int64
		for word := range strings.FieldsSeq(rest) {
			if id, err := strconv.ParseInt(word, 10, 64); err == nil {
				ids = append(ids, id)
			}
		}
		switch {
		case ids == nil:
		case name == "Uid":
			user.ID, known = ids[len(ids)-1], true
		case name == "Gid":
			user.Groups = append(user.Groups, ids[len(ids)-1])
		case name == "Groups":
			user.Groups = append(user.Groups, ids...)
		}
	}
	return user, known
}
