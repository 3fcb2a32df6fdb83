package target

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"path"
	"strconv"
	"strings"
	"syscall"

	"guardian/gen/limit"
	"guardian/internal/crash"
)

// ErrNotForwarded is a connection that was not tried, and so says nothing of what listens.
var ErrNotForwarded = errors.New("ssh or sshd does not forward this connection; see AllowTcpForwarding and AllowStreamLocalForwarding")

type forwardOnlyKey struct{}

// ForwardOnly returns a context in which Dial relies on sshd's forwarding alone. It is for a socket that is neither the bus
// nor a container runtime, and that no program can stand in for.
func ForwardOnly(ctx context.Context) context.Context {
	return context.WithValue(ctx, forwardOnlyKey{}, true)
}

// Dial connects through sshd's forwarding. Where that is not allowed, the bus and Docker are reached through their own programs.
func (s *SSH) Dial(ctx context.Context, network, address string) (net.Conn, error) {
	for retried := false; ; retried = true {
		l, err := s.readyLink(ctx)
		if err != nil {
			return nil, err
		}
		var conn net.Conn
		frames := l.frames.Load()
		if network == "unix" {
			conn, err = s.dialUnix(ctx, l, l.resolve(address))
		} else {
			conn, err = l.dialTCP(ctx, address)
		}
		if ctx.Err() != nil {
			l.checkAlive(frames)
		}
		if retried || !errors.Is(err, errLost) {
			return conn, err
		}
	}
}

func (l *sshLink) dialTCP(ctx context.Context, address string) (net.Conn, error) {
	host, service, err := net.SplitHostPort(address)
	port, portErr := strconv.ParseUint(service, 10, 16)
	if err := errors.Join(err, portErr); err != nil {
		return nil, err
	}
	if l.tunnel == nil || strings.Contains(host, "\x00") {
		return nil, ErrNotForwarded
	}
	conn, err := l.tunnel.open(ctx, "direct-tcpip", host, uint32(port), "127.0.0.1", uint32(0))
	switch refused, is := errors.AsType[*refusal](err); {
	case !is:
	case refused.prohibited:
		err = ErrNotForwarded
	case strings.Contains(refused.message, "refused"):
		err = syscall.ECONNREFUSED
	case strings.Contains(refused.message, "timed out"):
		err = context.DeadlineExceeded
	}
	return conn, err
}

// dialUnix connects to a Unix socket on the host. If sshd refuses, it finds out why, since sshd gives the same answer for
// every cause.
func (s *SSH) dialUnix(ctx context.Context, l *sshLink, socket string) (net.Conn, error) {
	if l.tunnel != nil && !strings.Contains(socket, "\x00") {
		conn, err := l.tunnel.open(ctx, "direct-streamlocal@openssh.com", socket, "", uint32(0))
		if _, refused := errors.AsType[*refusal](err); !refused {
			return conn, err
		}
	}
	if ctx.Value(forwardOnlyKey{}) != nil {
		return nil, ErrNotForwarded
	}
	ctx = Unbatched(ctx)
	resolved, err := s.askAbout(ctx, "socket", socket)
	if err != nil {
		return nil, err
	}
	table, err := s.ReadFile(ctx, "/proc/net/unix", limit.SSHKernelTableBytes)
	if err != nil {
		return nil, err
	}
	if !listens(string(table), strings.TrimSpace(resolved)) {
		return nil, syscall.ECONNREFUSED
	}
	switch path.Base(socket) {
	case "system_bus_socket", "bus":
		return l.bridge(ctx, "systemd-stdio-bridge", "--bus-path=unix:path="+socket)
	default:
		return l.bridge(ctx, "docker", "--host=unix://"+socket, "system", "dial-stdio")
	}
}

// listens reports whether /proc/net/unix shows a listening socket. The table has the name that the socket was bound to.
func listens(table, socket string) bool {
	for line := range strings.Lines(table) {
		if f := strings.Fields(line); len(f) == 8 && f[3] == "00010000" && strings.Replace(f[7], "/var/run/", "/run/", 1) == socket {
			return true
		}
	}
	return false
}

// bridge starts a program on the host, in a session of its own, and returns its standard input and output as a connection.
func (l *sshLink) bridge(ctx context.Context, command ...string) (conn net.Conn, err error) {
	if l.tunnel != nil {
		conn, err = l.tunnel.open(ctx, "session")
	} else {
		conn, err = l.secondSSH()
	}
	if err != nil {
		return nil, err
	}
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	_, err = fmt.Fprintf(conn, "command -v %s >/dev/null || exit; printf %s; exec%s 2>/dev/null\n",
		quote(command[0]), l.mark, words(command, quote))
	// Read up to the mark one byte at a time, so that none of the program's own output is taken.
	for seen, next := "", make([]byte, 1); err == nil && seen != l.mark; {
		_, err = io.ReadFull(conn, next)
		seen = seen[max(0, len(seen)-len(l.mark)+1):] + string(next)
	}
	if err == nil {
		return conn, nil
	}
	_ = conn.Close()
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	return nil, ErrNotForwarded
}

// secondSSH starts a shell on another connection, for an ssh that cannot share its first.
func (l *sshLink) secondSSH() (net.Conn, error) {
	life, end := context.WithCancel(l.lifetime)
	command, _ := l.options.command(life, "") // it fails only to write in a directory
	near, far := net.Pipe()
	stdin, err := command.StdinPipe()
	command.Stdout = far
	if err == nil {
		err = command.Start()
	}
	if err != nil {
		end()
		return nil, err
	}
	crash.Go("the input of ssh", func() {
		defer end()
		_, _ = io.Copy(stdin, far)
	})
	crash.Go("the wait for ssh", func() {
		defer func() { _ = far.Close() }()
		_ = command.Wait() // the reader sees the end
	})
	return near, nil
}
