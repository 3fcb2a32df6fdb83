// Package proxy supervises an agent's use of another MCP server on stdio. It reads each line only far enough to route it, and
// passes on the very bytes that it got, but for a call or a result that supervision changes. docs/supervise.md has the rules.
package proxy

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/crash"
)

// A Run decides the calls of one connection and screens their results. Its methods are those of supervise.Run.
type Run interface {
	Call(ctx context.Context, report gen.StepReport) gen.StepDecision
	Result(ctx context.Context, step int64, result gen.StepResult) (gen.StepOutcome, error)
	Continue(step int64) bool
	Drop(step int64)
	ScreenUnmatched(result []byte) (clean []byte, withheld bool)
}

// A Proxy relays messages between one client and one server, and supervises the calls of tools.
type Proxy struct {
	In   io.Reader
	Out  io.Writer
	Run  Run
	Wait float64 // seconds for which a call is held for a person

	client, server lineWriter
	tools          toolList
	queue          queue
	holding        context.Context // ends when the client has gone, and with it the wait for a person
	calls          sync.WaitGroup  // that are not yet passed on or answered

	mu       sync.Mutex
	requests map[string]*request // the client's, by id, until they are answered
	resumes  map[string]*request // calls that the server has asked for more input on, by tool and arguments
}

type request struct {
	id     jsontext.Value
	method string
	cancel context.CancelFunc // while it is held
	*call                     // if it is one of a tool
}

// ErrServerGone is the error for a server that ended before its client.
var ErrServerGone = errors.New("the server has ended")

// Serve relays until either side ends, and leaves no process behind.
func (p *Proxy) Serve(ctx context.Context, server *Server) error {
	var release context.CancelFunc
	p.holding, release = context.WithCancel(ctx)
	defer release()
	p.client.w = p.Out
	p.server.w = server.in
	p.requests = map[string]*request{}
	p.resumes = map[string]*request{}
	clientGone := make(chan error, 1)
	serverGone := make(chan error, 1)
	go func() {
		err := crash.Try("the client's reader", func() error { return eachLine(p.In, p.fromClient) })
		release()
		p.calls.Wait()
		clientGone <- err
	}()
	go func() {
		serverGone <- crash.Try("the server's reader", func() error { return eachLine(server.out, p.fromServer) })
	}()

	var err error
	drained := false
	select {
	case <-ctx.Done():
	case err = <-clientGone:
		p.drain(ctx, server)
	case err = <-serverGone:
		drained = true
		err = errors.Join(ErrServerGone, err)
	case <-server.exited: // a child of its own may still hold its output open
		err = ErrServerGone
	}
	if exit := server.Stop(); errors.Is(err, ErrServerGone) && exit != nil {
		err = fmt.Errorf("%w: %w", err, exit)
	}
	if !drained {
		select {
		case last := <-serverGone: // its last answers have been passed on
			err = errors.Join(err, last)
		case <-time.After(limit.MCPProxyLastOutput):
		}
	}
	p.failAll("The MCP server has ended, and this request has no answer. If it was a call, it may have been made.")
	return err
}

// drain waits a while for the answers to running requests, as long as the server lives and someone reads the output.
func (p *Proxy) drain(ctx context.Context, server *Server) {
	deadline := time.Now().Add(limit.MCPProxyDrain)
	for p.running() && time.Now().Before(deadline) && ctx.Err() == nil && !server.ended() && !orphaned(p.Out) {
		time.Sleep(5 * time.Millisecond)
	}
}

// running reports whether any request still waits for its answer.
func (p *Proxy) running() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, r := range p.requests {
		if r.method != "subscriptions/listen" { // which lasts as long as the connection
			return true
		}
	}
	return false
}

func (p *Proxy) failAll(why string) {
	p.mu.Lock()
	requests := p.requests
	p.requests = map[string]*request{}
	p.mu.Unlock()
	for _, r := range requests {
		p.client.write(errorResponse(r.id, codeInternal, why))
	}
}

// takeRequest removes a request from those that wait, and returns it. It returns nil for one that has ended already.
func (p *Proxy) takeRequest(id jsontext.Value) *request {
	p.mu.Lock()
	defer p.mu.Unlock()
	key := keyOf(id)
	r := p.requests[key]
	delete(p.requests, key)
	return r
}

func (p *Proxy) fromClient(line []byte) {
	m, problem := parseStrictly(line)
	switch {
	case problem != nil:
		p.client.write(problem)
		return
	case m.Method == methodCancelled:
		if wasHeld := p.cancel(m); wasHeld {
			return
		}
	case m.Method == methodCall && m.ID == nil: // it would run, and nobody would see its result
		return
	case m.Method != "" && m.ID != nil:
		r := &request{id: m.ID, method: m.Method}
		if problem := p.track(r); problem != "" {
			p.client.write(errorResponse(m.ID, codeInvalid, problem))
			return
		}
		if m.Method == methodCall {
			p.answerPanics(r, func() { p.superviseCall(r, m, line) })
			return
		}
	}
	p.server.write(line)
}

// answerPanics runs the supervision of a call, and answers the call with an error if that panics. The server then never gets it.
func (p *Proxy) answerPanics(r *request, supervise func()) {
	if err := crash.Run("the supervision of this call", supervise); err != nil {
		p.takeRequest(r.id)
		p.client.write(errorResponse(r.id, codeInternal, err.Error()))
	}
}

// track records a request until it is answered, or returns why it cannot be taken.
func (p *Proxy) track(r *request) (problem string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	key := keyOf(r.id)
	if p.requests[key] != nil {
		return "a request with this id is still running"
	}
	if len(p.requests) >= limit.MCPProxyRequests {
		return fmt.Sprint(limit.MCPProxyRequests, " requests are running already")
	}
	p.requests[key] = r
	return ""
}

// cancel handles a client's cancellation. It reports whether the request was still held, so that the server never had it.
func (p *Proxy) cancel(m message) (held bool) {
	r := p.takeRequest(member(m.Params, "requestId"))
	if r == nil || r.call == nil {
		return false
	}
	p.mu.Lock()
	stop, step := r.cancel, r.step
	p.mu.Unlock()
	if stop != nil {
		stop()
	} else {
		p.Run.Drop(step)
	}
	return stop != nil
}

func (p *Proxy) fromServer(line []byte) {
	m, isMessage := parse(line)
	switch {
	case !isMessage:
	case m.Method == methodToolsChanged:
		p.tools.forget()
	case m.Method != "":
	case p.tools.takeAnswer(m):
		return
	default:
		// An answer that could not be screened is withheld.
		if err := crash.Run("the supervision of this answer", func() { line = p.screened(m, line) }); err != nil {
			line = errorResponse(m.ID, codeInternal, err.Error()+". If the request was a call, it may have been made.")
		}
	}
	p.client.write(line)
}

// screened ends a request, and gives its answer as the client may have it.
func (p *Proxy) screened(m message, line []byte) []byte {
	switch r := p.takeRequest(m.ID); {
	case r != nil && r.call != nil:
		return p.screenResult(r, m, line)
	case r == nil || r.method == "tasks/result" || r.method == "tasks/get": // the result of a call that was cancelled, or made as a task
		return p.screenWithoutStep(m, line)
	case r.method == methodList:
		p.tools.learn(m.Result)
	}
	return line
}
