package firewall

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/joho/godotenv"

	"guardian/gen"
	"guardian/internal/evidence"
)

// Saved are the rules in the files that are loaded at boot. The kernel may have others.
type Saved struct {
	Chains, Chains6 []gen.FirewallChain
	By              []string // the firewalls that are switched on
}

// ReadSaved reads the files of each firewall that is switched on. isActive reports whether a unit is running.
func ReadSaved(ctx context.Context, files *evidence.Files, isActive func(unit string) bool) (saved Saved, _ error) {
	r := savedReader{ctx, files}
	for _, firewall := range []struct {
		name string
		isOn bool
		read func(family) ([]gen.FirewallChain, error)
	}{
		{"ufw", r.ufwIsOn(), r.ufw},
		{"nftables", isActive("nftables.service"), r.nftables},
		{"iptables-persistent", isActive("netfilter-persistent.service") || isActive("iptables.service"), r.persistent},
	} {
		if !firewall.isOn {
			continue
		}
		chains, err := firewall.read(ipv4)
		chains6, err6 := firewall.read(ipv6)
		if err := errors.Join(err, err6); err != nil {
			return Saved{}, err
		}
		saved.Chains = append(saved.Chains, chains...)
		saved.Chains6 = append(saved.Chains6, chains6...)
		saved.By = append(saved.By, firewall.name)
	}
	return saved, nil
}

type savedReader struct {
	ctx   context.Context
	files *evidence.Files
}

// variables reads a file of a shell's assignments.
func (r savedReader) variables(name string) (map[string]string, error) {
	text, err := r.files.Text(r.ctx, name)
	if err != nil {
		return nil, err
	}
	return godotenv.Unmarshal(text)
}

func (r savedReader) ufwIsOn() bool {
	settings, _ := r.variables("/etc/ufw/ufw.conf") // without it no rules are known, which closes no port
	return strings.EqualFold(settings["ENABLED"], "yes")
}

// ufw joins its three files with the chains that its start script makes.
func (r savedReader) ufw(f family) ([]gen.FirewallChain, error) {
	defaults, err := r.variables("/etc/default/ufw")
	if err != nil {
		return nil, err
	}
	six := strings.TrimPrefix(string(f), "ip")
	if f == ipv6 && !strings.EqualFold(defaults["IPV6"], "yes") { // ufw then drops all but the loopback's
		return parseIptables("ufw", "*filter\n:INPUT DROP\n-A INPUT -i lo -j ACCEPT\n"), nil
	}
	start, rules, end := "*filter\n", "", "*filter\n"
	for _, hook := range []string{"input", "forward"} {
		builtIn := strings.ToUpper(hook)
		policy := "ACCEPT"
		if set := strings.ToUpper(defaults["DEFAULT_"+builtIn+"_POLICY"]); set == "DROP" || set == "REJECT" {
			policy = "DROP"
		}
		chain := func(part string) string { return "ufw" + six + "-" + part + "-" + hook }
		start += fmt.Sprintf(":%s %s\n-N %s\n-N %s\n-N %s\n", builtIn, policy, chain("before"), chain("user"), chain("after"))
		start += fmt.Sprintf("-A %s -j %s\n", chain("skip-to-policy"), policy)
		start += fmt.Sprintf("-A %s -j %s\n-A %[1]s -j %[3]s\n", builtIn, chain("before"), chain("after"))
		end += fmt.Sprintf("-A %s -j %s\n", chain("before"), chain("user"))
	}
	for _, part := range []string{"before", "after", "user"} {
		text, err := r.files.Text(r.ctx, "/etc/ufw/"+part+six+".rules")
		if err != nil {
			return nil, err
		}
		rules += text + "\n"
	}
	return parseIptables("ufw", start+rules+end), nil
}

// persistent reads Debian's file, or else RHEL's. With neither, nothing is loaded for the family.
func (r savedReader) persistent(f family) ([]gen.FirewallChain, error) {
	debians := map[family]string{ipv4: "/etc/iptables/rules.v4", ipv6: "/etc/iptables/rules.v6"}[f]
	for _, name := range []string{debians, "/etc/sysconfig/" + f.iptables()} {
		if text, err := r.files.Text(r.ctx, name); !evidence.IsAbsent(err) {
			return parseIptables(f.iptables(), text), err
		}
	}
	return nil, nil
}

func (r savedReader) nftables(f family) ([]gen.FirewallChain, error) {
	name := "/etc/nftables.conf"
	if !r.files.Target.Exists(r.ctx, name) {
		name = "/etc/sysconfig/nftables.conf"
	}
	return parseNftScript(f, name, func(pattern string) (texts []string, _ error) {
		names := []string{pattern}
		var err error
		if strings.ContainsAny(pattern, "*?[") {
			names, err = r.files.Glob(r.ctx, pattern)
		}
		for _, name := range names {
			text, err := r.files.Text(r.ctx, name)
			if err != nil {
				return nil, err
			}
			texts = append(texts, text)
		}
		return texts, err
	})
}

// WithDocker adds to saved chains what Docker does when it starts: before any other rule of iptables' FORWARD, a packet for a
// published port meets DOCKER-USER and is then accepted.
func WithDocker(saved []gen.FirewallChain) []gen.FirewallChain {
	chains := slices.Clone(saved)
	for i, c := range chains {
		if program, table, _ := strings.Cut(c.Table, " "); c.Name != "FORWARD" || table != "filter" || program == "inet" {
			continue
		}
		chains[i].Rules = nil
		if slices.ContainsFunc(saved, func(other gen.FirewallChain) bool { return other.Table == c.Table && other.Name == "DOCKER-USER" }) {
			chains[i].Rules = []gen.FirewallRule{{Verdict: gen.FirewallRuleVerdictJump, Target: "DOCKER-USER"}}
		}
		chains[i].Drops = false
	}
	return append(chains, gen.FirewallChain{Table: "iptables nat", Name: "DOCKER", Hook: gen.FirewallChainHookNone})
}
