package config

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"guardian/gen"
	"guardian/internal/document"
	"guardian/internal/pick"
	"guardian/internal/unitname"
)

// A Policy says what may be changed on one host, and with whose approval.
type Policy struct {
	gen.Permissions
	Bypass                 bool
	BypassSetBy            string    // the flag, variable or key that turned Bypass on
	Section                string    // the key that holds Permissions: a host may have its own
	Fixes                  []gen.Fix // with absolute directories
	Window, Expiry, Settle time.Duration
	// Broken is why nothing is allowed, or empty. It may hold a path, so it is for a person.
	Broken string
	Origin gen.Origin
}

// LevelVariable starts the names of the variables that set a permission level.
const LevelVariable = "SYSTEMD_MCP_ALLOW_"

// policy works out a host's policy from the config, the variables that override it, and the bypass flag.
func (l *loader) policy(stored gen.Config, entry gen.HostSetting, bypass bool) Policy {
	s := stored.Permissions
	p := Policy{
		Permissions: s, Fixes: slices.Clone(stored.Fixes), Origin: gen.Origin{Config: l.file},
		Window: ParseDuration(s.RateLimit.Window), Expiry: ParseDuration(s.ApprovalExpiry), Settle: ParseDuration(s.Settle),
	}
	p.Section = "permissions"
	p.BypassSetBy = "bypass_permissions in " + l.file
	if entry.Permissions != nil {
		p.Section = "ssh.hosts[" + entry.Name + "].permissions"
	}
	for key, level := range p.Levels() {
		name := LevelVariable + strings.ToUpper(key)
		if set := l.decision(name); set != "" {
			*level = set
			p.Origin.Variables = append(p.Origin.Variables, name+"="+string(set))
		}
	}
	if host := l.getenv(HostVariable); host != "" {
		p.Origin.Variables = append(p.Origin.Variables, HostVariable+"="+host)
	}
	slices.Sort(p.Origin.Variables)
	for i, fix := range p.Fixes {
		if fix.Directory != nil {
			p.Fixes[i].Directory = new(l.path("", "", fix.Directory))
		}
	}
	if set := l.decision("SYSTEMD_MCP_BYPASS"); set != "" {
		stored.BypassPermissions = set == gen.DecisionAllow
		p.BypassSetBy = "the variable SYSTEMD_MCP_BYPASS"
	}
	if bypass {
		p.BypassSetBy = "the flag --bypass-permissions"
	}
	if i := slices.IndexFunc(p.Blacklist, unitname.Malformed); i >= 0 {
		l.broken = "permissions.blacklist has the malformed pattern " + p.Blacklist[i]
	}
	p.Broken = l.broken
	p.Bypass = (bypass || stored.BypassPermissions) && l.broken == ""
	if p.Bypass {
		p.Read = true
	}
	return p
}

// DefaultBlacklist returns the blacklist of a config that gives none.
func DefaultBlacklist() []string {
	config, _ := defaults() // the generator has checked them
	return config.Permissions.Blacklist
}

// decision reads a variable that holds a permission level. It returns "" for one that is not set, and marks the policy as broken
// for one that it cannot read.
func (l *loader) decision(variable string) gen.Decision {
	switch value := strings.ToLower(strings.TrimSpace(l.getenv(variable))); value {
	case "":
	case "1", "true", "allow":
		return gen.DecisionAllow
	case "0", "false", "no", "off", "deny":
		return gen.DecisionDeny
	case "ask":
		return gen.DecisionAsk
	default:
		l.broken = variable + " must be 1, 0 or ask"
	}
	return ""
}

// policyOf reads a requester's policy again, from the config file and the variables that its request recorded. From this process's
// environment it takes only where the home is.
func policyOf(origin gen.Origin, getenv func(string) string) Policy {
	settings, err := Load(Flags{Config: origin.Config, Host: *cmp.Or(origin.Host, new(LocalHost))}, func(name string) string {
		for _, variable := range origin.Variables {
			value, found := strings.CutPrefix(variable, name+"=")
			if found && (strings.HasPrefix(name, LevelVariable) || name == HostVariable) {
				return value
			}
		}
		if name == "HOME" || name == "XDG_CONFIG_HOME" {
			return getenv(name)
		}
		return ""
	})
	if err != nil {
		return Policy{Broken: err.Error()}
	}
	if pick.OrZero(origin.Route) != pick.OrZero(settings.Policy.Origin.Route) {
		return Policy{Broken: "the host's address has changed since the request"}
	}
	return settings.Policy
}

// checkPolicy checks what the schema cannot state about permissions and fixes. A malformed pattern would match nothing, and so
// deny nothing.
func checkPolicy(doc *document.Document, top jsontext.Pointer, stored gen.Config) error {
	at := func(list string, i int) jsontext.Pointer { return top + jsontext.Pointer(fmt.Sprint(list, "/", i)) }
	for i, rule := range stored.Permissions.Rules {
		if len(rule.Units)+len(rule.Containers) == 0 {
			return doc.Errorf(at("/permissions/rules", i), "needs units or containers")
		}
		for _, pattern := range slices.Concat(rule.Units, rule.Containers) {
			if unitname.Malformed(pattern) {
				return doc.Errorf(at("/permissions/rules", i), "has a malformed pattern")
			}
		}
	}
	for key, globs := range stored.Permissions.Globs() {
		if i := slices.IndexFunc(globs, malformedGlob); i >= 0 {
			return doc.Errorf(at("/permissions/"+key, i), "is a malformed pattern")
		}
	}
	for i, fix := range stored.Fixes {
		if fault := fixFault(fix); fault != "" {
			return doc.Errorf(at("/fixes", i), "%s", fault)
		}
		if slices.ContainsFunc(stored.Fixes[:i], func(other gen.Fix) bool { return other.Name == fix.Name }) {
			return doc.Errorf(at("/fixes", i), "has the name of an earlier fix")
		}
	}
	return nil
}
