package traefik

import (
	"cmp"
	"maps"
	"net"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"guardian/gen"
)

// addContainer adds a container's routers, services and middlewares to the Docker provider, with Traefik's defaults.
func (r *reader) addContainer(container Container) {
	source := "the labels of " + container.Name
	labels := &setting{}
	for _, key := range slices.Sorted(maps.Keys(container.Labels)) {
		if rest, found := strings.CutPrefix(key, "traefik."); found {
			labels.set(rest, container.Labels[key], source)
		}
	}
	isExposed := !r.static.isOff("providers", "docker", "exposedByDefault")
	if labels.isOff("enable") || !isExposed && !labels.isOn("enable") {
		return
	}
	if r.static.text("providers", "docker", "constraints") != "" {
		r.Omit("the constraints of Traefik's provider docker", gen.GapUnsupported)
	}
	if labels.at("tcp") != nil {
		r.addProtocol(labels.at("tcp"), container)
	}
	isOnlyStreams := labels.at("tcp") != nil || labels.at("udp") != nil
	hasNoPort := len(container.Exposed) == 0 && !isOnlyStreams && !labels.isOn("enable")
	if labels.at("http") != nil || !isOnlyStreams && !hasNoPort {
		r.addProtocol(labels.child("http", source), container)
	}
}

// addProtocol adds the http or tcp labels of a container.
func (r *reader) addProtocol(labels *setting, container Container) {
	source := labels.source
	if labels.all("services") == nil {
		labels.child("services", source).child(defaultName(container), source)
	}
	services := labels.all("services")
	if labels.all("routers") == nil && labels.name == "http" {
		labels.child("routers", source).child(defaultName(container), source)
	}
	for _, router := range labels.all("routers") {
		if router.text("rule") == "" {
			router.set("rule", r.defaultRule(container), source)
		}
		if router.text("service") == "" && len(services) == 1 {
			router.set("service", services[0].name, source)
		}
	}
	// Replicas have the same labels. The first gives the settings, and each adds a server.
	provider := r.providers["docker"].child(labels.name, source)
	for _, kind := range labels.children {
		for _, item := range kind.children {
			merged := provider.child(kind.name, source)
			if merged.at(item.name) == nil {
				*merged.child(item.name, source) = *item
			}
		}
	}
	for _, service := range services {
		servers := provider.at("services", service.name).child("loadBalancer", source).child("servers", source)
		servers.child(container.Name, source).set("url", serverURL(service, container), source)
	}
}

// serverURL returns where a service reaches a container, or "" if no port is known. Of several exposed ports Traefik takes the lowest.
func serverURL(service *setting, container Container) string {
	server := service.at("loadBalancer", "server")
	port := server.text("port")
	if port == "" && len(container.Exposed) > 0 {
		port = strconv.FormatInt(slices.Min(container.Exposed), 10)
	}
	if port == "" || server.text("url") != "" {
		return server.text("url")
	}
	return cmp.Or(server.text("scheme"), "http") + "://" + net.JoinHostPort(container.Name, port)
}

// defaultName returns what Traefik calls a container's router and service if its labels do not name them.
func defaultName(container Container) string {
	name := container.Name
	if container.Service != "" && container.Project != "" {
		name = container.Service + "_" + container.Project
	}
	return strings.Join(strings.FieldsFunc(name, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }), "-")
}

// defaultRule fills in the template for a router without a rule, as far as it uses names and labels.
func (r *reader) defaultRule(container Container) string {
	parts := strings.Split(cmp.Or(r.static.text("providers", "docker", "defaultRule"), "Host(`{{ normalize .Name }}`)"), "{{")
	for i, part := range parts[1:] {
		action, rest, _ := strings.Cut(part, "}}")
		action = strings.TrimSpace(action)
		label, isLabel := strings.CutPrefix(action, "index .Labels ")
		switch {
		case isLabel:
			parts[i+1] = container.Labels[strings.Trim(label, "\"\\`")] + rest
		case action == "normalize .Name", action == ".Name":
			parts[i+1] = defaultName(container) + rest
		case action == ".ContainerName":
			parts[i+1] = container.Name + rest
		default:
			r.Omit("the default rule of Traefik's provider docker", gen.GapUnsupported)
			return ""
		}
	}
	return strings.Join(parts, "")
}
