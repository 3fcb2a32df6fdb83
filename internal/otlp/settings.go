package otlp

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/sdk/resource"
	"golang.org/x/net/http/httpguts"
)

const (
	protocolProtobuf = "http/protobuf"
	protocolJSON     = "http/json"
	protocolGRPC     = "grpc"
)

// A destination is a collector, and how to talk to it.
type destination struct {
	protocol string
	url      *url.URL
	headers  map[string]string // by canonical name
	tls      *tls.Config       // nil for a plain connection
	gzip     bool
}

func (e environment) destination(version string) (to destination, err error) {
	to.protocol = e.option("PROTOCOL").oneOf(protocolProtobuf, protocolJSON, protocolGRPC)
	to.gzip = e.option("COMPRESSION").oneOf("none", "gzip") == "gzip"
	if to.url, err = e.endpoint(to.protocol); err != nil {
		return to, err
	}
	if to.headers, err = e.headers(); err != nil {
		return to, err
	}
	to.headers["User-Agent"] = cmp.Or(to.headers["User-Agent"], "guardian/"+version)
	if user := to.url.User; user != nil && to.headers["Authorization"] == "" { // the SDK drops a URL's user and password
		password, _ := user.Password()
		to.headers["Authorization"] = "Basic " + base64.StdEncoding.EncodeToString([]byte(user.Username()+":"+password))
	}
	if to.url.Scheme == "https" {
		to.tls, err = e.tls()
	}
	return to, err
}

// enabled reports whether an endpoint is set and no variable turns the export off.
func (e environment) enabled() bool {
	if e.option("ENDPOINT").value == "" || e.get("OTEL_SDK_DISABLED").isTrue() {
		return false
	}
	exporters := e.get("OTEL_TRACES_EXPORTER")
	unsupported := ""
	for name := range strings.SplitSeq(strings.ToLower(exporters.value), ",") {
		switch name = strings.TrimSpace(name); name {
		case "otlp":
			return true
		case "none":
			return false
		case "zipkin", "jaeger", "console", "logging", "otlp/stdout":
			unsupported = name
		}
	}
	if unsupported != "" {
		slog.Warn("no traces are exported, since OTEL_TRACES_EXPORTER does not list otlp", "unsupported", unsupported)
		return false
	}
	exporters.ignore("otlp or none")
	return true
}

// sampleRatio returns the share of traces to keep. A span brings no decision from its parent, so "parentbased_" changes nothing.
func (e environment) sampleRatio() float64 {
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

// resource returns the attributes that describe this process in every batch.
func (e environment) resource(version string) *resource.Resource {
	values := map[string]string{"service.name": "guardian", "service.version": version}
	given, err := e.get("OTEL_RESOURCE_ATTRIBUTES").pairs()
	if err != nil {
		slog.Warn("a tracing variable is ignored", "error", err)
	}
	for _, p := range given {
		values[p.key] = p.value
	}
	values["service.name"] = cmp.Or(e.get("OTEL_SERVICE_NAME").value, values["service.name"], "guardian")
	var all []attribute.KeyValue
	for key, value := range values {
		all = append(all, Attribute{key, value}.toSDK())
	}
	return resource.NewSchemaless(all...)
}

// endpoint returns the collector's URL. An error does not quote it, since it may hold a password.
func (e environment) endpoint(protocol string) (*url.URL, error) {
	v := e.option("ENDPOINT")
	text := v.value
	expected := "an http or https URL"
	if protocol == protocolGRPC {
		expected += ", or host:port"
		if target := strings.TrimPrefix(text, "dns:///"); !strings.Contains(target, "/") {
			text = "https://" + target
			if e.option("INSECURE").isTrue() {
				text = "http://" + target
			}
		}
	}
	address, err := url.Parse(text)
	switch {
	case err != nil, address.Scheme != "http" && address.Scheme != "https", address.Hostname() == "":
		return nil, fmt.Errorf("%s is not %s", v.name, expected)
	case v.name == "OTEL_EXPORTER_OTLP_ENDPOINT":
		address.RawPath = strings.TrimSuffix(address.EscapedPath(), "/") + "/v1/traces"
		address.Path, _ = url.PathUnescape(address.RawPath) // EscapedPath is well formed
	}
	return address, nil
}

// headers returns the headers to send. It refuses at the start what would be refused at each export.
func (e environment) headers() (map[string]string, error) {
	v := e.option("HEADERS")
	given, err := v.pairs()
	if err != nil {
		return nil, err
	}
	headers := map[string]string{}
	for i, p := range given {
		if !httpguts.ValidHeaderFieldName(p.key) || !httpguts.ValidHeaderFieldValue(p.value) {
			return nil, fmt.Errorf("%s: entry %d has a character that an HTTP header cannot hold", v.name, i+1)
		}
		headers[http.CanonicalHeaderKey(p.key)] = p.value
	}
	return headers, nil
}

// tls reads the authority that the collector is checked against, and the certificate that Guardian shows it.
func (e environment) tls() (*tls.Config, error) {
	config := &tls.Config{MinVersion: tls.VersionTLS12}
	if authority := e.option("CERTIFICATE"); authority.value != "" {
		text, err := authority.file()
		if err != nil {
			return nil, err
		}
		config.RootCAs = x509.NewCertPool()
		if !config.RootCAs.AppendCertsFromPEM(text) {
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
