// Package setup reads what the command, variables and configs of a workload say of it: which server it is, where it
// listens, what it connects to, and where it keeps its logs and data.
package setup

import (
	"context"
	"path"
	"slices"
	"strings"

	"guardian/gen"
	"guardian/internal/evidence"
)

// A Launch is how a workload is started.
type Launch struct {
	Name        string // a unit's name, or a container's image
	Command     []string
	Environment []string // NAME=value
	Directory   string
	Titles      []string // the command lines of its processes, with the arguments joined by spaces; empty if it is down
}

func (l Launch) isUnit() bool { return strings.HasSuffix(l.Name, ".service") }

// Read returns what a workload's settings say of it. Of a proxy it returns only the engine.
// It reads no file for an unknown program that names no script.
//
// It also returns the texts of the configs and scripts that it read. They may hold secrets, and are never shown.
func Read(ctx context.Context, view evidence.View, l Launch) (_ gen.Setup, texts []string) {
	r := &reader{ctx: ctx, view: view, launch: l, started: commandCalls(l), running: titleCalls(l)}
	r.setup.Engine = identify(l, r.started, r.running)
	switch r.setup.Engine {
	case gen.EngineNginx, gen.EngineApache, gen.EngineCaddy, gen.EngineHaproxy, gen.EngineTraefik:
		return r.setup, nil
	case gen.EnginePostgres:
		r.readPostgres()
	case gen.EngineMysql:
		r.readMySQL()
	case gen.EngineRedis:
		r.readRedis()
	case gen.EngineMemcached:
		r.readMemcached()
	case gen.EnginePHPFPM:
		r.readFPM()
		r.setup.Dials = dials(r.withDotenv(parseVariables(l.Environment), l.Directory))
	case gen.EngineSupervisor, gen.EnginePm2:
		r.setup.Dials = dials(parseVariables(l.Environment))
	default:
		r.readApplication()
	}
	r.addNamedFiles()
	r.setup.Listens = distinctAddresses(r.setup.Listens)
	return r.setup, r.texts
}

// PHPLogs returns the usual log patterns of Laravel, Symfony and WordPress for a document root.
func PHPLogs(root string) []string {
	if !path.IsAbs(root) {
		return nil
	}
	project := path.Clean(root)
	if slices.Contains([]string{"public", "web", "public_html"}, path.Base(project)) {
		project = path.Dir(project)
	}
	return []string{
		path.Join(project, "storage/logs/*.log"),
		path.Join(project, "var/log/*.log"),
		path.Join(root, "wp-content/debug.log"),
		path.Join(root, "error_log"),
	}
}
