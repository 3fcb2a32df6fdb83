package supervise

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"guardian/gen/limit"
	"guardian/internal/supervise/shield"
)

var lenient = json.JoinOptions(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))

// rewriteStrings returns JSON in which each string, be it a key or a value, is what change makes of it. The key is the nearest before
// a value. All else keeps its bytes. Text that is not JSON counts as one string.
func rewriteStrings(value []byte, change func(key, text string, isKey bool) string) []byte {
	var (
		out     []byte
		copied  int64
		key     string
		decoder = jsontext.NewDecoder(bytes.NewBuffer(value), lenient)
	)
	for {
		inside, length := decoder.StackIndex(decoder.StackDepth())
		if decoder.PeekKind() != jsontext.KindString {
			if _, err := decoder.ReadToken(); err == nil {
				continue
			}
			break
		}
		raw, err := decoder.ReadValue()
		if err != nil {
			break
		}
		unquoted, _ := jsontext.AppendUnquote(nil, raw) // it replaces what is not UTF-8
		text := string(unquoted)
		isKey := inside == jsontext.KindBeginObject && length%2 == 0
		end := decoder.InputOffset()
		if changed := change(key, text, isKey); changed != text {
			out, _ = jsontext.AppendQuote(append(out, value[copied:end-int64(len(raw))]...), changed)
			copied = end
		}
		if isKey {
			key = text
		}
	}
	if decoder.StackDepth() > 0 || len(bytes.TrimSpace(value[decoder.InputOffset():])) > 0 {
		if changed := change("", string(value), false); changed != string(value) {
			out, _ = jsontext.AppendQuote(nil, changed)
			return out
		}
		return value
	}
	if out == nil {
		return value
	}
	return append(out, value[copied:]...)
}

func withheldNotice(hit shield.Hit) string { return "[Withheld by Guardian. " + hit.Reason + "]" }

// scanStrings scans a result's strings as one text, which finds an injection that is spread over several. It then scans
// each on its own, since the shield asks less of a short text.
func scanStrings(result []byte, skip func(string) bool) (shield.Hit, bool) {
	var (
		texts   []string
		longest string // a server often gives the same text twice, as content and as structured content
	)
	rewriteStrings(result, func(_, text string, isKey bool) string {
		if text != longest && (!isKey || isProse(text)) && !skip(text) {
			texts = append(texts, text)
		}
		if len(text) > len(longest) {
			longest = text
		}
		return text
	})
	hit, found := shield.Scan(strings.Join(texts, "\n"))
	texts = slices.DeleteFunc(texts, func(text string) bool { return len(texts) == 1 || !isProse(text) })
	for i := 0; !found && i < len(texts); i++ {
		hit, found = shield.Scan(texts[i])
	}
	return hit, found
}

func isProse(text string) bool {
	return strings.ContainsAny(text, " \n\t") || len(text) > limit.ShieldProseBytes
}

// Screen withholds each string of a result that holds an injection. If one is spread over several, every string with more
// than one word goes.
func Screen(result []byte) (_ []byte, found *shield.Hit) {
	hit, spotted := scanStrings(result, func(string) bool { return false })
	if !spotted {
		return result, nil
	}
	flagged := map[string]bool{}
	rewriteStrings(result, func(_, text string, _ bool) string {
		if _, found := shield.Scan(text); found {
			flagged[text] = true
		}
		return text
	})
	_, spread := scanStrings(result, func(text string) bool { return flagged[text] })
	hidden := 0
	return rewriteStrings(result, func(_, text string, isKey bool) string {
		if !flagged[text] && (!spread || !isProse(text)) {
			return text
		}
		hidden++
		if isKey { // keys must stay apart
			return fmt.Sprint(withheldNotice(hit), hidden)
		}
		return withheldNotice(hit)
	}), &hit
}

// ownWords are the fields of Guardian's results that hold its own advice, which is meant to be followed.
var ownWords = []string{"limitations", "hint", "note", "warning", "why", "suggestedCheck", "meaning"}

// ScreenLines withholds only the lines that hold an injection, so that whoever wrote one cannot hide the rest.
func ScreenLines(result []byte) (_ []byte, found *shield.Hit) {
	clean := rewriteStrings(result, func(key, text string, isKey bool) string {
		if isKey || slices.Contains(ownWords, key) {
			return text
		}
		lines := strings.Split(text, "\n")
		for i, line := range lines {
			if hit, spotted := shield.Scan(line); spotted {
				lines[i] = withheldNotice(hit)
				found = &hit
			}
		}
		return strings.Join(lines, "\n")
	})
	return clean, found
}
