// Package nginx reads the sites of nginx and OpenResty from their config.
package nginx

import (
	"cmp"
	"context"
	"path"
	"regexp"
	"strings"

	"guardian/gen"
	"guardian/internal/evidence"
	"guardian/internal/evidence/proxy"
)

// A reader holds what is known of one config.
type reader struct {
	*proxy.Result
	files     *proxy.Files
	configDir string // includes and certificates are relative to it
	prefix    string // roots, logs and sockets are relative to it

	// These are of the http or stream block that is being read.
	upstreams  map[string]proxy.Directive
	maps       map[string]proxy.Directive // by the variable that they set
	logFormats map[string]string          // by name

	patterns map[string]*regexp.Regexp // of locations; nil for one that Go cannot compile
}

// Read returns what the config of an nginx says.
func Read(ctx context.Context, view evidence.View, launch proxy.Launch) gen.Proxy {
	return proxy.Collect(func(result *proxy.Result) {
		r := &reader{Result: result, patterns: map[string]*regexp.Regexp{}}
		r.files = &proxy.Files{View: view, Result: result, Parse: parse, Included: r.included, Skip: isMimeTypes}
		arguments := launch.Arguments("nginx", "openresty")
		r.locate(ctx, launch, arguments)
		main := proxy.Directive{Block: r.expand(ctx, globalDirectives(arguments), nil)}
		r.files.Include(ctx, r.Config, func(file proxy.File) { main.Block = r.expand(ctx, file.Directives, main.Block) })
		r.User = main.Find("user").Arg(0)

		top := r.inherit(settings{}, main.Block)
		if !main.Has("error_log") {
			top.errorLog = r.defaultErrorLog(ctx, arguments)
			r.AddErrorLog(top.errorLog)
		}
		for _, d := range main.Block {
			if d.Name == "http" || d.Name == "stream" {
				r.readServers(d, top)
			}
		}
	})
}

// locate finds the main file and the prefix. The prefix is compiled into nginx, so without -p it is inferred from the layout.
func (r *reader) locate(ctx context.Context, launch proxy.Launch, arguments proxy.Arguments) {
	r.prefix = launch.Absolute(arguments.Last("-p"))
	usual := []string{
		"/etc/nginx/nginx.conf",
		"/usr/local/nginx/conf/nginx.conf",
		"/usr/local/openresty/nginx/conf/nginx.conf",
		"/etc/openresty/nginx.conf",
		"/usr/local/etc/nginx/nginx.conf",
		"/opt/bitnami/nginx/conf/nginx.conf",
	}
	if strings.Contains(strings.Join(launch.Command, " "), "openresty") {
		usual = append([]string{"/usr/local/openresty/nginx/conf/nginx.conf"}, usual...)
	}
	if r.prefix != "" {
		usual = append([]string{path.Join(r.prefix, "conf/nginx.conf")}, usual...)
	}
	builtInPrefix := "/usr/share/nginx"
	if _, isOfficialImage := launch.Variable("NGINX_VERSION"); isOfficialImage {
		builtInPrefix = "/etc/nginx"
	}
	r.Config = r.files.FindConfig(ctx, proxy.Absolute(cmp.Or(r.prefix, builtInPrefix), arguments.Last("-c")), usual...)
	r.configDir = path.Dir(r.Config)
	if path.Base(r.configDir) == "conf" {
		builtInPrefix = path.Dir(r.configDir)
	}
	r.prefix = cmp.Or(r.prefix, builtInPrefix)
}

// defaultErrorLog returns the error log of a config that names none: that of -e, or else the first usual one that exists.
func (r *reader) defaultErrorLog(ctx context.Context, arguments proxy.Arguments) string {
	if named := arguments.Last("-e"); named != "" {
		return proxy.LogFile(r.prefix, named)
	}
	return r.files.FirstPresent(ctx, path.Join(r.prefix, "logs/error.log"), "/var/log/nginx/error.log")
}

// globalDirectives parses the value of -g. In a process's title it has lost its quotes, and runs up to the next flag.
func globalDirectives(arguments proxy.Arguments) []proxy.Directive {
	_, text, _ := strings.Cut(" "+strings.Join(arguments, " "), " -g ")
	text, _, _ = strings.Cut(text, " -")
	tree := proxy.Tree{File: "-g"}
	parse(&tree, text)
	return tree.Finish()
}

func isMimeTypes(name string) bool {
	return path.Base(name) == "mime.types"
}

// included returns the absolute pattern of an include, or "" for any other directive.
func (r *reader) included(d proxy.Directive) string {
	if d.Name != "include" {
		return ""
	}
	return proxy.Absolute(r.configDir, d.Arg(0))
}

// expand appends directives to a block, with each include replaced by what it includes.
func (r *reader) expand(ctx context.Context, directives, block []proxy.Directive) []proxy.Directive {
	for _, d := range directives {
		if pattern := r.included(d); pattern != "" {
			r.files.Include(ctx, pattern, func(file proxy.File) { block = r.expand(ctx, file.Directives, block) })
			continue
		}
		if d.Block != nil {
			d.Block = r.expand(ctx, d.Block, make([]proxy.Directive, 0, len(d.Block)))
		}
		block = append(block, d)
	}
	return block
}
