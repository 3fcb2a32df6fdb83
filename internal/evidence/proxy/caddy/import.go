package caddy

import (
	"context"
	"fmt"
	"path"
	"strings"

	"guardian/internal/evidence/proxy"
)

// importedFiles returns the pattern of an import that looks like a path. Any other may be the name of a snippet.
func importedFiles(d proxy.Directive) string {
	if d.Name != "import" || !strings.ContainsAny(d.Arg(0), "/*") || strings.Contains(d.Arg(0), "{") {
		return ""
	}
	return proxy.Absolute(path.Dir(d.File), d.Arg(0))
}

// expand appends directives to a block, with each import replaced by its snippet or files.
func (r *reader) expand(ctx context.Context, directives, block []proxy.Directive) []proxy.Directive {
	for _, d := range directives {
		switch {
		case strings.HasPrefix(d.Name, "("), strings.HasPrefix(d.Name, "&("):
			r.snippets[d.Name] = d
		case d.Name == "import":
			block = r.expandImport(ctx, d, block)
		case d.Name == "invoke":
			named := r.snippets["&("+d.Arg(len(d.Args)-1)+")"]
			r.files.Enter("the route at "+d.Source(), proxy.Count(named.Block), func() { d.Block = r.expand(ctx, named.Block, nil) })
			d.Name = "route"
			block = append(block, d)
		default:
			if d.Block != nil {
				d.Block = r.expand(ctx, d.Block, []proxy.Directive{})
			}
			block = append(block, d)
		}
	}
	return block
}

// expandImport appends the snippet or the files that an import names, with its arguments and its block filled in.
func (r *reader) expandImport(ctx context.Context, d proxy.Directive, block []proxy.Directive) []proxy.Directive {
	var pairs []string
	for i := 1; i < len(d.Args); i++ {
		pairs = append(pairs, fmt.Sprintf("{args[%d]}", i-1), d.Args[i], fmt.Sprintf("{args.%d}", i-1), d.Args[i])
		pairs = append(pairs, fmt.Sprintf("{args[%d:]}", i-1), strings.Join(d.Args[i:], " "))
	}
	if pairs != nil {
		pairs = append(pairs, "{args[:]}", strings.Join(d.Args[1:], " "))
	}
	add := func(directives []proxy.Directive) {
		if pairs != nil {
			directives = proxy.Substitute(directives, strings.NewReplacer(pairs...))
		}
		block = r.expand(ctx, fillBlock(directives, d.Block), block)
	}
	if snippet, found := r.snippets["("+d.Arg(0)+")"]; found {
		size := proxy.Count(snippet.Block) * (1 + proxy.Count(d.Block))
		r.files.Enter("the snippet at "+snippet.Source(), size, func() { add(snippet.Block) })
	} else {
		r.files.Include(ctx, proxy.Absolute(path.Dir(d.File), d.Arg(0)), func(file proxy.File) { add(file.Directives) })
	}
	return block
}

// fillBlock replaces {block} with the block that an import gives.
func fillBlock(directives, given []proxy.Directive) (filled []proxy.Directive) {
	if len(given) == 0 {
		return directives
	}
	for _, d := range directives {
		if d.Name == "{block}" {
			filled = append(filled, given...)
			continue
		}
		if len(d.Block) > 0 {
			d.Block = fillBlock(d.Block, given)
		}
		filled = append(filled, d)
	}
	return filled
}
