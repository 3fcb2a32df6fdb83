package web

import (
	"bufio"
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/document"
	"guardian/internal/evidence/probe"
)

// fetched is what one request brought.
type fetched struct {
	reply     gen.Reply
	redirect  *url.URL
	setCookie bool
}

// fetch makes one request on a connection of its own.
func fetch(ctx context.Context, dial probe.Dial, at *url.URL) fetched {
	var got fetched
	var certificate *gen.ServedCertificate
	keepCertificate := func(served *gen.ServedCertificate) { certificate = served }
	got.reply = probe.Exchange(ctx, dial, func(conn net.Conn) (gen.Reply, error) {
		stream := conn
		if at.Scheme == "https" {
			secure := tls.Client(conn, tlsConfig(at.Hostname(), keepCertificate))
			if err := secure.Handshake(); err != nil {
				return handshakeFailed(ctx, err)
			}
			stream = secure
		}
		response, err := roundTrip(stream, at) //nolint:bodyclose // closing it would read a stream to its end
		switch {
		case errors.Is(err, errNotHTTP) && ctx.Err() == nil:
			return gen.Reply{Outcome: gen.ReplyOutcomeGarbled}, nil
		case isAlert(err): // in TLS 1.3 a server turns a client away only after the client has finished
			return handshakeFailed(ctx, err)
		case err != nil:
			return gen.Reply{}, err
		}
		got.redirect = redirectOf(response)
		got.setCookie = response.Header.Get("Set-Cookie") != ""
		body, whole := readBody(conn, response)
		reply := describe(at, response.StatusCode, body)
		isHTML := strings.HasPrefix(response.Header.Get("Content-Type"), "text/html")
		reply.Blank = whole && body == "" && isHTML && response.StatusCode == http.StatusOK
		return reply, nil
	})
	got.reply.Certificate = certificate
	return got
}

var errNotHTTP = errors.New("the answer is not HTTP")

// roundTrip sends a GET and reads the headers of the final response.
func roundTrip(conn net.Conn, at *url.URL) (*http.Response, error) {
	request := &http.Request{
		Method: http.MethodGet,
		URL:    at,
		Close:  true,
		Header: http.Header{"User-Agent": {"guardian-probe"}, "Accept": {"text/html,*/*"}},
	}
	_ = request.Write(conn) // the server may have answered and hung up already
	in := bufio.NewReader(io.LimitReader(conn, limit.ProbeResponseBytes))
	for {
		start, err := in.Peek(len("HTTP/"))
		if string(start) != "HTTP/"[:len(start)] { // it may have been cut short
			return nil, errNotHTTP
		}
		if err != nil {
			return nil, err
		}
		response, err := http.ReadResponse(in, request)
		if _, broken := errors.AsType[net.Error](err); broken || errors.Is(err, io.ErrUnexpectedEOF) {
			return nil, err
		}
		if err != nil {
			return nil, errNotHTTP
		}
		if response.StatusCode >= http.StatusOK || response.StatusCode == http.StatusSwitchingProtocols {
			return response, nil
		}
	}
}

// redirectOf returns the URL that a response sends the visitor to, without its login, or nil.
func redirectOf(response *http.Response) *url.URL {
	switch response.StatusCode {
	case http.StatusMovedPermanently, http.StatusFound, http.StatusSeeOther, http.StatusTemporaryRedirect, http.StatusPermanentRedirect:
		to, _ := response.Location()
		if to != nil {
			to.User = nil
		}
		return to
	}
	return nil
}

// readBody returns as much of the body's start as arrives within [limit.ProbeBodyWait]. whole is false if the body broke off or
// could not be read.
func readBody(conn net.Conn, response *http.Response) (_ string, whole bool) {
	if encoding := response.Header.Get("Content-Encoding"); encoding != "" && encoding != "identity" {
		return "", false
	}
	timer := time.AfterFunc(limit.ProbeBodyWait, func() { _ = conn.Close() })
	defer timer.Stop()
	body, err := io.ReadAll(io.LimitReader(response.Body, limit.ProbeBodyBytes))
	text, _ := document.ToUTF8(body) // a body that is no text has nothing to quote
	return string(text), err == nil
}
