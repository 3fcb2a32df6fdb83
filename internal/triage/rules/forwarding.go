package rules

import (
	"slices"

	"guardian/gen"
	"guardian/internal/classify"
	"guardian/internal/next"
	"guardian/internal/phrase"
	"guardian/internal/pick"
	"guardian/internal/topology"
)

// bridgedContainers returns the running containers whose packets to and from other machines pass through the host's own network.
func bridgedContainers(g *topology.Graph) []*topology.Workload {
	return pick.Where(g.Workloads, func(w *topology.Workload) bool { return w.Container != nil && w.Running && g.Bridged(w) })
}

// cutOffContainers returns those of some containers that log a failure to reach something which is not on this host.
func cutOffContainers(containers []*topology.Workload) (subjects []gen.Subject) {
	for _, w := range containers {
		if slices.ContainsFunc(w.Complaints, func(c *topology.Complaint) bool {
			outward := c.Kind == gen.FindingKindDNSFailure || c.Category == gen.LogCategoryTimeout || c.Kind == gen.FindingKindUpstreamDown
			return outward && len(c.Servers()) == 0
		}) {
			subjects = append(subjects, w.Subject)
		}
	}
	return subjects
}

func forwardingOff(g *topology.Graph) []*Finding {
	const setting = "net.ipv4.ip_forward"
	containers := bridgedContainers(g)
	if g.Kernel.Forwards == nil || *g.Kernel.Forwards || containers == nil {
		return nil
	}
	public := pick.Where(containers, func(w *topology.Workload) bool { return slices.ContainsFunc(w.Container.Bindings, topology.IsPublic) })
	f := newFinding(gen.FindingKindForwardingOff, classify.CriticalIf(public != nil), kernelSetting(setting),
		"IP forwarding is off, so no container on a bridge can reach another machine or be reached from one.",
		next.Command("sudo sysctl -w", setting+"=1"))
	f.Users = cutOffContainers(containers)
	return []*Finding{f.fact("It cuts off " + phrase.FirstFew(pick.Each(containers, func(w *topology.Workload) string { return w.Name })))}
}
