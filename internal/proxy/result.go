package proxy

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/catalog"
)

// This file screens the server's answers to calls.

// annotate adds a text block for each note.
func annotate(result []byte, notes []string) []byte {
	var content []jsontext.Value
	_ = json.Unmarshal(member(result, "content"), &content, lenient) // it may have none
	for _, note := range notes {
		content = append(content, fmt.Appendf(nil, `{"type":"text","text":%s}`, quote(catalog.NotePrefix+note)))
	}
	list, _ := json.Marshal(content, lenient, jsontext.PreserveRawStrings(true))
	return withMember(result, "content", list)
}

// screenResult ends a call's step, and returns the server's answer as the client may have it.
func (p *Proxy) screenResult(r *request, m message, line []byte) []byte {
	var flags struct {
		IsError bool   `json:"isError"`
		Type    string `json:"resultType"`
	}
	name, body := "result", m.Result
	otherName, other := "error", m.Error
	_ = json.Unmarshal(body, &flags, lenient)
	if absent(body) && !absent(other) {
		name, otherName = otherName, name
		body, other = other, body
	}
	flags.IsError = flags.IsError || name == "error" || body == nil
	if flags.Type == "input_required" {
		line = p.screenWithoutStep(m, line)
		p.mu.Lock()
		defer p.mu.Unlock()
		if len(p.resumes) < limit.MCPProxyRequests {
			p.resumes[r.key()] = r
		}
		return line
	}
	line = p.screenMember(line, otherName, other) // of an answer with both, a client may read either
	outcome, err := p.Run.Result(context.Background(), r.step, gen.StepResult{Result: body, Failed: flags.IsError})
	if err != nil { // the step was given up for its age
		return p.screenWithoutStep(m, line)
	}
	notes := slices.Concat(r.notes, outcome.Notes)
	if !outcome.Withheld && len(notes) == 0 {
		return line
	}
	if name == "error" {
		var said string
		_ = json.Unmarshal(member(outcome.Result, "message"), &said, lenient)
		return withMember(line, name,
			withMember(outcome.Result, "message", quote(strings.Join(append([]string{said}, notes...), "\n"+catalog.NotePrefix))))
	}
	result := fieldsOf(annotate(outcome.Result, notes))
	// A client checks a result against the schema of the tool that it called, unless the result is an error.
	if r.replacement != nil && !p.tools.sameOutput(r.Name, r.replacement.Tool) {
		delete(result, "structuredContent")
		result["isError"] = []byte("true")
	}
	return withMember(line, name, result.encode())
}

// screenWithoutStep shields an answer that ends no step.
func (p *Proxy) screenWithoutStep(m message, line []byte) []byte {
	return p.screenMember(p.screenMember(line, "result", m.Result), "error", m.Error)
}

// screenMember returns a message in which one member has passed the shield.
func (p *Proxy) screenMember(line []byte, name string, body jsontext.Value) []byte {
	if absent(body) {
		return line
	}
	if clean, withheld := p.Run.ScreenUnmatched(body); withheld {
		return withMember(line, name, clean)
	}
	return line
}
