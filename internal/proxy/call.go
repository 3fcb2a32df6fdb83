package proxy

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/catalog"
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

// key keeps the digits of numbers, since float64 would merge neighbouring long IDs.
func (c *call) key() string {
	arguments := c.Arguments.Clone()
	_ = arguments.Format(jsontext.ReorderRawObjects(true)) // those that cannot be are known by their bytes
	return c.Name + "\x00" + string(arguments)
}

// begin decides a call at once if it can. Calls keep their order, but for one that is held for a person.
func (p *Proxy) begin(r *request, m message, line []byte) {
	c := &call{}
	if json.Unmarshal(m.Params, c, jsontext.AllowInvalidUTF8(true)) != nil || c.Name == "" {
		p.take(r.id)
		p.client.write(failure(r.id, codeParams, "a call needs one name and at most one set of arguments"))
		return
	}
	if absent(c.Arguments) {
		c.Arguments = []byte("{}")
	}
	p.mu.Lock()
	r.call = c
	p.mu.Unlock()
	hints, known := p.listing.of(c.Name)
	if !known || !p.queue.empty() {
		p.enqueue(r, line)
	} else if d := p.decide(context.Background(), c, hints); d.Decision != gen.StepDecisionDecisionWait {
		p.decided(r, d, line)
	} else {
		wanted, cancel := p.cancellable(r)
		p.later(r, func() {
			defer cancel()
			p.decided(r, p.hold(wanted, c, hints), line)
		})
	}
}

