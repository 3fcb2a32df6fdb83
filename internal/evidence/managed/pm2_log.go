package managed

import (
	"strings"
	"time"

	"guardian/gen/limit"
	"guardian/internal/classify"
	"guardian/internal/lazy"
)

// An instance is one process of an app. In cluster mode an app has several.
type instance struct {
	history
	name, id string
	script   string // known if PM2 gave up on it
	watched  bool   // PM2 is restarting it because one of its files has changed
}

var (
	pm2Event    = lazy.Regexp(`^App \[(.+):(\d+)\] (starting in|online|exited with code \[(\d+)\](?: via signal \[(\w+)\])?)`)
	pm2Stopping = lazy.Regexp(`^Stopping app:(.+) id:(\d+)$`)
	pm2Watching = lazy.Regexp(`^Change detected on path (.+) for app (.+) - restarting$`)
	pm2GivingUp = lazy.Regexp(`^Script (.+) had too many unstable restarts`)
)

// A pm2Log follows the lines of pm2.log since the daemon last started.
type pm2Log struct {
	instances  []*instance
	lastExited *instance
}

// instanceOf returns the instance with a name and an ID, and adds it if it is new.
func (l *pm2Log) instanceOf(name, id string) *instance {
	for _, known := range l.instances {
		if known.name == name && known.id == id {
			return known
		}
	}
	added := &instance{name: name, id: id}
	if len(l.instances) < limit.ProgramsPerManager {
		l.instances = append(l.instances, added)
	}
	return added
}

func readPM2Log(content string, zone *time.Location) (l pm2Log) {
	for line := range strings.Lines(content) {
		for _, marker := range []string{"PM2 log: ", "PM2 error: "} {
			if _, said, found := strings.Cut(strings.TrimSpace(line), marker); found {
				l.read(said, localTime(line, zone))
				break
			}
		}
	}
	return l
}

// read records the event in one of PM2's messages.
func (l *pm2Log) read(said string, at time.Time) {
	if strings.Contains(said, "New PM2 Daemon started") {
		*l = pm2Log{}
		return
	}
	if match := pm2Stopping().FindStringSubmatch(said); match != nil {
		l.instanceOf(match[1], match[2]).recordStop(said, at)
		return
	}
	if match := pm2Watching().FindStringSubmatch(said); match != nil {
		for _, app := range l.instances {
			if app.name == match[2] {
				app.watched = true
				app.said = "PM2 watches its files: " + said
			}
		}
		return
	}
	if match := pm2GivingUp().FindStringSubmatch(said); match != nil && l.lastExited != nil { // it names no app
		l.lastExited.GiveUp(at)
		l.lastExited.said = said
		l.lastExited.script = match[1]
		return
	}
	if match := pm2Event().FindStringSubmatch(said); match != nil {
		l.readEvent(l.instanceOf(match[1], match[2]), match[3], match[4], match[5], said, at)
	}
}

// recordStop records that PM2 stops an instance. A restart for a changed file is recorded as an unclean exit, since an app that
// writes where it is watched never stays up.
func (app *instance) recordStop(said string, at time.Time) {
	if app.watched {
		app.Exit(at, nil, false)
		return
	}
	app.Stop(at)
	app.said = said
}

// readEvent records that an instance is starting, is online or has exited. The code and the signal are empty unless it has exited.
func (l *pm2Log) readEvent(app *instance, event, code, signal, said string, at time.Time) {
	switch {
	case event == "starting in":
		app.Start(at)
		app.watched = false
	case app.watched:
	case code != "" && app.Phase != classify.ProgramStopped:
		exitCode := parseNumber(code)
		wasKilled := signal != "" && signal != "SIGINT" // PM2 writes SIGINT when there was no signal
		if wasKilled {
			exitCode = nil
		}
		app.Exit(at, exitCode, code == "0" && !wasKilled)
		app.said, l.lastExited = said, app
	case event == "online" && !app.NearLoop(): // in a loop, the exit says more
		app.said = said
	}
}
