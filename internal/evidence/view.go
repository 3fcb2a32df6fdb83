package evidence

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"strings"
	"syscall"

	"guardian/gen/limit"
	"guardian/internal/target"
)

// A View reads files by the paths that a workload knows them under. With only Files set, it is the host's own.
type View struct {
	Files *Files
	Root  string // of a running container: /proc/PID/root
	Binds []Bind // of a container. Of one that does not run, nothing else can be read.
	// Opened, if it is set, is told of each file that Text finds, even one that it may not read. Calls may come together.
	Opened func(name string)
}

// A Bind is a path of the host that a container has at another.
type Bind struct{ Source, Destination string }

// ErrNotMounted is a file of a container that does not run, which is in its image and not on the host.
var ErrNotMounted = errors.New("the file is inside a container that does not run")

// IsAbsent tells whether an error means that there is no file. It also holds for [ErrNotMounted], since nobody can tell that
// such a file is there.
func IsAbsent(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) || errors.Is(err, ErrNotMounted)
}

// OnHost returns the path by which Guardian reaches a file. No link in a container leads out of that container.
func (v View) OnHost(ctx context.Context, name string) (string, error) {
	if v.Root == "" && v.Binds == nil {
		return name, nil
	}
	resolved, err := v.Resolve(ctx, name)
	if err != nil {
		return "", err
	}
	if outside, found := v.outside(resolved); found {
		return outside, nil
	}
	return "", ErrNotMounted
}

// Mounted returns the host's own path for a file of a container, or "" if no mount holds it. It follows no link.
func (v View) Mounted(name string) string {
	if outside, found := (View{Binds: v.Binds}).outside(name); found && v.Binds != nil {
		return outside
	}
	return ""
}

// outside translates a workload's path to the host's, without following its links.
func (v View) outside(name string) (_ string, found bool) {
	if v.Root != "" || v.Binds == nil {
		return v.Root + name, true
	}
	var deepest Bind
	for _, bind := range v.Binds {
		if strings.HasPrefix(name+"/", bind.Destination+"/") && len(bind.Destination) > len(deepest.Destination) {
			deepest = bind
		}
	}
	return deepest.Source + strings.TrimPrefix(name, deepest.Destination), deepest.Source != ""
}

// Resolve follows every link in a path, as the workload would. The path that it gives need not exist.
func (v View) Resolve(ctx context.Context, name string) (string, error) {
	resolved, _, err := v.Trace(ctx, name)
	return resolved, err
}

// Trace is Resolve, and also gives the links that it followed.
func (v View) Trace(ctx context.Context, name string) (resolved string, links []string, _ error) {
	name = path.Join("/", name)
	for range limit.LinksInPath {
		link, to, err := v.firstLink(ctx, name)
		if link == "" {
			return name, links, err
		}
		links = append(links, link)
		if !path.IsAbs(to) {
			to = path.Join(path.Dir(link), to)
		}
		name = path.Join(to, strings.TrimPrefix(name, link))
	}
	return "", nil, syscall.ELOOP
}

// firstLink finds the first step of a path that is a symbolic link.
func (v View) firstLink(ctx context.Context, name string) (link, to string, _ error) {
	var steps, onHost []string
	for end := 2; end <= len(name); end++ {
		if end < len(name) && name[end] != '/' {
			continue
		}
		if outside, found := v.outside(name[:end]); found {
			steps = append(steps, name[:end])
			onHost = append(onHost, outside)
		}
	}
	if steps == nil {
		return "", "", nil
	}
	targets, err := readInTime(ctx, v.Files, onHost[len(onHost)-1], func(ctx context.Context, _ string) ([]string, error) {
		return v.Files.Target.Readlinks(ctx, onHost)
	})
	for i, to := range targets {
		if to != "" {
			return steps[i], to, nil
		}
	}
	return "", "", err
}

// Text reads a text file of at most limit.HostFileBytes.
func (v View) Text(ctx context.Context, name string) (string, error) {
	onHost, err := v.OnHost(ctx, name)
	if err != nil {
		return "", err
	}
	text, err := v.Files.Text(ctx, onHost)
	if v.Opened != nil && !IsAbsent(err) {
		v.Opened(name)
	}
	return text, err
}

// Tail returns the whole lines in a file's last bytes.
func (v View) Tail(ctx context.Context, name string, limit int64) (string, error) {
	name, err := v.OnHost(ctx, name)
	if err != nil {
		return "", err
	}
	return v.Files.Tail(ctx, name, limit)
}

// Stat describes a path, following links. The file keeps the path that it was asked for by.
func (v View) Stat(ctx context.Context, name string) (target.File, error) {
	onHost, err := v.OnHost(ctx, name)
	if err != nil {
		return target.File{}, err
	}
	file, err := v.Files.Stat(ctx, onHost)
	file.Path = name
	return file, err
}

// Glob lists the paths that match, in order. A pattern without wildcards matches itself if it exists.
func (v View) Glob(ctx context.Context, pattern string) ([]string, error) {
	wildcard := strings.IndexAny(pattern, "*?[")
	if wildcard < 0 {
		_, err := v.Stat(ctx, pattern)
		if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
			return nil, nil
		} else if err != nil {
			return nil, err
		}
		return []string{pattern}, nil
	}
	dir := pattern[:strings.LastIndexByte(pattern[:wildcard], '/')+1]
	onHost, err := v.OnHost(ctx, dir)
	if err != nil {
		return nil, err
	}
	onHost = strings.TrimSuffix(onHost, "/") + "/"
	matches, err := v.Files.Glob(ctx, onHost+pattern[len(dir):])
	for i, match := range matches {
		if rest, found := strings.CutPrefix(match, onHost); found {
			matches[i] = dir + rest
		}
	}
	return matches, err
}
