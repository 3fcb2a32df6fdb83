package config

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"guardian/gen"
	"guardian/internal/document"
)

// LocalHost is the name of the machine that Guardian runs on, in the config and in the store.
const LocalHost = "local"

// HostVariable names the one host to work on, whatever the config says.
const HostVariable = "SYSTEMD_MCP_SSH_HOST"

// A Host is a configured machine. The zero value is the one that Guardian runs on.
type Host struct {
	Name    string
	Address string // for ssh; empty for this machine
	Groups  []string
}

// Remote reports whether the host is reached over SSH.
func (h Host) Remote() bool { return h.Address != "" }

// Key returns the host's name in the store.
func (h Host) Key() string { return cmp.Or(h.Name, LocalHost) }

func hostOf(entry gen.HostSetting) Host {
	if entry.Name == LocalHost {
		return Host{Name: LocalHost, Groups: entry.Groups}
	}
	return Host{entry.Name, *cmp.Or(entry.Address, &entry.Name), entry.Groups}
}

// ErrNoHost is the error for a name that no configured host has.
var ErrNoHost = errors.New("no host of that name is configured")

// For returns the settings of a configured host. Where none is configured, that is only "local".
func (s Settings) For(host string) (Settings, error) {
	names := []string{}
	for _, h := range s.Hosts {
		names = append(names, h.Name)
	}
	if len(names) == 0 {
		names = []string{LocalHost}
	}
	if !slices.Contains(names, host) {
		return Settings{}, fmt.Errorf("%q: %w; %s", host, ErrNoHost, document.Suggest(host, names))
	}
	return s.ForRecorded(host)
}

// ForRecorded returns the settings of a host that an audit record names, whose requester may have had another config or
// HostVariable. A name that is not configured is taken as an address. The gate checks that this leads where the request did.
func (s Settings) ForRecorded(host string) (Settings, error) {
	if s.loadHost == nil || host == s.Host.Key() {
		return s, nil
	}
	return s.loadHost(host)
}

func isDestination(text string) bool {
	return text == LocalHost || (len(text) <= 255 && regexp.MustCompile(`^[\w\[][\w.@:%/+\[\]-]*$`).MatchString(text))
}

// entries returns the configured hosts. HostVariable picks one of the list, or stands in its place.
func (l *loader) entries(stored *gen.SSHSettings) (entries []gen.HostSetting) {
	switch {
	case stored == nil, stored.Enabled != nil && !*stored.Enabled:
	case len(stored.Hosts) > 0:
		entries = stored.Hosts
	case stored.Enabled != nil:
		entries = []gen.HostSetting{{Name: *stored.Host}}
	}
	if named := strings.TrimSpace(l.getenv(HostVariable)); named != "" {
		return []gen.HostSetting{l.entry(entries, named, HostVariable)}
	}
	return entries
}

// entry finds a host by its name or its address. Any other name must be an SSH destination; from says where it was given.
func (l *loader) entry(entries []gen.HostSetting, name, from string) gen.HostSetting {
	if i := slices.IndexFunc(entries, func(e gen.HostSetting) bool { return e.Name == name }); i >= 0 {
		return entries[i]
	}
	if i := slices.IndexFunc(entries, func(e gen.HostSetting) bool { return hostOf(e).Address == name }); i >= 0 {
		return entries[i] // or its address would be a way around its own permissions
	}
	if !isDestination(name) {
		l.err = errors.Join(l.err, fmt.Errorf("%s must be %s", from, destination))
	}
	return gen.HostSetting{Name: name}
}

const destination = "a destination such as web1 or admin@192.0.2.7"

// withHostSections puts a host's own sections in place of the top-level ones.
func withHostSections(stored gen.Config, entry gen.HostSetting) gen.Config {
	stored.Permissions = *cmp.Or(entry.Permissions, &stored.Permissions)
	stored.Triage = *cmp.Or(entry.Triage, &stored.Triage)
	if entry.Fixes != nil {
		stored.Fixes = entry.Fixes
	}
	if entry.Checks != nil {
		stored.Checks = entry.Checks
	}
	return stored
}

// checkHosts checks what the schema cannot state about the hosts.
func checkHosts(doc *document.Document, ssh *gen.SSHSettings) error {
	switch {
	case ssh == nil:
		return nil
	case ssh.Host != nil && *ssh.Host != "" && len(ssh.Hosts) > 0:
		return doc.Errorf("/ssh/host", "does not go with hosts: make it one of them")
	case ssh.Enabled != nil && *ssh.Enabled && len(ssh.Hosts) == 0 && ssh.Host == nil:
		return doc.Errorf("/ssh", "is enabled, and needs host or hosts")
	case ssh.Enabled != nil && *ssh.Enabled && len(ssh.Hosts) == 0 && !isDestination(*ssh.Host):
		return doc.Errorf("/ssh/host", "must be %s", destination)
	}
	seen := map[string]bool{}
	for i, entry := range ssh.Hosts {
		at := jsontext.Pointer(fmt.Sprint("/ssh/hosts/", i))
		if seen[entry.Name] {
			return doc.Errorf(at, "has the name of an earlier host")
		}
		if entry.Name == LocalHost && entry.Address != nil {
			return doc.Errorf(at+"/address", "does not go with the name local, which is this machine")
		}
		seen[entry.Name] = true
		if err := checkSections(doc, at, withHostSections(gen.Config{}, entry)); err != nil {
			return err
		}
	}
	return nil
}
