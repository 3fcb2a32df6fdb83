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
	"guardian/gen/limit"
	"guardian/internal/document"
	"guardian/internal/evidence"
	"guardian/internal/lazy"
	"guardian/internal/pick"
	"guardian/internal/target"
)

// spools hold users' crontabs: on Debian and Alpine, on SUSE, and on RHEL.
var spools = []string{"/var/spool/cron/crontabs", "/var/spool/cron/tabs", "/var/spool/cron"}

var (
	debianName = lazy.Regexp(`^[\w-]+$`)
	leftover   = lazy.Regexp(`^[.#]|^tmp\.|~$|\.(dpkg-\w+|ucf-\w+|rpm\w+|bak|old|orig|save|disabled?|off|swp)$`)
)

// list gives a directory's files, less those that were plainly put aside.
func (s *scan) list(ctx context.Context, dir string) []target.File {
	files, err := s.Files.StatAll(ctx, s.Root+dir+"/*")
	s.omit(dir, err)
	files = pick.Where(files, func(f target.File) bool { return !f.IsDir && !leftover().MatchString(path.Base(f.Path)) })
	if len(files) > limit.CronFilesPerDirectory {
		s.omit(dir, document.ErrTooLarge)
	}
	return pick.AtMost(files, limit.CronFilesPerDirectory)
}

// A crontab is a file to read. One without an owner is the system's.
type crontab struct {
	target.File
	owner   string
	content []byte
	err     error
}

func (s *scan) readCrontabs(ctx context.Context) {
	system, err := s.Files.StatAll(ctx, s.Root+"/etc/crontab")
	s.omit("/etc/crontab", err)
	tabs := pick.Each(append(system, s.list(ctx, "/etc/cron.d")...), func(f target.File) crontab { return crontab{File: f} })
	for _, spool := range spools {
		for _, f := range s.list(ctx, spool) {
			tabs = append(tabs, crontab{File: f, owner: path.Base(f.Path)})
		}
	}
	tabs, _ = evidence.Each(ctx, tabs, limit.CrontabsAtOnce, func(ctx context.Context, tab crontab) (crontab, error) {
		tab.content, tab.err = s.Files.Read(ctx, tab.Path)
		return tab, nil
	})
	for _, tab := range tabs {
		s.addCrontab(tab)
	}
}

func (s *scan) addCrontab(tab crontab) {
	name := strings.TrimPrefix(tab.Path, s.Root)
	text, err := document.ToUTF8(tab.content)
	if s.omit(name, cmp.Or(tab.err, err)) {
		return
	}
	lines, variables := parseCrontab(string(text), tab.owner)
	if len(lines) > limit.CronJobsPerFile {
		s.omit(name, document.ErrTooLarge)
		lines = lines[:limit.CronJobsPerFile]
	}
	for i, l := range lines {
		if l.fault == "" && s.users != nil && !slices.Contains(s.users, l.user) {
			lines[i].fault = gen.JobFaultNoUser
		}
	}
	ignored := s.fileFault(tab, text)
	// Debian's cron ignores a whole file for one bad line.
	var spoiled gen.JobFault
	if s.debian && slices.ContainsFunc(lines, func(l line) bool { return l.fault == gen.JobFaultSyntax || l.fault == gen.JobFaultNoUser }) {
		spoiled = gen.JobFaultOtherLine
	}
	s.variables = append(s.variables, variables...)
	for _, l := range lines {
		j := &job{line: l, changed: tab.Modified}
		j.Name = fmt.Sprint(name, ":", l.number)
		j.User = l.user
		j.Schedule = l.schedule
		j.Command = l.command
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
func (s *scan) fileFault(tab crontab, text []byte) gen.JobFault {
	const othersWrite, ownerOnly = 0o022, 0o600
	switch isSystems := tab.owner == ""; {
	case isSystems && s.debian && !debianName().MatchString(path.Base(tab.Path)):
		return gen.JobFaultName
	case isSystems && tab.UID != s.RootUID:
		return gen.JobFaultOwner
	case isSystems && tab.Permissions&othersWrite != 0, !isSystems && s.debian && tab.Permissions != ownerOnly:
		return gen.JobFaultMode
	case hasByteOrderMark(tab.content):
		return gen.JobFaultEncoding
	}
	last := bytes.TrimSpace(text[bytes.LastIndexByte(text, '\n')+1:])
	if s.debian && len(last) > 0 && last[0] != '#' {
		return gen.JobFaultLastLine
	}
	return ""
}

// hasByteOrderMark reports whether a file starts with the mark of UTF-8 or UTF-16, which cron takes for part of the first line.
func hasByteOrderMark(content []byte) bool {
	marks := []string{"\xef\xbb\xbf", "\xfe\xff", "\xff\xfe"}
	return slices.ContainsFunc(marks, func(mark string) bool { return bytes.HasPrefix(content, []byte(mark)) })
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
	status, err := r.Files.Tail(ctx, r.Root+"/var/lib/dpkg/status", limit.CronPackageListBytes)
	if err != nil {
		return func(file string) bool {
			return strings.HasPrefix(file, "/etc/") && slices.Contains(rpmFiles, path.Base(file))
		}
	}
	return func(file string) bool { return strings.Contains(status, "\n "+file+" ") }
}
