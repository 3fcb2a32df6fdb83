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
	"os"
	"slices"
	"strings"
	"sync"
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

// ErrInTheClear is an address that others can reach, without TLS.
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
		return nil, fmt.Errorf("%s is not a loopback address, so %w. Set serve.tls, or reach loopback through ssh -L, or give --plain-http", s.Listen, ErrInTheClear)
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

func bareHost(hostPort string) string {
	if host, _, err := net.SplitHostPort(hostPort); err == nil {
		hostPort = host
	}
	return strings.ToLower(strings.TrimSuffix(strings.Trim(hostPort, "[]"), "."))
}

// URL is where a person finds the dashboard.
func (f *Front) URL() string {
	if f.public != nil {
		return strings.TrimSuffix(*f.public, "/") + "/"
	}
	address, scheme := *f.listener.Addr().(*net.TCPAddr), "http"
	if address.IP.IsUnspecified() {
		address.IP = net.IPv4(127, 0, 0, 1)
	}
	if f.keys != nil {
		scheme = "https"
	}
	return scheme + "://" + address.String() + "/"
}

// admit keeps out a page that has pointed its own name at this server, and any page but the dashboard. The port in Host is
// not compared, since a tunnel or a proxy changes it.
func (f *Front) admit(r *http.Request) error {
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
func (f *Front) Serve(ctx context.Context, handler http.Handler, patience time.Duration) error {
	server := &http.Server{
		Handler:           handler,
		ReadHeaderTimeout: limit.ServeHeaderTimeout,
		ReadTimeout:       limit.ServeReadTimeout,
		IdleTimeout:       limit.ServeIdleTimeout,
		MaxHeaderBytes:    limit.ServeHeaderBytes,
		BaseContext:       func(net.Listener) context.Context { return ctx },
		ErrorLog:          log.New(quiet{}, "", 0),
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
	soon, cancel := context.WithTimeout(context.WithoutCancel(ctx), patience)
	defer cancel()
	if server.Shutdown(soon) != nil {
		return server.Close()
	}
	return nil
}

// Close is for a Front that is not going to serve.
func (f *Front) Close() { _ = f.listener.Close() }

// quiet keeps strangers' failed handshakes out of the log.
type quiet struct{}

func (quiet) Write(line []byte) (int, error) {
	if text := strings.TrimSpace(string(line)); !strings.Contains(text, "TLS handshake error") {
		slog.Warn(text)
	}
	return len(line), nil
}

// A keyPair follows its files, so that a renewed certificate needs no restart.
type keyPair struct {
	files gen.ServeSettingsTLS

	mu       sync.Mutex
	loaded   *tls.Certificate
	modified [2]time.Time
}

// current keeps the old pair while the new one is half written.
func (k *keyPair) current(*tls.ClientHelloInfo) (*tls.Certificate, error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	var modified [2]time.Time
	for i, path := range []string{k.files.Certificate, k.files.Key} {
		if info, err := os.Stat(path); err == nil {
			modified[i] = info.ModTime()
		}
	}
	if k.loaded == nil || modified != k.modified {
		if pair, err := tls.LoadX509KeyPair(k.files.Certificate, k.files.Key); err == nil {
			k.loaded, k.modified = &pair, modified
		} else if k.loaded == nil {
			return nil, err
		}
	}
	return k.loaded, nil
}

func (k *keyPair) isFor(host string) bool {
	if k == nil {
		return false
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.loaded.Leaf.VerifyHostname(host) == nil
}
