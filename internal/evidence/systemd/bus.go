// Package systemd reads units from a service manager over D-Bus.
package systemd

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"net"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/godbus/dbus/v5"
	"golang.org/x/sync/semaphore"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/guard"
	"guardian/internal/stamp"
	"guardian/internal/target"
)

const (
	service     = "org.freedesktop.systemd1"
	managerPath = dbus.ObjectPath("/org/freedesktop/systemd1")
)

// A Manager is where one service manager is found.
type Manager struct {
	Source     gen.Source
	Socket     string // of its bus
	RuntimeDir string // exists while it runs
	UnitDirs   []string
}

// A Source is one service manager. It connects when it is first read, and again after the connection is lost.
type Source struct {
	Manager
	Guard *guard.Guard

	target     target.Target
	files      target.Lane
	connecting chan struct{} // holds the right to use current
	current    *bus
}

// NewSource returns a Source for a manager, and adds its guard to the set. It does not connect yet.
func NewSource(t target.Target, guards *guard.Set, m Manager) *Source {
	s := &Source{Manager: m, target: t, connecting: make(chan struct{}, 1)}
	s.Guard = guards.Guard(m.Source, s.present, func(ctx context.Context) error {
		// systemd itself answers this, where a ping of the bus would only show that the bus is up.
		return s.withBus(ctx, func(b *bus) error { return b.get(ctx, managerPath, property{"Manager", "Version", new(string)}) })
	})
	return s
}

func (s *Source) present(ctx context.Context) bool {
	return s.target.Exists(ctx, s.RuntimeDir) || s.target.Exists(ctx, s.Socket)
}

// read calls use with the bus, under the source's guard.
func read[T any](ctx context.Context, s *Source, class string, use func(context.Context, *bus) (T, error)) (value T, err error) {
	err = s.Guard.Read(ctx, class, func(ctx context.Context) error {
		return s.withBus(ctx, func(b *bus) (err error) {
			value, err = use(ctx, b)
			return err
		})
	})
	return value, err
}

// withBus calls use with a connection to the bus, which it closes if the context ends first.
func (s *Source) withBus(ctx context.Context, use func(*bus) error) error {
	b, err := s.connect(ctx)
	if err != nil {
		// A socket without a manager is left over, and a manager without a socket has lost its bus.
		running := s.target.Exists(ctx, s.RuntimeDir)
		if running && errors.Is(err, fs.ErrNotExist) {
			return syscall.ECONNREFUSED
		}
		if !running && errors.Is(err, syscall.ECONNREFUSED) {
			return fs.ErrNotExist
		}
		return err
	}
	// Only closing the socket frees a write to a bus that has stopped reading, and the replies that it owes. A call that
	// was merely cancelled spares the others on the connection, unless it is stuck in such a write.
	returned := make(chan struct{})
	defer close(returned)
	defer context.AfterFunc(ctx, func() {
		if errors.Is(ctx.Err(), context.Canceled) {
			select {
			case <-returned:
				return
			case <-time.After(limit.BusCancelGrace):
			}
		}
		b.hung.Store(true)
		_ = b.socket.Close()
	})()
	err = use(b)
	if err != nil && b.hung.Load() {
		return context.DeadlineExceeded
	}
	return translate(err)
}

