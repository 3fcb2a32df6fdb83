// Package updates asks the package manager which security updates its cache holds. It uses no network.
package updates

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/document"
	"guardian/internal/evidence"
	"guardian/internal/lazy"
	"guardian/internal/measure"
	"guardian/internal/pick"
	"guardian/internal/redact"
)

// A manager is how one package manager is asked.
type manager struct {
	name    gen.UpdatesManager
	program string
	lists   []string // the cached lists of security updates
	dates   []string // the files that are dated by their publisher
	command []string
	asRoot  []string // more options
	pending int      // the exit code, besides 0, of a run that went well
	parse   func(text string) []string
}

var managers = []manager{
	{
		name: gen.UpdatesManagerApt, program: "/usr/bin/apt",
		lists:   []string{"/var/lib/apt/lists/*security*_Packages*"},
		dates:   []string{"/var/lib/apt/lists/*security*Release"},
		command: []string{"apt", "list", "--upgradable", "--all-versions"},
		asRoot:  []string{"-o", "Dir::Cache::pkgcache=", "-o", "Dir::Cache::srcpkgcache="}, // or it would write its index
		parse:   parseApt,
	},
	{
		name: gen.UpdatesManagerDnf, program: "/usr/bin/dnf",
		lists:   []string{"/var/cache/dnf/*/repodata/*updateinfo*", "/var/cache/libdnf5/*/repodata/*updateinfo*"},
		dates:   []string{"/var/cache/dnf/*/repodata/*updateinfo*", "/var/cache/libdnf5/*/repodata/*updateinfo*"},
		command: []string{"dnf", "--cacheonly", "--quiet", "check-update", "--security"},
		pending: 100, parse: parseDnf,
	},
}

// Read returns the pending security updates. It fails with errors.ErrUnsupported on a host that has neither apt nor dnf.
func Read(ctx context.Context, files *evidence.Files, now time.Time) (*gen.Updates, error) {
	m := pick.First(managers, func(m manager) bool { return files.Target.Exists(ctx, m.program) })
	if m.name == "" {
		return nil, errors.ErrUnsupported
	}
	u := &gen.Updates{Manager: m.name}
	if lists, err := files.Glob(ctx, m.lists...); err != nil || lists == nil {
		return u, err
	}
	if newest, err := files.Newest(ctx, m.dates...); err == nil { // an age that stays null is reported
		u.CacheAgeDays = measure.OneDecimal(new(max(0, now.Sub(newest.Modified).Hours()/24)))
	}
	text, err := m.run(ctx, files)
	if err != nil {
		return u, err
	}
	names := slices.Compact(slices.Sorted(slices.Values(m.parse(text))))
	u.Security = new(int64(len(names)))
	u.Packages = pick.Each(pick.AtMost(names, limit.UpdatesNamed), func(name string) string {
		return redact.Shorten(redact.Line(name), limit.PackageNameBytes)
	})
	return u, nil
}

func (m manager) run(ctx context.Context, files *evidence.Files) (string, error) {
	command := m.command
	if files.Target.Login(ctx).UID == 0 {
		command = slices.Concat(command, m.asRoot)
	}
	var text []byte
	exit, err := files.Target.Run(ctx, command, func(out io.Reader) (err error) {
		text, err = io.ReadAll(io.LimitReader(out, limit.UpdateListBytes))
		if err != nil {
			return err
		}
		if len(text) == limit.UpdateListBytes {
			return document.ErrTooLarge
		}
		return io.EOF
	})
	switch {
	case err != nil:
		return "", err
	case exit.Code != 0 && exit.Code != m.pending:
		return "", fmt.Errorf("%s exited with %d", m.name, exit.Code)
	case strings.Contains(exit.Stderr, "Permission denied"), strings.Contains(exit.Stderr, "Ignoring repositories"):
		return "", fmt.Errorf("%s left out some of its sources", m.name)
	}
	return string(text), nil
}

// parseApt reads lines such as "libc6/stable-security 2.36-9 amd64 [upgradable from: 2.36-8]". A package's versions come newest
// first, and the installed one is in the suite "now". A fix may lie below a newer build that is in no security suite.
func parseApt(text string) (names []string) {
	reachedInstalled := map[string]bool{}
	for line := range strings.Lines(text) {
		first, _, _ := strings.Cut(line, " ")
		name, suites, _ := strings.Cut(first, "/")
		if slices.Contains(strings.Split(suites, ","), "now") {
			reachedInstalled[name] = true
		}
		if strings.Contains(suites, "security") && !reachedInstalled[name] {
			names = append(names, name)
		}
	}
	return names
}

// dnfLine is such as "openssl.x86_64 1:3.0.7-25.el9 baseos". dnf breaks the line after a long name.
var dnfLine = lazy.Regexp(`(?m)^(\S+)\.\w+\s+\d\S*-\S+\s+\S+\s*$`)

func parseDnf(text string) []string {
	text, _, _ = strings.Cut(text, "\nObsoleting ")
	return pick.Each(dnfLine().FindAllStringSubmatch(text, -1), func(parts []string) string { return parts[1] })
}
