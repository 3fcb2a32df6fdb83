package readable

import (
	"context"
	"time"

	"guardian/internal/evidence"
	"guardian/internal/pick"
)

// A DatedConfig is a config with the time when it was last written, or with the error that kept that from being known.
type DatedConfig struct {
	Entry
	At          time.Time
	Size, Inode uint64
	Err         error
}

// Name returns a name that no other config of the host has: the host's path, or CONTAINER:PATH for a file that is only in a
// container.
func (e Entry) Name() string {
	switch mounted := e.View.Mounted(e.Path); {
	case e.Inside == "":
		return e.Path
	case mounted != "":
		return mounted
	}
	return e.Inside + ":" + e.Path
}

// Configs returns each config once, without those that are forbidden by their names.
func (l *List) Configs() []Entry {
	seen := map[string]bool{}
	return pick.Where(l.Entries, func(e Entry) bool {
		wanted := !e.Kind.IsLog() && !seen[e.Name()] && l.Forbids(e.Path) == nil
		seen[e.Name()] = true
		return wanted
	})
}

// DateConfigs returns when each config was last written. A config that is a link, such as an enabled site, is no older than that link.
func DateConfigs(ctx context.Context, configs []Entry) []DatedConfig {
	dates, _ := evidence.Each(ctx, configs, atOnce, func(ctx context.Context, e Entry) (DatedConfig, error) {
		file, err := e.View.Stat(ctx, e.Path)
		written := DatedConfig{Entry: e, At: file.Modified, Size: uint64(file.Size), Inode: file.Inode, Err: err}
		if err != nil || e.Inside != "" {
			return written, nil //nolint:nilerr // the error is in the result, so that one config does not hide the others
		}
		link, err := e.View.Files.Lstat(ctx, e.View.Root+e.Path)
		if err == nil && link.Modified.After(written.At) {
			written.At = link.Modified
		}
		return written, nil
	})
	return dates
}
