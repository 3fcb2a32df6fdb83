package collect

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/evidence"
	"guardian/internal/pick"
)

// accounts are the lines of a workload's /etc/passwd and /etc/group, split into their fields.
type accounts struct{ users, groups [][]string }

// The positions of the fields that are used, which are the same in both files.
const (
	nameField = 0
	idField   = 2
	lastField = 3 // a user's group, or a group's members
)

// readAccounts reads a workload's users and groups. It has none from a file that cannot be read, and numbers then stand in for
// names.
func readAccounts(ctx context.Context, view evidence.View) accounts {
	read := func(name string) (lines [][]string) {
		text, _ := view.Text(ctx, name)
		for line := range strings.Lines(text) {
			if fields := strings.Split(strings.TrimSpace(line), ":"); len(fields) > lastField {
				lines = append(lines, fields)
			}
		}
		return lines
	}
	return accounts{read("/etc/passwd"), read("/etc/group")}
}

func nameIn(lines [][]string, id int64) string {
	number := strconv.FormatInt(id, 10)
	if fields := pick.First(lines, func(fields []string) bool { return fields[idField] == number }); fields != nil {
		return fields[nameField]
	}
	return number
}

func (a accounts) owner(uid, gid int64) string {
	return nameIn(a.users, uid) + ":" + nameIn(a.groups, gid)
}

// userOf returns whom a workload's workers run as or, if it is down, would run as. It returns nil if that is not known.
func (l *loader) userOf(ctx context.Context, m *mappedWorkload, names accounts) *gen.InspectionUser {
	youngestFirst := slices.Clone(m.processes)
	slices.Reverse(youngestFirst)
	for _, p := range pick.AtMost(youngestFirst, limit.WorkerUserTries) {
		if user, known := l.table.Details[p.PID].User(ctx, l.Files); known && user.ID != 0 {
			return &gen.InspectionUser{Name: nameIn(names.users, user.ID), UID: user.ID, Groups: user.Groups}
		}
	}
	switch {
	case m.unit != nil:
		return names.user(m.unit.User, m.unit.Group)
	case m.container != nil:
		user, group, _ := strings.Cut(m.container.User, ":")
		return names.user(user, group)
	}
	return nil
}

// user looks up the user and group of a unit's or container's settings, which may give names or numbers.
func (a accounts) user(name, group string) *gen.InspectionUser {
	named := func(name string) func([]string) bool {
		return func(fields []string) bool { return fields[nameField] == name || fields[idField] == name }
	}
	fields := pick.First(a.users, named(name))
	if fields == nil {
		fields = []string{name, "", name, "0"}
	}
	uid, err := strconv.ParseInt(fields[idField], 10, 64)
	if err != nil {
		return nil
	}
	groups := []string{cmp.Or(group, fields[lastField])}
	for _, g := range a.groups {
		if named(group)(g) || slices.Contains(strings.Split(g[lastField], ","), fields[nameField]) {
			groups = append(groups, g[idField])
		}
	}
	user := &gen.InspectionUser{Name: fields[nameField], UID: uid}
	for _, number := range groups {
		if gid, err := strconv.ParseInt(number, 10, 64); err == nil {
			user.Groups = append(user.Groups, gid)
		}
	}
	return user
}

// supervisorOf returns a program's manager, or the program itself if that is not known.
func (l *loader) supervisorOf(m *mappedWorkload) *mappedWorkload {
	return cmp.Or(l.workload(pick.OrZero(m.program.Under)), m)
}

// startingUser returns whom a workload's first process runs as, or would. It returns nil for root.
func (l *loader) startingUser(ctx context.Context, m *mappedWorkload) *gen.InspectionUser {
	unknownUser := &gen.InspectionUser{UID: -1} // may read what everyone may
	if len(m.processes) > 0 {
		if user, known := l.table.Details[m.processes[0].PID].User(ctx, l.Files); known {
			return &gen.InspectionUser{UID: user.ID, Groups: user.Groups}
		}
	}
	name := pick.OrZero(m.program).User
	group := ""
	switch {
	case m.unit != nil && m.unit.Examined:
		name, group = m.unit.User, m.unit.Group
	case m.program == nil && m.container == nil:
		return unknownUser
	}
	if name == "" {
		return nil
	}
	return cmp.Or(readAccounts(ctx, m.view).user(name, group), unknownUser)
}
