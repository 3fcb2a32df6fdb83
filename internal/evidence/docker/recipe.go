package docker

import (
	"errors"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/moby/moby/api/types/container"
	"github.com/moby/moby/api/types/mount"
)

const (
	// rolledBackLabel lists the images that rollbacks have left, so that the next goes further back and not forward again.
	rolledBackLabel   = "guardian.rolled-back-from"
	composeImageLabel = "com.docker.compose.image"
	shortIDLength     = 12
)

// settings are fields of the runtime's that pass through unread, so that one which a later Docker adds is kept too.
type settings map[string]jsontext.Value

// field reads one of them. One that is absent or has another type gives the zero value.
func field[T any](s settings, name string) (value T) {
	_ = json.Unmarshal(s[name], &value)
	return value
}

func (s settings) set(name string, value any) {
	s[name], _ = json.Marshal(value, json.Deterministic(true)) // it is made of text that was read as JSON
}

// A recipe is a container's description, as far as it takes to make the container again. It does not use moby's types for the
// settings, since those would drop the fields that they do not know, and add empty ones that an older Docker does not.
type recipe struct {
	ID                 string `json:"Id"`
	Image              string // the id
	Config, HostConfig settings
	NetworkSettings    struct{ Networks map[string]settings }
	Mounts             []container.MountPoint
}

// obstacle returns why the container cannot be made again, or nil.
func (r recipe) obstacle() error {
	switch {
	case field[bool](r.HostConfig, "AutoRemove"):
		return errors.New("it is removed as soon as it stops, so it could not be put back")
	case field[map[string]string](r.Config, "Labels")["com.docker.swarm.task.id"] != "":
		return errors.New("it is a task of Swarm's. Use docker service rollback")
	}
	return nil
}

// ownConfig returns the container's config without what its image supplied, so that another image supplies its own.
func (r recipe) ownConfig(image settings) settings {
	config := maps.Clone(r.Config)
	same := func(name string) bool {
		own, supplied := config[name].Clone(), image[name].Clone()
		return own.Canonicalize() == nil && supplied.Canonicalize() == nil && string(own) == string(supplied)
	}
	// An entrypoint of the container's own keeps the image's command out, so a command beside it is its own too.
	ownEntrypoint := !slices.Equal(field[[]string](config, "Entrypoint"), field[[]string](image, "Entrypoint"))
	for _, name := range []string{"Cmd", "Entrypoint", "WorkingDir", "User", "StopSignal", "Healthcheck", "Shell"} {
		if same(name) && (name != "Cmd" || !ownEntrypoint) {
			delete(config, name)
		}
	}
	supplied := field[[]string](image, "Env")
	isSupplied := func(entry string) bool { return slices.Contains(supplied, entry) }
	config.set("Env", slices.DeleteFunc(field[[]string](config, "Env"), isSupplied))
	labels, suppliedLabels := field[map[string]string](config, "Labels"), field[map[string]string](image, "Labels")
	maps.DeleteFunc(labels, func(name, value string) bool {
		// Compose writes its project and service into the images that it builds, and still needs them on the container.
		other, has := suppliedLabels[name]
		return has && other == value && !strings.HasPrefix(name, "com.docker.compose.")
	})
	config.set("Labels", labels)
	mode := field[string](r.HostConfig, "NetworkMode")
	if field[string](config, "Hostname") == r.shortID() || strings.HasPrefix(mode, "container:") {
		delete(config, "Hostname")
	}
	if strings.HasPrefix(mode, "container:") { // the runtime refuses these beside a borrowed network
		delete(config, "ExposedPorts")
		delete(config, "Domainname")
	}
	return config
}

func (r recipe) shortID() string { return r.ID[:min(len(r.ID), shortIDLength)] }

// hostConfig returns the host settings with a name for each volume that the runtime made for the container. Without the names,
// a new container would get empty volumes.
func (r recipe) hostConfig() settings {
	config := maps.Clone(r.HostConfig)
	binds, mounts := field[[]string](config, "Binds"), field[[]settings](config, "Mounts")
	for _, volume := range r.Mounts {
		bound := slices.ContainsFunc(binds, func(bind string) bool {
			parts := strings.Split(bind, ":")
			return len(parts) > 1 && path.Clean(parts[1]) == volume.Destination
		})
		i := slices.IndexFunc(mounts, func(m settings) bool { return path.Clean(field[string](m, "Target")) == volume.Destination })
		switch {
		case volume.Type != mount.TypeVolume || bound:
		case i >= 0:
			mounts[i].set("Source", volume.Name)
		case volume.RW:
			binds = append(binds, volume.Name+":"+volume.Destination)
		default:
			binds = append(binds, volume.Name+":"+volume.Destination+":ro")
		}
	}
	config.set("Binds", binds)
	config.set("Mounts", mounts)
	links := field[[]string](config, "Links")
	for i, link := range links { // it is told as /db:/app/database, and asked for as db:database
		linked, alias, _ := strings.Cut(link, ":")
		links[i] = path.Base(linked) + ":" + path.Base(alias)
	}
	config.set("Links", links)
	return config
}

// endpoints returns what was asked for on each network, and nothing that the runtime picked. Before version 25, Docker makes a
// container with one network, so the others are returned separately.
func (r recipe) endpoints() (first, others map[string]settings) {
	first, others = map[string]settings{}, map[string]settings{}
	mode := field[string](r.HostConfig, "NetworkMode")
	for name, network := range r.NetworkSettings.Networks {
		endpoint := settings{}
		for _, key := range []string{"IPAMConfig", "Links", "DriverOpts", "GwPriority"} {
			if value, has := network[key]; has {
				endpoint[key] = value
			}
		}
		endpoint.set("Aliases", slices.DeleteFunc(field[[]string](network, "Aliases"), func(alias string) bool { return alias == r.shortID() }))
		if name == mode || (mode == "default" && name == "bridge") || strings.HasPrefix(field[string](network, "NetworkID"), mode) {
			first[name] = endpoint
		} else {
			others[name] = endpoint
		}
	}
	return first, others
}

// request returns the body that makes the container again on another image, and the networks that it has to join afterwards.
func (r recipe) request(ownImage settings, to Replacement) (body settings, networks map[string]settings) {
	body = r.ownConfig(ownImage)
	labels := map[string]string{}
	maps.Copy(labels, field[map[string]string](body, "Labels"))
	if labels[composeImageLabel] != "" {
		labels[composeImageLabel] = to.ID
	}
	delete(labels, rolledBackLabel)
	if len(to.RolledBackFrom) > 0 {
		labels[rolledBackLabel] = strings.Join(to.RolledBackFrom, " ")
	}
	first, others := r.endpoints()
	body.set("Labels", labels)
	body.set("Image", to.Reference)
	body.set("HostConfig", r.hostConfig())
	body.set("NetworkingConfig", struct{ EndpointsConfig map[string]settings }{first})
	return body, others
}
