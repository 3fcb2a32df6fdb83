package llm

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"time"
	"unicode"

	"guardian/gen/limit"
)

// Config says which model to ask, and where.
type Config struct {
	Provider  string // one of Providers; "openai" is any server that speaks OpenAI's chat completions
	Model     string
	URL       string // the base, which for "openai" ends in /v1 or the like; empty for the provider's usual one
	Key       string
	MaxTokens int64         // of a reply, thinking included; 0 for limit.ModelReplyTokens
	Timeout   time.Duration // of one Ask, retries included; 0 for limit.ModelAskTime
}

// New checks a config and returns its client. It dials nothing.
func New(config Config) (*Client, error) {
	p, known := providerNamed(config.Provider)
	key := strings.TrimSpace(config.Key)
	switch {
	case !known:
		return nil, fmt.Errorf("unknown provider %q; use one of %s", config.Provider, strings.Join(Providers, ", "))
	case strings.TrimSpace(config.Model) == "":
		return nil, fmt.Errorf("no model is named for %s", config.Provider)
	case config.MaxTokens < 0 || config.Timeout < 0:
		return nil, errors.New("the model's token limit and timeout cannot be negative")
	case strings.ContainsFunc(key, unicode.IsControl):
		return nil, errors.New("the key holds a line break or another control character")
	}
	endpoint, err := p.endpoint(config.URL, config.Model, key != "")
	if err != nil {
		return nil, err
	}
	transport := &http.Transport{ForceAttemptHTTP2: true, IdleConnTimeout: 30 * time.Second}
	if endpoint.Scheme == "https" { // a proxy could read plain HTTP, key and all
		transport.Proxy = http.ProxyFromEnvironment
	}
	noRedirect := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	c := &Client{
		name:       config.Provider + "/" + config.Model,
		provider:   p,
		endpoint:   endpoint,
		key:        key,
		firstPause: limit.ModelRetryPause,
		timeout:    cmp.Or(config.Timeout, limit.ModelAskTime),
		http:       http.Client{Transport: transport, CheckRedirect: noRedirect},
	}
	c.accepted.Store(&parameters{model: config.Model, maxTokens: cmp.Or(config.MaxTokens, limit.ModelReplyTokens)})
	return c, nil
}

// endpoint returns the URL to post to. It never quotes the URL in an error, since it may hold credentials.
func (p provider) endpoint(base, model string, hasKey bool) (*url.URL, error) {
	u, err := url.Parse(cmp.Or(base, p.base))
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" {
		return nil, fmt.Errorf("the model's URL is not an http or https URL such as %s", p.base)
	}
	usual, _ := url.Parse(p.base)
	switch {
	case !hasKey && p.keyVariable != "" && strings.EqualFold(u.Hostname(), usual.Hostname()):
		return nil, fmt.Errorf("%s needs a key, usually from %s", usual.Hostname(), p.keyVariable)
	case (hasKey || u.User != nil) && u.Scheme == "http" && !isPrivate(u.Hostname()):
		return nil, fmt.Errorf("a key or password is not sent to %s over plain http; use https, or a loopback or private IP address",
			u.Hostname())
	}
	u.Path = p.path(strings.TrimRight(u.Path, "/"), model)
	u.RawPath = ""
	return u, nil
}

// isPrivate reports whether a host is a loopback or private address. The only name that counts is localhost, since any other
// can come to resolve elsewhere.
func isPrivate(host string) bool {
	address, err := netip.ParseAddr(host)
	return strings.EqualFold(host, "localhost") || err == nil && (address.IsLoopback() || address.IsPrivate())
}
