// Package apache reads the sites of Apache httpd from its config.
package apache

import (
	"cmp"
	"context"
	"path"
	"strings"

	"guardian/gen"
	"guardian/internal/evidence"
	"guardian/internal/evidence/proxy"
)

// A reader holds what is known of one config.
type reader struct {
	*proxy.Result
	files      *proxy.Files
	launch     proxy.Launch
	serverRoot string
	defined    map[string]string // by Define or -D
	exported   map[string]string // by Debian's envvars
	modules    map[string]bool   // those that are loaded, by moduleName
	macros     map[string]proxy.Directive
}

// Read returns what the config of an Apache httpd says.
func Read(ctx context.Context, view evidence.View, launch proxy.Launch) gen.Proxy {
	return proxy.Collect(func(result *proxy.Result) {
		r := &reader{
			Result:   result,
			files:    &proxy.Files{View: view, Result: result, Parse: parse, Skip: isModuleLoader, InDirectory: "*"},
			launch:   launch,
			defined:  map[string]string{},
			exported: map[string]string{},
			modules:  map[string]bool{},
			macros:   map[string]proxy.Directive{},
		}
		arguments := launch.Arguments("apache", "httpd")
		r.locate(ctx, arguments)
		r.readEnvvars(ctx)
		for _, name := range arguments.All("-D") {
			r.defined[name] = ""
		}
		main := r.expand(ctx, flagDirectives(arguments, "-C"), nil)
		r.files.Include(ctx, r.Config, func(file proxy.File) { main = r.expand(ctx, file.Directives, main) })
		main = r.expand(ctx, flagDirectives(arguments, "-c"), main)
		r.readSites(proxy.Directive{Block: main, File: r.Config, Line: 1})
	})
}

// locate finds the main file, and the ServerRoot that holds until the config sets one.
func (r *reader) locate(ctx context.Context, arguments proxy.Arguments) {
	usual := []string{
		"/etc/apache2/apache2.conf",
		"/etc/httpd/conf/httpd.conf",
		"/usr/local/apache2/conf/httpd.conf",
		"/etc/apache2/httpd.conf",
		"/opt/bitnami/apache/conf/httpd.conf",
	}
	r.serverRoot = r.launch.Absolute(arguments.Last("-d"))
	if r.serverRoot != "" {
		usual = append([]string{path.Join(r.serverRoot, "apache2.conf"), path.Join(r.serverRoot, "conf/httpd.conf")}, usual...)
	}
	r.Config = r.files.FindConfig(ctx, "", usual...)
	usualRoot := strings.TrimSuffix(path.Dir(r.Config), "/conf")
	if named := arguments.Last("-f"); named != "" {
		r.Config = proxy.Absolute(cmp.Or(r.serverRoot, usualRoot), named)
	}
	r.serverRoot = cmp.Or(r.serverRoot, usualRoot)
}

// readEnvvars reads the variables that Debian's apachectl exports. The file is a shell script, of which only assignments count.
func (r *reader) readEnvvars(ctx context.Context) {
	r.exported["SUFFIX"] = strings.TrimPrefix(path.Base(r.serverRoot), "apache2")
	r.files.IncludeOptional(ctx, path.Join(r.serverRoot, "envvars"), func(file proxy.File) {
		for _, line := range proxy.Lines(file.Text) {
			line = strings.TrimPrefix(line, "export ")
			if rest, isDefault := strings.CutPrefix(line, ": ${"); isDefault {
				line = strings.Replace(strings.TrimSuffix(rest, "}"), ":=", "=", 1)
			}
			name, value, isAssignment := strings.Cut(line, "=")
			if values := proxy.Words(value); isAssignment && values != nil && name != "SUFFIX" {
				r.exported[name] = proxy.Expand(values[0], r.variable)
			}
		}
	})
}

// variable looks up a name among those that are defined, then in the environment, and then in Debian's envvars.
func (r *reader) variable(name string) (value string, found bool) {
	if value, found = r.defined[name]; found {
		return value, true
	}
	if value, found = r.launch.Variable(name); found {
		return value, true
	}
	value, found = r.exported[name]
	return value, found
}

// flagDirectives parses the directives that -C or -c gives.
func flagDirectives(arguments proxy.Arguments, flag string) []proxy.Directive {
	tree := proxy.Tree{File: flag}
	parse(&tree, strings.Join(arguments.All(flag), "\n"))
	return tree.Finish()
}
