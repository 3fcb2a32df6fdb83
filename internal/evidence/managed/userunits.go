package managed

import (
	"cmp"
	"context"
	"errors"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/classify"
	"guardian/internal/document"
	"guardian/internal/evidence"
	"guardian/internal/evidence/setup"
	"guardian/internal/lazy"
)

const userUnitDirectory = ".config/systemd/user"

// A userUnit is a service of one user.
type userUnit struct {
	owner setup.Owner
	name  string
	link  string // in a *.wants directory, if it is enabled
	path  string
	setup.Unit
	err error
}

// UserUnits lists the services in users' own systemd directories, without one-shot jobs.
// It costs one look at the disk when there are none.
func UserUnits(ctx context.Context, view evidence.View, processes []Process, journal []gen.JournalEntry) (found Found) {
	paths, err := globHomes(ctx, view, userUnitDirectory+"/*.service", userUnitDirectory+"/*.wants/*.service")
	found.omit("the systemd units of users", err)
	if paths == nil {
		return found
	}
	units := listUserUnits(paths, found.readAccounts(ctx, view))
	if len(units) > limit.ProgramsPerManager {
		found.addOmission(units[limit.ProgramsPerManager].path+" and later units", gen.GapTooLarge)
		units = units[:limit.ProgramsPerManager]
	}
	const lingerDirectory = "/var/lib/systemd/linger"
	lingering, err := view.Glob(ctx, lingerDirectory+"/*")
	found.omit(lingerDirectory, err)
	units, err = evidence.Each(ctx, units, readsAtOnce, func(ctx context.Context, u userUnit) (userUnit, error) {
		u.Unit, u.err = setup.ReadUnit(ctx, view, u.path, u.owner)
		if evidence.IsAbsent(u.err) && u.link != "" { // its file is elsewhere
			u.path = u.link
			u.Unit, u.err = setup.ReadUnit(ctx, view, u.path, u.owner)
		}
		return u, nil
	})
	found.omit("the systemd units of users", err)
	journal = oldestFirst(journal)
	for _, u := range units {
		if !errors.Is(u.err, document.ErrNotRegular) { // a masked unit is a link to /dev/null
			found.omit(u.path, u.err)
		}
		found.Omissions = append(found.Omissions, u.Omissions...)
		if len(u.Command) > 0 && u.Type != "oneshot" {
			p := u.program(processes, journal, time.Now())
			p.Lingers = slices.Contains(lingering, path.Join(lingerDirectory, u.owner.Name))
			found.add(p)
		}
	}
	return found
}

// listUserUnits returns each unit once, with its link. A template is no unit, but its linked instances are.
func listUserUnits(paths []string, accounts []setup.Owner) (units []userUnit) {
	for _, found := range paths {
		home, rest, _ := strings.Cut(found, "/"+userUnitDirectory+"/")
		u := userUnit{name: path.Base(rest), owner: ownerOf(home, accounts)}
		u.path = path.Join(home, userUnitDirectory, u.name)
		if u.owner.Name == "" || strings.HasSuffix(u.name, "@.service") {
			continue
		}
		i := slices.IndexFunc(units, func(known userUnit) bool { return known.path == u.path })
		if i < 0 {
			i = len(units)
			units = append(units, u)
		}
		if found != u.path {
			units[i].link = found
		}
	}
	return units
}

// ownerOf returns the user whose home a directory is. It goes by the directory's name for a user whom /etc/passwd does not list,
// such as one from LDAP.
func ownerOf(home string, accounts []setup.Owner) setup.Owner {
	if i := slices.IndexFunc(accounts, func(account setup.Owner) bool { return account.Home == home }); i >= 0 {
		return accounts[i]
	}
	return setup.Owner{Name: path.Base(home), Home: home}
}

// program describes a unit from its files, its processes and systemd's lines about it.
func (u userUnit) program(processes []Process, journal []gen.JournalEntry, now time.Time) (p Program) {
	p.Name = u.name
	p.Manager = gen.ManagedProgramManagerUser
	p.User = u.owner.Name
	p.Source = u.path
	p.Wanted = u.link != ""
	p.Launch = u.Launch
	p.LogFiles = u.Outputs
	seen := classify.ProgramProcess{Now: now}
	var managerPID int64
	for _, process := range processes {
		if u.owner.UID != "" && strconv.FormatInt(process.UID, 10) != u.owner.UID {
			continue
		}
		if userManager().MatchString(process.Title) && u.owner.UID != "" {
			seen.ManagerRuns = true
			managerPID = process.PID
		}
		if process.UserUnit == u.name {
			p.addProcesses([]Process{process})
			if !seen.Runs || process.Started.Before(seen.StartedAt) {
				seen.Runs = true
				seen.ManagerRuns = true
				seen.StartedAt = process.Started
			}
		}
	}
	var h history
	for _, entry := range journal {
		// A system unit, or one of another user, may have the same name.
		isOwn := entry.PID == nil || *entry.PID != 1 && *entry.PID == cmp.Or(managerPID, *entry.PID)
		if entry.Unit == u.name && entry.Identifier == "systemd" && isOwn {
			h.readSystemd(strings.TrimPrefix(entry.Message, u.name+": "), entry.Time.Time)
		}
	}
	seen.WillRestart = u.Restart == "always" || strings.HasPrefix(u.Restart, "on-") && h.CleanExit == (u.Restart == "on-success")
	h.describe(&p.ManagedProgram, seen)
	return p
}

var (
	userManager = lazy.Regexp(`^\S*systemd --user\b`)
	mainExit    = lazy.Regexp(`^Main process exited, code=(\w+), status=(\d+)`)
)

// readSystemd records the event in one of systemd's lines about a unit.
func (h *history) readSystemd(said string, at time.Time) {
	begins := func(start string) bool { return strings.HasPrefix(said, start) }
	exit := mainExit().FindStringSubmatch(said)
	switch {
	case begins("Starting ") || begins("Started "):
		h.Start(at)
		if h.NearLoop() { // in a loop, the exit says more
			return
		}
	case exit != nil && exit[1] == "exited":
		h.Exit(at, parseNumber(exit[2]), exit[2] == "0")
	case exit != nil:
		h.Exit(at, nil, false)
	case begins("Start request repeated too quickly"):
		h.GiveUp(at)
	case begins("Stopping "), begins("Stopped ") && h.Phase == classify.ProgramStarted:
		h.Stop(at)
	case h.Phase != classify.ProgramStarted && h.Phase != classify.ProgramUnknown: // the rest only sums up a run that has ended
		return
	case begins("Failed with result"):
		h.Exit(at, nil, false)
	case begins("Deactivated successfully"), begins("Succeeded"), begins("Scheduled restart job"):
		h.Exit(at, new(int64(0)), true)
	default:
		return
	}
	h.said = said
}
