// Package caddy reads the sites of Caddy from its Caddyfile, its JSON config or its command.
package caddy

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"guardian/gen"
	"guardian/internal/evidence"
	"guardian/internal/evidence/proxy"
)

// A reader holds what is known of one config.
type reader struct {
	*proxy.Result
	files    *proxy.Files
	launch   proxy.Launch
	options  proxy.Directive            // the global block
	snippets map[string]proxy.Directive // and named routes, by their names with the brackets
}

// Read returns what the config of a Caddy says.
func Read(ctx context.Context, view evidence.View, launch proxy.Launch) gen.Proxy {
	return proxy.Collect(func(result *proxy.Result) {
		r := &reader{Result: result, launch: launch, snippets: map[string]proxy.Directive{}}
		r.files = &proxy.Files{View: view, Result: result, Parse: r.parseFile, Included: importedFiles}
		arguments := launch.Arguments("caddy", "frankenphp")
		if site, isCommand := commandSite(arguments); isCommand {
			r.readSite(site)
			return
		}
		r.readEnvFiles(ctx, view, arguments.All("--envfile", "-envfile"))
		named := launch.Absolute(arguments.Last("--config", "-config", "-c"))
		usual := []string{"/etc/caddy/Caddyfile", "/etc/frankenphp/Caddyfile"}
		if launch.Directory != "" {
			usual = slices.Insert(usual, 0, launch.Absolute("Caddyfile"))
		}
		r.Config = cmp.Or(named, r.files.FirstPresent(ctx, usual...), "/etc/caddy/Caddyfile")
		if slices.Contains(arguments, "--resume") {
			r.Omit("the config that Caddy was given through its API", gen.GapUnsupported)
		}
		r.files.Include(ctx, r.Config, func(file proxy.File) {
			if isJSON(file.Text) {
				r.readJSON(file.Text)
			} else {
				r.readCaddyfile(r.expand(ctx, file.Directives, nil))
			}
		})
	})
}

// parseFile parses a Caddyfile. It leaves a config in JSON to readJSON.
func (r *reader) parseFile(tree *proxy.Tree, text string) {
	if !isJSON(text) {
		parse(tree, replaceVariables(text, r.launch.Variable))
	}
}

// isJSON reports whether a config is JSON. A Caddyfile may start with a brace too, but no quote follows that.
func isJSON(text string) bool {
	rest, opens := strings.CutPrefix(strings.TrimSpace(text), "{")
	return opens && strings.HasPrefix(strings.TrimSpace(rest), `"`)
}

// readEnvFiles adds the variables of some files. Those that are set already keep their values.
func (r *reader) readEnvFiles(ctx context.Context, view evidence.View, names []string) {
	files := proxy.Files{View: view, Result: r.Result}
	var entries []string
	for _, name := range names {
		files.Include(ctx, r.launch.Absolute(name), func(file proxy.File) {
			for _, line := range proxy.Lines(file.Text) {
				name, value, _ := strings.Cut(strings.TrimPrefix(line, "export "), "=")
				entries = append(entries, name+"="+strings.Join(proxy.Words(value), " "))
			}
		})
	}
	r.launch.Environment = append(entries, r.launch.Environment...)
}

// commandSite returns the site block that "caddy reverse-proxy" or "caddy file-server" stands for.
func commandSite(arguments proxy.Arguments) (site proxy.Directive, isCommand bool) {
	line := func(name string, args ...string) proxy.Directive {
		return proxy.Directive{Name: name, Args: args, File: "the command", Line: 1}
	}
	switch {
	case slices.Contains(arguments, "reverse-proxy"):
		site = line(cmp.Or(arguments.Last("--from", "-from", "-f"), "localhost"))
		pass := line("reverse_proxy", arguments.All("--to", "-to", "-t")...)
		if slices.Contains(arguments, "--change-host-header") || slices.Contains(arguments, "-c") {
			pass.Block = []proxy.Directive{line("header_up", "Host", "{upstream_hostport}")}
		}
		site.Block = []proxy.Directive{pass}
	case slices.Contains(arguments, "file-server"):
		address := arguments.Last("--domain", "-domain", "-d")
		if listen := arguments.Last("--listen", "-listen", "-l"); listen != "" {
			address += listen[max(0, strings.LastIndexByte(listen, ':')):]
		}
		site = line(cmp.Or(address, ":80"))
		site.Block = []proxy.Directive{line("root", "*", cmp.Or(arguments.Last("--root", "-root", "-r"), ".")), line("file_server")}
	}
	return site, site.Name != ""
}
