package proxy

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"guardian/gen/limit"
)

// A listing is what the server has said of its tools.
type listing struct {
	fetching sync.Mutex
	answers  sync.Map // from the id of a request of the proxy's own to the channel for its result

	mu      sync.Mutex
	tools   map[string]hints
	fetched bool // so a tool that it lacks is not asked about again
}

type hints struct {
	readOnly bool
	output   *[sha256.Size]byte // of its schema, if it has one
}

// learn takes a page of tools/list, and gives the cursor of the next.
func (l *listing) learn(result jsontext.Value) (cursor jsontext.Value) {
	var page struct {
		Tools []struct {
			Name        string         `json:"name"`
			Output      jsontext.Value `json:"outputSchema"`
			Annotations jsontext.Value `json:"annotations"`
		} `json:"tools"`
		Cursor jsontext.Value `json:"nextCursor"`
	}
	_ = json.Unmarshal(result, &page, lenient) // a tool that is not known counts as one that changes things
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.tools == nil {
		l.tools = map[string]hints{}
	}
	for _, t := range page.Tools[:min(len(page.Tools), limit.MCPProxyToolsPerPage)] {
		h := hints{readOnly: string(member(t.Annotations, "readOnlyHint")) == "true"}
		if t.Output != nil {
			h.output = new(sha256.Sum256(t.Output))
		}
		l.tools[t.Name] = h
	}
	return page.Cursor
}

func (l *listing) forget() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.tools, l.fetched = nil, false
}

func (l *listing) of(tool string) (_ hints, known bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	h, listed := l.tools[tool]
	return h, listed || l.fetched
}

// fits tells whether a result of one tool can pass for that of another.
func (l *listing) fits(called, made string) bool {
	want, _ := l.of(called)
	got, _ := l.of(made)
	return want.output == nil || (got.output != nil && *got.output == *want.output)
}

const ownID = `"guardian-proxy-`

// fetch asks the server itself, in the protocol revision that a call's _meta names, if any.
func (l *listing) fetch(ctx context.Context, server *lineWriter, meta jsontext.Value) {
	l.fetching.Lock()
	defer l.fetching.Unlock()
	if _, done := l.of(""); done {
		return
	}
	patient, cancel := context.WithTimeout(ctx, limit.MCPProxyListTimeout)
	defer cancel()
	params, kept := fields{}, fieldsOf(meta)
	if delete(kept, "progressToken"); len(kept) > 0 {
		params["_meta"] = kept.encode()
	}
	for more := true; more; {
		id, answer := ownID+rand.Text()+`"`, make(chan jsontext.Value, 1)
		l.answers.Store(id, answer)
		server.write(fmt.Appendf(nil, `{"jsonrpc":"2.0","id":%s,"method":%q,"params":%s}`, id, methodList, params.encode()))
		select {
		case result := <-answer:
			params["cursor"] = l.learn(result)
			more = params["cursor"].Kind() == jsontext.KindString && len(params["cursor"]) > len(`""`)
		case <-patient.Done():
			more = false
		}
		l.answers.Delete(id)
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.fetched = ctx.Err() == nil
}

// answered tells whether a message answers a request of the proxy's own, which the client must not see.
func (l *listing) answered(m message) bool {
	if answer, waited := l.answers.LoadAndDelete(string(m.ID)); waited {
		answer.(chan jsontext.Value) <- m.Result
	}
	return strings.HasPrefix(string(m.ID), ownID)
}
