// Package firewall reads the rules of nftables and iptables, which ufw, firewalld, fail2ban and the container runtimes all write.
package firewall

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/document"
	"guardian/internal/evidence"
	"guardian/internal/target"
)

// A listing is what one program shows.
type listing struct {
	command []string
	text    []byte
	err     error
}

// A family is a version of IP, by nftables' name for it.
type family string

const (
	ipv4 family = "ip"
	ipv6 family = "ip6"
)

// iptables returns the name of the family's program.
func (f family) iptables() string { return string(f) + "tables" }

// Read lists the rules with each program that is installed. A host with none of them has the gap MISSING.
func Read(ctx context.Context, files *evidence.Files, withIPv6 bool) gen.Firewall {
	list := func(command ...string) func() listing {
		return evidence.Start(ctx, func(ctx context.Context) listing {
			text, err := run(ctx, files.Target, command)
			return listing{command, text, err}
		})
	}
	nft := list("nft", "--json", "list", "ruleset")
	start := func(f family) func() ([]gen.FirewallChain, *gen.Gap) {
		current := list(f.iptables() + "-save")
		legacy := list(f.iptables() + "-legacy-save")
		return func() ([]gen.FirewallChain, *gen.Gap) { return f.join(current(), legacy(), nft()) }
	}
	version4 := start(ipv4)
	version6 := func() ([]gen.FirewallChain, *gen.Gap) { return nil, nil }
	if withIPv6 {
		version6 = start(ipv6)
	}
	f := gen.Firewall{Read: true, DockerWritesNone: !dockerManages(ctx, files)}
	f.Chains, f.Gap = version4()
	f.Chains6, f.Gap6 = version6()
	return f
}

// join gives the family's chains in some listings, or none if one of those failed: a part of the rules would mislead.
func (f family) join(listings ...listing) (all []gen.FirewallChain, _ *gen.Gap) {
	listings = slices.DeleteFunc(listings, func(l listing) bool { return errors.Is(l.err, fs.ErrNotExist) })
	if len(listings) == 0 {
		return nil, new(gen.GapMissing)
	}
	for _, l := range listings {
		var chains []gen.FirewallChain
		if program, isIptables := strings.CutSuffix(l.command[0], "-save"); isIptables {
			chains = parseIptables(program, string(l.text))
		} else if l.err == nil {
			chains, l.err = parseNftables(f, l.text)
		}
		if l.err != nil {
			return nil, evidence.GapIf(l.err)
		}
		all = append(all, f.notListedYet(chains, all)...)
	}
	return all, nil
}

// notListedYet leaves out the chains that nft shows of iptables' own tables, since it cannot show all that their rules say.
func (f family) notListedYet(chains, listed []gen.FirewallChain) []gen.FirewallChain {
	known := map[string]bool{}
	for _, c := range listed {
		if table, isIptables := strings.CutPrefix(c.Table, f.iptables()+" "); isIptables {
			known[string(f)+" "+table+" "+c.Name] = true
		}
	}
	return slices.DeleteFunc(chains, func(c gen.FirewallChain) bool { return known[c.Table+" "+c.Name] })
}

func run(ctx context.Context, t target.Target, command []string) (text []byte, _ error) {
	exit, err := t.Run(ctx, command, func(out io.Reader) (err error) {
		text, err = io.ReadAll(io.LimitReader(out, limit.FirewallListingBytes+1))
		switch {
		case err != nil:
			return err
		case len(text) > limit.FirewallListingBytes:
			return document.ErrTooLarge
		}
		return io.EOF
	})
	says := func(words string) bool { return strings.Contains(exit.Stderr, words) }
	switch {
	case err != nil || exit.Code == 0:
		return text, err
	case says("not permitted"), says("ermission denied"), says("must be root"), says("Address family not supported"): // as in a sandbox
		return nil, fs.ErrPermission
	case says("not supported"): // the kernel has no such firewall
		return nil, fs.ErrNotExist
	}
	return nil, fmt.Errorf("%s exited with %d", command[0], exit.Code)
}

// dockerManages reports whether Docker writes firewall rules, which its config can turn off.
func dockerManages(ctx context.Context, files *evidence.Files) bool {
	config := struct {
		Iptables bool `json:"iptables"`
	}{true}
	text, _ := files.Text(ctx, "/etc/docker/daemon.json")
	_ = json.Unmarshal([]byte(text), &config) // Docker runs with no such file, and does not start with a bad one
	return config.Iptables
}

func condition(field gen.PacketField, negated bool, values ...string) gen.FirewallCondition {
	return gen.FirewallCondition{Field: field, Negated: negated, Values: values}
}

// flagsCondition says whether a connection's first packet, which has only SYN, has the wanted ones of some TCP flags.
func flagsCondition(mask, wanted []string, negated bool) gen.FirewallCondition {
	isSYN := func(flag string) bool { return strings.EqualFold(flag, "syn") }
	isOther := func(flag string) bool { return !isSYN(flag) && !strings.EqualFold(flag, "none") && flag != "0" }
	looksAtSYN := slices.ContainsFunc(mask, isSYN) || slices.Contains(mask, "ALL")
	fits := !slices.ContainsFunc(wanted, isOther) && looksAtSYN == slices.ContainsFunc(wanted, isSYN)
	return condition(gen.PacketFieldNever, fits != negated)
}
