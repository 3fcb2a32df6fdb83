package managed

import (
	"context"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/classify"
	"guardian/internal/evidence"
	"guardian/internal/lazy"
)

// A pm2Home is the directory of one PM2, with what has been read of it.
type pm2Home struct {
	path      string
	user      string
	daemon    *Process // nil if it does not run
	saved     map[string]pm2App
	running   map[string]pm2App    // as the processes' environments describe them
	processes map[string][]Process // the daemon's children, by the name of their app
	log       pm2Log
}

var godDaemon = lazy.Regexp(`^PM2 v\S+ God Daemon \((/[^)]*)\)`)

// PM2 lists the apps of every PM2 among the host's processes, and the saved apps of those that do not run.
// The times in pm2.log are in the zone.
//
// PM2 logs a deletion as it logs a stop. So an app that was stopped is listed only if it is saved, and is not wanted.
func PM2(ctx context.Context, view evidence.View, processes []Process, now time.Time, zone *time.Location) (found Found) {
	daemons := map[string]*Process{}
	dumps, err := globHomes(ctx, view, ".pm2/dump.pm2")
	found.omit("the .pm2 directories of users", err)
	for _, dump := range dumps {
		daemons[path.Dir(dump)] = nil
	}
	for _, p := range processes {
		if match := godDaemon().FindStringSubmatch(p.Title); match != nil && isDaemonOf(ctx, view, match[1], p) {
			daemons[match[1]] = &p
		}
	}
	for _, directory := range slices.Sorted(maps.Keys(daemons)) {
		home := &pm2Home{path: directory, daemon: daemons[directory]}
		home.user = found.pm2User(ctx, view, home)
		found.readDump(ctx, view, home)
		if home.daemon != nil {
			logFile := path.Join(home.path, "pm2.log")
			content, err := view.Tail(ctx, logFile, limit.ProgramManagerLogBytes)
			found.omit(logFile, err)
			home.log = readPM2Log(content, zone)
			found.nameChildren(ctx, view, home, childrenOf(home.daemon.PID, processes))
		}
		for _, name := range home.names() {
			if p, exists := home.program(name, processes, now); exists {
				found.add(p)
			}
		}
	}
	return found
}

// isDaemonOf reports whether a process is the daemon of a PM2 directory. The title does not show that, since a daemon in a container
// names a directory of that container.
func isDaemonOf(ctx context.Context, view evidence.View, home string, p Process) bool {
	pid, err := view.Text(ctx, path.Join(home, "pm2.pid"))
	if err != nil {
		return !evidence.IsAbsent(err)
	}
	return view.Root != "" || strings.TrimSpace(pid) == strconv.FormatInt(p.PID, 10)
}

// pm2User returns the user who runs a PM2: the daemon's, or else the one whose home holds the directory.
func (f *Found) pm2User(ctx context.Context, view evidence.View, home *pm2Home) string {
	directory := path.Dir(home.path)
	if home.daemon != nil {
		for _, account := range f.readAccounts(ctx, view) {
			if account.UID == strconv.FormatInt(home.daemon.UID, 10) {
				return account.Name
			}
		}
	}
	if directory == "/root" || path.Dir(directory) == "/home" {
		return path.Base(directory)
	}
	return ""
}

// readDump reads the apps that "pm2 save" stored. Of several with one name, the first counts.
func (f *Found) readDump(ctx context.Context, view evidence.View, home *pm2Home) {
	home.saved = map[string]pm2App{}
	for _, dump := range f.readAll(ctx, view, []string{path.Join(home.path, "dump.pm2")}) {
		var apps []pm2App
		if err := parseJSON(dump.text, &apps); err != nil {
			f.addOmission(dump.path, gen.GapInvalid)
		}
		for _, app := range slices.Backward(apps) {
			if app.Name != "" {
				home.saved[app.Name] = app
			}
		}
	}
}

// nameChildren finds the app of each of the daemon's children: in its environment, or else by the files in pids/.
func (f *Found) nameChildren(ctx context.Context, view evidence.View, home *pm2Home, children []Process) {
	home.running = map[string]pm2App{}
	home.processes = map[string][]Process{}
	nameless := map[string]Process{}
	for _, child := range children {
		if app := appOfProcess(child.environment()); app.Name != "" {
			home.running[app.Name] = app
			home.processes[app.Name] = append(home.processes[app.Name], child)
		} else {
			nameless[strconv.FormatInt(child.PID, 10)] = child
		}
	}
	if len(nameless) == 0 {
		return
	}
	pattern := path.Join(home.path, "pids/*-*.pid")
	names, err := view.Glob(ctx, pattern)
	f.omit(pattern, err)
	known := home.names()
	for _, pidFile := range f.readAll(ctx, view, names[:min(len(names), limit.ProgramsPerManager)]) {
		if child, found := nameless[strings.TrimSpace(pidFile.text)]; found {
			name := path.Base(pidFile.path[:strings.LastIndexByte(pidFile.path, '-')])
			if i := slices.IndexFunc(known, func(app string) bool { return fileName(app) == name }); i >= 0 {
				name = known[i]
			}
			home.processes[name] = append(home.processes[name], child)
		}
	}
}

// names returns the name of every app that is saved, runs or is in the log.
func (h *pm2Home) names() []string {
	names := slices.AppendSeq(slices.Collect(maps.Keys(h.saved)), maps.Keys(h.processes))
	for _, logged := range h.log.instances {
		names = append(names, logged.name)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// latest returns the instance that best stands for an app: one that was not stopped, and of those the last to change.
func (h *pm2Home) latest(name string) *instance {
	best := &instance{}
	for _, logged := range h.log.instances {
		if logged.name != name {
			continue
		}
		isStopped := logged.Phase == classify.ProgramStopped
		bestIsStopped := best.Phase == classify.ProgramStopped
		isAsNew := !logged.ChangedAt.Before(best.ChangedAt)
		if best.name == "" || bestIsStopped && !isStopped || bestIsStopped == isStopped && isAsNew {
			best = logged
		}
	}
	return best
}

// program describes one app. exists is false for an app that is stopped and not saved, since it may have been deleted.
func (h *pm2Home) program(name string, processes []Process, now time.Time) (p Program, exists bool) {
	logged := h.latest(name)
	saved, isSaved := h.saved[name]
	app, isDescribed := h.running[name]
	switch {
	case isDescribed:
	case isSaved:
		app = saved
	default:
		app = pm2App{Name: name, Script: logged.script}
	}
	p.Name = name
	p.Manager = gen.ManagedProgramManagerPm2
	p.User = h.user
	p.Launch = app.launch()
	p.Source = path.Join(h.path, "pm2.log")
	if isSaved {
		p.Source = path.Join(h.path, "dump.pm2")
	}
	for _, logFile := range app.logFiles(h.path) {
		p.addLog(logFile)
	}
	seen := classify.ProgramProcess{ManagerRuns: h.daemon != nil, Now: now, WillRestart: app.Autorestart != "false"}
	for _, child := range h.processes[name] {
		p.addProcesses(withDescendants(child, processes))
		if !seen.Runs || child.Started.Before(seen.StartedAt) { // an app is up as long as its oldest instance
			seen.Runs = true
			seen.StartedAt = child.Started
		}
	}
	wasStopped := logged.Phase == classify.ProgramStopped || logged.Phase == classify.ProgramUnknown && saved.Status == "stopped"
	p.Wanted = seen.Runs || !wasStopped
	logged.describe(&p.ManagedProgram, seen)
	return p, isSaved || p.State != gen.ManagedProgramStateStopped
}
