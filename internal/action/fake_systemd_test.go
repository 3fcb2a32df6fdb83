package action

import (
	"bufio"
	"encoding/binary"
	"io"
	"maps"
	"net"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/godbus/dbus/v5"
	. "github.com/onsi/ginkgo/v2"

	"guardian/gen"
	"guardian/internal/config"
	"guardian/internal/evidence/systemd"
	"guardian/internal/guard"
	"guardian/internal/target"
	. "guardian/internal/testkit"
)

// listenInTemp returns a Unix socket in a new directory, whose path is short enough for one.
func listenInTemp() net.Listener {
	dir := Must(os.MkdirTemp("", "action"))
	listener := Must(net.Listen("unix", dir+"/sock"))
	DeferCleanup(func() error {
		_ = listener.Close() // its server may have closed it
		return os.RemoveAll(dir)
	})
	return listener
}

// memoryGuards returns circuit breakers that have no store, and deadlines that no test reaches.
func memoryGuards() *guard.Set {
	settings := Must(config.Load(config.Flags{Config: os.DevNull}, func(string) string { return "" })).Neverhang
	settings.StatusTimeoutMS = 60_000
	settings.HealthCheckTimeoutMS = 60_000
	guards := guard.NewSet("", settings, "", time.Now)
	DeferCleanup(guards.Close)
	return guards
}

// unitProperties are a unit's D-Bus properties, by name.
type unitProperties = map[string]any

// A fakeSystemd speaks just enough D-Bus to be the manager of one unit, shop.service.
type fakeSystemd struct {
	mu       sync.Mutex
	unit     unitProperties
	effects  map[string]unitProperties // what each of the manager's methods changes in the unit
	refusals map[string]string         // the D-Bus error with which a method is answered
	calls    []string                  // the manager's methods that were called, in order
}

// source serves the fake on a socket of its own, and returns a source that is connected to nothing else.
func (f *fakeSystemd) source() *systemd.Source {
	listener := listenInTemp()
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			go f.serve(conn)
		}
	}()
	socket := listener.Addr().String()
	return systemd.NewSource(target.Local{}, memoryGuards(), systemd.Manager{Source: gen.SourceSystemd, Socket: socket, RuntimeDir: socket})
}

func (f *fakeSystemd) set(changes unitProperties) {
	f.mu.Lock()
	defer f.mu.Unlock()
	maps.Copy(f.unit, changes)
}

func (f *fakeSystemd) called() []string {
	f.mu.Lock()
	defer f.mu.Unlock()
	return slices.Clone(f.calls)
}

func (f *fakeSystemd) serve(conn net.Conn) {
	defer func() { _ = conn.Close() }()
	in := bufio.NewReader(conn)
	if err := acceptLogin(in, conn); err != nil {
		return
	}
	for {
		call, err := dbus.DecodeMessage(in)
		if err != nil {
			return
		}
		if err := f.reply(call).EncodeTo(conn, binary.LittleEndian); err != nil {
			return
		}
	}
}

// acceptLogin plays the server's side of D-Bus's login, up to the client's BEGIN.
func acceptLogin(in *bufio.Reader, out io.Writer) error {
	for {
		line, err := in.ReadString('\n')
		if err != nil || strings.HasPrefix(line, "BEGIN") {
			return err
		}
		answer := "REJECTED EXTERNAL\r\n"
		if strings.Contains(line, "AUTH EXTERNAL") {
			answer = "OK " + strings.Repeat("0", 32) + "\r\n"
		}
		if _, err := io.WriteString(out, answer); err != nil {
			return err
		}
	}
}

func (f *fakeSystemd) reply(call *dbus.Message) *dbus.Message {
	method, _ := call.Headers[dbus.FieldMember].Value().(string)
	body, refusal := f.answer(method, call.Body)
	reply := &dbus.Message{Type: dbus.TypeMethodReply, Body: body}
	reply.Headers = map[dbus.HeaderField]dbus.Variant{dbus.FieldReplySerial: dbus.MakeVariant(call.Serial())}
	if refusal != "" {
		reply.Type = dbus.TypeError
		reply.Headers[dbus.FieldErrorName] = dbus.MakeVariant("org.freedesktop.DBus.Error." + refusal)
	}
	if body != nil {
		reply.Headers[dbus.FieldSignature] = dbus.MakeVariant(dbus.SignatureOf(body...))
	}
	return reply
}

func (f *fakeSystemd) answer(method string, arguments []any) (body []any, refusal string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	switch method {
	case "Hello":
		return []any{":1.1"}, ""
	case "Get":
		name, _ := arguments[1].(string)
		value, has := f.unit[name]
		if !has {
			return nil, "UnknownProperty"
		}
		return []any{dbus.MakeVariant(value)}, ""
	}
	f.calls = append(f.calls, method)
	maps.Copy(f.unit, f.effects[method])
	return nil, f.refusals[method]
}
