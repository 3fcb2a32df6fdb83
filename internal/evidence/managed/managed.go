// Package managed finds the programs that supervisord, PM2 and users' own systemd run. It reads their files, their logs
// and the process list, and talks to none of them.
package managed

import (
	"context"
	"errors"
	"path"
	"slices"
	"strings"
	"time"
	"unicode"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/evidence"
	"guardian/internal/evidence/setup"
)

// A Process is one entry of the process list.
type Process struct {
	PID, Parent, UID int64
	Title            string // its command line, with the arguments joined by spaces
	UserUnit         string // from its cgroup, if that is below user@UID.service
	Started          time.Time
	Environment      func() []string // reads /proc/PID/environ; may give nil
}

// A Program is one that a manager runs.
type Program struct {
	gen.ManagedProgram
	Launch   setup.Launch
	LogFiles []string // the files or patterns of its standard error and output
}

// Found holds the programs of one kind of manager, and the files that could not be read.
type Found struct {
	Programs  []Program
	Omissions []gen.Omission
}

// readsAtOnce is how many files are read together.
const readsAtOnce = 8

// omit notes a file that exists and cannot be read.
func (f *Found) omit(name string, err error) {
	if err != nil && !evidence.IsAbsent(err) {
		f.addOmission(name, evidence.GapOf(err))
	}
}

// addOmission records something that was not read, once.
func (f *Found) addOmission(what string, gap gen.Gap) {
	omission := gen.Omission{What: shortLine(what), Gap: gap}
	if !slices.Contains(f.Omissions, omission) {
		f.Omissions = append(f.Omissions, omission)
	}
}

// add records a program, with each text from the host shortened to one line.
func (f *Found) add(p Program) {
	p.Name = shortLine(p.Name)
	p.User = shortLine(p.User)
	p.Said = shortLine(p.Said)
	p.Source = shortLine(p.Source)
	f.Programs = append(f.Programs, p)
}

// A file is the text of a file, or why there is none.
type file struct {
	path, text string
	err        error
}

// readAll returns those of the files that can be read, and notes the others.
func (f *Found) readAll(ctx context.Context, view evidence.View, names []string) []file {
	files, err := evidence.Each(ctx, names, readsAtOnce, func(ctx context.Context, name string) (file, error) {
		text, err := view.Text(ctx, name)
		return file{name, text, err}, nil
	})
	for i := range files {
		files[i].err = errors.Join(files[i].err, err)
		f.omit(names[i], files[i].err)
	}
	return slices.DeleteFunc(files, func(read file) bool { return read.err != nil })
}

// globHomes matches patterns in /root and every directory of /home, in one round trip.
func globHomes(ctx context.Context, view evidence.View, patterns ...string) ([]string, error) {
	root, err := view.OnHost(ctx, "/")
	if err != nil {
		return nil, err
	}
	root = strings.TrimSuffix(root, "/")
	var onHost []string
	for _, pattern := range patterns {
		onHost = append(onHost, root+"/root/"+pattern, root+"/home/*/"+pattern)
	}
	matches, err := view.Files.Glob(ctx, onHost...)
	for i := range matches {
		matches[i] = strings.TrimPrefix(matches[i], root)
	}
	slices.Sort(matches)
	return matches, err
}

// readAccounts returns the users in /etc/passwd.
func (f *Found) readAccounts(ctx context.Context, view evidence.View) (accounts []setup.Owner) {
	text, err := view.Text(ctx, "/etc/passwd")
	f.omit("/etc/passwd", err)
	for line := range strings.Lines(text) {
		if fields := strings.Split(line, ":"); len(fields) >= 7 {
			accounts = append(accounts, setup.Owner{Name: fields[0], UID: fields[2], Home: path.Clean(fields[5])})
		}
	}
	return accounts
}

// shortLine returns a text from the host as one line of bounded length. It keeps both ends.
func shortLine(text string) string {
	const most = limit.ProgramTextLength
	words := strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) })
	runes := []rune(strings.Join(words, " "))
	if len(runes) > most {
		runes = slices.Concat(runes[:most/2], []rune("…"), runes[len(runes)-most/2+1:])
	}
	return string(runes)
}

// addLog records a log once. It passes over a device or a stream.
func (p *Program) addLog(name string) {
	if isStored(name) && !slices.Contains(p.LogFiles, name) {
		p.LogFiles = append(p.LogFiles, name)
	}
}

// isStored reports whether a path leads to a disk, and not to a device or a stream.
func isStored(name string) bool {
	return path.IsAbs(name) && !strings.HasPrefix(name, "/dev/") && !strings.HasPrefix(name, "/proc/")
}
