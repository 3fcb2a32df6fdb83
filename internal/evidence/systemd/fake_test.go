package systemd_test

import (
	"bufio"
	"context"
	"encoding/binary"
	"io"
	"maps"
	"net"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/godbus/dbus/v5"
	. "github.com/onsi/ginkgo/v2"

	"guardian/internal/target"
	. "guardian/internal/testkit"
)

// properties are a unit's or the manager's, by the last element of their interface and their name, such as Unit.Id.
type properties map[string]any

// A fakeSystemd is a D-Bus peer on a socket of the test's own. It answers as the bus and as systemd.
type fakeSystemd struct {
	mu       sync.Mutex
	manager  properties
	units    map[string]properties
	refusal  string // the D-Bus error that answers every call to systemd
	silent   bool   // systemd answers nothing
	commands []string
	clients  []net.Conn
}

// serveSystemd starts a fake that lasts until the end of the spec.
func serveSystemd(socket string) *fakeSystemd {
	f := &fakeSystemd{manager: properties{"Manager.Version": "252"}, units: map[string]properties{}}
	listener := Must(net.Listen("unix", socket))
	DeferCleanup(listener.Close)
	DeferCleanup(f.hangUp)
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			f.update(func() { f.clients = append(f.clients, client) })
			go f.serve(client)
		}
	}()
	return f
}

func (f *fakeSystemd) update(do func()) {
	f.mu.Lock()
	defer f.mu.Unlock()
	do()
}

// add loads a unit in a state such as "active running".
func (f *fakeSystemd) add(name, state string, more properties) {
	active, sub, _ := strings.Cut(state, " ")
	unit := properties{"Unit.Id": name, "Unit.LoadState": "loaded", "Unit.ActiveState": active, "Unit.SubState": sub}
	maps.Copy(unit, more)
	f.update(func() { f.units[name] = unit })
}

// connections counts all that have been accepted.
func (f *fakeSystemd) connections() (count int) {
	f.update(func() { count = len(f.clients) })
	return count
}

func (f *fakeSystemd) hangUp() {
	f.update(func() {
		for _, client := range f.clients {
			_ = client.Close()
		}
	})
}

func (f *fakeSystemd) serve(client net.Conn) {
	in := bufio.NewReader(client)
	// The client asks for the ways to log in, picks one, and says BEGIN.
	for _, answer := range []string{"REJECTED EXTERNAL\r\n", "OK 0123456789abcdef0123456789abcdef\r\n", ""} {
		if _, err := in.ReadString('\n'); err != nil {
			return
		}
		_, _ = io.WriteString(client, answer)
	}
	for {
		call, err := dbus.DecodeMessage(in)
		if err != nil {
			return
		}
		if reply := f.reply(call); reply != nil {
			_ = reply.EncodeTo(client, binary.LittleEndian) // the client may have left
		}
	}
}

func (f *fakeSystemd) reply(call *dbus.Message) *dbus.Message {
	f.mu.Lock()
	defer f.mu.Unlock()
	var value any
	refusal := f.refusal
	switch method := call.Headers[dbus.FieldMember].Value().(string); {
	case method == "Hello":
		value, refusal = ":1.7", ""
	case f.silent:
		return nil
	case refusal == "":
		value, refusal = f.answer(call.Headers[dbus.FieldPath].Value().(dbus.ObjectPath), method, call.Body)
	}
	reply := &dbus.Message{
		Type:    dbus.TypeMethodReply,
		Headers: map[dbus.HeaderField]dbus.Variant{dbus.FieldReplySerial: dbus.MakeVariant(call.Serial())},
	}
	if refusal != "" {
		reply.Type = dbus.TypeError
		reply.Headers[dbus.FieldErrorName] = dbus.MakeVariant("org.freedesktop.DBus.Error." + refusal)
		value = "the fake refuses"
	}
	reply.Body = []any{value}
	reply.Headers[dbus.FieldSignature] = dbus.MakeVariant(dbus.SignatureOf(value))
	return reply
}

func (f *fakeSystemd) answer(object dbus.ObjectPath, method string, arguments []any) (value any, refusal string) {
	switch method {
	case "Get":
		name := strings.TrimPrefix(arguments[0].(string), "org.freedesktop.systemd1.") + "." + arguments[1].(string)
		if value, found := f.propertiesAt(object)[name]; found {
			return dbus.MakeVariant(value), ""
		}
		return nil, "UnknownProperty"
	case "ListUnits":
		return f.list(nil, nil), ""
	case "ListUnitsByNames":
		return f.list(nil, arguments[0].([]string)), ""
	case "ListUnitsByPatterns":
		return f.list(arguments[0].([]string), arguments[1].([]string)), ""
	case "RestartUnit":
		f.commands = append(f.commands, "restart "+arguments[0].(string))
		return dbus.ObjectPath("/org/freedesktop/systemd1/job/1"), ""
	}
	return nil, "UnknownMethod"
}

// propertiesAt finds a unit by its object path, in which _ and two hex digits stand for a byte.
func (f *fakeSystemd) propertiesAt(object dbus.ObjectPath) properties {
	escaped, isUnit := strings.CutPrefix(string(object), "/org/freedesktop/systemd1/unit/")
	if !isUnit {
		return f.manager
	}
	name, _ := strconv.Unquote(`"` + strings.ReplaceAll(escaped, "_", `\x`) + `"`)
	if unit, found := f.units[name]; found {
		return unit
	}
	return properties{"Unit.Id": name, "Unit.LoadState": "not-found", "Unit.ActiveState": "inactive", "Unit.Description": name}
}

// A listedUnit is a row in the answer to ListUnits.
type listedUnit struct {
	Name, Description, Load, Active, Sub, Following string
	Path                                            dbus.ObjectPath
	JobID                                           uint32
	JobType                                         string
	JobPath                                         dbus.ObjectPath
}

func (f *fakeSystemd) list(states, patterns []string) (rows []listedUnit) {
	for name, unit := range f.units {
		row := listedUnit{
			Name: name, Load: unit["Unit.LoadState"].(string), Active: unit["Unit.ActiveState"].(string), Sub: unit["Unit.SubState"].(string),
			Path: "/", JobPath: "/",
		}
		inState := len(states) == 0 || slices.Contains(states, row.Active) || slices.Contains(states, row.Sub)
		matches := len(patterns) == 0 || slices.ContainsFunc(patterns, func(pattern string) bool {
			matches, _ := path.Match(pattern, name)
			return matches
		})
		if inState && matches {
			rows = append(rows, row)
		}
	}
	return rows
}

// A fakeHost is a machine that has been up for an hour, and whose files are in a directory.
type fakeHost struct {
	target.Local
	root string
}

func (h fakeHost) Dial(ctx context.Context, network, address string) (net.Conn, error) {
	return h.Local.Dial(ctx, network, h.root+address)
}

func (h fakeHost) Exists(ctx context.Context, name string) bool {
	return h.Local.Exists(ctx, h.root+name)
}

func (h fakeHost) ReadFile(ctx context.Context, name string, limit int64) ([]byte, error) {
	return h.Local.ReadFile(ctx, h.root+name, limit)
}

func (h fakeHost) Glob(ctx context.Context, patterns ...string) (names []string, _ error) {
	for _, pattern := range patterns {
		found, err := h.Local.Glob(ctx, h.root+pattern)
		if err != nil {
			return nil, err
		}
		for _, name := range found {
			names = append(names, strings.TrimPrefix(name, h.root))
		}
	}
	return names, nil
}

func (fakeHost) Monotonic(context.Context) time.Duration { return time.Hour }
