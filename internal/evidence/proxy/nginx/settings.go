package nginx

import (
	"maps"
	"slices"
	"strings"

	"guardian/internal/evidence/proxy"
)

// settings are what a block passes on to the blocks inside it.
type settings struct {
	root         string
	accessLog    string
	errorLog     string
	certificates []string
	keys         []string
	indexes      []string
	errorPages   []proxy.Directive
	variables    map[string]string // by set
	hostHeader   string            // "" if the config leaves it as $proxy_host
	upgrades     bool              // it passes the Upgrade header on
	ssl          bool              // by the old "ssl on"

	asksForPassword    bool
	asksAnotherServer  bool
	asksForCertificate bool
	deniesAll          bool
}

// inherit returns the settings inside a block. A directive that may be repeated replaces all those of the outer block.
func (r *reader) inherit(s settings, block []proxy.Directive) settings {
	var seen []string
	for _, d := range block {
		name := d.Name
		if name == "allow" {
			name = "deny"
		}
		if slices.Contains(repeatable, name) && !slices.Contains(seen, name) {
			seen = append(seen, name)
			s.forget(name)
		}
		r.apply(&s, d)
	}
	return s
}

// repeatable are the directives that a block may have several of. allow counts as deny.
var repeatable = []string{
	"access_log", "error_log", "ssl_certificate", "ssl_certificate_key", "index", "error_page", "set", "proxy_set_header", "deny",
}

// forget drops what an outer block gave for a directive. Variables are kept, in a copy.
func (s *settings) forget(name string) {
	switch name {
	case "access_log":
		s.accessLog = ""
	case "error_log":
		s.errorLog = ""
	case "ssl_certificate":
		s.certificates = nil
	case "ssl_certificate_key":
		s.keys = nil
	case "index":
		s.indexes = nil
	case "error_page":
		s.errorPages = nil
	case "set":
		outer := s.variables
		s.variables = map[string]string{}
		maps.Copy(s.variables, outer)
	case "proxy_set_header":
		s.hostHeader = ""
		s.upgrades = false
	case "deny":
		s.deniesAll = false
	}
}

// apply changes the settings as one directive does.
func (r *reader) apply(s *settings, d proxy.Directive) {
	value := d.Arg(0)
	switch d.Name {
	case "root", "alias":
		s.root = proxy.FixedPath(r.prefix, value)
	case "access_log":
		if s.accessLog == "" {
			s.accessLog = proxy.LogFile(r.prefix, value)
		}
	case "error_log":
		file := proxy.LogFile(r.prefix, value)
		r.AddErrorLog(file)
		if s.errorLog == "" {
			s.errorLog = file
		}
	case "ssl_certificate":
		s.certificates = append(s.certificates, r.certificateFile(value))
	case "ssl_certificate_key":
		s.keys = append(s.keys, r.certificateFile(value))
	case "index":
		s.indexes = append(s.indexes, d.Args...)
	case "error_page":
		s.errorPages = append(s.errorPages, d)
	case "set":
		s.variables[strings.TrimPrefix(value, "$")] = proxy.Expand(d.Arg(1), s.variable)
	case "proxy_set_header":
		if strings.EqualFold(value, "Host") {
			s.hostHeader = d.Arg(1)
		}
		s.upgrades = s.upgrades || strings.EqualFold(value, "Upgrade") && d.Arg(1) != ""
	case "ssl":
		s.ssl = value == "on"
	case "auth_basic":
		s.asksForPassword = value != "off"
	case "auth_request":
		s.asksAnotherServer = value != "off"
	case "ssl_verify_client":
		s.asksForCertificate = value == "on"
	case "deny":
		s.deniesAll = s.deniesAll || value == "all"
	}
}

// certificateFile returns the path of a certificate or key, or "" for one that is not in a file.
func (r *reader) certificateFile(value string) string {
	if strings.HasPrefix(value, "data:") || strings.HasPrefix(value, "engine:") || strings.HasPrefix(value, "store:") {
		return ""
	}
	return proxy.FixedPath(r.configDir, value)
}

func (s *settings) variable(name string) (string, bool) {
	value, found := s.variables[name]
	return value, found
}

// restricted reports whether visitors need a login, a client certificate or a certain address.
func (s *settings) restricted() bool {
	return s.asksForPassword || s.asksAnotherServer || s.asksForCertificate || s.deniesAll
}

// dropsHost reports whether a backend gets another Host than the visitor of a site with these names sent.
func (s *settings) dropsHost(names []string) bool {
	host := proxy.Expand(s.hostHeader, s.variable)
	if strings.Contains(host, "$") {
		return strings.Contains(host, "proxy_host")
	}
	return !slices.Contains(names, strings.ToLower(host))
}
