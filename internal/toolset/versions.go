package toolset

import (
	"context"
	"fmt"
	"strings"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/collect"
	"guardian/internal/document"
	"guardian/internal/evidence"
	"guardian/internal/evidence/readable"
	"guardian/internal/pick"
	"guardian/internal/redact"
	"guardian/internal/store"
	"guardian/internal/topology"
)

// A currentVersion is a config, a link or an image as it is now. Its text is read only when it is needed.
type currentVersion struct {
	store.Copy
	state copyState
	text  func() (string, error)
}

func (s currentVersion) key() copyKey { return copyKey{s.Kind, s.Name} }

// A currentVersions is the configs, links and images of a host as they are now.
type currentVersions struct {
	versions []currentVersion
	list     *readable.List
	gaps     []gen.EventsGaps
}

// readVersions dates the configs, links and images that the map knows and the deny list allows.
func (m hostTools) readVersions(ctx context.Context, look collect.Result) (s currentVersions) {
	screen := m.triageScreen(ctx, look)
	shown := func(of gen.Subject) bool { return !screen.Withholds(of) }
	list, omissions := look.Readable(ctx, screen.Withholds)
	miss := func(what string, gap gen.Gap) {
		s.gaps = append(s.gaps, gen.EventsGaps{What: redact.Line(what), Gap: gap})
	}
	for _, o := range omissions {
		miss(o.What, o.Gap)
	}
	configs := pick.Where(list.Configs(), func(e readable.Entry) bool { return shown(e.Of) })
	if len(configs) > limit.ConfigsCopied {
		miss(fmt.Sprint("the configs after the first ", limit.ConfigsCopied), gen.GapTooLarge)
	}
	for _, file := range readable.DateConfigs(ctx, pick.AtMost(configs, limit.ConfigsCopied)) {
		if file.Err != nil {
			if !evidence.IsAbsent(file.Err) {
				miss(file.Name(), evidence.GapOf(file.Err))
			}
			continue
		}
		s.versions = append(s.versions, currentVersion{
			Copy:  store.Copy{Kind: store.CopyConfig, Name: file.Name(), Of: file.Of, Changed: file.At},
			state: copyState{at: file.At.UnixNano(), size: file.Size, inode: file.Inode},
			text:  func() (string, error) { return redactedCopy(ctx, look, list, file) },
		})
	}
	add := func(c store.Copy) {
		s.versions = append(s.versions, currentVersion{c, copyState{text: c.Text}, func() (string, error) { return c.Text, nil }})
	}
	releases, err := look.Releases(ctx, shown)
	if err != nil {
		miss("current links", evidence.GapOf(err))
	}
	seen := map[string]bool{}
	for _, r := range releases {
		if !seen[r.Path] {
			add(store.Copy{Kind: store.CopyLink, Name: r.Path, Of: r.Of, Changed: r.Switched, Text: r.Target})
		}
		seen[r.Path] = true
	}
	for _, image := range look.Images() {
		of, created := topology.ContainerSubject(image.Name), pick.OrZero(image.CreatedAt).Time
		add(store.Copy{Kind: store.CopyImage, Name: image.Name, Of: of, Changed: created, Text: image.Image + " " + image.ID})
	}
	s.list = list
	return s
}

// redactedCopy returns a config's text as it may be stored.
func redactedCopy(ctx context.Context, look collect.Result, list *readable.List, file readable.DatedConfig) (string, error) {
	switch {
	case file.Size > limit.StoredCopyBytes:
		return "", document.ErrTooLarge
	case look.Secrets().Partial: // what is stored cannot be redacted better later
		return "", context.DeadlineExceeded
	}
	text, err := list.Text(ctx, file.Entry)
	lines := redact.ConfigLines(text, secretsOfFile(look, file.Entry)...)
	if lines == nil {
		return "", err
	}
	return strings.Join(lines, "\n") + "\n", err
}
