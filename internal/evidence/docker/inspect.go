package docker

import (
	"cmp"
	"maps"
	"net/netip"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/moby/moby/api/types/network"

	"guardian/gen"
	"guardian/internal/pick"
	"guardian/internal/redact"
	"guardian/internal/stamp"
)

func (i *inspected) name() string { return strings.TrimPrefix(i.Name, "/") }

func (i *inspected) secrets() []string { return redact.Secrets(i.Config.Env, i.Args) }

func (i *inspected) surveyed(now time.Time) Surveyed {
	s := Surveyed{
		Container: i.container(now), Command: append([]string{i.Path}, i.Args...), Environment: i.Config.Env,
		Directory: cmp.Or(i.Config.WorkingDir, "/"), ImageID: i.Image, Labels: i.Config.Labels, tty: i.Config.Tty,
		keepsLog: !slices.Contains([]string{"none", "passthrough", "passthrough-tty"}, i.HostConfig.LogConfig.Type),
	}
	for exposed := range i.Config.ExposedPorts {
		if port := tcpPort(exposed); port > 0 {
			s.Exposed = append(s.Exposed, port)
		}
	}
	slices.Sort(s.Exposed)
	return s
}

// tcpPort returns a port's number, or 0 if it is of another protocol.
func tcpPort(port network.Port) int64 {
	if port.Proto() != network.TCP {
		return 0
	}
	return int64(port.Num())
}

// parseTime reads one of the runtime's times. One that is absent is the zero time.
func parseTime(text string) time.Time {
	at, _ := time.Parse(time.RFC3339Nano, text)
	return at
}

// addressText returns an address as text, or "" if there is none.
func addressText(address netip.Addr) string {
	if !address.IsValid() {
		return ""
	}
	return address.String()
}

func (i *inspected) container(now time.Time) gen.Container {
	state := i.State
	started := parseTime(state.StartedAt)
	c := gen.Container{
		Name:             i.name(),
		ID:               i.ID,
		Image:            i.Config.Image,
		State:            cmp.Or(podmanStates[string(state.Status)], string(state.Status)),
		Health:           string(state.Health.Status),
		RestartPolicy:    string(i.HostConfig.RestartPolicy.Name),
		ExitCode:         int64(state.ExitCode),
		OomKilled:        state.OOMKilled,
		FailedToStart:    state.Error != "",
		Restarts:         int64(i.RestartCount),
		UpSeconds:        now.Sub(started).Seconds(),
		CreatedAt:        stamp.IfSet(parseTime(i.Created)),
		StartedAt:        stamp.IfSet(started),
		FinishedAt:       stamp.IfSet(parseTime(state.FinishedAt)),
		MemoryLimitBytes: i.HostConfig.Memory,
		PID:              int64(state.Pid),
		User:             i.Config.User,
		Program:          i.Path,
		ReadOnlyRoot:     i.HostConfig.ReadonlyRootfs,
		Unit:             i.unit(),
	}
	c.Paths = i.storage()
	if c.FailedToStart {
		c.Error = redact.Text(state.Error, i.secrets()...)
	}
	if lastCheck := pick.Last(state.Health.Log); lastCheck != nil && c.Health == "unhealthy" {
		c.HealthOutput = redact.Text(lastCheck.Output, i.secrets()...)
	}
	for _, mount := range i.Mounts {
		c.Paths = append(c.Paths, mount.Source)
		c.Mounts = append(c.Mounts, gen.ContainerMounts{Source: mount.Source, Destination: mount.Destination, ReadOnly: !mount.RW})
	}
	i.addProject(&c)
	i.addPorts(&c)
	i.addNetworks(&c)
	return c
}

// podmanStates are the states that Podman's command has its own words for.
var podmanStates = map[string]string{"configured": "created", "initialized": "created", "stopped": "exited", "stopping": "running"}

