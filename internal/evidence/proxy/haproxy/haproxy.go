// Package haproxy reads the sites of HAProxy from its config.
package haproxy

import (
	"cmp"
	"context"
	"slices"

	"guardian/gen"
	"guardian/internal/evidence"
	"guardian/internal/evidence/proxy"
)

// A reader holds what is known of one config.
type reader struct {
	*proxy.Result
	launch    proxy.Launch
	variables map[string]string // by setenv and presetenv
	global    proxy.Directive
	defaults  map[string]proxy.Directive // by name; "" is the latest
	frontends []proxy.Directive
	backends  map[string]proxy.Directive
	routes    map[string]gen.SiteRoute // what has been read of each backend
}

// Read returns what the config of an HAProxy says.
func Read(ctx context.Context, view evidence.View, launch proxy.Launch) gen.Proxy {
	return proxy.Collect(func(result *proxy.Result) {
		r := &reader{
			Result:    result,
			launch:    launch,
			variables: map[string]string{},
			defaults:  map[string]proxy.Directive{},
			backends:  map[string]proxy.Directive{},
			routes:    map[string]gen.SiteRoute{},
		}
		files := &proxy.Files{View: view, Result: result, Parse: parse, InDirectory: "*.cfg"}
		names := configFiles(launch)
		if len(names) == 0 {
			names = []string{files.FindConfig(ctx, "", "/etc/haproxy/haproxy.cfg", "/usr/local/etc/haproxy/haproxy.cfg")}
		}
		r.Config = names[0]
		for _, name := range names {
			files.Include(ctx, name, r.addSections)
		}
		r.User = r.global.Find("user").Arg(0)
		for _, frontend := range r.frontends {
			r.readFrontend(frontend)
		}
	})
}

// configFiles returns the files and directories that the command names. It passes over a variable that is not known.
func configFiles(launch proxy.Launch) (names []string) {
	arguments := launch.Arguments("haproxy")
	directory := cmp.Or(launch.Absolute(arguments.Last("-C")), launch.Directory)
	written := arguments.All("-f")
	if at := slices.Index(arguments, "--"); at >= 0 {
		written = append(written, arguments[at+1:]...)
	}
	for _, name := range written {
		name = proxy.FixedPath(directory, name)
		if name != "" {
			names = append(names, name)
		}
	}
	return names
}

// addSections sorts a file's sections by kind. Each gets the lines of its defaults before its own.
func (r *reader) addSections(file proxy.File) {
	for _, section := range file.Directives {
		section = expand(section, r.variable)
		section.Block = r.expandLines(section.Block)
		defaults := r.defaults[proxy.Arguments(section.Args).Last("from")].Block
		switch section.Name {
		case "global":
			r.global.Block = append(r.global.Block, section.Block...)
		case "defaults":
			if slices.Contains(section.Args, "from") {
				section.Block = slices.Concat(defaults, section.Block)
			}
			r.defaults[""] = section
			r.defaults[section.Arg(0)] = section
		case "frontend", "backend", "listen":
			section.Block = slices.Concat(defaults, section.Block)
			if section.Name != "frontend" {
				r.backends[section.Arg(0)] = section
			}
			if section.Name != "backend" {
				r.frontends = append(r.frontends, section)
			}
		}
	}
}

// expandLines returns lines with their variables replaced. It does not evaluate .if, but reads all its branches and records an
// omission.
func (r *reader) expandLines(lines []proxy.Directive) (expanded []proxy.Directive) {
	for _, line := range lines {
		line = expand(line, r.variable)
		_, isSet := r.variable(line.Arg(0))
		if line.Name == "setenv" || line.Name == "presetenv" && !isSet {
			r.variables[line.Arg(0)] = line.Arg(1)
		}
		if line.Name == ".if" {
			r.Omit("the condition at "+line.Source(), gen.GapUnsupported)
		}
		expanded = append(expanded, line)
	}
	return expanded
}

func (r *reader) variable(name string) (string, bool) {
	if value, found := r.variables[name]; found {
		return value, true
	}
	return r.launch.Variable(name)
}
