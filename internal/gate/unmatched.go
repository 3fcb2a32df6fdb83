package gate

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"guardian/gen"
	"guardian/internal/config"
	"guardian/internal/document"
	"guardian/internal/pick"
	"guardian/internal/unitname"
)

// An Entry is a name or pattern in one of the policy's lists.
type Entry struct {
	Key      string // of its list, such as permissions.rules[0].units
	Pattern  string
	Type     gen.TargetType
	Decision gen.Decision // empty for the whitelist
	Nearest  string       // the real name that it is most like, once it is known to match none
}

// Entries lists the policy's entries for one type of target. Those of the default blacklist are left out, since it names
// the services of several distributions.
func Entries(p config.Policy, of gen.TargetType) (entries []Entry) {
	add := func(key string, patterns []string, decision gen.Decision) {
		for _, pattern := range patterns {
			entries = append(entries, Entry{Key: p.Section + "." + key, Pattern: pattern, Type: of, Decision: decision})
		}
	}
	if of == gen.TargetTypeUnit {
		usual := config.DefaultBlacklist()
		own := pick.Where(p.Blacklist, func(pattern string) bool {
			return !slices.Contains(usual, unitname.Full(pattern)) && !slices.Contains(usual, pattern+".service")
		})
		add("blacklist", own, gen.DecisionDeny)
		add("whitelist", p.Whitelist, "")
	}
	for i, rule := range p.Rules {
		if of == gen.TargetTypeUnit {
			add(fmt.Sprintf("rules[%d].units", i), rule.Units, rule.Decision)
		} else {
			add(fmt.Sprintf("rules[%d].containers", i), rule.Containers, rule.Decision)
		}
	}
	return entries
}

// UnmatchedUnits returns the entries that cover no unit of this host, by any of its names.
func (m Machine) UnmatchedUnits(ctx context.Context, entries []Entry) (unmatched []Entry, _ error) {
	installed, err := m.Systemd.Installed(ctx)
	if err != nil {
		return nil, err
	}
	aliases, err := m.Systemd.Aliases(ctx)
	if err != nil {
		return nil, err
	}
	templates, err := m.Systemd.Templates(ctx)
	if err != nil {
		return nil, err
	}
	units := slices.Concat(installed, templates, slices.Collect(maps.Keys(aliases)))
	for _, entry := range entries {
		list := unitname.DenyList{entry.Pattern}
		full := unitname.Full(entry.Pattern)
		if slices.ContainsFunc(units, func(unit string) bool { return list.Covers(nil, unit) || isInstanceOf(unit, full) }) {
			continue
		}
		entry.Nearest = nearestUnit(full, units)
		unmatched = append(unmatched, entry)
	}
	return unmatched, nil
}

// isInstanceOf reports whether a pattern names instances of a template, which need not be running now.
func isInstanceOf(template, pattern string) bool {
	prefix, ending, isTemplate := strings.Cut(template, "@.")
	return isTemplate && strings.HasPrefix(pattern, prefix+"@") && (unitname.Type(pattern) == ending || strings.HasSuffix(pattern, "*"))
}

// nearestUnit returns the unit most like a pattern. It compares the names of services without their ending, as people write them.
func nearestUnit(pattern string, units []string) string {
	byStem := map[string]string{}
	for _, unit := range units {
		byStem[strings.TrimSuffix(unit, ".service")] = unit
	}
	return byStem[nearest(strings.TrimSuffix(pattern, ".service"), slices.Collect(maps.Keys(byStem)))]
}

// nearest returns the name most like a pattern. It prefers one that holds the whole pattern, such as shop-db-1 for db, to one that
// is merely as short.
func nearest(pattern string, names []string) string {
	word := strings.ToLower(strings.Trim(pattern, "*"))
	if holding := pick.Where(names, func(name string) bool { return strings.Contains(strings.ToLower(name), word) }); holding != nil {
		names = holding
	}
	return document.Nearest(word, names)
}

// UnmatchedContainers returns the entries that match no container, running or not.
func (m Machine) UnmatchedContainers(ctx context.Context, entries []Entry) (unmatched []Entry, _ error) {
	containers, err := m.Runtime.Containers(ctx)
	if err != nil && !errors.Is(err, fs.ErrNotExist) { // a host without a runtime has none
		return nil, err
	}
	names := pick.Each(containers, func(c gen.Container) string { return c.Name })
	for _, entry := range entries {
		if !slices.ContainsFunc(names, func(name string) bool { return unitname.Match(entry.Pattern, name) }) {
			entry.Nearest = nearest(entry.Pattern, names)
			unmatched = append(unmatched, entry)
		}
	}
	return unmatched, nil
}
