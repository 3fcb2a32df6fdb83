package collect

import (
	"bytes"
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/evidence"
	"guardian/internal/lazy"
	"guardian/internal/pick"
	"guardian/internal/topology"
)

// inspectSockets finds out whether each socket that a workload connects to exists, and where it leads.
func (l *loader) inspectSockets(ctx context.Context, workloads []*mappedWorkload) {
	type socket struct {
		of   *mappedWorkload
		path string
	}
	var sockets []socket
	for _, m := range pick.Where(workloads, func(m *mappedWorkload) bool { return m.Workload != nil }) {
		addresses := slices.Clip(m.Dials)
		for _, site := range pick.OrZero(m.Proxy).Sites {
			for _, route := range site.Routes {
				addresses = append(addresses, pick.Each(route.Backends, func(b gen.Backend) gen.Address { return b.Address })...)
			}
		}
		for _, a := range pick.Where(addresses, func(a gen.Address) bool { return path.IsAbs(a.Socket) }) {
			sockets = append(sockets, socket{m, a.Socket})
		}
	}
	seen, _ := evidence.Each(ctx, pick.Distinct(sockets), limit.WorkloadsAtOnce, func(ctx context.Context, s socket) (gen.Inspection, error) {
		return s.of.locate(ctx, s.path), nil
	})
	l.scene.Stack.Inspections = append(l.scene.Stack.Inspections, seen...)
}

// locate follows a path's links, and says whether it is there.
func (m *mappedWorkload) locate(ctx context.Context, name string) gen.Inspection {
	seen := gen.Inspection{Of: m.Subject, Path: name}
	final, err := m.view.Resolve(ctx, name)
	if err == nil {
		_, err = m.view.Stat(ctx, final)
	}
	seen.Gap = evidence.GapIf(err)
	if final != path.Clean(name) {
		seen.LeadsTo = final
	}
	return seen
}

// inspectNamedPaths is the last round. It inspects the paths that the errors name, and what could keep a unit from them.
func (l *loader) inspectNamedPaths(ctx context.Context, g *topology.Graph) {
	inquiries := pick.Where(topology.PathsToInspect(g), func(q topology.PathToInspect) bool { return l.workload(q.Of.Subject) != nil })
	seen, _ := evidence.Each(ctx, inquiries, limit.InspectionsAtOnce,
		func(ctx context.Context, q topology.PathToInspect) (gen.Inspection, error) {
			return l.inspect(ctx, l.workload(q.Of.Subject), q), nil
		})
	l.scene.Stack.Inspections = append(l.scene.Stack.Inspections, seen...)
	for _, w := range topology.SandboxSuspects(g) {
		if box, err := l.System.Sandbox(ctx, w.Name); err == nil { // the error stands without it
			l.scene.Stack.Sandboxes = append(l.scene.Stack.Sandboxes, box)
		}
	}
}

func (l *loader) inspect(ctx context.Context, m *mappedWorkload, q topology.PathToInspect) gen.Inspection {
	seen := m.locate(ctx, q.Path)
	names := readAccounts(ctx, m.view)
	seen.User = l.userOf(ctx, m, names)
	final := cmp.Or(seen.LeadsTo, path.Clean(q.Path))
	for end := 2; end <= len(final); end++ {
		if end < len(final) && final[end] != '/' {
			continue
		}
		if file, err := m.view.Stat(ctx, final[:end]); err == nil {
			seen.Steps = append(seen.Steps, gen.PathStep{
				Path: file.Path, Directory: file.IsDir, Mode: int64(file.Permissions),
				UID: file.UID, GID: file.GID, Owner: names.owner(file.UID, file.GID),
			})
		}
	}
	if q.Program && seen.Gap == nil {
		m.inspectProgram(ctx, &seen)
	}
	return seen
}

// inspectProgram reads the start of a file that could not be run.
func (m *mappedWorkload) inspectProgram(ctx context.Context, seen *gen.Inspection) {
	head := func(view evidence.View, name string) []byte {
		onHost, err := view.OnHost(ctx, name)
		if err != nil {
			return nil
		}
		content, _ := view.Files.Head(ctx, onHost, limit.ProgramHeadBytes) // of a file that cannot be read, nothing is said
		return content
	}
	content := head(m.view, seen.Path)
	line, _, _ := strings.Cut(string(content), "\n")
	switch script, isScript := strings.CutPrefix(line, "#!"); {
	case isScript:
		seen.CRLF = strings.HasSuffix(line, "\r")
		seen.Interpreter = pick.First(strings.Fields(script), path.IsAbs)
	case machineOf(content) != nil:
		own := machineOf(head(evidence.View{Files: m.view.Files}, "/bin/sh"))
		seen.Foreign = own != nil && !bytes.Equal(own, machineOf(content))
		seen.Interpreter = string(dynamicLinker().Find(content))
	default:
		seen.NoFormat = content != nil
	}
	if seen.Interpreter != "" {
		seen.InterpreterMissing = pick.OrZero(m.locate(ctx, seen.Interpreter).Gap) == gen.GapMissing
	}
}

// dynamicLinker finds the linker that a binary names near its start.
var dynamicLinker = lazy.Regexp(`/lib[\w/.-]*/ld-[\w.-]+`)

// machineOf returns the field of a binary's header that names its processor, or nil for any other file.
func machineOf(head []byte) []byte {
	const magic, machineAt = "\x7fELF", 18
	if !bytes.HasPrefix(head, []byte(magic)) || len(head) < machineAt+2 {
		return nil
	}
	return head[machineAt : machineAt+2]
}
