package mcpserver

import (
	"bufio"
	"cmp"
	"context"
	"io"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"guardian/gen/limit"
	"guardian/internal/crash"
)

// Stdio is a transport of newline-delimited JSON-RPC. The SDK's own hangs up at the first bad line, and drops requests that
// are still running when input ends; this one answers the line with an error, and waits for those requests.
type Stdio struct {
	In  io.Reader
	Out io.Writer

	ended func() // is called at the end of input
}

type inputKey struct{}

// Serve runs a server until the input ends and all is answered. A question to the client ends with the input, since its
// answer can no longer come.
func (s Stdio) Serve(ctx context.Context, server *mcp.Server) error {
	input, ended := context.WithCancel(ctx)
	defer ended()
	s.ended = ended
	return server.Run(context.WithValue(ctx, inputKey{}, input), s)
}

// Connect starts reading. The end of the context ends the connection, and with it the requests that are running.
func (s Stdio) Connect(ctx context.Context) (mcp.Connection, error) {
	c := &connection{
		out:      s.Out,
		incoming: make(chan jsonrpc.Message),
		slots:    make(chan struct{}, limit.MCPRequestsInFlight),
		closed:   make(chan struct{}),
		inFlight: map[jsonrpc.ID]bool{},
	}
	context.AfterFunc(ctx, func() { _ = c.Close() })
	crash.Go("the reader of requests", func() { c.readAll(bufio.NewReader(s.In), s.ended) })
	return c, nil
}

type connection struct {
	incoming  chan jsonrpc.Message
	readErr   error         // set before incoming closes
	slots     chan struct{} // one for each request that is not yet answered
	closed    chan struct{}
	closeOnce sync.Once

	writing sync.Mutex
	out     io.Writer

	tracking sync.Mutex
	inFlight map[jsonrpc.ID]bool
}

// readAll reads and passes on messages until the input ends, and then waits for their answers. It has its own goroutine because a
// read of standard input cannot be interrupted, and Close must not wait for one.
func (c *connection) readAll(in *bufio.Reader, ended func()) {
	defer close(c.incoming)
	for c.readErr == nil {
		var line line
		line, c.readErr = readLine(in)
		var (
			message jsonrpc.Message
			refusal []byte
		)
		if err := crash.Run("reading the message", func() { message, refusal = line.decode() }); err != nil {
			refusal = errorResponse(jsonrpc.ID{}, jsonrpc.CodeInternalError, err.Error())
		}
		if request, ok := message.(*jsonrpc.Request); ok && request.IsCall() {
			if !c.takeSlot() {
				return
			}
			isNew := c.track(request.ID, true)
			if !isNew {
				<-c.slots
				message = nil
				refusal = errorResponse(jsonrpc.ID{}, jsonrpc.CodeInvalidRequest, "a request with this id is still running")
			}
		}
		if refusal != nil {
			c.readErr = cmp.Or(c.writeLine(refusal), c.readErr)
		} else if message != nil {
			select {
			case c.incoming <- message:
			case <-c.closed:
				return
			}
		}
	}
	if ended != nil {
		ended()
	}
	// Every slot is free once every request has been answered. Each has a deadline, so this ends.
	for range limit.MCPRequestsInFlight {
		c.takeSlot()
	}
}

// takeSlot waits until another request may run. It returns false if the connection is closed first.
func (c *connection) takeSlot() bool {
	select {
	case c.slots <- struct{}{}:
		return true
	case <-c.closed:
		return false
	}
}

// track records whether a request is running, and reports whether that changed anything.
func (c *connection) track(id jsonrpc.ID, running bool) (changed bool) {
	c.tracking.Lock()
	defer c.tracking.Unlock()
	changed = c.inFlight[id] != running
	if running {
		c.inFlight[id] = true
	} else {
		delete(c.inFlight, id)
	}
	return changed
}

func (c *connection) Read(ctx context.Context) (jsonrpc.Message, error) {
	select {
	case message, open := <-c.incoming:
		if !open {
			return nil, cmp.Or(c.readErr, io.EOF)
		}
		return message, nil
	case <-c.closed:
		return nil, io.EOF
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (c *connection) Write(_ context.Context, message jsonrpc.Message) error {
	// The id is free before the client can see the answer and reuse it. The slot is free only once the answer is out.
	if response, ok := message.(*jsonrpc.Response); ok {
		wasRunning := c.track(response.ID, false)
		if wasRunning {
			defer func() { <-c.slots }()
		}
	}
	text, err := encode(message)
	if err != nil {
		return err
	}
	return c.writeLine(text)
}

func (c *connection) writeLine(text []byte) error {
	c.writing.Lock()
	defer c.writing.Unlock()
	_, err := c.out.Write(append(text, '\n'))
	return err
}

func (c *connection) Close() error {
	c.closeOnce.Do(func() { close(c.closed) })
	return nil
}

func (*connection) SessionID() string { return "" }
