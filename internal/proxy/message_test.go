package proxy

import (
	"encoding/json"
	"testing"
)

// FuzzClientLine holds the proxy to a server whose parser is lax: whatever that takes for a call, the proxy has either
// taken for one too or refused.
func FuzzClientLine(f *testing.F) {
	for _, seed := range []string{`{"id":1,"method":"tools/call"}`, `{"METHOD":"tools\u002fcall"}`,
		`{"method":"a","Method":"tools/call"}`, `[{"method":"tools/call"}]`} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, line []byte) {
		var lax struct{ Method string }
		m, refusal := parseStrictly(line)
		if json.Unmarshal(line, &lax) == nil && lax.Method == methodCall && refusal == nil && m.Method != methodCall {
			t.Fatalf("%q passes as %q", line, m.Method)
		}
		if refusal != nil && !json.Valid(refusal) {
			t.Fatalf("%q is refused with %q", line, refusal)
		}
	})
}
