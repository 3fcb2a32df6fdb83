package docker

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"guardian/gen"
	"guardian/internal/pick"
	"guardian/internal/redact"
	"guardian/internal/stamp"
)

// inspected is the runtime's own description of a container.
type inspected struct {
	ID                   string `json:"Id"`
	Name                 string
	ImageID              string `json:"Image"`
	Created              time.Time
	Path                 string
	Args                 []string
	RestartCount         int64
	Driver, HostnamePath string
	GraphDriver          struct{ Data struct{ UpperDir string } }
	State                struct {
		Status, Error         string
		OOMKilled             bool
		ExitCode, Pid         int64
		StartedAt, FinishedAt time.Time
		Health                struct {
			Status string
			Log    []struct{ Output string }
		}
	}
	Config struct {
		Image, User, WorkingDir string
		Env                     []string
		Tty, AttachStdout       bool
		Labels                  map[string]string
		ExposedPorts            map[string]struct{}
		StopTimeout             *int
	}
	HostConfig struct {
		RestartPolicy              struct{ Name string }
		Memory                     int64
		NetworkMode                string
		PortBindings               bindings
		ExtraHosts, Links          []string
		ReadonlyRootfs, AutoRemove bool
		LogConfig                  struct{ Type string }
	}
	NetworkSettings struct {
		Ports    bindings
		Networks map[string]struct {
			IPAddress, Gateway string
			Aliases, DNSNames  []string
			Links              []string
		}
	}
	Mounts []struct {
		Source, Destination string
		RW                  bool
	}
}

// bindings are by a container's own port, such as 80/tcp.
type bindings map[string][]struct {
	HostIP   string `json:"HostIp"`
	HostPort string
}

func (i *inspected) name() string { return strings.TrimPrefix(i.Name, "/") }

func (i *inspected) secrets() []string { return redact.Secrets(i.Config.Env, i.Args) }

func (i *inspected) surveyed(now time.Time) Surveyed {
	s := Surveyed{
		Container: i.container(now), Command: append([]string{i.Path}, i.Args...), Environment: i.Config.Env,
		Directory: cmp.Or(i.Config.WorkingDir, "/"), ImageID: i.ImageID, Labels: i.Config.Labels, tty: i.Config.Tty,
		keepsLog: !slices.Contains([]string{"none", "passthrough", "passthrough-tty"}, i.HostConfig.LogConfig.Type),
	}
	for name := range i.Config.ExposedPorts {
		if port := tcpPort(name); port > 0 {
			s.Exposed = append(s.Exposed, port)
		}
	}
	slices.Sort(s.Exposed)
	return s
}

// tcpPort reads 80/tcp. It is 0 for another protocol.
func tcpPort(name string) int64 {
	port, _ := strconv.ParseInt(strings.TrimSuffix(name, "/tcp"), 10, 64)
	return port
}

func (i *inspected) container(now time.Time) gen.Container {
	state := i.State
	c := gen.Container{
		Name: i.name(), ID: i.ID, Image: i.Config.Image, State: cmp.Or(podmanStates[state.Status], state.Status), Health: state.Health.Status,
		RestartPolicy: i.HostConfig.RestartPolicy.Name, ExitCode: state.ExitCode, OomKilled: state.OOMKilled,
		FailedToStart: state.Error != "", Restarts: i.RestartCount, UpSeconds: now.Sub(state.StartedAt).Seconds(),
		CreatedAt: stamp.IfSet(i.Created), StartedAt: stamp.IfSet(state.StartedAt), FinishedAt: stamp.IfSet(state.FinishedAt),
		MemoryLimitBytes: i.HostConfig.Memory, PID: state.Pid, User: i.Config.User, Program: i.Path, ReadOnlyRoot: i.HostConfig.ReadonlyRootfs,
	}
	if c.FailedToStart {
		c.Error = redact.Text(state.Error, i.secrets()...)
	}
	if checks := state.Health.Log; c.Health == "unhealthy" && len(checks) > 0 {
		c.HealthOutput = redact.Text(checks[len(checks)-1].Output, i.secrets()...)
	}
	c.Paths, c.Unit = i.storage(), i.unit()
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

// storage gives the host's directory that holds its log, and then the one for what it writes outside its volumes.
func (i *inspected) storage() []string {
	own := "/var/lib/docker" // one that has never started does not say
	if i.HostnamePath != "" {
		own = path.Dir(i.HostnamePath)
	}
	written := i.GraphDriver.Data.UpperDir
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
	// The first has the ports that were asked for, and the second those that the runtime picked.
	for _, ports := range []bindings{i.HostConfig.PortBindings, i.NetworkSettings.Ports} {
		for _, inside := range slices.Sorted(maps.Keys(ports)) {
			for _, b := range ports[inside] {
				port, err := strconv.ParseInt(b.HostPort, 10, 64)
				if err != nil || port <= 0 {
					continue
				}
				c.Published = append(c.Published, port)
				binding := gen.ContainerBindings{Host: b.HostIP, Port: port, Inside: tcpPort(inside)}
				if b.HostIP == "0.0.0.0" || b.HostIP == "::" {
					binding.Host = ""
				}
				if binding.Inside > 0 {
					c.Bindings = append(c.Bindings, binding)
				}
			}
		}
	}
	slices.Sort(c.Published)
	c.Published, c.Bindings = slices.Compact(c.Published), pick.Distinct(c.Bindings)
}

func (i *inspected) addNetworks(c *gen.Container) {
	c.HostNetwork = i.HostConfig.NetworkMode == "host"
	if lender, borrows := strings.CutPrefix(i.HostConfig.NetworkMode, "container:"); borrows {
		c.Borrows = lender
	}
	links := i.HostConfig.Links
	for _, name := range slices.Sorted(maps.Keys(i.NetworkSettings.Networks)) {
		n := i.NetworkSettings.Networks[name]
		aliases := pick.Distinct(pick.Each(slices.Concat(n.Aliases, n.DNSNames), strings.ToLower))
		c.Networks = append(c.Networks, gen.ContainerNetworks{Name: name, Address: n.IPAddress, Gateway: n.Gateway, Aliases: aliases})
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
