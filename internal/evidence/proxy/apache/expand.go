package apache

import (
	"context"
	"path"
	"slices"
	"strings"

	"guardian/gen"
	"guardian/internal/evidence/proxy"
)

// builtInModules are compiled into the usual builds, so no line loads them.
var builtInModules = []string{"core", "so", "http", "log_config", "logio", "version", "unixd", "watchdog"}

// expand appends directives to a block as Apache reads them: with includes, macros, variables and conditions resolved.
func (r *reader) expand(ctx context.Context, directives, block []proxy.Directive) []proxy.Directive {
	visit := func(file proxy.File) {
		if isModuleLoader(file.Name) {
			r.modules[moduleName(path.Base(file.Name))] = true
		}
		block = r.expand(ctx, file.Directives, block)
	}
	for _, d := range directives {
		d.Args = proxy.MapWords(d.Args, r.expandVariables)
		switch d.Name {
		case "include":
			r.files.Include(ctx, proxy.Absolute(r.serverRoot, d.Arg(0)), visit)
		case "includeoptional":
			r.files.IncludeOptional(ctx, proxy.Absolute(r.serverRoot, d.Arg(0)), visit)
		case "serverroot":
			r.serverRoot = r.launch.Absolute(d.Arg(0))
		case "define":
			r.defined[d.Arg(0)] = d.Arg(1)
		case "undefine":
			delete(r.defined, d.Arg(0))
		case "loadmodule":
			r.modules[moduleName(d.Arg(0))] = true
		case "macro":
			r.macros[strings.ToLower(d.Arg(0))] = d
		case "use":
			block = r.useMacro(ctx, d, block)
		case "ifmodule", "ifdefine", "iffile", "ifversion", "ifdirective", "ifsection":
			if r.isMet(ctx, d) {
				block = r.expand(ctx, d.Block, block)
			}
		default:
			d.Block = r.expand(ctx, d.Block, nil)
			block = append(block, d)
		}
	}
	return block
}

func (r *reader) expandVariables(word string) string {
	if !strings.Contains(word, "${") {
		return word
	}
	return proxy.Expand(word, r.variable)
}

// useMacro appends the directives of the macro that a Use line names, with its arguments filled in.
func (r *reader) useMacro(ctx context.Context, use proxy.Directive, block []proxy.Directive) []proxy.Directive {
	macro, found := r.macros[strings.ToLower(use.Arg(0))]
	if !found || len(macro.Args) != len(use.Args) || len(use.Args) == 0 {
		r.Omit("the macro at "+use.Source(), gen.GapInvalid)
		return block
	}
	// The longest name goes first, so that $port is not read as $p.
	parameters := slices.Clone(macro.Args[1:])
	slices.SortFunc(parameters, func(a, b string) int { return len(b) - len(a) })
	var pairs []string
	for _, parameter := range parameters {
		value := use.Arg(slices.Index(macro.Args, parameter))
		pairs = append(pairs, parameter, value, "${"+strings.Trim(parameter, "${}")+"}", value)
	}
	r.files.Enter("the macro at "+macro.Source(), proxy.Count(macro.Block), func() {
		block = r.expand(ctx, proxy.Substitute(macro.Block, strings.NewReplacer(pairs...)), block)
	})
	return block
}

// isMet reports whether a condition such as IfModule is true. It takes Apache to be a recent 2.4, and to have every module if
// none is loaded.
func (r *reader) isMet(ctx context.Context, condition proxy.Directive) bool {
	subject, negated := strings.CutPrefix(condition.Arg(0), "!")
	holds := true
	switch condition.Name {
	case "ifmodule":
		name := moduleName(subject)
		holds = len(r.modules) == 0 || r.modules[name] || slices.Contains(builtInModules, name)
	case "ifdefine":
		_, holds = r.defined[subject]
	case "iffile":
		holds = r.files.FirstPresent(ctx, proxy.Absolute(r.serverRoot, subject)) != ""
	case "ifversion":
		isOlder := condition.Arg(len(condition.Args)-1) < "2.4.99"
		holds = strings.HasPrefix(subject, "<") != isOlder
	}
	return holds != negated
}

// isModuleLoader reports whether a file is one of Debian's that only load the module of their name.
func isModuleLoader(name string) bool {
	return strings.HasSuffix(name, ".load") && path.Base(path.Dir(name)) == "mods-enabled"
}

// moduleName returns one name for the ways to write a module, such as mod_ssl.c, ssl_module and ssl.load.
func moduleName(written string) string {
	name, _, _ := strings.Cut(written, ".")
	name = strings.TrimSuffix(name, "_module")
	name = strings.TrimPrefix(strings.TrimPrefix(name, "mod_"), "mpm_")
	if strings.HasPrefix(name, "php") {
		return "php"
	}
	return name
}
