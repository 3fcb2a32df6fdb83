package supervise

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode"

	"github.com/go-json-experiment/json/jsontext"

	"guardian/gen/limit"
	"guardian/internal/redact"
)

// A view is how a call or a result is shown: what is masked, and how much is kept. Strings are decoded first, since an escape
// can hide where a secret starts.
type view struct {
	most         int                 // bytes of each string
	text, secret func(string) string // for any string, and for a value whose key or flag makes it a secret
}

var (
	forStore = view{
		limit.StepStoredStringBytes, func(text string) string { return redact.Text(text) }, func(string) string { return redact.Mark },
	}
	forApprover = view{limit.StepApprovalStringBytes, redact.ForApproval, redact.SecretForApproval}
)

// mostRead returns how many bytes of a string are searched for secrets. That is more than is kept, so that no secret is cut before
// it is seen.
func (v view) mostRead() int { return 2 * v.most }

func (v view) mostInAll() int { return limit.StepArgumentsFactor * v.most }

// arguments returns a call's arguments masked and shortened. The result is a valid JSON object, whatever it is given.
func (v view) arguments(args jsontext.Value) jsontext.Value {
	safe, unread, err := v.mask(args)
	if err != nil {
		safe = []byte(v.shorten(string(args)))
		unread = 0
	}
	object := jsontext.Value(safe).Clone()
	if unread == 0 && len(safe) <= v.mostInAll() && object.Kind() == jsontext.KindBeginObject &&
		object.Compact(jsontext.AllowDuplicateNames(false), jsontext.AllowInvalidUTF8(false)) == nil {
		return object
	}
	start, _ := jsontext.AppendQuote(nil, cut(string(safe), v.mostInAll(), unread))
	return fmt.Appendf(nil, `{"(the start of %d bytes)":%s}`, len(args), start)
}

// result returns a result masked and shortened. It is given the result's start, which is longer than mostRead if there was more.
func (v view) result(start string) string {
	read := v.readable(start)
	safe, _, err := v.mask([]byte(read))
	more := len(read) < len(start)
	if err != nil && (!more || !errors.Is(err, io.ErrUnexpectedEOF)) {
		safe = []byte(v.text(read))
	}
	if more && len(safe) <= v.most {
		return string(safe) + " [cut]"
	}
	return redact.Shorten(string(safe), v.most)
}

// readable returns the part of a text that is searched for secrets. It stops short of a word that it would split, since half a
// secret is not recognised.
func (v view) readable(text string) string {
	if len(text) <= v.mostRead() {
		return text
	}
	text = text[:v.mostRead()]
	if end := strings.LastIndexFunc(text, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(`",\`, r) }); end > v.most {
		return text[:end]
	}
	return text
}

func (v view) shorten(text string) string {
	read := v.readable(text)
	return cut(v.text(read), v.most, len(text)-len(read))
}

// cut shortens a text to most bytes, and says how many were left off, counting those that were cut before.
func cut(text string, most, before int) string {
	if len(text) <= most && before == 0 {
		return text
	}
	kept := strings.ToValidUTF8(text[:min(len(text), most)], "")
	return fmt.Sprintf("%s [%d bytes cut]", kept, before+len(text)-len(kept))
}

// A redactionMode says whether a JSON value is hidden because of where it sits: only if it is text, or whatever it is.
type redactionMode struct{ text, all bool }

// mask returns JSON without its secrets, and stops when it has more than mostInAll. Of JSON that breaks off it gives the start,
// and io.ErrUnexpectedEOF.
func (v view) mask(value []byte) (safe []byte, unread int, _ error) {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(value), lenient)
	var here redactionMode
	around := []redactionMode{{}} // of each open object and array
	for copied := 0; ; {
		if len(safe) > v.mostInAll() {
			return safe, len(value) - copied, nil
		}
		inside, length := decoder.StackIndex(decoder.StackDepth())
		token, err := decoder.ReadToken()
		if errors.Is(err, io.EOF) {
			return safe, 0, nil
		}
		rest := bytes.TrimLeft(value[copied:], " \t\r\n,:")
		safe = append(safe, value[copied:len(value)-len(rest)]...)
		if err != nil {
			if bytes.HasPrefix(rest, []byte(`"`)) {
				text, _ := jsontext.AppendUnquote(nil, rest) // it gives what it could read
				safe = bytes.TrimSuffix(v.appendString(safe, string(text), here), []byte(`"`))
			}
			return safe, 0, err
		}
		copied = int(decoder.InputOffset())
		raw := value[len(value)-len(rest) : copied]
		outer := around[len(around)-1]
		switch kind := token.Kind(); {
		case kind == jsontext.KindString && inside == jsontext.KindBeginObject && length%2 == 0:
			key := token.String()
			here.text, here.all = redact.SecretKey(key[max(0, len(key)-v.most):])
			safe = v.appendString(safe, key, redactionMode{})
			here = redactionMode{here.text || outer.all, here.all || outer.all}
		case kind == jsontext.KindString:
			text := token.String()
			safe = v.appendString(safe, text, here)
			here = outer
			if inside == jsontext.KindBeginArray && len(text) < v.most && redact.SecretFlag(text) {
				here = redactionMode{true, true}
			}
		case kind == jsontext.KindNumber && here.all:
			safe = v.appendString(safe, string(raw), here)
			here = outer
		case kind == jsontext.KindBeginObject || kind == jsontext.KindBeginArray:
			here.text = here.all || here.text && kind == jsontext.KindBeginArray
			safe = append(safe, raw...)
			around = append(around, here)
		case kind == jsontext.KindEndObject || kind == jsontext.KindEndArray:
			around = around[:len(around)-1]
			safe = append(safe, raw...)
			here = around[len(around)-1]
		default:
			safe = append(safe, raw...)
			here = outer
		}
	}
}

func (v view) appendString(safe []byte, text string, place redactionMode) []byte {
	if place.text {
		v.text = v.secret
	}
	safe, _ = jsontext.AppendQuote(safe, v.shorten(text)) // it replaces what is not UTF-8
	return safe
}
