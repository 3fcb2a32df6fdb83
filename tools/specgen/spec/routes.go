package spec

import (
	"cmp"
	"slices"
	"strings"
)

func (c *Catalog) addRoutes(s *Shared, at place) {
	for _, r := range s.Routes {
		r.Value.at = at.in("routes", r.Name)
		if c.claim("route", r.Name, r.Value.at) && c.claim("route", r.Value.Route, r.Value.at) {
			c.Routes = append(c.Routes, r)
		}
	}
	for _, w := range s.Webhooks {
		if c.claim("webhook", w.Name, at.in("webhooks", w.Name)) {
			c.Webhooks = append(c.Webhooks, w)
			c.sends = append(c.sends, use{w.Value, at.in("webhooks", w.Name)})
		}
	}
}

// A use is a place that names a type.
type use struct {
	name string
	at   place
}

func (c *Catalog) resolveRoutes() {
	for _, entry := range c.Routes {
		r := entry.Value
		if r.Role != "" {
			c.known("role", r.Role, c.named("Role", r.at).Values.Names(), r.at.in("role"))
		}
		if r.Input != "" {
			r.In = c.named(r.Input, r.at.in("input"))
		}
		for _, event := range r.Events {
			c.sends = append(c.sends, use{event.Value, r.at.in("events", event.Name)})
		}
		switch i := slices.IndexFunc(c.Tools, func(t *Tool) bool { return t.Name == r.Tool }); {
		case i >= 0:
			r.takeFrom(c.Tools[i])
		case r.Tool != "":
			c.failf(r.at.in("tool"), "there is no such tool")
		case r.Result != "":
			c.sends = append(c.sends, use{r.Result, r.at.in("result")})
			r.Out = c.named(r.Result, r.at.in("result"))
		case r.Media == "" && !r.AnyTool:
			c.failf(r.at, "needs a result, a media type or a tool")
		}
		if r.Doc == "" {
			c.failf(r.at, "needs a doc")
		}
	}
	for _, u := range c.sends {
		if _, listed := c.Payloads.Get(u.name); !listed {
			c.Payloads.add(u.name, c.named(u.name, u.at))
		}
	}
}

// takeFrom gives a route the doc, input and result of the tool that it calls. An argument in its path is no part of its input.
func (r *Route) takeFrom(t *Tool) {
	r.Doc = cmp.Or(r.Doc, t.Description)
	r.In, r.Out = new(*t.Arguments), t.Result
	inPath := func(f Entry[*Shape]) bool { return strings.Contains(r.Route, "{"+f.Name+"}") }
	r.In.Fields = slices.DeleteFunc(slices.Clone(r.In.Fields), inPath)
	if t.Text != "" {
		r.Out, _ = t.Output.Get(t.Text)
	}
}

// Method returns the route's method, such as GET.
func (r *Route) Method() string { return strings.Fields(r.Route)[0] }

// Path returns the route's path.
func (r *Route) Path() string { return strings.Fields(r.Route)[1] }