// unit names the service that Quadlet has made to run it, if there is one. podman-compose sets the same label, and keeps its containers.
func (i *inspected) unit() string {
	if !i.HostConfig.AutoRemove {
		return ""
	}
	return i.Config.Labels["PODMAN_SYSTEMD_UNIT"]
}

// storage returns the host's directory that holds its log, and then the one for what it writes outside its volumes.
func (i *inspected) storage() []string {
	own := "/var/lib/docker" // one that has never started does not say
	if i.HostnamePath != "" {
		own = path.Dir(i.HostnamePath)
	}
	written := i.GraphDriver.Data["UpperDir"]
	if written == "" && i.Driver == "overlayfs" { // containerd's store, which Docker's data-root does not move
		written = "/var/lib/containerd"
	}
	return pick.Where([]string{own, written}, path.IsAbs)
}

func (i *inspected) addProject(c *gen.Container) {
	label := func(name string) string { return i.Config.Labels["com.docker.compose."+name] }
	c.Project, c.Service = label("project"), label("service")
	c.OneOff = label("oneoff") == "True" || (c.Project == "" && i.Config.AttachStdout && (c.RestartPolicy == "no" || c.RestartPolicy == ""))
	for dependency := range strings.SplitSeq(label("depends_on"), ",") {
		if service, condition, _ := strings.Cut(dependency, ":"); service != "" && !strings.HasPrefix(condition, "service_completed") {
			c.DependsOn = append(c.DependsOn, service)
		}
	}
}

func (i *inspected) addPorts(c *gen.Container) {
	byName := func(a, b network.Port) int { return cmp.Compare(a.String(), b.String()) }
	// The first has the ports that were asked for, and the second those that the runtime picked.
	for _, ports := range []network.PortMap{i.HostConfig.PortBindings, i.NetworkSettings.Ports} {
		for _, inside := range slices.SortedFunc(maps.Keys(ports), byName) {
			for _, b := range ports[inside] {
				port, err := strconv.ParseInt(b.HostPort, 10, 64)
				if err != nil || port <= 0 {
					continue
				}
				c.Published = append(c.Published, port)
				binding := gen.ContainerBindings{Port: port, Inside: tcpPort(inside)}
				if !b.HostIP.IsUnspecified() {
					binding.Host = addressText(b.HostIP)
				}
				if binding.Inside > 0 {
					c.Bindings = append(c.Bindings, binding)
				}
			}
		}
	}
	slices.Sort(c.Published)
	c.Published = slices.Compact(c.Published)
	c.Bindings = pick.Distinct(c.Bindings)
}

func (i *inspected) addNetworks(c *gen.Container) {
	c.HostNetwork = i.HostConfig.NetworkMode == "host"
	if lender, borrows := strings.CutPrefix(string(i.HostConfig.NetworkMode), "container:"); borrows {
		c.Borrows = lender
	}
	links := i.HostConfig.Links
	for _, name := range slices.Sorted(maps.Keys(i.NetworkSettings.Networks)) {
		n := pick.OrZero(i.NetworkSettings.Networks[name])
		aliases := pick.Distinct(pick.Each(slices.Concat(n.Aliases, n.DNSNames), strings.ToLower))
		c.Networks = append(c.Networks, gen.ContainerNetworks{
			Name: name, Address: addressText(n.IPAddress), Gateway: addressText(n.Gateway), Aliases: aliases,
		})
		links = slices.Concat(links, n.Links)
	}
	for _, entry := range i.HostConfig.ExtraHosts {
		name, address, _ := strings.Cut(strings.Replace(entry, "=", ":", 1), ":")
		c.ExtraHosts = append(c.ExtraHosts, gen.HostName{Name: strings.ToLower(name), Address: strings.Trim(address, "[]")})
	}
	for _, link := range links { // such as /db:/app/database
		container, alias, _ := strings.Cut(link, ":")
		c.ExtraHosts = append(c.ExtraHosts, gen.HostName{Name: strings.ToLower(path.Base(alias)), Address: path.Base(container)})
	}
}
