package classify

import (
	"cmp"
	"slices"
	"strings"

	"guardian/gen"
	"guardian/internal/next"
	"guardian/internal/pick"
)

// nextOn returns the next step for a finding on a host of a fleet. The host's own step would be taken on the wrong machine, unless
// the host is this one.
func nextOn(h *gen.FleetHost, f gen.FleetTriageFindings) gen.NextStep {
	there := func(line string) gen.NextStep { return ssh(h.FleetIdentity, "", line) }
	switch why := pick.OrZero(f.Unreachable); {
	case h.Via == gen.FleetViaLocal && why == "":
		return f.Next
	case h.Via == gen.FleetViaLocal:
		return next.Command("guardian doctor")
	case why == gen.FleetUnreachableName:
		return ssh(h.FleetIdentity, " -G")
	case why == gen.FleetUnreachableHostKey:
		return there("true")
	case why == gen.FleetUnreachableStale:
		return there("timedatectl")
	case why == gen.FleetUnreachableDown:
		return there("systemctl status --all '*guardian*' '*node*exporter*'")
	case why != "":
		return ssh(h.FleetIdentity, " -v", "true")
	case h.Via == gen.FleetViaSSH && f.Next.Arguments != nil && f.Next.Arguments.Host != nil:
		return f.Next
	case h.Via == gen.FleetViaSSH:
		return next.Command("guardian check --host", h.Name)
	case f.Kind == string(gen.FindingKindEvidenceMissing) && h.Via == gen.FleetViaNodeExporter:
		return there("journalctl -n 20 -u '*node*exporter*'")
	case h.Via == gen.FleetViaGuardian:
		return there("guardian check")
	case f.Kind == string(gen.FindingKindInodesFull):
		return there(*next.Command("df -i", f.Subject.Name).Command)
	case f.Subject.Type == gen.SubjectTypeMount:
		return there(*next.Command("du -xhd1", f.Subject.Name).Command)
	case f.Kind == string(gen.FindingKindMemoryLow):
		return there("ps aux --sort -rss | head")
	}
	return there("top -bn1 | head -20")
}

// ssh returns the command that runs a line on a host.
func ssh(h gen.FleetIdentity, flags string, line ...string) gen.NextStep {
	if h.SSHConfig != "" {
		flags += " -F " + next.ShellWord(h.SSHConfig)
	}
	return next.Command("ssh"+flags, append([]string{cmp.Or(h.Address, h.Name)}, line...)...)
}

// WithStepsOnHost returns a finding whose steps lead to its own host: a tool's by the host's name, if tools take one, and a command by the
// host's SSH address, if it has one.
func WithStepsOnHost(f gen.Root, name *string, h gen.FleetIdentity) gen.Root {
	place := func(step gen.NextStep) gen.NextStep {
		line := pick.OrZero(step.Command)
		if step.Tool != nil && name != nil {
			step.Arguments = new(pick.OrZero(step.Arguments))
			step.Arguments.Host = name
		}
		switch own := strings.HasPrefix(line, "guardian "); {
		case own && name != nil:
			step.Command = next.Command(line+" --host", *name).Command
		case strings.HasPrefix(line, "sudo ") && h.Address != "": // it may ask for a password
			step.Command = ssh(h, " -t", line).Command
		case line != "" && !own && h.Address != "":
			step.Command = ssh(h, "", line).Command
		}
		return step
	}
	f.Effects = slices.Clone(f.Effects)
	for i, e := range f.Effects {
		f.Effects[i].Next = place(e.Next)
	}
	f.Next = place(f.Next)
	if f.Fix != nil {
		f.Fix = new(*f.Fix)
		f.Fix.NextStep = place(f.Fix.NextStep)
	}
	return f
}
