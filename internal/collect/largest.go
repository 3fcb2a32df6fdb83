package collect

import (
	"context"
	"path"
	"slices"
	"strings"

	"guardian/gen"
	"guardian/internal/evidence"
	"guardian/internal/evidence/process"
	"guardian/internal/lazy"
	"guardian/internal/pick"
	"guardian/internal/stamp"
	"guardian/internal/target"
)

// DescribeLargest adds the facts of each large file, and the container that a file or a directory belongs to.
// It fails if it could not look for the writers.
func (c *Collector) DescribeLargest(ctx context.Context, largest *gen.Largest, table *process.Table, containers []gen.Container) error {
	names := readAccounts(ctx, evidence.View{Files: c.Files})
	var files []target.File
	for i, found := range c.Files.StatEach(ctx, pick.Each(largest.Files, func(f gen.SizedPath) string { return f.Path })) {
		if f := &largest.Files[i]; found.Err == nil { // it may have been removed
			f.LengthBytes = &found.Size
			f.User = new(nameIn(names.users, found.UID))
			f.ModifiedAt = stamp.IfSet(found.Modified)
			f.AgeSeconds = new(max(0, int64(c.Now().Sub(found.Modified).Seconds())))
			files = append(files, found.File)
		}
	}
	writers, err := c.Processes.Writers(ctx, table, c.Files, files)
	for i := range largest.Files {
		f := &largest.Files[i]
		if writer, isOpen := writers[f.Path]; isOpen {
			f.Writer = &writer
			NameContainers(containers, []*gen.Owner{f.Writer})
			f.Container = writer.Container
		}
	}
	for _, paths := range [][]gen.SizedPath{largest.Files, largest.Directories} {
		for i, p := range paths {
			if p.Container == nil {
				paths[i].Container = c.containerOfPath(ctx, p.Path, containers)
			}
		}
	}
	return err
}

// inLayer finds Docker's directory, its storage driver and a layer's id in a path.
var inLayer = lazy.Regexp(`^(.*)/(overlay2|vfs)(?:/dir)?/([0-9a-f]{64})(?:/|$)`)

// containerOfPath names the container that a path belongs to, or returns nil. It knows a container's own directory by its id,
// a volume by its mounts, and a writable layer by Docker's record of it.
func (c *Collector) containerOfPath(ctx context.Context, name string, containers []gen.Container) *string {
	layer := inLayer().FindStringSubmatch(name)
	var owner *string
	deepest := 0
	for _, container := range containers {
		if slices.Contains(strings.Split(name, "/"), container.ID) {
			return &container.Name
		}
		if layer != nil {
			id, _ := c.Files.Text(ctx, path.Join(layer[1], "image", layer[2], "layerdb/mounts", container.ID, "mount-id")) // Podman has none
			if id == layer[3] {
				return &container.Name
			}
		}
		for _, m := range container.Mounts {
			if source := strings.TrimSuffix(m.Source, "/_data"); len(source) > deepest && !m.ReadOnly && isOwnDirectory(source) &&
				strings.HasPrefix(name+"/", source+"/") {
				owner = &container.Name
				deepest = len(source)
			}
		}
	}
	return owner
}

// isOwnDirectory reports whether a mounted directory can be a container's own. The host's standard ones are not: a container
// mounts those to watch or manage the host.
func isOwnDirectory(source string) bool {
	return !slices.Contains(strings.Fields(`/ /etc /home /opt /run /srv /tmp /usr /var /var/lib /var/log
		/var/lib/docker /var/lib/docker/volumes /var/lib/docker/containers`), source)
}
