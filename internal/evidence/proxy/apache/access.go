package apache

import (
	"slices"
	"strings"

	"guardian/gen"
	"guardian/internal/evidence/proxy"
)

// restricted reports whether a route asks for a login, a client certificate or certain addresses.
// Directories count for files, Proxy sections for backends, and then locations for both. The last that says anything decides.
func (t *router) restricted(route gen.SiteRoute) (restricted bool) {
	if strings.EqualFold(t.server.Find("sslverifyclient").Arg(0), "require") {
		return true
	}
	var directories, locations []proxy.Directive
	for _, d := range t.server.Block {
		switch {
		case d.Name == "directory" && route.Root != "" && t.holdsRoot(d):
			directories = append(directories, d)
		case d.Name == "proxy" && route.Root == "" && route.Backends != nil && d.Arg(0) == "*":
			directories = append(directories, d)
		case d.Name == "location" && strings.HasPrefix(route.Path, d.Arg(0)):
			locations = append(locations, d)
		}
	}
	slices.SortStableFunc(directories, func(a, b proxy.Directive) int { return len(directoryOf(a)) - len(directoryOf(b)) })
	for _, section := range slices.Concat(directories, locations) {
		if decides, restricts := requirement(section); decides {
			restricted = restricts
		}
	}
	return restricted
}

// holdsRoot reports whether a Directory section is for the document root or a directory above it.
func (t *router) holdsRoot(directory proxy.Directive) bool {
	return t.root != "" && strings.HasPrefix(t.root+"/", directoryOf(directory))
}

// directoryOf returns the path of a Directory section, with one slash at its end.
func directoryOf(section proxy.Directive) string {
	return strings.TrimSuffix(section.Arg(0), "/") + "/"
}

// requirement reads the Require lines of a section, and reports whether it has any and whether they keep some visitors out. "Require
// all denied" on a Directory is no restriction: it is how a document root that nobody granted access to looks.
func requirement(section proxy.Directive) (decides, restricts bool) {
	isOpen := false
	for _, d := range section.Block {
		switch written := strings.ToLower(d.Arg(0) + " " + d.Arg(1)); {
		case d.Name == "requireall", d.Name == "requireany":
			innerDecides, innerRestricts := requirement(d)
			decides = decides || innerDecides
			restricts = restricts || innerRestricts
		case d.Name != "require", strings.HasPrefix(written, "not "):
		case written == "all granted":
			decides = true
			isOpen = section.Name != "requireall"
		default:
			decides = true
			restricts = restricts || written != "all denied" || section.Name != "directory"
		}
	}
	return decides, restricts && !isOpen
}
