package prometheus

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"guardian/gen"
	"guardian/gen/limit"
)

// A reading is the state of one Read.
type reading struct {
	*Source
	api
	targets    map[targetKey]*target
	overflowed bool
}

// A targetKey identifies a target. It has the host label, since many hosts may each be scraped as localhost by an agent of their own.
type targetKey struct{ job, instance, host string }

// A state is how a target's scrapes are going, and the value that the query of readTargets gives. A greater one is better evidence.
type state int

const (
	stale state = iota - 1
	down
	up
)

type target struct {
	targetKey
	state state
	group string
	// via is empty for a target that is no host. One of a job that has never answered counts as a Guardian.
	via      gen.FleetVia
	guardian *guardianSeries
	node     *nodeSeries
}

// target returns a sample's target, and adds it if it is new. A new one is stale until readTargets says otherwise, since
// federation can leave a target with series and no "up" to vouch for them.
func (r *reading) target(l labels) *target {
	key := targetKey{l["job"], l["instance"], l[r.HostLabel]}
	t := r.targets[key]
	if t == nil {
		t = &target{targetKey: key, state: stale}
		if len(r.targets) < limit.PrometheusTargets {
			r.targets[key] = t
		} else {
			r.overflowed = true
		}
	}
	return t
}

// selector adds the configured matchers to a metric's name, which may be empty.
func (r *reading) selector(name string, matchers ...string) string {
	return name + "{" + strings.Join(slices.Concat(matchers, r.Match), ",") + "}"
}

// by returns a "by" clause with only the labels that are read, which makes an answer smaller and merges the series of replicas.
func (r *reading) by(more ...string) string {
	return " by (" + strings.Join(slices.Compact(append([]string{"job", "instance", r.HostLabel}, more...)), ",") + ") "
}

// readTargets reads each target's state and group. It looks further back than an instant query does, so that a target whose
// scrapes stop arriving does not just vanish.
func (r *reading) readTargets(ctx context.Context) error {
	query := fmt.Sprintf("max%[1]s(%[2]s and time() - timestamp(%[2]s) <= %[3]f) or max%[1]s(last_over_time(%[2]s[%[4]dms])) * 0 - 1",
		r.by(r.GroupLabel), r.selector("up"), r.MaxAge.Seconds(), max(r.Remember, r.MaxAge).Milliseconds())
	return r.query(ctx, query, func(l labels, value float64) {
		now := stale
		switch value {
		case 1:
			now = up
		case 0:
			now = down
		}
		if t := r.target(l); now >= t.state { // one that has moved to another group is there twice
			t.state = now
			t.group = l[r.GroupLabel]
		}
	})
}

// identify decides which of the targets that give no host's series now are hosts all the same, by asking the index about their past.
func (r *reading) identify(ctx context.Context) error {
	unknown := slices.DeleteFunc(slices.Collect(maps.Values(r.targets)), func(t *target) bool { return t.via != "" })
	if len(unknown) == 0 {
		return nil
	}
	was := map[targetKey]gen.FleetVia{}
	marks := r.selector("", `__name__=~"`+lastPoll+`|node_load1"`, anyJobOf(unknown))
	err := r.ask(ctx, http.MethodPost, "series", r.indexForm(marks), list(func(l labels) {
		key := targetKey{job: l["job"], instance: l["instance"]}
		if l["__name__"] == lastPoll {
			was[key] = gen.FleetViaGuardian
		} else if was[key] == "" {
			was[key] = gen.FleetViaNodeExporter
		}
	}))
	for _, t := range unknown {
		t.via = was[targetKey{job: t.job, instance: t.instance}]
	}
	unknown = slices.DeleteFunc(unknown, func(t *target) bool { return t.via != "" || t.state == up })

	// What has never given such a series is judged by its job: by the hosts in it, or else by whether it has given anything.
	kinds := map[string]gen.FleetVia{}
	for _, t := range r.targets {
		if t.via != "" && kinds[t.job] != gen.FleetViaGuardian {
			kinds[t.job] = t.via
		}
	}
	otherJobs := map[string]bool{} // those that have given series, but none of a host
	unclear := slices.DeleteFunc(slices.Clone(unknown), func(t *target) bool { return kinds[t.job] != "" })
	if err == nil && len(unclear) > 0 {
		scraped := r.selector("", `__name__=~".+"`, `__name__!~"up|scrape_.*|ALERTS.*|.*:.*"`, anyJobOf(unclear))
		err = r.ask(ctx, http.MethodGet, "label/job/values", r.indexForm(scraped), list(func(job string) { otherJobs[job] = true }))
	}
	for _, t := range unknown {
		t.via = kinds[t.job]
		if t.via == "" && !otherJobs[t.job] {
			t.via = gen.FleetViaGuardian
		}
	}
	return err
}

// anyJobOf returns a matcher for the jobs of the targets.
func anyJobOf(targets []*target) string {
	jobs := map[string]bool{}
	for _, t := range targets {
		jobs[regexp.QuoteMeta(t.job)] = true
	}
	return "job=~" + strconv.Quote(strings.Join(slices.Sorted(maps.Keys(jobs)), "|"))
}
