package toolset

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/catalog"
	"guardian/internal/classify"
	"guardian/internal/config"
	"guardian/internal/evidence"
	"guardian/internal/evidence/prometheus"
	"guardian/internal/pick"
	"guardian/internal/topology"
	"guardian/internal/triage"
)

// A Fleet is the hosts that Guardian triages itself, and those that it reads from Prometheus.
type Fleet struct {
	Members     []Member
	Prometheus  *prometheus.Source // nil if none is configured
	Parallel    int
	HostTimeout time.Duration
	// Scene lends its clock, thresholds and ignore list to hosts that run only node_exporter.
	Scene func() topology.Scene
}

// A Member is a host that Guardian triages itself. Its name and groups win over those that Triage gives.
type Member struct {
	Name   string
	Groups []string
	Via    gen.FleetVia // ssh if empty
	// Triage should answer when its context ends. One that does not is left behind, and its host has timed out.
	Triage func(context.Context) gen.FleetHost
}

// Fleet returns the fleet that the config describes. With neither hosts nor a Prometheus, this machine is its one member.
func (s Sources) Fleet() *Fleet {
	settings := s.settings.Fleet
	f := &Fleet{
		Parallel: int(settings.Parallel), HostTimeout: config.ParseDuration(settings.HostTimeout), Prometheus: s.Prometheus(),
		Scene: func() topology.Scene {
			return topology.Scene{Clock: s.clock(), Thresholds: s.settings.Thresholds, Quiet: s.settings.Triage.Quiet}
		},
	}
	if s.Live == nil {
		return f
	}
	for _, h := range s.settings.Hosts {
		f.Members = append(f.Members, s.member(h.Name, h))
	}
	if f.Members == nil && f.Prometheus == nil {
		f.Members = []Member{s.member(cmp.Or(s.settings.Watch.Name, config.LocalHost), config.Host{})}
	}
	return f
}

// Prometheus returns the source of the fleet's metrics. It is nil if none is configured, and when sealed.
func (s Sources) Prometheus() *prometheus.Source {
	p := s.settings.Fleet.Prometheus
	if p == nil || s.Live == nil {
		return nil
	}
	return &prometheus.Source{
		Address: func() (*url.URL, string, error) { return config.Address(p.Destination, s.settings.Getenv) },
		Match:   p.Match, HostLabel: p.HostLabel, GroupLabel: p.GroupLabel,
		MaxAge: config.ParseDuration(p.MaxAge), Remember: config.ParseDuration(p.Remember),
	}
}

// FleetTriage triages the members, and reads the other hosts from Prometheus meanwhile.
func (f *Fleet) FleetTriage(ctx context.Context, in gen.FleetTriageInput) (none gen.FleetTriageResult, _ error) {
	if pick.OrZero(in.Group) == "" {
		in.Group = nil
	}
	if deadline, bounded := ctx.Deadline(); bounded { // leave time to judge, and to answer
		var cancel context.CancelFunc
		ctx, cancel = context.WithDeadline(ctx, deadline.Add(-min(limit.FleetAnswerReserve, time.Until(deadline)/10)))
		defer cancel()
	}
	scraped := evidence.Start(ctx, f.scraped)
	members := pick.Where(f.Members, func(m Member) bool { return in.Group == nil || slices.Contains(m.Groups, *in.Group) })
	asked := f.ask(ctx, members)
	fleet := scraped()
	fleet.Hosts = classify.JoinHosts(asked, fleet.Hosts)
	result := classify.FleetTriage(fleet, in)
	if in.Group != nil && result.Hosts.Total == 0 && fleet.Gap == nil && !fleet.Partial {
		return none, fmt.Errorf("%w: group: no host is in %.80q; %s", catalog.ErrArguments, *in.Group, f.knownGroups(fleet.Hosts))
	}
	return result, nil
}

// scraped returns the hosts that Prometheus knows, each with its verdict.
func (f *Fleet) scraped(ctx context.Context) gen.Fleet {
	if f.Prometheus == nil {
		return gen.Fleet{}
	}
	reading, _ := f.Prometheus.Read(ctx) // only doctor shows the error
	fleet := gen.Fleet{Gap: reading.Gap, Partial: len(reading.Warnings) > 0, Hosts: make([]gen.FleetHost, len(reading.Hosts))}
	scene := f.Scene()
	for i, h := range reading.Hosts {
		fleet.Hosts[i] = triage.ScrapedHost(scene, h)
	}
	return fleet
}

// knownGroups names the groups, for the error about an unknown one.
func (f *Fleet) knownGroups(hosts []gen.FleetHost) string {
	var groups []string
	for _, m := range f.Members {
		groups = append(groups, m.Groups...)
	}
	for _, h := range hosts {
		groups = append(groups, h.Groups...)
	}
	if len(groups) == 0 {
		return "there are no groups"
	}
	slices.Sort(groups)
	groups = slices.Compact(groups)
	words := "the groups are " + strings.Join(pick.AtMost(groups, limit.FleetGroupsNamed), ", ")
	if more := len(groups) - limit.FleetGroupsNamed; more > 0 {
		words += fmt.Sprintf(" and %d more", more)
	}
	return words
}
