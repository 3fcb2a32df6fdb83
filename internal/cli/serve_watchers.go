package cli

import (
	"cmp"
	"net/url"
	"os"
	"slices"

	"guardian/internal/agent"
	"guardian/internal/alert"
	"guardian/internal/config"
	"guardian/internal/toolset"
	"guardian/internal/watch"
	"guardian/internal/web"
)

// watchers makes a watcher for each host, so that a host that hangs holds up no other. The first also sends the heartbeat, and
// announces what is done to hosts that are not watched.
func (a *app) watchers(settings config.Settings) (watchers []*watch.Watcher, hosts []web.WatchedHost, _ error) {
	all, err := a.everyHost(settings)
	if err != nil {
		return nil, nil, err
	}
	for i, each := range all {
		if i > 0 {
			each.Alerts.Heartbeat = nil
		}
		sources, err := a.sources.On(each.Host.Key())
		if err != nil {
			return nil, nil, err
		}
		hub := &web.Hub{}
		w, err := a.watcher(each, hub)
		if err != nil {
			return nil, nil, err
		}
		watchers = append(watchers, w)
		hosts = append(hosts, web.WatchedHost{
			Name: w.Key, Groups: each.Host.Groups, VerdictsOnly: !each.Policy.Read, Watcher: w, Hub: hub, Recorded: sources.Live.Recorded,
		})
	}
	for _, w := range watchers {
		w.Fleet = watchers
	}
	watchers[0].Adopts = func(name string) bool {
		return !slices.ContainsFunc(hosts, func(h web.WatchedHost) bool { return h.Name == name })
	}
	return watchers, hosts, nil
}

// watcher makes the watcher of one host, with its outbox and, if that is enabled, its agent.
func (a *app) watcher(settings config.Settings, hub *web.Hub) (*watch.Watcher, error) {
	sources, err := a.sources.On(settings.Host.Key())
	if err != nil {
		return nil, err
	}
	poller := toolset.NewPoller(sources)
	w := &watch.Watcher{
		Settings: settings.Watch, Key: settings.Host.Key(), URL: settings.Serve.URL, Poller: poller, Changes: poller.Changes,
		Gate: sources.Gate, History: sources.Live.Recorded.History, Audience: hub, Now: a.Now,
	}
	name, _ := os.Hostname()
	if settings.Host.Remote() {
		name = settings.Host.Name
	}
	if sources.HostArgument() != nil && settings.Host.Remote() { // watch.name can be the name of only one
		w.Settings.Name = ""
	}
	w.Settings.Name = cmp.Or(w.Settings.Name, name, "this server")
	if w.URL != nil && sources.HostArgument() != nil {
		w.URL = new(*w.URL + "?host=" + url.QueryEscape(w.Key))
	}
	w.Outbox, err = alert.NewOutbox(settings.Alerts, a.Getenv, a.Now)
	if err != nil || !settings.Agent.Enabled {
		return w, err
	}
	remedy, err := agent.New(settings.Agent, a.Getenv, sources.Gate, w)
	if err == nil {
		remedy.Supervisor = sources.Controls.Supervisor
		w.Remediate = remedy.Step
		w.Agent = new(remedy.Name())
	}
	return w, err
}
