package web

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"time"

	"golang.org/x/net/netutil"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/crash"
)

// A Front is the listening socket, and the names that it may be called by.
type Front struct {
	listener net.Listener
	names    []string
	public   *string
	keys     *keyPair
}

// ErrInTheClear is the error for listening without TLS on an address that others can reach.
var ErrInTheClear = errors.New("tokens and host data would cross the network in the clear")

// Listen binds the address, and refuses one that is not loopback unless there is TLS or the settings allow plain HTTP.
func Listen(s gen.ServeSettings) (*Front, error) {
	address, err := net.ResolveTCPAddr("tcp", s.Listen)
	if err != nil || s.Listen == "" {
		return nil, fmt.Errorf("cannot listen on %q: give an address and a port, such as 127.0.0.1:3001", s.Listen)
	}
	f := &Front{public: s.URL}
	if s.TLS != nil {
		f.keys = &keyPair{files: *s.TLS}
		if _, err := f.keys.current(nil); err != nil {
			return nil, fmt.Errorf("serve.tls: %w", err)
		}
	} else if !address.IP.IsLoopback() && !s.PlainHTTP {
		return nil, fmt.Errorf("%s is not a loopback address, so %w. Set serve.tls, or reach loopback through ssh -L, or give --plain-http",
			s.Listen, ErrInTheClear)
	}
	for _, name := range append([]string{"localhost", s.Listen}, s.Hosts...) {
		f.names = append(f.names, bareHost(name))
	}
	if s.URL != nil {
		public, _ := url.Parse(*s.URL) // the config has parsed it
		f.names = append(f.names, bareHost(public.Host))
	}
	listener, err := net.ListenTCP("tcp", address)
	if err != nil {
		return nil, err
	}
	f.listener = netutil.LimitListener(listener, limit.ServeConnections)
	return f, nil
}

// bareHost returns a host's name in lower case, without a port, brackets or a final dot.
func bareHost(hostPort string) string {
	if host, _, err := net.SplitHostPort(hostPort); err == nil {
		hostPort = host
	}
	return strings.ToLower(strings.TrimSuffix(strings.Trim(hostPort, "[]"), "."))
}

// URL returns the address of the dashboard.
func (f *Front) URL() string {
	if f.public != nil {
		return strings.TrimSuffix(*f.public, "/") + "/"
	}
	address := *f.listener.Addr().(*net.TCPAddr)
	scheme := "http"
	if address.IP.IsUnspecified() {
		address.IP = net.IPv4(127, 0, 0, 1)
	}
	if f.keys != nil {
		scheme = "https"
	}
	return scheme + "://" + address.String() + "/"
}

// checkHostAndOrigin refuses a request from a page that has pointed its own name at this server, and from any page but the
// dashboard. The port in Host is not compared, since a tunnel or a proxy changes it.
func (f *Front) checkHostAndOrigin(r *http.Request) error {
	host := bareHost(r.Host)
	ip, _ := netip.ParseAddr(host)
	local, _ := r.Context().Value(http.LocalAddrContextKey).(*net.TCPAddr)
	own := ip.IsLoopback() || slices.Contains(f.names, host) || (local != nil && local.AddrPort().Addr().Unmap() == ip) || f.keys.isFor(host)
	if host == "" || !own {
		return refuse(http.StatusForbidden, "this server is not called %.100q; if it should be, add that to serve.hosts", host)
	}
	for _, origin := range r.Header.Values("Origin") {
		public := f.public != nil && strings.HasPrefix(f.URL(), origin+"/")
		if from, err := url.Parse(origin); err != nil || (!strings.EqualFold(from.Host, r.Host) && !public) {
			return refuse(http.StatusForbidden, "a page from %.100q may not use this server; behind a proxy, set serve.url", origin)
		}
	}
	return nil
}

// Serve answers until the context ends. It then lets requests finish, since one may be an action.
func (f *Front) Serve(ctx context.Context, handler http.Handler, grace time.Duration) error {
	server := &http.Server{
		Handler:           handler,
		ReadHeaderTimeout: limit.ServeHeaderTimeout,
		ReadTimeout:       limit.ServeReadTimeout,
		IdleTimeout:       limit.ServeIdleTimeout,
		MaxHeaderBytes:    limit.ServeHeaderBytes,
		BaseContext:       func(net.Listener) context.Context { return ctx },
		ErrorLog:          log.New(serverLog{}, "", 0),
	}
	ended := make(chan error, 1)
	go func() {
		ended <- crash.Try("the HTTP server", func() error {
			if f.keys == nil {
				return server.Serve(f.listener)
			}
			server.TLSConfig = &tls.Config{MinVersion: tls.VersionTLS12, GetCertificate: f.keys.current}
			return server.ServeTLS(f.listener, "", "")
		})
	}()
	select {
	case err := <-ended:
		return err
	case <-ctx.Done():
	}
	soon, cancel := context.WithTimeout(context.WithoutCancel(ctx), grace)
	defer cancel()
	if server.Shutdown(soon) != nil {
		return server.Close()
	}
	return nil
}

// Close releases the socket of a Front that is not going to serve.
func (f *Front) Close() { _ = f.listener.Close() }

// A serverLog passes the HTTP server's errors to the log, except strangers' failed TLS handshakes.
type serverLog struct{}

func (serverLog) Write(line []byte) (int, error) {
	if text := strings.TrimSpace(string(line)); !strings.Contains(text, "TLS handshake error") {
		slog.Warn(text)
	}
	return len(line), nil
}
