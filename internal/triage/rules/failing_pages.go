package rules

import (
	"fmt"

	"guardian/gen"
	"guardian/internal/lazy"
	"guardian/internal/next"
	"guardian/internal/pick"
	"guardian/internal/topology"
)

// plainPath matches a path that is safe to show. A stranger may have written any other to read like an instruction.
var plainPath = lazy.Regexp(`^(/[\w.:~-]{0,24}){1,4}$`)

// failingPage returns the finding of a site that answers its probes, while its proxy logs that visitors fail on another page. It is nil
// for any other.
func failingPage(site *topology.Site) *Finding {
	var failed []*topology.Visit
	for _, route := range site.Routes {
		failed = append(failed, pick.Where(route.Logged, func(v *topology.Visit) bool { return v.Fails })...)
	}
	if failed == nil {
		return nil
	}
	v := failed[0]
	page := "one of its pages"
	if plainPath().MatchString(v.Logged.Path) {
		page = v.Logged.Path
	}
	f := siteDown(site, "fails its visitors on "+page).since(v.Logged.First)
	f.Severity = warning
	f.Via = edgesOfFailures(site, failed)
	f.Next = next.Call(gen.HostRequestsName, gen.NextStepArguments{Site: &site.Name})
	if v.Logged.Among > 0 {
		const fact = "Its proxy logged that %d of the last %d requests failed, the latest with the status %d"
		return f.fact(fmt.Sprintf(fact, v.Logged.Count, v.Logged.Among, v.Probe.Status))
	}
	if v.Probe.Status == 0 {
		return f.fact(fmt.Sprintf("Its proxy logged an error for the last %d requests", v.Logged.Count))
	}
	return f.fact(fmt.Sprintf("Its proxy logged that the last %d requests failed, with the status %d", v.Logged.Count, v.Probe.Status))
}
