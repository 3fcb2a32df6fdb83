package toolset

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"syscall"
	"time"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/catalog"
	"guardian/internal/classify"
	"guardian/internal/collect"
	"guardian/internal/config"
	"guardian/internal/evidence"
	"guardian/internal/evidence/docker"
	"guardian/internal/pick"
	"guardian/internal/share"
	"guardian/internal/topology"
)

// hostTools is the host toolset. Like the systemd toolset, it is not offered when Guardian is sealed.
type hostTools struct{ *systemdTools }

func (m hostTools) HostDisks(ctx context.Context, in gen.HostDisksInput) (gen.HostDisksResult, error) {
	return sharedCall(ctx, m.Sources, gen.HostDisksName, in, m.listDisks)
}

func (m hostTools) listDisks(ctx context.Context, in gen.HostDisksInput) (gen.HostDisksResult, error) {
	processes := evidence.Start(ctx, m.Live.processes.Read)
	disks := m.Live.collector.ReadDisks(ctx, processes)
	m.nameContainers(ctx, collect.DeletedOwners(disks))
	var err error
	if in.Largest != nil {
		disks.Largest, err = m.Live.disks.Largest(ctx, *in.Largest, limit.LargestFilesSearch)
	}
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) || errors.Is(err, syscall.EINVAL) {
		return gen.HostDisksResult{}, fmt.Errorf("%w: largest: there is no such directory", catalog.ErrArguments)
	} else if err != nil {
		disks.Largest, disks.LargestGap = nil, evidence.GapIf(err)
	}
	gaps := m.describeLargest(ctx, disks.Largest, processes())
	disks.Partial = processes().Partial
	result := classify.HostDisks(disks, in)
	result.NotChecked = append(result.NotChecked, gaps...)
	return result, nil
}

func (m hostTools) HostPorts(ctx context.Context, in gen.HostPortsInput) (gen.HostPortsResult, error) {
	return classify.HostPorts(share.Value(ctx, m.shared, gen.HostPortsName, m.ports), in), nil
}

func (m hostTools) ports(ctx context.Context) gen.Ports {
	processes := evidence.Start(ctx, m.Live.processes.Read)
	sockets := m.Live.sockets.Read(ctx)
	containers := m.nameContainers(ctx, collect.ProcessOwners(processes()))
	ports := sockets.Ports(processes())
	collect.NameForwarders(containers, ports)
	return ports
}

func (m hostTools) HostProcesses(ctx context.Context, in gen.HostProcessesInput) (gen.HostProcessesResult, error) {
	return classify.HostProcesses(share.Value(ctx, m.shared, gen.HostProcessesName, m.processes), in), nil
}

func (m hostTools) processes(ctx context.Context) gen.Processes {
	table := m.Live.processes.Read(ctx)
	m.Live.processes.SampleCPU(ctx, table)
	m.nameContainers(ctx, collect.ProcessOwners(table))
	return table.Processes
}

func (m hostTools) DockerContainers(ctx context.Context, in gen.DockerContainersInput) (gen.DockerContainersResult, error) {
	return sharedCall(ctx, m.Sources, gen.DockerContainersName, in, m.listContainers)
}

func (m hostTools) listContainers(ctx context.Context, _ gen.DockerContainersInput) (gen.DockerContainersResult, error) {
	containers, err := m.Live.Runtime.Containers(ctx)
	return classify.DockerContainers(gen.Containers{Containers: containers}, m.thresholds), toolError(gen.SourceDocker, err)
}

func (m hostTools) DockerLogs(ctx context.Context, in gen.DockerLogsInput) (gen.DockerLogsResult, error) {
	var since time.Time
	if in.Since != nil {
		since = m.ago(ctx, config.ParseDuration(*in.Since))
	}
	result := gen.NewDockerLogsResult()
	now := m.ago(ctx, 0)
	secrets := m.hostSecrets(ctx, now, now)
	name, lines, err := m.Live.Runtime.Logs(ctx, in.Container, int(in.Lines), since, func(name string) []string {
		return secrets.In(topology.ContainerSubject(name))
	})
	if secrets.Partial {
		result.Limitations = append(result.Limitations, gen.DockerLogsCaveatSecretsUnread)
	}
	if err == nil {
		lines, result.Older, err = docker.Page(lines, pick.OrZero(in.Before))
	}
	result.Container, result.Lines = name, pick.Each(lines, docker.Line.Text)
	return result, toolError(gen.SourceDocker, err)
}

// nameContainers replaces the ids of the containers among some owners with their names, and returns all containers. It asks the
// runtime only if there is such an owner, and not for long.
func (m hostTools) nameContainers(ctx context.Context, owners []*gen.Owner) []gen.Container {
	if !slices.ContainsFunc(owners, func(o *gen.Owner) bool { return o.Container != nil }) {
		return nil
	}
	ctx, cancel := cancelAfter(ctx, limit.PathReadTimeout)
	defer cancel()
	containers, _ := m.Live.Runtime.Containers(ctx)
	collect.NameContainers(containers, owners)
	return containers
}
