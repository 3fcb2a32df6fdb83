// Package probetest gives the specs of the probes servers to talk to. It is not linked into Guardian.
package probetest

import (
	"context"
	"io"
	"net"
	"strings"
	"time"

	"github.com/onsi/ginkgo/v2"

	"guardian/internal/evidence/probe"
	"guardian/internal/testkit"
)

// To returns a Dial for a TCP address.
func To(address net.Addr) probe.Dial {
	return func(ctx context.Context) (net.Conn, error) {
		return (&net.Dialer{}).DialContext(ctx, "tcp", address.String())
	}
}

// Serve listens on loopback for one spec, and hangs up on each client when talk returns.
func Serve(talk func(net.Conn)) probe.Dial {
	listener := testkit.Must(net.Listen("tcp", "127.0.0.1:0"))
	ginkgo.DeferCleanup(listener.Close)
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			talk(conn)
			_ = conn.Close()
		}
	}()
	return To(listener.Addr())
}

// Script starts a server that sends an answer and then waits for the client to leave. The channel receives all that the client sent.
func Script(answer string) (probe.Dial, <-chan string) {
	heard := make(chan string, 16)
	return Serve(func(conn net.Conn) {
		_, _ = io.WriteString(conn, answer)
		_ = conn.(*net.TCPConn).CloseWrite()
		sent, _ := io.ReadAll(conn)
		heard <- string(sent)
	}), heard
}

// Saying is Script for a spec that does not care what the client sent.
func Saying(answer string) probe.Dial {
	dial, _ := Script(answer)
	return dial
}

// Mute starts a server that accepts a client and never answers.
func Mute() probe.Dial {
	return Serve(func(conn net.Conn) { _, _ = io.Copy(io.Discard, conn) })
}

// Soon returns a context whose deadline is near.
func Soon() context.Context {
	ctx, cancel := context.WithTimeout(context.Background(), 200*time.Millisecond)
	ginkgo.DeferCleanup(cancel)
	return ctx
}

// Canned returns a Dial for a server in memory, which gives one answer whatever it is sent. It is meant for fuzzing.
func Canned(answer io.Reader) probe.Dial {
	return func(context.Context) (net.Conn, error) { return cannedConn{answer: answer}, nil }
}

type cannedConn struct {
	net.Conn
	answer io.Reader
}

func (c cannedConn) Read(p []byte) (int, error) { return c.answer.Read(p) }
func (cannedConn) Write(p []byte) (int, error)  { return len(p), nil }
func (cannedConn) Close() error                 { return nil }

// Stalling starts a server that sends the start of an answer and then nothing more, without hanging up.
func Stalling(start string) probe.Dial {
	return Serve(func(conn net.Conn) {
		_, _ = io.WriteString(conn, start)
		_, _ = io.Copy(io.Discard, conn)
	})
}

// Flooding starts a server that sends the start of an answer, and then repeats a text until the client leaves.
func Flooding(start, repeated string) probe.Dial {
	return Serve(func(conn net.Conn) {
		_, err := io.WriteString(conn, start)
		for err == nil {
			_, err = io.WriteString(conn, strings.Repeat(repeated, 1000))
		}
	})
}

// Stopped returns a Dial for a Unix socket whose server has gone. Unlike a closed port, no other process can take it over.
func Stopped() probe.Dial {
	address := &net.UnixAddr{Net: "unix", Name: testkit.Tree(nil) + "/stopped.sock"}
	listener := testkit.Must(net.ListenUnix("unix", address))
	listener.SetUnlinkOnClose(false)
	_ = listener.Close()
	return func(ctx context.Context) (net.Conn, error) {
		return (&net.Dialer{}).DialContext(ctx, "unix", address.Name)
	}
}