func (s *Source) connect(ctx context.Context) (*bus, error) {
	select {
	case s.connecting <- struct{}{}:
		defer func() { <-s.connecting }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if s.current != nil && s.current.conn.Connected() && !s.current.hung.Load() {
		return s.current, nil
	}
	socket, err := s.target.Dial(ctx, "unix", s.Socket)
	if err != nil {
		return nil, err
	}
	defer context.AfterFunc(ctx, func() { _ = socket.Close() })()
	conn, err := dbus.NewConn(buffered{socket, bufio.NewReaderSize(socket, 16<<10)})
	if err != nil {
		_ = socket.Close()
		return nil, err
	}
	err = conn.Auth([]dbus.Auth{dbus.AuthExternal(strconv.Itoa(s.target.Login(ctx).UID))})
	if err == nil {
		err = conn.Hello()
	}
	if err != nil {
		_ = conn.Close() // which ends its goroutines, and closes the socket
		return nil, err
	}
	s.current = &bus{conn: conn, socket: socket, awaited: semaphore.NewWeighted(limit.BusPropertiesAwaited)}
	return s.current, nil
}

// buffered is a connection with a read buffer, which spares the three reads that godbus would make for each reply.
type buffered struct {
	net.Conn
	in *bufio.Reader
}

func (b buffered) Read(p []byte) (int, error) { return b.in.Read(p) }

// errorName returns the last element of a D-Bus error's name, or "" for any other error.
func errorName(err error) string {
	var refusal dbus.Error
	if errors.As(err, &refusal) {
		return refusal.Name[strings.LastIndexByte(refusal.Name, '.')+1:]
	}
	return ""
}

// translate wraps the D-Bus errors that mean "denied" or "no systemd" in those of io/fs.
func translate(err error) error {
	switch errorName(err) {
	case "AccessDenied", "InteractiveAuthorizationRequired":
		return fmt.Errorf("%w: %w", fs.ErrPermission, err)
	case "ServiceUnknown", "ExecFailed", "PermissionsInvalid", "ChildExited": // a bus on a host with another init
		return fmt.Errorf("%w: %w", fs.ErrNotExist, err)
	}
	return err
}

type bus struct {
	conn    *dbus.Conn
	socket  net.Conn
	hung    atomic.Bool
	awaited *semaphore.Weighted // properties that have been asked for
}

// A property is one to read: the last element of its interface, its name, and a pointer to store its value through.
type property struct {
	of, name string
	into     any
}

// get asks for all the properties before it waits for any. GetAll would have systemd compute hundreds that nobody wants.
// One that this unit or this version of systemd lacks is left as it is.
func (b *bus) get(ctx context.Context, path dbus.ObjectPath, properties ...property) (err error) {
	if err := b.awaited.Acquire(ctx, int64(len(properties))); err != nil {
		return err
	}
	defer b.awaited.Release(int64(len(properties)))
	object := b.conn.Object(service, path)
	calls := make([]*dbus.Call, len(properties))
	for i, p := range properties {
		calls[i] = object.GoWithContext(ctx, "org.freedesktop.DBus.Properties.Get", 0, nil, service+"."+p.of, p.name)
	}
	for i, call := range calls {
		<-call.Done
		if name := errorName(call.Err); err == nil && name != "UnknownProperty" && name != "UnknownInterface" {
			var value dbus.Variant
			err = call.Store(&value)
			if err == nil {
				err = value.Store(properties[i].into)
			}
		}
	}
	return err
}

// unitPath returns a unit's object path. Reading from that path loads a unit that is not in memory, so no call has to.
func unitPath(name string) dbus.ObjectPath {
	path := []byte(managerPath + "/unit/")
	for i, c := range []byte(name) {
		if ('a' <= c|0x20 && c|0x20 <= 'z') || (i > 0 && '0' <= c && c <= '9') {
			path = append(path, c)
		} else {
			path = fmt.Appendf(path, "_%02x", c)
		}
	}
	return dbus.ObjectPath(path)
}

// untracked is how systemd says that it does not count something, or that a limit is infinite.
const untracked = math.MaxUint64

// counter returns one of systemd's counters, or nil if it is untracked.
func counter(n uint64) *int64 {
	if n > math.MaxInt64 {
		return nil
	}
	return new(int64(n))
}

func timestamp(microseconds uint64) *stamp.Time {
	if microseconds == 0 || microseconds > math.MaxInt64 {
		return nil
	}
	return new(stamp.At(time.UnixMicro(int64(microseconds))))
}
