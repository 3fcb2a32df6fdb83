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

// A toolList is what the server has said of its tools.
type toolList struct {
	fetching sync.Mutex
	answers  sync.Map // from the id of a request of the proxy's own to the channel for its result

	mu      sync.Mutex
	tools   map[string]toolHints
	fetched bool // so a tool that it lacks is not asked about again
}

type toolHints struct {
	readOnly bool
	output   *[sha256.Size]byte // of its schema, if it has one
}

// learn records a page of tools/list, and returns the cursor of the next.
func (l *toolList) learn(result jsontext.Value) (cursor jsontext.Value) {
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
		l.tools = map[string]toolHints{}
	}
	for _, t := range page.Tools[:min(len(page.Tools), limit.MCPProxyToolsPerPage)] {
		h := toolHints{readOnly: string(member(t.Annotations, "readOnlyHint")) == "true"}
		if t.Output != nil {
			h.output = new(sha256.Sum256(t.Output))
		}
		l.tools[t.Name] = h
	}
	return page.Cursor
}

func (l *toolList) forget() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.tools, l.fetched = nil, false
}

// lookup returns a tool's hints, and whether it is settled what they are. A tool that a fetched list lacks has none.
func (l *toolList) lookup(tool string) (_ toolHints, known bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	h, listed := l.tools[tool]
	return h, listed || l.fetched
}

// sameOutput reports whether a result of the tool that was made can pass for one of the tool that was called.
func (l *toolList) sameOutput(called, made string) bool {
	want, _ := l.lookup(called)
	got, _ := l.lookup(made)
	return want.output == nil || (got.output != nil && *got.output == *want.output)
}

const ownIDPrefix = `"guardian-proxy-`

// fetch asks the server for all its tools, in the protocol revision that a call's _meta names, if any.
func (l *toolList) fetch(ctx context.Context, server *lineWriter, meta jsontext.Value) {
	l.fetching.Lock()
	defer l.fetching.Unlock()
	if _, done := l.lookup(""); done {
		return
	}
	bounded, cancel := context.WithTimeout(ctx, limit.MCPProxyListTimeout)
	defer cancel()
	params := fields{}
	kept := fieldsOf(meta)
	delete(kept, "progressToken")
	if len(kept) > 0 {
		params["_meta"] = kept.encode()
	}
	for more := true; more; {
		id := ownIDPrefix + rand.Text() + `"`
		answer := make(chan jsontext.Value, 1)
		l.answers.Store(id, answer)
		server.write(fmt.Appendf(nil, `{"jsonrpc":"2.0","id":%s,"method":%q,"params":%s}`, id, methodList, params.encode()))
		select {
		case result := <-answer:
			params["cursor"] = l.learn(result)
			more = params["cursor"].Kind() == jsontext.KindString && len(params["cursor"]) > len(`""`)
		case <-bounded.Done():
			more = false
		}
		l.answers.Delete(id)
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.fetched = ctx.Err() == nil
}

// takeAnswer hands the answer to a request of the proxy's own to fetch. It reports whether the message was one, which the client
// must not see.
func (l *toolList) takeAnswer(m message) bool {
	if answer, waited := l.answers.LoadAndDelete(string(m.ID)); waited {
		answer.(chan jsontext.Value) <- m.Result
	}
	return strings.HasPrefix(string(m.ID), ownIDPrefix)
}
