// Package probe makes the HTTP and TCP checks of the config. The packages below it each speak one protocol.
// No address reaches it from a tool's arguments.
package probe

import (
	"cmp"
	"context"
	"net"
	"net/http"

	"guardian/gen/limit"
	"guardian/internal/target"
)

// TCP connects to an address and hangs up. It returns nil if the connection was accepted.
func TCP(ctx context.Context, t target.Target, address string) error {
	conn, err := t.Dial(ctx, "tcp", address)
	if err != nil {
		return err
	}
	return conn.Close()
}

// HTTP returns the status of a GET. It uses no proxy, follows no redirect and reads no body, so it goes nowhere but to the
// address in the config and brings back none of its text.
func HTTP(ctx context.Context, t target.Target, url string) (status int64, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return 0, err
	}
	request.Header.Set("User-Agent", "guardian")
	client := http.Client{
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		Transport: &http.Transport{
			DisableKeepAlives:      true,
			MaxResponseHeaderBytes: limit.HTTPCheckHeaderBytes,
			// The transport lets a dial and a handshake go on after their request has ended, unless they are tied to it.
			DialContext: func(_ context.Context, network, address string) (net.Conn, error) {
				conn, err := t.Dial(ctx, network, address)
				if err == nil {
					context.AfterFunc(ctx, func() { _ = conn.Close() })
				}
				return conn, err
			},
		},
	}
	response, err := client.Do(request)
	if err != nil {
		return 0, cmp.Or(ctx.Err(), err)
	}
	return int64(response.StatusCode), response.Body.Close()
}
