package target

import (
	"context"
	"errors"
	"net"
	"sync"

	"guardian/internal/crash"
)

// A channel is one stream in the tunnel.
type channel struct {
	in     *inbox
	opened chan struct{} // closed once peer is set
	peer   uint32
	ended  chan struct{} // closed once err is set
	err    error

	mu     sync.Mutex // held while it is written to
	closed bool

	creditMu sync.Mutex
	credit   int64 // the bytes that the far end has room for
	granted  chan struct{}
}

func (c *channel) finish(err error) {
	c.err = err
	close(c.ended)
	c.in.end(err)
}

// grant adds to the bytes that may be sent, and wakes a writer that waits for room.
func (c *channel) grant(bytes uint32) {
	c.creditMu.Lock()
	defer c.creditMu.Unlock()
	c.credit += int64(bytes)
	select {
	case c.granted <- struct{}{}:
	default:
	}
}

// spend waits until the far end has room for some bytes. It returns false if the channel ends first.
func (c *channel) spend(bytes int) bool {
	for {
		c.creditMu.Lock()
		enough := c.credit >= int64(bytes)
		if enough {
			c.credit -= int64(bytes)
		}
		c.creditMu.Unlock()
		if enough {
			return true
		}
		select {
		case <-c.granted:
		case <-c.ended:
			return false
		}
	}
}

// send writes a message on a channel. It sends nothing after a close, since that would end the whole connection.
func (t *tunnel) send(c *channel, message int, fields ...any) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.closed {
		t.write(append([]any{0, message, c.peer}, fields...)...)
		c.closed = message == msgClose
	}
}

// open opens a channel of the given kind, and returns it as a connection. A session runs the shell.
func (t *tunnel) open(ctx context.Context, kind string, details ...any) (net.Conn, error) {
	c := &channel{in: newInbox(), opened: make(chan struct{}), ended: make(chan struct{}), granted: make(chan struct{}, 1)}
	t.mu.Lock()
	if t.channels == nil {
		t.mu.Unlock()
		return nil, errLost
	}
	t.lastID++
	id := t.lastID
	t.channels[id] = c
	t.mu.Unlock()

	near, far := net.Pipe()
	crash.Go("an SSH channel", func() {
		t.write(append([]any{0, msgOpen, kind, id, windowBytes, maxPacketBytes}, details...)...)
		select {
		case <-c.opened:
		case <-c.ended:
		}
		if isClosed(c.opened) {
			if kind == "session" {
				t.send(c, msgRequest, "exec", 0, remoteCommand)
			}
			crash.Go("an SSH channel", func() { t.copyFromHost(c, far) })
			t.copyToHost(c, far)
		}
	})
	select {
	case <-c.opened:
	case <-c.ended:
	case <-ctx.Done():
		return nil, errors.Join(ctx.Err(), near.Close())
	}
	if !isClosed(c.opened) {
		return nil, c.err
	}
	return channelConn{near, c}, nil
}

// copyToHost sends what is written to the connection, until that is closed.
func (t *tunnel) copyToHost(c *channel, far net.Conn) {
	defer t.send(c, msgClose)
	for buffer := make([]byte, 4096); ; {
		n, err := far.Read(buffer)
		if err != nil {
			return
		}
		if c.spend(n) {
			t.send(c, msgData, string(buffer[:n]))
		}
	}
}

// copyFromHost passes on what arrives, and asks for more as it is read.
func (t *tunnel) copyFromHost(c *channel, far net.Conn) {
	defer func() { _ = far.Close() }()
	for buffer, read := make([]byte, 4096), uint32(0); ; {
		n, err := c.in.Read(buffer)
		if err == nil {
			_, err = far.Write(buffer[:n])
		}
		if err != nil {
			return
		}
		read += uint32(n)
		if read >= windowBytes/2 {
			t.send(c, msgWindow, read)
			read = 0
		}
	}
}

// A channelConn is a channel as a net.Conn. Its errors tell a lost connection from a peer that has hung up.
type channelConn struct {
	net.Conn
	channel *channel
}

func (c channelConn) explain(err error) error {
	if err != nil && isClosed(c.channel.ended) && errors.Is(c.channel.err, errLost) {
		return errLost
	}
	return err
}

func (c channelConn) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	return n, c.explain(err)
}

func (c channelConn) Write(p []byte) (int, error) {
	n, err := c.Conn.Write(p)
	return n, c.explain(err)
}
