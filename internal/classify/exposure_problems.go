package classify

import (
	"fmt"

	"guardian/gen"
	"guardian/internal/phrase"
	"guardian/internal/pick"
)

func exposureProblem(kind gen.ExposureProblemKind, critical bool, summary, fix string) gen.ExposureProblem {
	p := gen.ExposureProblem{Kind: kind, Severity: gen.StatusWarning, Summary: summary, Fix: fix}
	if critical {
		p.Severity = gen.StatusCritical
	}
	return p
}

func portProblems(ports []gen.ExposedPort) (problems []gen.ExposureProblem) {
	for _, p := range pick.Where(ports, func(p gen.ExposedPort) bool { return p.Service != nil }) {
		reach, lock := PortReach(p), pick.OrZero(p.Lock)
		mayBeOpen := reach == gen.ReachOpen || reach == gen.ReachUnknown
		switch state := serviceInWords(p); {
		case lock == gen.PortLockNone && reach != gen.ReachClosed:
			const fix = "Bind or publish it on 127.0.0.1 only, and set a password."
			problems = append(problems, exposureProblem(gen.ExposureProblemKindNoPassword, mayBeOpen, state+", and has no password.", fix))
		case mayBeOpen:
			state += map[gen.PortLock]string{
				gen.PortLockPassword: ", and asks for a password", gen.PortLockProtectedMode: ", and only its protected mode keeps strangers out",
			}[lock]
			const fix = "Bind or publish it on 127.0.0.1 only, or let only its clients through the firewall."
			problems = append(problems, exposureProblem(gen.ExposureProblemKindPrivatePortOpen, false, state+".", fix))
		}
	}
	// A site is meant to be open, whichever rule opens it.
	bypasses := func(p gen.ExposedPort) bool { return p.BypassesFirewall != nil && p.Port != 80 && p.Port != 443 }
	if names := portsOf(ports, bypasses); names != "" {
		problems = append(problems, exposureProblem(gen.ExposureProblemKindFirewallBypassed, false,
			"Published for containers and open to anyone, though the host's firewall rules close them: "+names+".",
			"Publish on 127.0.0.1, or add a rule to the chain DOCKER-USER."))
	}
	return problems
}

func serviceInWords(p gen.ExposedPort) string {
	words := fmt.Sprintf("%s on port %d", *p.Service, p.Port)
	if p.Owner != nil {
		words += " (" + *p.Owner + ")"
	}
	reach := PortReach(p)
	words += map[gen.Reach]string{
		gen.ReachOpen: " is open to anyone", gen.ReachUnknown: " may be open to anyone", gen.ReachRestricted: " is open to some other hosts",
		gen.ReachProbablyClosed: " is closed only if the saved rules are in force",
	}[reach]
	if pick.OrZero(p.Ipv4) != reach {
		words += " over IPv6"
	}
	return words
}

func sshProblems(all []gen.SSHAccess) (problems []gen.ExposureProblem) {
	for _, a := range all {
		add := func(kind gen.ExposureProblemKind, what, fix string, source *string) {
			if a.Match != nil {
				what += " under Match " + *a.Match
			}
			if source != nil {
				fix += " See " + *source + "."
			}
			problems = append(problems, exposureProblem(kind, kind == gen.ExposureProblemKindSSHEmptyPasswords, "sshd takes "+what+".", fix))
		}
		switch {
		case pick.OrZero(a.EmptyPasswords):
			add(gen.ExposureProblemKindSSHEmptyPasswords, "empty passwords", "Set PermitEmptyPasswords no.", nil)
		case a.Root == gen.SSHAccessRootPassword:
			const fix = "Once a key works, set PermitRootLogin prohibit-password."
			add(gen.ExposureProblemKindSSHRootPassword, "a password for root", fix, a.RootSource)
		case a.Passwords:
			const fix = "Once a key works, set PasswordAuthentication and KbdInteractiveAuthentication to no."
			add(gen.ExposureProblemKindSSHPasswords, "passwords", fix, a.PasswordsSource)
		}
	}
	return problems
}

func guessedPasswords(logins *gen.Logins, t gen.Thresholds) (problems []gen.ExposureProblem) {
	for _, l := range pick.OrZero(logins).Latest {
		if wrong := pick.OrZero(l.WrongPasswordsBefore); float64(wrong) > t.WrongPasswordsBeforeLogin {
			problems = append(problems, exposureProblem(gen.ExposureProblemKindPasswordGuessed, true,
				fmt.Sprintf("%s logged in as %s after %d wrong passwords.", l.Address, l.User, wrong),
				"If you do not know that address, treat the account as broken into."))
		}
	}
	return problems
}

func updateProblems(e gen.Exposure) (problems []gen.ExposureProblem) {
	if u := pick.OrZero(e.Updates); pick.OrZero(u.Security) > 0 {
		fix := "Run sudo apt update, then sudo apt upgrade."
		if u.Manager == gen.UpdatesManagerDnf {
			fix = "Run sudo dnf upgrade --security."
		}
		summary := phrase.Count(*u.Security, "package has", "packages have") + " a security update pending."
		problems = append(problems, exposureProblem(gen.ExposureProblemKindSecurityUpdates, false, summary, fix))
	}
	if units := pick.Each(e.Stale, func(s gen.StaleService) string { return s.Unit }); units != nil {
		summary := "Still running code that has been replaced on disk: " + phrase.FirstFew(units) + "."
		problems = append(problems, exposureProblem(gen.ExposureProblemKindRestartNeeded, false, summary, "Restart each, or reboot."))
	}
	if e.RebootAsked {
		problems = append(problems, exposureProblem(gen.ExposureProblemKindRestartNeeded, false, "An update has asked for a reboot.", "Reboot."))
	}
	return problems
}
