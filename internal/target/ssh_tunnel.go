package target

import (
	"bufio"
	"context"
	"encoding/binary"
	"io"
	"net"
	"sync"
	"time"

	"guardian/gen/limit"
	"guardian/internal/crash"
)

// A tunnel opens channels on ssh's connection through its control socket, in the proxy mode of OpenSSH's PROTOCOL.mux.
// That takes no process and no listener, and unlike ssh -L it tells whether the far end accepted. ssh does all the
// cryptography: what passes here is the plain connection protocol of RFC 4254.
type tunnel struct {
	control net.Conn
	writing sync.Mutex

	mu       sync.Mutex
	lastID   uint32
	channels map[uint32]*channel // nil once the tunnel has ended
}

const (
	muxHello       uint32 = 1
	muxVersion     uint32 = 4
	muxProxy       uint32 = 0x1000000f
	muxProxyAnswer uint32 = 0x8000000f

	msgOpen      = 90
	msgOpened    = 91
	msgNotOpened = 92
	msgWindow    = 93
	msgData      = 94
	msgEOF       = 96
	msgClose     = 97
	msgRequest   = 98

	windowBytes    uint32 = 2 << 20
	maxPacketBytes uint32 = 32 << 10
)

// openTunnel connects to ssh's control socket. It returns nil if ssh does not offer a tunnel. lost is called when the tunnel ends.
func openTunnel(life context.Context, socket string, lost func()) *tunnel {
	control, err := net.Dial("unix", socket)
	if err != nil {
		return nil
	}
	t := &tunnel{control: control, channels: map[uint32]*channel{}}
	in := bufio.NewReader(control)
	_ = control.SetReadDeadline(time.Now().Add(limit.SSHControlTimeout))
	t.write(muxHello, muxVersion)
	t.write(muxProxy, uint32(0))
	_, _ = readPacket(in) // its hello; the next read fails if this one did
	if answer, err := readPacket(in); err != nil || answer.number() != muxProxyAnswer {
		_ = control.Close()
		return nil
	}
	_ = control.SetReadDeadline(time.Time{})
	context.AfterFunc(life, func() { _ = control.Close() })
	crash.Go("the SSH tunnel", func() {
		for crash.Try("the SSH tunnel", func() error { return t.receive(in) }) == nil {
			continue
		}
		lost()
		t.mu.Lock()
		defer t.mu.Unlock()
		for _, c := range t.channels {
			c.finish(errLost)
		}
		t.channels = nil
	})
	return t
}

// write sends a packet of bytes, numbers and strings.
func (t *tunnel) write(fields ...any) {
	packet := make([]byte, 4, 64)
	for _, field := range fields {
		switch v := field.(type) {
		case int:
			packet = append(packet, byte(v))
		case uint32:
			packet = binary.BigEndian.AppendUint32(packet, v)
		case string:
			packet = append(binary.BigEndian.AppendUint32(packet, uint32(len(v))), v...)
		}
	}
	binary.BigEndian.PutUint32(packet, uint32(len(packet)-4))
	t.writing.Lock()
	defer t.writing.Unlock()
	_ = t.control.SetWriteDeadline(time.Now().Add(limit.SSHControlTimeout))
	if _, err := t.control.Write(packet); err != nil {
		_ = t.control.Close() // which its reader sees
	}
}

// A packet is the unread rest of a message. Its methods return zero values once it is used up.
type packet []byte

func readPacket(in io.Reader) (*packet, error) {
	var size uint32
	if err := binary.Read(in, binary.BigEndian, &size); err != nil {
		return nil, err
	}
	if size > 256<<10 { // OpenSSH's own bound
		return nil, errGarbled
	}
	p := make(packet, size)
	_, err := io.ReadFull(in, p)
	return &p, err
}

func (p *packet) take(n uint32) (taken []byte) {
	n = min(n, uint32(len(*p)))
	taken, *p = (*p)[:n], (*p)[n:]
	return taken
}

func (p *packet) number() (n uint32) {
	for _, b := range p.take(4) {
		n = n<<8 | uint32(b)
	}
	return n
}

func (p *packet) text() []byte { return p.take(p.number()) }

// A refusal is sshd's answer to a channel that it did not open.
type refusal struct {
	prohibited bool
	message    string
}

func (r *refusal) Error() string { return "sshd: " + r.message }

// receive reads one packet and applies it to its channel.
func (t *tunnel) receive(in io.Reader) error {
	p, err := readPacket(in)
	if err != nil {
		return err
	}
	header := p.take(2) // the length of the padding, which is 0, and the type
	id := p.number()
	t.mu.Lock()
	defer t.mu.Unlock()
	c := t.channels[id]
	if len(header) < 2 || c == nil {
		return nil
	}
	switch header[1] {
	case msgOpened:
		if !isClosed(c.opened) {
			c.peer = p.number()
			c.grant(p.number())
			close(c.opened)
		}
	case msgNotOpened:
		c.finish(&refusal{prohibited: p.number() == 1, message: string(p.text())})
		delete(t.channels, id)
	case msgWindow:
		c.grant(p.number())
	case msgData:
		c.in.put(p.text())
	case msgEOF:
		c.in.end(io.EOF)
	case msgClose:
		c.finish(io.EOF)
		delete(t.channels, id)
	}
	return nil
}
