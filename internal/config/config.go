// Package config works out Guardian's settings from flags, the environment, the config file and defaults, in that order.
package config

import (
	"cmp"
	"errors"
	"fmt"
	slashed "path"
	"path/filepath"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"guardian/gen"
	"guardian/gen/limit"
)

// Flags are the settings given on the command line. An empty one was not given.
type Flags struct {
	Config, Procfs, Sysfs string
	Host                  string
	Bypass                bool
}

// Settings are the final settings for one host. Their paths are absolute, or empty for "not set".
type Settings struct {
	File                  string // the config file that was read
	Host                  Host   // that these settings are for
	Hosts                 []Host // all that are configured, the default first
	SSHConfig             string
	Procfs, Sysfs         string
	Thresholds            gen.Thresholds
	Release, Docker, Logs Evidence
	Application           *string
	Checks                []Check
	Policy                Policy
	PolicyOf              func(gen.Origin) Policy // reads a requester's policy as it is now
	Neverhang             gen.Neverhang
	Triage                Triage
	Databases             []gen.DatabaseLogin // those of this host
	Watch                 Watch
	Serve                 gen.ServeSettings
	Alerts                gen.AlertSettings
	Agent                 gen.AgentSettings
	Supervision           gen.SupervisionSettings
	Fleet                 gen.FleetSettings
	Fallback              *gen.ConfigFallback
	Getenv                func(string) string // for the variables that the config names
	Machine

	loadHost func(host string) (Settings, error) // works out the settings of another host from the same sources
}

// A Check is one of the application's checks.
type Check struct {
	gen.CheckSetting
	Timeout time.Duration
}

// Evidence is where one evidence file is, and how old it may be.
type Evidence struct {
	gen.File
	Key    string // that sets Path in the config
	SetBy  string // the key, or the variable if that won
	Path   string
	MaxAge *time.Duration
}

// Load reads the config file, if there is one. An empty variable counts as unset.
func Load(flags Flags, getenv func(string) string) (Settings, error) {
	l := loader{getenv: getenv}
	stored, err := l.readFile(cmp.Or(flags.Config, getenv(gen.ConfigFile.Variable)), getenv("SYSTEMD_MCP_CONFIG"))
	if err != nil {
		return Settings{}, err
	}
	entries := l.entries(stored.SSH)
	var hosts []Host
	for _, entry := range entries {
		hosts = append(hosts, hostOf(entry))
	}
	var settle func(string) (Settings, error)
	settle = func(host string) (Settings, error) {
		own := l
		settings, err := own.settings(flags, stored, own.entry(entries, host, "a host"))
		if err == nil {
			settings.Hosts = hosts
			settings.loadHost = settle
		}
		return settings, err
	}
	defaultHost := LocalHost
	if len(hosts) > 0 {
		defaultHost = hosts[0].Key()
	}
	settings, err := settle(defaultHost)
	if err != nil || flags.Host == "" {
		return settings, err
	}
	return settings.For(flags.Host)
}

