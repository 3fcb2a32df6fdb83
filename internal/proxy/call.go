package proxy

import (
	"bytes"
	"context"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"guardian/gen"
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

func (c *call) key() string { return c.Name + "\x00" + keyOf(c.Arguments) }

// begin decides a call at once if it can, so that calls keep their order, and otherwise holds it.
func (p *Proxy) begin(r *request, m message, line []byte) {
	c := &call{}
	if json.Unmarshal(m.Params, c, jsontext.AllowInvalidUTF8(true)) != nil || c.Name == "" {
		p.take(r.id)
		p.client.write(failure(r.id, codeParams, "a call needs one name and at most one set of arguments"))
		return
	}
	if kind := c.Arguments.Kind(); kind == jsontext.KindInvalid || kind == jsontext.KindNull {
		c.Arguments = []byte("{}")
	}
	p.mu.Lock()
	r.call = c
	resumed := p.resume(c)
	if p.mu.Unlock(); resumed {
		p.forward(c, line)
		return
	}
	report := gen.StepReport{Call: gen.Call{Tool: c.Name, Args: c.Arguments}}
	var d gen.StepDecision
	hints, known := p.listing.of(c.Name)
	if report.ReadOnly = hints.readOnly; known {
		if d = p.Run.Call(context.Background(), report); d.Decision != gen.StepDecisionDecisionWait {
			p.decided(r, d, line)
			return
		}
	}
	wanted, cancel := context.WithCancel(context.Background())
	p.mu.Lock()
	r.cancel = cancel
	p.mu.Unlock()
	p.calls.Go(func() {
		defer cancel()
		if !known { // a client need not list the tools before it calls one
			p.listing.fetch(wanted, &p.server, c.Meta)
			hints, _ = p.listing.of(c.Name)
			report.ReadOnly = hints.readOnly
			d = p.Run.Call(wanted, report)
		}
		if d.Decision == gen.StepDecisionDecisionWait {
			defer context.AfterFunc(p.holding, cancel)()
			report.WaitSeconds = p.Wait
			d = p.Run.Call(wanted, report)
		}
		p.decided(r, d, line)
	})
}

// resume takes a call that brings the input that its server asked for as the same step, which needs no second approval.
// The caller holds the lock.
func (p *Proxy) resume(c *call) bool {
	if c.RequestState == nil && c.Responses == nil {
		return false
	}
	earlier := p.resumes[c.key()]
	if earlier != nil {
		delete(p.resumes, c.key())
		c.step, c.notes, c.replacement = earlier.step, earlier.notes, earlier.replacement
	}
	return earlier != nil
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
	name, body := "result", m.Result
	if _ = json.Unmarshal(body, &flags, lenient); body == nil {
		name, body, flags.IsError = "error", m.Error, true
	}
	if flags.Type == "input_required" {
		p.mu.Lock()
		defer p.mu.Unlock()
		if len(p.resumes) < mostRequests {
			p.resumes[r.key()] = r
		}
		return line
	}
	outcome, err := p.Run.Result(context.Background(), r.step, gen.StepResult{Result: body, Failed: flags.IsError})
	if err != nil { // the step was given up for its age
		return p.endLate(m, line)
	}
	notes := append(r.notes, outcome.Notes...)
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

// endLate shields a result that no open step is waiting for.
func (p *Proxy) endLate(m message, line []byte) []byte {
	if clean, withheld := p.Run.Stray(m.Result); withheld {
		return with(line, "result", clean)
	}
	return line
}
