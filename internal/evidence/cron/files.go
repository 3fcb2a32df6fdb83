package cron

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"guardian/gen"
	"guardian/internal/document"
	"guardian/internal/evidence"
	"guardian/internal/lazy"
	"guardian/internal/pick"
	"guardian/internal/target"
)

// The bounds of the crontabs. docs/jobs.md states them.
const (
	mostFiles = 200 // in one directory
	mostLines = 500 // in one file
)

// spools hold users' crontabs: on Debian and Alpine, on SUSE, and on RHEL.
var spools = []string{"/var/spool/cron/crontabs", "/var/spool/cron/tabs", "/var/spool/cron"}

var (
	debianName = lazy.Regexp(`^[\w-]+$`)
	leftover   = lazy.Regexp(`^[.#]|^tmp\.|~$|\.(dpkg-\w+|ucf-\w+|rpm\w+|bak|old|orig|save|disabled?|off|swp)$`)
)

// list gives a directory's files, less those that were plainly put aside.
func (s *survey) list(ctx context.Context, dir string) []target.File {
	files, err := s.Files.StatAll(ctx, s.Root+dir+"/*")
	s.omit(dir, err)
	files = pick.Where(files, func(f target.File) bool { return !f.IsDir && !leftover().MatchString(path.Base(f.Path)) })
	if len(files) > mostFiles {
		s.omit(dir, document.ErrTooLarge)
	}
	return pick.AtMost(files, mostFiles)
}

// A crontab is a file to read. One without an owner is the system's.
type crontab struct {
	target.File
	owner   string
	content []byte
	err     error
}

func (s *survey) readCrontabs(ctx context.Context) {
	system, err := s.Files.StatAll(ctx, s.Root+"/etc/crontab")
	s.omit("/etc/crontab", err)
	tabs := pick.Each(append(system, s.list(ctx, "/etc/cron.d")...), func(f target.File) crontab { return crontab{File: f} })
	for _, spool := range spools {
		for _, f := range s.list(ctx, spool) {
			tabs = append(tabs, crontab{File: f, owner: path.Base(f.Path)})
		}
	}
	tabs, _ = evidence.Each(ctx, tabs, 16, func(ctx context.Context, tab crontab) (crontab, error) {
		tab.content, tab.err = s.Files.Read(ctx, tab.Path)
		return tab, nil
	})
	for _, tab := range tabs {
		s.addCrontab(tab)
	}
}

func (s *survey) addCrontab(tab crontab) {
	name := strings.TrimPrefix(tab.Path, s.Root)
	text, err := document.ToUTF8(tab.content)
	if s.omit(name, cmp.Or(tab.err, err)) {
		return
	}
	lines, variables := parseCrontab(string(text), tab.owner)
	if len(lines) > mostLines {
		s.omit(name, document.ErrTooLarge)
		lines = lines[:mostLines]
	}
	for i, l := range lines {
		if l.fault == "" && s.users != nil && !slices.Contains(s.users, l.user) {
			lines[i].fault = gen.JobFaultNoUser
		}
	}
	ignored := s.fileFault(tab, text)
	var spoiled gen.JobFault
	if s.debian && slices.ContainsFunc(lines, func(l line) bool { return l.fault == gen.JobFaultSyntax || l.fault == gen.JobFaultNoUser }) {
		spoiled = gen.JobFaultOtherLine
	}
	s.variables = append(s.variables, variables...)
	for _, l := range lines {
		j := &job{line: l, changed: tab.Modified}
		j.Name, j.User, j.Schedule, j.Command = fmt.Sprint(name, ":", l.number), l.user, l.schedule, l.command
		j.Fault = cmp.Or(ignored, l.fault, spoiled)
		if j.Fault == "" && bytes.ContainsRune(text, '\r') {
			j.Fault = gen.JobFaultLineEnds
		}
		j.Packaged = s.packaged(name) && name != "/etc/crontab"
		if runsParts().MatchString(l.command) && tab.owner == "" {
			j.Packaged = j.Packaged || name == "/etc/crontab"
		}
		j.Disabled = j.Packaged && s.systemd && strings.Contains(l.command, "/run/systemd/system")
		s.jobs = append(s.jobs, j)
	}
}

// fileFault says why cron passes over a whole file.
func (s *survey) fileFault(tab crontab, text []byte) gen.JobFault {
	const othersWrite, ownerOnly = 0o022, 0o600
	switch isSystems := tab.owner == ""; {
	case isSystems && s.debian && !debianName().MatchString(path.Base(tab.Path)):
		return gen.JobFaultName
	case isSystems && tab.UID != s.RootUID:
		return gen.JobFaultOwner
	case isSystems && tab.Permissions&othersWrite != 0, !isSystems && s.debian && tab.Permissions != ownerOnly:
		return gen.JobFaultMode
	case !bytes.Equal(tab.content, text) && bytes.IndexByte([]byte{0xef, 0xfe, 0xff}, tab.content[0]) >= 0:
		return gen.JobFaultEncoding
	}
	last := bytes.TrimSpace(text[bytes.LastIndexByte(text, '\n')+1:])
	if s.debian && len(last) > 0 && last[0] != '#' {
		return gen.JobFaultLastLine
	}
	return ""
}

// readUsers gives the local users, or nil on a host whose users may also come from a directory server.
func (r *Reader) readUsers(ctx context.Context) (users []string) {
	sources, _ := r.Files.Text(ctx, r.Root+"/etc/nsswitch.conf") // without it there are only local ones
	accounts, err := r.Files.Text(ctx, r.Root+"/etc/passwd")
	if err != nil || remoteUsers().MatchString(sources) {
		return nil
	}
	for account := range strings.Lines(accounts) {
		name, _, _ := strings.Cut(account, ":")
		users = append(users, name)
	}
	return users
}

var remoteUsers = lazy.Regexp(`(?m)^passwd:.*\b(sss|ldap|nis|winbind|extrausers|\w*oslogin)\b`)

// rpmFiles are the names of the cron files that Fedora and RHEL ship, whose package database is no text.
var rpmFiles = strings.Fields("0hourly 0anacron logrotate raid-check man-db.cron mlocate sysstat rhsmd 0yum-daily.cron 0yum-hourly.cron")

// readPackaged gives a test for the files that packages brought. If dpkg's list cannot be read, a job is shown as the operator's.
func (r *Reader) readPackaged(ctx context.Context) func(file string) bool {
	const mostBytes = 16 << 20
	status, err := r.Files.Tail(ctx, r.Root+"/var/lib/dpkg/status", mostBytes)
	if err != nil {
		return func(file string) bool {
			return strings.HasPrefix(file, "/etc/") && slices.Contains(rpmFiles, path.Base(file))
		}
	}
	return func(file string) bool { return strings.Contains(status, "\n "+file+" ") }
}
