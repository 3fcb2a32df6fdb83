package otlp

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"log/slog"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

const (
	overProtobuf = "http/protobuf"
	overJSON     = "http/json"
	overGRPC     = "grpc"
)

func (e environment) enabled() bool {
	if e.option("ENDPOINT").value == "" || e.get("OTEL_SDK_DISABLED").isTrue() {
		return false
	}
	exporters, elsewhere := e.get("OTEL_TRACES_EXPORTER"), ""
	for name := range strings.SplitSeq(strings.ToLower(exporters.value), ",") {
		switch name = strings.TrimSpace(name); name {
		case "otlp":
			return true
		case "none":
			return false
		case "zipkin", "jaeger", "console", "logging", "otlp/stdout":
			elsewhere = name
		}
	}
	if elsewhere != "" {
		slog.Warn("no traces are exported, since OTEL_TRACES_EXPORTER does not list otlp", "unsupported", elsewhere)
		return false
	}
	exporters.ignore("otlp or none")
	return true
}

// ratio gives the share of traces to keep. A span brings no decision of its parent's, so a parent-based sampler is its root's.
func (e environment) ratio() float64 {
	sampler := e.get("OTEL_TRACES_SAMPLER").oneOf(
		"parentbased_always_on", "parentbased_always_off", "parentbased_traceidratio", "always_on", "always_off", "traceidratio")
	switch strings.TrimPrefix(sampler, "parentbased_") {
	case "always_off":
		return 0
	case "traceidratio":
		argument := e.get("OTEL_TRACES_SAMPLER_ARG")
		if ratio, err := strconv.ParseFloat(argument.value, 64); err == nil && ratio >= 0 && ratio <= 1 {
			return ratio
		}
		argument.ignore("a number from 0 to 1")
	}
	return 1
}

func (e environment) resource(version string) []Attribute {
	values := map[string]string{"service.name": "guardian", "service.version": version}
	given, err := e.get("OTEL_RESOURCE_ATTRIBUTES").pairs()
	if err != nil {
		slog.Warn("a tracing variable is ignored", "error", err)
	}
	for _, p := range given {
		values[p.key] = p.value
	}
	values["service.name"] = cmp.Or(e.get("OTEL_SERVICE_NAME").value, values["service.name"], "guardian")
	var all []Attribute
	for _, key := range slices.Sorted(maps.Keys(values)) {
		all = append(all, Attribute{key, values[key]})
	}
	return cleaned(all)
}

// endpoint gives the URL to post to. An error does not quote it, since it may hold a password.
func (e environment) endpoint(protocol string) (*url.URL, error) {
	v := e.option("ENDPOINT")
	text, expected := v.value, "an http or https URL"
	if protocol == overGRPC {
		expected += ", or host:port"
		if target := strings.TrimPrefix(text, "dns:///"); !strings.Contains(target, "/") {
			if text = "https://" + target; e.option("INSECURE").isTrue() {
				text = "http://" + target
			}
		}
	}
	address, err := url.Parse(text)
	switch {
	case err != nil, address.Scheme != "http" && address.Scheme != "https", address.Hostname() == "":
		return nil, fmt.Errorf("%s is not %s", v.name, expected)
	case protocol == overGRPC:
		return &url.URL{Scheme: address.Scheme, User: address.User, Host: address.Host, Path: grpcMethod}, nil
	case v.name == "OTEL_EXPORTER_OTLP_ENDPOINT":
		address.RawPath = strings.TrimSuffix(address.EscapedPath(), "/") + "/v1/traces"
		address.Path, _ = url.PathUnescape(address.RawPath) // EscapedPath is well formed
	}
	return address, nil
}

// header refuses at the start what net/http would refuse at each export.
func (e environment) header() (http.Header, error) {
	v := e.option("HEADERS")
	given, err := v.pairs()
	if err != nil {
		return nil, err
	}
	notInName := func(r rune) bool { return r <= ' ' || r > '~' || strings.ContainsRune(`"(),/:;<=>?@[\]{}`, r) }
	notInValue := func(r rune) bool { return r < ' ' && r != '\t' || r == 0x7f }
	header := http.Header{}
	for i, p := range given {
		if strings.ContainsFunc(p.key, notInName) || strings.ContainsFunc(p.value, notInValue) {
			return nil, fmt.Errorf("%s: entry %d has a character that an HTTP header cannot hold", v.name, i+1)
		}
		header.Set(p.key, p.value)
	}
	return header, nil
}

func (e environment) tls() (*tls.Config, error) {
	config := &tls.Config{MinVersion: tls.VersionTLS12}
	if authority := e.option("CERTIFICATE"); authority.value != "" {
		text, err := authority.file()
		if err != nil {
			return nil, err
		}
		if config.RootCAs = x509.NewCertPool(); !config.RootCAs.AppendCertsFromPEM(text) {
			return nil, fmt.Errorf("%s names a file that holds no PEM certificate", authority.name)
		}
	}
	certificate, key := e.option("CLIENT_CERTIFICATE"), e.option("CLIENT_KEY")
	if certificate.value == "" && key.value == "" {
		return config, nil
	}
	if certificate.value == "" || key.value == "" {
		return nil, fmt.Errorf("%s and %s must be set together", certificate.name, key.name)
	}
	certificateText, err := certificate.file()
	if err != nil {
		return nil, err
	}
	keyText, err := key.file()
	if err != nil {
		return nil, err
	}
	identity, err := tls.X509KeyPair(certificateText, keyText)
	if err != nil {
		return nil, fmt.Errorf("%s and %s do not name a PEM certificate and its key: %w", certificate.name, key.name, err)
	}
	config.Certificates = []tls.Certificate{identity}
	return config, nil
}
