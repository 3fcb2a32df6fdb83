package proxy

import (
	"bytes"
	"context"
	"fmt"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"guardian/gen"
)

// A call is a request for a tool, on its way through supervision.
type call struct {
	Name         string         `json:"name,case:ignore"`
	Arguments    jsontext.Value `json:"arguments,case:ignore"`
	Meta         jsontext.Value `json:"_meta"`
	RequestState jsontext.Value `json:"requestState"`
	Responses    jsontext.Value `json:"inputResponses"`

	step        int64
	notes       []string
	replacement *gen.Call
}

// key identifies a call by its tool and arguments. It keeps the digits of numbers, since float64 would merge neighbouring long IDs.
func (c *call) key() string {
	arguments := c.Arguments.Clone()
	_ = arguments.Format(jsontext.ReorderRawObjects(true)) // those that cannot be are known by their bytes
	return c.Name + "\x00" + string(arguments)
}

// superviseCall decides a call at once if it can. Calls keep their order, but for one that is held for a person.
func (p *Proxy) superviseCall(r *request, m message, line []byte) {
	c := &call{}
	if json.Unmarshal(m.Params, c, jsontext.AllowInvalidUTF8(true)) != nil || c.Name == "" {
		p.takeRequest(r.id)
		p.client.write(errorResponse(r.id, codeParams, "a call needs one name and at most one set of arguments"))
		return
	}
	if absent(c.Arguments) {
		c.Arguments = []byte("{}")
	}
	p.mu.Lock()
	r.call = c
	p.mu.Unlock()
	hints, known := p.tools.lookup(c.Name)
	if !known || !p.queue.empty() {
		p.enqueue(r, line)
		return
	}
	d := p.decide(context.Background(), c, hints)
	if d.Decision != gen.StepDecisionDecisionWait {
		p.applyDecision(r, d, line)
		return
	}
	wanted, cancel := p.cancellable(r)
	p.superviseInBackground(r, func() {
		defer cancel()
		p.applyDecision(r, p.hold(wanted, c, hints), line)
	})
}

// superviseInBackground supervises a call on a goroutine of its own.
func (p *Proxy) superviseInBackground(r *request, supervise func()) {
	p.calls.Go(func() { p.answerPanics(r, supervise) })
}

// A queue is the calls that wait for the server's list of tools, and those behind them. Only the client's reader uses it.
type queue struct{ last chan struct{} }

func (q *queue) empty() bool {
	select {
	case <-q.last:
		return true
	default:
		return q.last == nil
	}
}

// join takes a place in the queue. It returns a function that waits for those ahead, and one that lets the next go.
func (q *queue) join() (wait, leave func()) {
	ahead := q.last
	own := make(chan struct{})
	q.last = own
	return func() {
		if ahead != nil {
			<-ahead
		}
	}, sync.OnceFunc(func() { close(own) })
}

// enqueue decides a call after those ahead of it, and fetches the server's list of tools first if that is needed.
func (p *Proxy) enqueue(r *request, line []byte) {
	wanted, cancel := p.cancellable(r)
	wait, leave := p.queue.join()
	p.superviseInBackground(r, func() {
		defer cancel()
		defer leave()
		wait()
		hints, known := p.tools.lookup(r.Name)
		if !known { // a client need not list the tools before it calls one
			p.tools.fetch(wanted, &p.server, r.Meta)
			hints, _ = p.tools.lookup(r.Name)
		}
		d := p.decide(wanted, r.call, hints)
		if d.Decision == gen.StepDecisionDecisionWait {
			leave()
			d = p.hold(wanted, r.call, hints)
		}
		p.applyDecision(r, d, line)
	})
}

// cancellable returns a context that ends when the client cancels the request.
func (p *Proxy) cancellable(r *request) (context.Context, context.CancelFunc) {
	wanted, cancel := context.WithCancel(context.Background())
	p.mu.Lock()
	defer p.mu.Unlock()
	r.cancel = cancel
	return wanted, cancel
}

func (c *call) report(h toolHints, waitSeconds float64) gen.StepReport {
	return gen.StepReport{Call: gen.Call{Tool: c.Name, Args: c.Arguments}, ReadOnly: h.readOnly, WaitSeconds: waitSeconds}
}

// decide asks supervision about a call, without waiting for a person. A call that brings the input that its server asked for is the
// same step, and needs no second approval, unless the run has been stopped since. It is then a new call.
func (p *Proxy) decide(ctx context.Context, c *call, h toolHints) gen.StepDecision {
	earlier := p.takeResumed(c)
	if earlier == nil || !p.Run.Continue(earlier.step) {
		return p.Run.Call(ctx, c.report(h, 0))
	}
	d := gen.StepDecision{Decision: gen.StepDecisionDecisionAllow, StepNo: earlier.step, Notes: earlier.notes}
	if earlier.replacement != nil {
		d.Overridden, d.Call = true, *earlier.replacement
	}
	return d
}

// hold waits for a person to decide a call, for as long as there is a client.
func (p *Proxy) hold(wanted context.Context, c *call, h toolHints) gen.StepDecision {
	ctx, cancel := context.WithCancel(wanted)
	defer cancel()
	defer context.AfterFunc(p.holding, cancel)()
	return p.Run.Call(ctx, c.report(h, p.Wait))
}

// takeResumed returns the earlier request that a call brings more input for, and forgets it. It returns nil if there is none.
func (p *Proxy) takeResumed(c *call) *request {
	if c.RequestState == nil && c.Responses == nil {
		return nil
	}
	key := c.key()
	p.mu.Lock()
	defer p.mu.Unlock()
	earlier := p.resumes[key]
	delete(p.resumes, key)
	return earlier
}

// applyDecision forwards a call or refuses it. If the client has cancelled it meanwhile, it drops its step.
func (p *Proxy) applyDecision(r *request, d gen.StepDecision, line []byte) {
	allowed := d.Decision == gen.StepDecisionDecisionAllow
	p.mu.Lock()
	wanted := p.requests[keyOf(r.id)] == r
	r.cancel = nil
	r.step = d.StepNo
	r.notes = d.Notes
	if d.Overridden {
		r.replacement = &d.Call
	}
	if wanted && !allowed {
		delete(p.requests, keyOf(r.id))
	}
	p.mu.Unlock()
	switch {
	case wanted && allowed:
		p.forward(r.call, line)
	case wanted:
		p.client.write(fmt.Appendf(nil, `{"jsonrpc":"2.0","id":%s,"result":%s}`, r.id, r.refusal(d.Reason)))
	case allowed:
		p.Run.Drop(d.StepNo)
	}
}

func (p *Proxy) forward(c *call, line []byte) {
	if c.replacement != nil {
		params := withMember(withMember(member(trim(line), "params"), "name", quote(c.replacement.Tool)), "arguments", c.replacement.Args)
		line = withMember(line, "params", params)
	}
	p.server.write(line)
}

// refusal returns the answer to a refused call. It is a result, and no protocol error, so that the model gets to read it.
func (c *call) refusal(reason string) []byte {
	result := `{"isError":true`
	if bytes.Contains(c.Meta, []byte("io.modelcontextprotocol/protocolVersion")) {
		result += `,"resultType":"complete"`
	}
	return annotate([]byte(result+"}"), append([]string{reason}, c.notes...))
}

func absent(value jsontext.Value) bool { return value == nil || value.Kind() == jsontext.KindNull }
