package web

import (
	"bytes"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"guardian/gen"
	"guardian/internal/document"
)

// Every parameter of a request is honoured or refused. One that was passed over could send an action to the wrong host.

const hostParameter = "host"

// checkQuery refuses a query that cannot be read, a parameter that is not known, and one that has two values.
// It quotes no value, since one may be a token.
func checkQuery(r *http.Request, known []string) error {
	query, err := url.ParseQuery(r.URL.RawQuery)
	if err != nil {
		return refuse(http.StatusBadRequest, "the query cannot be read: join its parameters with &, and escape any %% or ; in them")
	}
	for _, name := range slices.Sorted(maps.Keys(query)) {
		if !slices.Contains(known, name) && !isCacheBuster(name) {
			return refuse(http.StatusBadRequest, "unknown query parameter %.64q; %s", name, describeParameters(r.Method, known))
		}
		if len(slices.Compact(query[name])) > 1 {
			return refuse(http.StatusBadRequest, "the query gives %s more than one value", name)
		}
	}
	return nil
}

// isCacheBuster reports whether a parameter is one that browsers' libraries and uptime monitors add to get a fresh answer. Every
// answer is fresh, so it is ignored.
func isCacheBuster(name string) bool {
	return name == "_" || strings.Contains(strings.ToLower(name), "cachebust")
}

func describeParameters(method string, known []string) string {
	taken := "this route takes none"
	if len(known) > 0 {
		taken = "this route takes only " + strings.Join(known, ", ")
	}
	if method != http.MethodGet && method != http.MethodHead {
		taken += ". Arguments go in the body, as JSON"
	}
	return taken
}

// arguments are the members of a JSON object.
type arguments map[string]jsontext.Value

// parseArguments reads a JSON object. An empty body, or null, counts as an empty object.
func parseArguments(body []byte) (arguments, error) {
	all := arguments{}
	if text := string(bytes.TrimSpace(body)); text == "" || text == "null" {
		return all, nil
	}
	doc, err := document.ParseJSON(body)
	if err != nil || doc.JSON.Kind() != jsontext.KindBeginObject || json.Unmarshal(doc.JSON, &all) != nil {
		return nil, refuse(http.StatusBadRequest, "the body must be a JSON object")
	}
	return all, nil
}

// add sets an argument that the URL gives. It refuses a body that gives it another value.
func (a arguments) add(name, value string) error {
	if given, inBody := a[name]; inBody {
		var same string
		if json.Unmarshal(given, &same) != nil || same != value {
			return disagreement(name)
		}
	}
	a[name] = encode(value)
	return nil
}

// withHost adds the query's host, if it has one, to the arguments of a tool.
func (s *Server) withHost(r *http.Request, body []byte) ([]byte, error) {
	query := r.URL.Query()
	if !query.Has(hostParameter) {
		return body, nil
	}
	name := query.Get(hostParameter)
	if name == "" { // most likely a variable that was not set, which must not lead to the default host
		return nil, refuse(http.StatusBadRequest, "the query's host is empty; name one, or leave it out")
	}
	if _, err := s.hostNamed(name); err != nil {
		return nil, err
	}
	all, err := parseArguments(body)
	if err != nil {
		return nil, err
	}
	if err := all.add(hostParameter, name); err != nil {
		return nil, err
	}
	if len(s.Hosts) == 1 { // tools take the argument only where there is a choice
		delete(all, hostParameter)
	}
	return encode(all), nil
}

// chosenHost returns the host that the query or the body names, or the first.
func (s *Server) chosenHost(route *gen.Route, r *http.Request) (*WatchedHost, error) {
	choice, err := input[gen.HostChoice](s, route, r)
	if err != nil {
		return nil, err
	}
	if choice.Host == nil {
		return s.host(r)
	}
	if query := r.URL.Query(); query.Has(hostParameter) && query.Get(hostParameter) != *choice.Host {
		return nil, disagreement(hostParameter)
	}
	return s.hostNamed(*choice.Host)
}

func disagreement(name string) error {
	return refuse(http.StatusBadRequest, "the URL and the body disagree about %s", name)
}