// settings works out the settings of one host. It changes the loader, so each host needs a copy of its own.
func (l *loader) settings(flags Flags, stored gen.Config, entry gen.HostSetting) (Settings, error) {
	stored = withHostSections(stored, entry)
	settings := Settings{
		File:        l.file,
		Host:        hostOf(entry),
		Procfs:      l.path("--procfs", flags.Procfs, stored.Procfs),
		Sysfs:       l.path("--sysfs", flags.Sysfs, stored.Sysfs),
		Thresholds:  stored.Thresholds,
		Application: stored.Application,
		Neverhang:   stored.Neverhang,
		PolicyOf:    func(origin gen.Origin) Policy { return policyOf(origin, l.getenv) },
		Watch:       watchSettings(stored.Watch),
		Serve:       l.serve(stored.Serve),
		Alerts:      stored.Alerts,
		Agent:       stored.Agent,
		Supervision: stored.Supervision,
		Fleet:       stored.Fleet,
		Getenv:      l.getenv,
	}
	if stored.Fallback != nil {
		fallback := *stored.Fallback // the stored one is shared by all hosts
		fallback.Provider = strings.ToLower(fallback.Provider)
		settings.Fallback = &fallback
	}
	if stored.SSH != nil {
		settings.SSHConfig = l.path("", "", stored.SSH.Config)
	}
	settings.Databases = l.databases(stored.Databases, settings.Host)
	// The paths from here on are the host's.
	l.remote = settings.Host.Remote()
	settings.Release = l.evidence(gen.ReleaseStateFile, "releaseState", stored.Evidence.ReleaseState)
	settings.Docker = l.evidence(gen.DockerHealthFile, "dockerHealth", stored.Evidence.DockerHealth)
	settings.Logs = l.evidence(gen.LogEvidenceFile, "logEvidence", stored.Evidence.LogEvidence)
	settings.Policy = l.policy(stored, entry, flags.Bypass)
	settings.Triage = l.triage(stored.Triage)
	settings.Machine = l.machine(stored)
	if l.remote {
		origin := &settings.Policy.Origin
		origin.Host = new(settings.Host.Name)
		origin.Route = new(settings.Host.Address)
		if settings.SSHConfig != "" {
			*origin.Route += " through " + settings.SSHConfig
		}
	}
	for _, check := range stored.Checks {
		settings.Checks = append(settings.Checks, Check{check, ParseDuration(check.Timeout)})
	}
	if l.err != nil {
		return Settings{}, l.err
	}
	return settings, nil
}

// loader holds what is needed while settings are worked out, and collects their errors.
type loader struct {
	getenv func(string) string
	file   string
	err    error
	broken string // why no action is allowed, whatever the settings say
	remote bool   // paths are on another host
}

func (l *loader) evidence(file gen.File, section string, stored gen.EvidenceFile) Evidence {
	e := Evidence{File: file, Path: l.path(file.Variable, l.getenv(file.Variable), stored.File)}
	e.Key = "evidence." + section + ".file"
	e.SetBy = l.setBy(e.Key, file.Variable, l.getenv(file.Variable))
	if stored.MaxAge != nil {
		e.MaxAge = new(ParseDuration(*stored.MaxAge))
	}
	return e
}

// setBy names where a setting came from, given what its variable contributes.
func (l *loader) setBy(key, variable, given string) string {
	if given != "" {
		return "the variable " + variable + ", which wins over " + key
	}
	return key + " in " + l.file
}

// path returns an absolute path: the one that the named flag or variable gives, or else the one that the file stores.
func (l *loader) path(name, given string, stored *string) string {
	const longest = limit.ConfigPathCharacters
	switch {
	case strings.ContainsFunc(given, unicode.IsControl) || utf8.RuneCountInString(given) > longest:
		l.err = errors.Join(l.err, fmt.Errorf("%s must be a path of at most %d characters, without control characters", name, longest))
	case given != "":
		return l.absolute(given, "")
	case stored != nil && *stored != "":
		return l.absolute(*stored, filepath.Dir(l.file))
	}
	return ""
}

// absolute makes a path absolute, starting at from. It expands ~/ as well, because no shell stands between an MCP client's config
// and Guardian. On a remote host, a relative path starts at the home of the user there.
func (l *loader) absolute(path, from string) string {
	if l.remote && strings.HasPrefix(path, "/") {
		return slashed.Clean(path)
	}
	if l.remote {
		return "~/" + slashed.Clean(strings.TrimPrefix(path, "~/"))
	}
	if rest, found := strings.CutPrefix(path, "~/"); found && l.home() != "" {
		path, from = rest, l.home()
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(from, path)
	}
	path, err := filepath.Abs(path)
	l.err = errors.Join(l.err, err)
	return path
}

func (l *loader) home() string { return cmp.Or(l.getenv("HOME"), l.getenv("USERPROFILE")) }
