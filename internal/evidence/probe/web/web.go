// Package web asks a site for a page, as a visitor without cookies would.
package web

import (
	"cmp"
	"context"
	"net/url"
	"slices"
	"strings"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/evidence/probe"
)

// A Request is a page to ask for.
type Request struct {
	// URL returns the path, the Host header and the name in the TLS handshake. A login in it is not sent.
	URL *url.URL
	// Find returns the way to reach a URL, or nil for a URL that belongs to none of this host's own sites.
	Find func(*url.URL) probe.Dial
}

// A visit is a request that was answered with a redirect.
type visit struct {
	key       string // from requestKey
	setCookie bool
}

// Get asks for a page and follows the redirects that Find has a Dial for. It verifies no certificate.
func Get(ctx context.Context, request Request) gen.Reply {
	at := request.URL
	dial := request.Find(at)
	if dial == nil {
		return probe.Untried(gen.GapNotConfigured)
	}
	var reply gen.Reply
	var visits []visit
	for {
		got := fetch(ctx, dial, at)
		got.reply.Urls = slices.Concat(reply.Urls, []string{withoutQuery(at)})
		got.reply.Certificate = cmp.Or(reply.Certificate, got.reply.Certificate)
		got.reply.Status = cmp.Or(got.reply.Status, reply.Status)
		reply = got.reply
		if got.redirect == nil {
			return reply
		}

		visits = append(visits, visit{key: requestKey(at), setCookie: got.setCookie})
		at = got.redirect
		dial = nil
		if at.Scheme == "http" || at.Scheme == "https" {
			dial = request.Find(at)
		}
		loop := repeatedVisits(at, visits)
		if dial != nil && loop == nil {
			continue
		}
		reply.Urls = slices.Concat(reply.Urls, []string{withoutQuery(at)})
		// A loop that sets a cookie is a check for cookies, which a browser would pass.
		if dial != nil && !slices.ContainsFunc(loop, func(v visit) bool { return v.setCookie }) {
			reply.Outcome = gen.ReplyOutcomeLoop
		}
		return reply
	}
}

// repeatedVisits returns the visits that a redirect would repeat, or all of them if there have been too many.
func repeatedVisits(next *url.URL, visits []visit) []visit {
	wanted := requestKey(next)
	if start := slices.IndexFunc(visits, func(v visit) bool { return v.key == wanted }); start >= 0 {
		return visits[start:]
	}
	if len(visits) > limit.ProbeRedirects {
		return visits
	}
	return nil
}

// requestKey returns a text that is the same for all URLs that make the same request.
func requestKey(u *url.URL) string {
	return u.Scheme + "://" + strings.ToLower(u.Host) + u.RequestURI()
}

// withoutQuery writes a URL without the parts that may hold a secret.
func withoutQuery(u *url.URL) string {
	bare := url.URL{Scheme: u.Scheme, Host: u.Host, Path: u.Path, RawPath: u.RawPath}
	return probe.OneLine(bare.String())
}
