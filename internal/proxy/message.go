package proxy

import (
	"bytes"
	"errors"
	"fmt"
	"strconv"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

const (
	methodCall         = "tools/call"
	methodList         = "tools/list"
	methodCancelled    = "notifications/cancelled"
	methodToolsChanged = "notifications/tools/list_changed"

	codeParse    = -32700
	codeInvalid  = -32600
	codeParams   = -32602
	codeInternal = -32603
)

// A message is a JSON-RPC message. Names match in any case, as they do for some servers, so that none is read by the server and not
// by the supervisor.
type message struct {
	ID     jsontext.Value `json:"id,case:ignore"`
	Method string         `json:"method,case:ignore"`
	Params jsontext.Value `json:"params,case:ignore"`
	Result jsontext.Value `json:"result"`
	Error  jsontext.Value `json:"error"`
}

var lenient = json.JoinOptions(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))

func trim(line []byte) []byte { return bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\ufeff"))) }

func parse(line []byte) (m message, ok bool) {
	ok = json.Unmarshal(trim(line), &m, lenient) == nil
	return m, ok
}

// parseStrictly parses a client's line, or returns the error to answer it with. It refuses what a server might read otherwise than
// it does: a repeated key, a carriage return that could end the line, a batch with a call in it, or anything that is not JSON. A
// blank line gives an empty message.
func parseStrictly(line []byte) (m message, refusal []byte) {
	text := trim(line)
	if len(text) == 0 {
		return m, nil
	}
	var err error
	if text[0] == '[' {
		var batch []message
		err = json.Unmarshal(text, &batch)
		for _, each := range batch {
			if each.Method == methodCall {
				return m, errorResponse(nil, codeInvalid, "a call of a tool cannot be in a batch")
			}
		}
	} else {
		err = json.Unmarshal(text, &m, jsontext.AllowInvalidUTF8(true))
	}
	if err == nil && !bytes.ContainsRune(text, '\r') {
		return m, nil
	} else if err == nil || errors.Is(err, jsontext.ErrDuplicateName) {
		loose, _ := parse(text)
		return m, errorResponse(loose.ID, codeInvalid, "the message repeats a key, or has a carriage return inside it")
	}
	return m, errorResponse(nil, codeParse, "the line is not a JSON-RPC message")
}

// keyOf returns a key that is the same for every spelling of an id.
func keyOf(id jsontext.Value) string {
	if _, err := strconv.ParseUint(string(id), 10, 32); err == nil {
		return string(id)
	}
	id = id.Clone()
	_ = id.Canonicalize() // one that cannot be is known by its bytes
	return string(id)
}

func errorResponse(id jsontext.Value, code int, why string) []byte {
	if id == nil {
		id = []byte("null")
	}
	return fmt.Appendf(nil, `{"jsonrpc":"2.0","id":%s,"error":{"code":%d,"message":%s}}`, id, code, quote("Guardian: "+why))
}

func quote(text string) []byte {
	quoted, _ := jsontext.AppendQuote(nil, text) // it replaces what is not UTF-8
	return quoted
}

// fields is an object whose members keep their bytes. It is empty for anything else.
type fields map[string]jsontext.Value

func fieldsOf(object jsontext.Value) fields {
	all := fields{}
	if json.Unmarshal(object, &all, lenient) != nil || all == nil {
		return fields{}
	}
	return all
}

func (f fields) encode() []byte {
	text, _ := json.Marshal(f, lenient, json.Deterministic(true), jsontext.PreserveRawStrings(true)) // its members have been parsed
	return text
}

func member(object jsontext.Value, name string) jsontext.Value { return fieldsOf(object)[name] }

// withMember returns a message, or any object, with one member replaced.
func withMember(object []byte, name string, value []byte) []byte {
	all := fieldsOf(trim(object))
	all[name] = value
	return all.encode()
}