// later supervises a call on a goroutine of its own.
func (p *Proxy) later(r *request, supervise func()) {
	p.calls.Go(func() { p.failing(r, supervise) })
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

// join gives a function that waits for those ahead, and one that lets the next go.
func (q *queue) join() (wait, leave func()) {
	ahead, own := q.last, make(chan struct{})
	q.last = own
	return func() {
		if ahead != nil {
			<-ahead
		}
	}, sync.OnceFunc(func() { close(own) })
}

func (p *Proxy) enqueue(r *request, line []byte) {
	wanted, cancel := p.cancellable(r)
	wait, leave := p.queue.join()
	p.later(r, func() {
		defer cancel()
		defer leave()
		wait()
		hints, known := p.listing.of(r.Name)
		if !known { // a client need not list the tools before it calls one
			p.listing.fetch(wanted, &p.server, r.Meta)
			hints, _ = p.listing.of(r.Name)
		}
		d := p.decide(wanted, r.call, hints)
		if d.Decision == gen.StepDecisionDecisionWait {
			leave()
			d = p.hold(wanted, r.call, hints)
		}
		p.decided(r, d, line)
	})
}

// cancellable gives a context that ends when the client cancels the request.
func (p *Proxy) cancellable(r *request) (context.Context, context.CancelFunc) {
	wanted, cancel := context.WithCancel(context.Background())
	p.mu.Lock()
	defer p.mu.Unlock()
	r.cancel = cancel
	return wanted, cancel
}

func (c *call) report(h hints, waitSeconds float64) gen.StepReport {
	return gen.StepReport{Call: gen.Call{Tool: c.Name, Args: c.Arguments}, ReadOnly: h.readOnly, WaitSeconds: waitSeconds}
}

// decide does not wait for a person. A call that brings the input that its server asked for is the same step, and needs no
// second approval, unless the run has been stopped since. It is then a new call.
func (p *Proxy) decide(ctx context.Context, c *call, h hints) gen.StepDecision {
	earlier := p.interrupted(c)
	if earlier == nil || !p.Run.Continue(earlier.step) {
		return p.Run.Call(ctx, c.report(h, 0))
	}
	d := gen.StepDecision{Decision: gen.StepDecisionDecisionAllow, StepNo: earlier.step, Notes: earlier.notes}
	if earlier.replacement != nil {
		d.Overridden, d.Call = true, *earlier.replacement
	}
	return d
}

// hold waits for a person, for as long as there is a client.
func (p *Proxy) hold(wanted context.Context, c *call, h hints) gen.StepDecision {
	ctx, cancel := context.WithCancel(wanted)
	defer cancel()
	defer context.AfterFunc(p.holding, cancel)()
	return p.Run.Call(ctx, c.report(h, p.Wait))
}

// interrupted gives, once, the request that a call brings more input for.
func (p *Proxy) interrupted(c *call) *request {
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

func (p *Proxy) decided(r *request, d gen.StepDecision, line []byte) {
	allowed := d.Decision == gen.StepDecisionDecisionAllow
	p.mu.Lock()
	wanted := p.requests[keyOf(r.id)] == r
	if r.cancel, r.step, r.notes = nil, d.StepNo, d.Notes; d.Overridden {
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
		params := with(with(member(trim(line), "params"), "name", quote(c.replacement.Tool)), "arguments", c.replacement.Args)
		line = with(line, "params", params)
	}
	p.server.write(line)
}

// refusal is a result, and no protocol error, so that the model gets to read it.
func (c *call) refusal(reason string) []byte {
	result := `{"isError":true`
	if bytes.Contains(c.Meta, []byte("io.modelcontextprotocol/protocolVersion")) {
		result += `,"resultType":"complete"`
	}
	return annotate([]byte(result+"}"), append([]string{reason}, c.notes...))
}

// annotate adds a text block for each note.
func annotate(result []byte, notes []string) []byte {
	var content []jsontext.Value
	_ = json.Unmarshal(member(result, "content"), &content, lenient) // it may have none
	for _, note := range notes {
		content = append(content, fmt.Appendf(nil, `{"type":"text","text":%s}`, quote(catalog.NotePrefix+note)))
	}
	list, _ := json.Marshal(content, lenient, jsontext.PreserveRawStrings(true))
	return with(result, "content", list)
}

// end gives the server's answer to a call as the client may have it.
func (p *Proxy) end(r *request, m message, line []byte) []byte {
	var flags struct {
		IsError bool   `json:"isError"`
		Type    string `json:"resultType"`
	}
	name, body, otherName, other := "result", m.Result, "error", m.Error
	if _ = json.Unmarshal(body, &flags, lenient); absent(body) && !absent(other) {
		name, body, otherName, other = otherName, other, name, body
	}
	flags.IsError = flags.IsError || name == "error" || body == nil
	if flags.Type == "input_required" {
		line = p.endLate(m, line)
		p.mu.Lock()
		defer p.mu.Unlock()
		if len(p.resumes) < limit.MCPProxyRequests {
			p.resumes[r.key()] = r
		}
		return line
	}
	line = p.shield(line, otherName, other) // of an answer with both, a client may read either
	outcome, err := p.Run.Result(context.Background(), r.step, gen.StepResult{Result: body, Failed: flags.IsError})
	if err != nil { // the step was given up for its age
		return p.endLate(m, line)
	}
	notes := slices.Concat(r.notes, outcome.Notes)
	if !outcome.Withheld && len(notes) == 0 {
		return line
	}
	if name == "error" {
		var said string
		_ = json.Unmarshal(member(outcome.Result, "message"), &said, lenient)
		return with(line, name, with(outcome.Result, "message", quote(strings.Join(append([]string{said}, notes...), "\n"+catalog.NotePrefix))))
	}
	result := fieldsOf(annotate(outcome.Result, notes))
	// A client checks a result against the schema of the tool that it called, unless the result is an error.
	if r.replacement != nil && !p.listing.fits(r.Name, r.replacement.Tool) {
		delete(result, "structuredContent")
		result["isError"] = []byte("true")
	}
	return with(line, name, result.encode())
}

// endLate shields an answer that ends no step.
func (p *Proxy) endLate(m message, line []byte) []byte {
	return p.shield(p.shield(line, "result", m.Result), "error", m.Error)
}

func (p *Proxy) shield(line []byte, name string, body jsontext.Value) []byte {
	if absent(body) {
		return line
	}
	if clean, withheld := p.Run.Stray(body); withheld {
		return with(line, name, clean)
	}
	return line
}

func absent(value jsontext.Value) bool { return value == nil || value.Kind() == jsontext.KindNull }
