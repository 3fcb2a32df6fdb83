package collect

import (
	"context"
	"errors"
	"io/fs"

	"guardian/gen"
	"guardian/internal/evidence"
	"guardian/internal/evidence/history"
	"guardian/internal/pick"
	"guardian/internal/topology"
)

// A Release is the current link of a workload.
type Release struct {
	history.Link
	Of gen.Subject
}

// Releases gives the current links that some workloads run from, serve files from or, for a container, mount.
func (r Result) Releases(ctx context.Context, wanted func(gen.Subject) bool) (releases []Release, failure error) {
	l := r.loader()
	sites := topology.Build(r.Scene).Sites
	for _, m := range pick.Where(l.workloads, func(m *mappedWorkload) bool { return m.described && wanted(m.Subject) }) {
		paths := append(history.LaunchPaths(m.launch.Directory, m.launch.Command), m.roots(sites)...)
		for _, site := range pick.OrZero(m.Proxy).Sites {
			paths = append(paths, pick.Each(site.Routes, func(r gen.SiteRoute) string { return r.Root })...)
		}
		if m.view.Binds != nil {
			paths = append(pick.Each(paths, m.view.Mounted), pick.Each(m.view.Binds, func(b evidence.Bind) string { return b.Source })...)
		}
		for _, name := range history.CurrentSteps(paths) {
			link, err := history.ReadLink(ctx, l.hostView(), name)
			if err == nil {
				releases = append(releases, Release{link, m.Subject})
			} else if !errors.Is(err, fs.ErrNotExist) {
				failure = err
			}
		}
	}
	return releases, failure
}

// An Image is what a container was made from.
type Image struct {
	gen.Container
	ID string
}

// Images returns the image of each container that was not run by hand.
func (r Result) Images() (images []Image) {
	for _, m := range r.loader().workloads {
		if m.container != nil && !m.container.OneOff {
			images = append(images, Image{m.container.Container, m.container.ImageID})
		}
	}
	return images
}
