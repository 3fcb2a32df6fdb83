// Package remote reaches a running guardian serve with a token.
package remote

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/catalog"
	"guardian/internal/redact"
	"guardian/internal/web"
)

// A Client talks to one server with one token.
type Client struct {
	// HTTP adds the token, and follows no redirect.
	HTTP  *http.Client
	Token string
	Base  string // without a slash at the end
	Core  bool   // it asks for the core list of tools
}

// New returns a client for an address. If the address is a link with a token and no other is given, it uses that one. It sends a
// token in the clear only to loopback, unless plain says otherwise.
func New(address, token string, plain bool) (*Client, error) {
	base, err := url.Parse(address)
	if err != nil || base.Host == "" || (base.Scheme != "http" && base.Scheme != "https") {
		return nil, errors.New("it takes a URL such as http://127.0.0.1:3001")
	}
	if base.RawQuery != "" { // a link to one host's dashboard has one, and would lead to the default host
		return nil, errors.New("it takes a URL without a query; to reach one host of a fleet, give the tool the argument host")
	}
	ip, _ := netip.ParseAddr(base.Hostname())
	if base.Scheme == "http" && !plain && !ip.IsLoopback() && base.Hostname() != "localhost" {
		return nil, fmt.Errorf("%s is not loopback, so %w. Use https, or ssh -L, or give --plain-http", base.Hostname(), web.ErrInTheClear)
	}
	token = cmp.Or(strings.TrimSpace(token), strings.TrimPrefix(base.Fragment, "token="))
	if token == "" {
		return nil, errors.New("it needs a token, in GUARDIAN_TOKEN or --token-file. " +
			"On the server, `guardian token create` makes one, or with the package `sudo guardianctl token create`")
	}
	if strings.ContainsFunc(token, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return nil, errors.New("the token must be one word")
	}
	prefix := strings.TrimSuffix(strings.TrimSuffix(base.EscapedPath(), "/"), gen.MCPRoute.Path)
	c := &Client{Token: token, Base: base.Scheme + "://" + base.Host + prefix}
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.ResponseHeaderTimeout = limit.ConnectAnswerTime
	transport.IdleConnTimeout = 15 * time.Second // the server closes an idle connection after 30
	c.HTTP = &http.Client{
		Transport:     bearerTransport{transport, c},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	return c, nil
}

// bearerTransport is an HTTP transport that adds the client's token to each request.
type bearerTransport struct {
	next   http.RoundTripper
	client *Client
}

// RoundTrip sends a request with the token, and turns a refusal of the caller into an error in the server's own words.
func (b bearerTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	request.Header.Set("Authorization", "Bearer "+b.client.Token)
	if b.client.Core {
		request.Header.Set(web.ToolsetsHeader, catalog.CoreToolset)
	}
	response, err := b.next.RoundTrip(request)
	if err != nil {
		return nil, fmt.Errorf("guardian serve cannot be reached at %s: %w", b.client.Base, err)
	}
	status := response.StatusCode
	if status == http.StatusUnauthorized || status == http.StatusForbidden || status == http.StatusTooManyRequests {
		defer func() { _ = response.Body.Close() }()
		return nil, problemOf(response)
	}
	return response, nil
}

// problemOf turns an answer other than 200 into an error.
func problemOf(response *http.Response) error {
	var p gen.Problem
	err := json.UnmarshalRead(io.LimitReader(response.Body, limit.ConnectAnswerBytes), &p)
	if err != nil || p.Error == "" {
		p.Error = "the server answered " + response.Status + "; is that guardian serve?"
	} else if p.Failure != nil {
		return catalog.Failure{Detail: *p.Failure}
	}
	return &Refused{response.StatusCode, redact.Text(p.Error)}
}

// Refused is a server's answer other than 200.
type Refused struct {
	Status int
	why    string
}

func (r *Refused) Error() string { return r.why }

// Is lets a mistake in a tool's name or arguments be treated like the catalog's own.
func (r *Refused) Is(target error) bool {
	return target == catalog.ErrArguments && (r.Status == http.StatusBadRequest || strings.HasPrefix(r.why, catalog.ErrUnknownTool.Error()))
}

// callRoute calls a route, and decodes its answer. It fills in the route's one parameter, and sends input as the query or the body.
func callRoute[T any](ctx context.Context, c *Client, route gen.Route, parameter string, input any) (value T, _ http.Header, _ error) {
	address := c.Base + strings.NewReplacer("{id}", url.PathEscape(parameter), "{name}", url.PathEscape(parameter)).Replace(route.Path)
	body, given := input.([]byte)
	if !given && input != nil {
		body, _ = json.Marshal(input, jsontext.AllowInvalidUTF8(true)) // the specs' types always can be
	}
	if route.Method == http.MethodGet && body != nil {
		address += "?" + queryOf(body)
		body = nil
	}
	request, err := http.NewRequestWithContext(ctx, route.Method, address, bytes.NewReader(body))
	if err != nil {
		return value, nil, err
	}
	response, err := c.HTTP.Do(request)
	if wrapped, is := errors.AsType[*url.Error](err); is {
		return value, nil, wrapped.Err
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		return value, nil, problemOf(response)
	}
	if err := json.UnmarshalRead(io.LimitReader(response.Body, limit.ConnectAnswerBytes), &value); err != nil {
		return value, nil, fmt.Errorf("the answer of %s is not that of guardian serve: %w", c.Base, err)
	}
	return value, response.Header, nil
}

// queryOf turns a JSON object into a URL's query.
func queryOf(object []byte) string {
	var fields map[string]jsontext.Value
	_ = json.Unmarshal(object, &fields) // it has just been encoded
	query := url.Values{}
	for name, value := range fields {
		if text, err := jsontext.AppendUnquote(nil, value); err == nil {
			value = text
		}
		query.Set(name, string(value))
	}
	return query.Encode()
}

// Get returns the answer of a route. The parameter is that of its path, if it has one.
func Get[T any](ctx context.Context, c *Client, route gen.Route, parameter string, input any) (T, error) {
	value, _, err := callRoute[T](ctx, c, route, parameter, input)
	return value, err
}

// Call runs a tool. The status is empty unless it is one that changes something.
func (c *Client) Call(ctx context.Context, tool string, arguments []byte) (jsontext.Value, gen.ActionStatus, error) {
	result, header, err := callRoute[jsontext.Value](ctx, c, gen.CallRoute, tool, arguments)
	return result, gen.ActionStatus(header.Get(web.ActionHeader)), err
}
