package toolset

import (
	"cmp"
	"context"
	"net"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"guardian/gen"
	"guardian/internal/classify"
	"guardian/internal/evidence"
	"guardian/internal/evidence/certificate"
	"guardian/internal/evidence/probe"
	"guardian/internal/evidence/process"
)

func (m machine) containers(ctx context.Context) gen.Containers {
	containers, err := m.Live.Runtime.Containers(ctx, func(c gen.Container) bool { return classify.Troubled(c, m.thresholds) })
	return gen.Containers{Gap: evidence.GapIf(err), Named: m.settings.DockerNamed, Containers: containers}
}

func (m machine) disks(ctx context.Context, processes func() *process.Table) gen.Disks {
	disks := m.Live.disks.Read(ctx)
	disks.Deleted = m.Live.disks.Deleted(ctx, disks.Mounts, processes().Deleted)
	return disks
}

// watchedPorts also finds out whether the listeners answer.
func (m machine) watchedPorts(ctx context.Context, processes func() *process.Table) gen.Ports {
	table := m.Live.sockets.Read(ctx)
	ports := table.Ports(processes())
	stalled := start(ctx, func(ctx context.Context) map[int64]bool { return m.Live.sockets.Stalled(ctx, table) })
	ports.Listeners, _ = evidence.Each(ctx, ports.Listeners, 16, func(ctx context.Context, l gen.Listener) (gen.Listener, error) {
		if l.Protocol == gen.ProtocolTCP && m.settings.Triage.Ping && isRedis(l, processes()) {
			address := cmp.Or(map[string]string{"0.0.0.0": "127.0.0.1", "::": "::1"}[l.Addresses[0]], l.Addresses[0])
			l.Ping = probe.Redis(ctx, m.Live.target, net.JoinHostPort(address, strconv.FormatInt(l.Port, 10)))
		}
		l.Stalled = l.Protocol == gen.ProtocolTCP && stalled()[l.Port]
		return l, nil
	})
	return ports
}

// isRedis passes over the port of a cluster's bus, which is 10000 above the one for clients and speaks another protocol.
func isRedis(l gen.Listener, processes *process.Table) bool {
	if l.Owner == nil || (l.Owner.Process != "redis-server" && l.Owner.Process != "valkey-server") {
		return false
	}
	leader := processes.Leaders[given(l.Owner.Unit)]
	return l.Port <= 10000 || leader == nil || !strings.Contains(strings.Join(leader.Command, " "), "[cluster]")
}

// certificates puts those of the config and of its checks before those that services use.
func (m machine) certificates(ctx context.Context, used []certificate.Wanted) gen.Certificates {
	var wanted []certificate.Wanted
	for _, c := range m.settings.Triage.Certificates {
		wanted = append(wanted, certificate.Wanted{File: c.File, Key: c.Key, Endpoint: c.Endpoint, Origin: gen.CertificateOriginConfig})
	}
	for _, c := range m.settings.Checks {
		if address, _ := url.Parse(given(c.HTTP)); address.Scheme == "https" {
			wanted = append(wanted, certificate.Wanted{Endpoint: endpoint(address), Origin: gen.CertificateOriginConfig})
		}
	}
	return certificate.ReadAll(ctx, m.Live.files, append(wanted, used...))
}

// A sighting is the evidence that names processes, whose cgroups give only a container's id.
type sighting struct {
	containers gen.Containers
	disks      gen.Disks
	ports      gen.Ports
	processes  *process.Table
}

func (s sighting) owners() (owners []*gen.Owner) {
	for i := range s.processes.Processes.Processes {
		owners = append(owners, &s.processes.Processes.Processes[i].Owner)
	}
	for i := range s.processes.Tasks {
		owners = append(owners, &s.processes.Tasks[i].Owner)
	}
	for i := range s.disks.Deleted {
		owners = append(owners, &s.disks.Deleted[i].Owner)
	}
	for _, l := range s.ports.Listeners {
		if l.Owner != nil {
			owners = append(owners, l.Owner)
		}
	}
	return owners
}

// nameContainers falls back on the short id. It also gives a container the ports that the runtime holds for it.
func (s sighting) nameContainers() {
	all := s.containers.Containers
	for _, owner := range s.owners() {
		if owner.Container == nil {
			continue
		}
		name := (*owner.Container)[:12]
		if i := slices.IndexFunc(all, func(c gen.Container) bool { return c.ID == *owner.Container }); i >= 0 {
			name = all[i].Name
		}
		owner.Container = &name
	}
	for _, l := range s.ports.Listeners {
		i := slices.IndexFunc(all, func(c gen.Container) bool { return c.State == "running" && slices.Contains(c.Published, l.Port) })
		if i >= 0 && forwards(l.Owner) {
			l.Owner.Container, l.Owner.Unit = &all[i].Name, nil
		}
	}
}

func forwards(o *gen.Owner) bool {
	return o != nil && (o.Process == "docker-proxy" || o.Process == "dockerd")
}

// withNames asks the runtime only if a container is among the owners, and not for long.
func (m machine) withNames(ctx context.Context, s sighting) sighting {
	if slices.ContainsFunc(s.owners(), func(o *gen.Owner) bool { return o.Container != nil }) {
		soon, giveUp := context.WithCancel(ctx) // which, unlike a deadline, does not count against the runtime
		defer giveUp()
		defer time.AfterFunc(evidence.Patience, giveUp).Stop()
		s.containers.Containers, _ = m.Live.Runtime.Containers(soon, nil)
		s.nameContainers()
	}
	return s
}
