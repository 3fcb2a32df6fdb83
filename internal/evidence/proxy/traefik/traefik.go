// Package traefik reads the sites of Traefik 2 and 3 from its static config, its files and the labels of containers.
package traefik

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"guardian/gen"
	"guardian/internal/evidence"
	"guardian/internal/evidence/proxy"
)

// A Container is what Traefik's Docker provider sees of one container.
type Container struct {
	Name, Service, Project string
	Labels                 map[string]string
	Exposed                []int64
	Networks               []string
}

// A reader holds what is known of one config.
type reader struct {
	*proxy.Result
	files     *proxy.Files
	launch    proxy.Launch
	static    *setting
	providers map[string]*setting // the dynamic config of "file" and of "docker"
}

// unreadProviders are the sources of routes that Guardian cannot see.
var unreadProviders = []string{
	"swarm", "kubernetesIngress", "kubernetesCRD", "kubernetesGateway", "consul", "consulCatalog", "nomad", "ecs", "etcd", "redis",
	"zooKeeper", "http", "rest",
}

// Read returns what the config of a Traefik says, with the labels of the containers that it may route to.
func Read(ctx context.Context, view evidence.View, launch proxy.Launch, containers []Container) gen.Proxy {
	return proxy.Collect(func(result *proxy.Result) {
		r := &reader{
			Result:    result,
			files:     &proxy.Files{View: view, Result: result},
			launch:    launch,
			static:    &setting{},
			providers: map[string]*setting{"file": {}, "docker": {}},
		}
		r.readStatic(ctx)
		r.AddErrorLog(r.logFile("log"))
		for _, name := range unreadProviders {
			if r.static.isOn("providers", name) {
				r.Omit("the routes of Traefik's provider "+name, gen.GapUnsupported)
			}
		}
		r.readFileProvider(ctx)
		if r.static.isOn("providers", "docker") {
			for _, container := range containers {
				r.addContainer(container)
			}
		}
		r.addSites()
	})
}

func (r *reader) logFile(section string) string {
	return proxy.LogFile(r.launch.Directory, r.static.text(section, "filePath"))
}

// requestLogs returns the one access log, if it is on. Its lines show which of the two formats it has.
func (r *reader) requestLogs() []gen.RequestLog {
	if !r.static.isOn("accessLog") {
		return nil
	}
	log := gen.RequestLog{To: gen.RequestLogToOutput}
	if file := r.static.text("accessLog", "filePath"); file != "" {
		log = proxy.RequestLogAt(r.launch.Directory, file)
	}
	log.Conditional = r.static.all("accessLog", "filters") != nil
	return []gen.RequestLog{log}
}

// readStatic reads the static config from a file, or else from the flags, or else from the variables. Traefik does not mix them.
func (r *reader) readStatic(ctx context.Context) {
	flags := flagSettings(r.launch.Arguments("traefik"))
	named := r.launch.Absolute(flags.text("configFile"))
	home, _ := r.launch.Variable("HOME")
	var places []string
	for _, directory := range []string{"/etc/traefik", path.Join(cmp.Or(home, "/root"), ".config"), r.launch.Absolute(".")} {
		for _, name := range []string{"traefik.toml", "traefik.yaml", "traefik.yml"} {
			places = append(places, path.Join(directory, name))
		}
	}
	if named != "" {
		r.Config = r.files.FirstPresent(ctx, named)
		if r.Config == "" {
			r.Omit(named, gen.GapMissing)
		}
	}
	if r.Config == "" {
		r.Config = r.files.FirstPresent(ctx, places...)
	}
	switch {
	case r.Config != "":
		r.files.Include(ctx, r.Config, func(file proxy.File) { r.decode(r.static, file.Name, file.Text) })
	case flags.children != nil:
		r.static = flags
	default:
		for _, entry := range r.launch.Environment {
			name, value, _ := strings.Cut(entry, "=")
			if key, found := strings.CutPrefix(name, "TRAEFIK_"); found {
				r.static.set(strings.ToLower(strings.ReplaceAll(key, "_", ".")), value, name)
			}
		}
	}
	if r.static.all("entryPoints") == nil {
		r.static.set("entryPoints.http.address", ":80", "Traefik's default")
	}
}

// flagSettings reads --key=value, --key value and --key.
func flagSettings(arguments proxy.Arguments) *setting {
	flags := &setting{}
	for i, word := range arguments {
		if !strings.HasPrefix(word, "-") {
			continue
		}
		key, value, hasValue := strings.Cut(strings.TrimLeft(word, "-"), "=")
		if !hasValue && i+1 < len(arguments) && !strings.HasPrefix(arguments[i+1], "-") {
			value = arguments[i+1]
		}
		flags.set(key, value, "--"+key)
	}
	return flags
}

// decode adds the settings of a file, and records an omission if it is not valid.
func (r *reader) decode(into *setting, name, text string) {
	if err := into.decode(name, text); err != nil {
		r.Omit(name, gen.GapInvalid)
	}
}

// readFileProvider reads the dynamic config in a file, or in a directory and those below it.
func (r *reader) readFileProvider(ctx context.Context) {
	visit := func(file proxy.File) {
		if isConfig(file.Name) {
			r.decode(r.providers["file"], file.Name, r.fillTemplate(file))
		}
	}
	directory := r.launch.Absolute(r.static.text("providers", "file", "directory"))
	filename := r.launch.Absolute(r.static.text("providers", "file", "filename"))
	if name := cmp.Or(directory, filename); name != "" {
		r.files.Skip = func(file string) bool { return !isConfig(file) && r.isPlainFile(ctx, file) } // such as a private key
		r.files.InDirectory = "*"
		r.files.Include(ctx, name, visit)
	}
}

func (r *reader) isPlainFile(ctx context.Context, name string) bool {
	file, err := r.files.View.Stat(ctx, name)
	return err == nil && !file.IsDir
}

func isConfig(name string) bool {
	return slices.Contains([]string{".yml", ".yaml", ".toml"}, path.Ext(name))
}

// fillTemplate replaces {{ env "NAME" }}. Any other action of a template is dropped, and is an omission.
func (r *reader) fillTemplate(file proxy.File) string {
	parts := strings.Split(file.Text, "{{")
	for i, part := range parts[1:] {
		action, rest, _ := strings.Cut(part, "}}")
		name, isVariable := strings.CutPrefix(strings.Trim(action, " -"), "env ")
		value, found := r.launch.Variable(strings.Trim(name, "\"`\\ "))
		if !isVariable || !found {
			value = ""
			r.Omit("the template in "+file.Name, gen.GapUnsupported)
		}
		parts[i+1] = value + rest
	}
	return strings.Join(parts, "")
}
