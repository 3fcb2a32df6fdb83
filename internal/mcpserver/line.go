package mcpserver

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"guardian/gen/limit"
)

// A line is one message. Of one that is too long, only the two ends are kept, to find its id in.
type line struct {
	text, tail []byte
}

// readLine reads up to the next line break, and keeps only the ends of a line that is too long.
func readLine(in *bufio.Reader) (l line, err error) {
	const tailBytes = 256
	for err = bufio.ErrBufferFull; errors.Is(err, bufio.ErrBufferFull); {
		var chunk []byte
		chunk, err = in.ReadSlice('\n')
		if l.tail == nil && len(l.text)+len(chunk) <= limit.MCPMessageBytes {
			l.text = append(l.text, chunk...)
			continue
		}
		if l.tail == nil {
			l.tail = l.text
		}
		l.tail = slices.Concat(l.tail[max(0, len(l.tail)-tailBytes):], chunk)
	}
	return l, err
}

// envelope holds the fields of any JSON-RPC message.
type envelope struct {
	Version string         `json:"jsonrpc"`
	ID      jsontext.Value `json:"id"`
	Method  *string        `json:"method"`
	Params  jsontext.Value `json:"params"`
	Result  jsontext.Value `json:"result"`
	Error   *jsonrpc.Error `json:"error"`
}

// lenient accepts invalid UTF-8 and duplicate keys. Arguments are checked for those keys later, where the error can name one to
// the model.
var lenient = json.JoinOptions(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))

// decode returns a message, or the error to send back, or for a blank line neither.
func (l line) decode() (jsonrpc.Message, []byte) {
	text := bytes.TrimSpace(bytes.TrimPrefix(l.text, []byte("\ufeff")))
	invalid := func(problem string) (jsonrpc.Message, []byte) {
		return nil, errorResponse(findID(text, l.tail), jsonrpc.CodeInvalidRequest, problem)
	}
	if l.tail != nil {
		return invalid(fmt.Sprintf("the message is longer than the limit of %d bytes", limit.MCPMessageBytes))
	}
	if len(text) == 0 {
		return nil, nil
	}
	var e envelope
	err := json.Unmarshal(text, &e, lenient)
	id := parseID(e.ID)
	switch {
	case err != nil && !jsontext.Value(text).IsValid(lenient):
		return nil, errorResponse(jsonrpc.ID{}, jsonrpc.CodeParseError, "the line is not valid JSON")
	case text[0] == '[':
		return invalid("batches are not supported; send one message on each line")
	case err != nil || e.Version != "2.0":
		return invalid(`a message is an object with "jsonrpc": "2.0" and a method that is a string`)
	case e.Method == nil && (e.Result != nil || e.Error != nil):
		return e.response(id), nil
	case e.Method == nil:
		return invalid("the message has no method")
	case e.ID != nil && !id.IsValid():
		return invalid("an id is a string or an integer")
	}
	return &jsonrpc.Request{ID: id, Method: *e.Method, Params: []byte(e.Params)}, nil
}

// response returns the message as a response. That is never answered, even if it is faulty: two peers could trade errors for ever.
func (e envelope) response(id jsonrpc.ID) jsonrpc.Message {
	response := &jsonrpc.Response{ID: id, Result: []byte(e.Result)}
	if e.Error != nil {
		response.Error = e.Error
	}
	return response
}

// parseID decodes an id. It accepts only those that the SDK, which holds numbers as float64, would send back unchanged.
func parseID(raw jsontext.Value) (id jsonrpc.ID) {
	var value any
	if err := json.Unmarshal(raw, &value); err != nil {
		return id
	}
	if n, isNumber := value.(float64); isNumber && (n != math.Trunc(n) || math.Abs(n) >= 1<<53) {
		return id
	}
	id, _ = jsonrpc.MakeID(value) // any other type gives no id
	return id
}

// findID looks for the id of a message that is refused, so that its sender is not left waiting. Some clients write the
// id first and some last.
func findID(head, tail []byte) jsonrpc.ID {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(head), lenient)
	if open, err := decoder.ReadToken(); err == nil && open.Kind() == jsontext.KindBeginObject {
		for {
			name, err := decoder.ReadToken()
			isID := err == nil && name.String() == "id"
			value, valueErr := decoder.ReadValue()
			if err != nil || valueErr != nil {
				break
			}
			if isID {
				return parseID(value)
			}
		}
	}
	idAtEnd := regexp.MustCompile(`,\s*"id"\s*:\s*(-?\d+|"[^"\\]*")\s*(,\s*"jsonrpc"\s*:\s*"2\.0"\s*)?}\s*$`)
	if last := idAtEnd.FindSubmatch(tail); last != nil {
		return parseID(last[1])
	}
	return jsonrpc.ID{}
}

// errorResponse encodes an error by hand, because the SDK leaves out an unknown id where JSON-RPC asks for null.
func errorResponse(id jsonrpc.ID, code int64, message string) []byte {
	text, _ := json.Marshal(struct { // a string, an integer or nil cannot fail
		Version string        `json:"jsonrpc"`
		ID      any           `json:"id"`
		Error   jsonrpc.Error `json:"error"`
	}{"2.0", id.Raw(), jsonrpc.Error{Code: code, Message: message}})
	return text
}

// encode returns a message as JSON, copying a result as it is. The SDK would scan and copy it once more, and tools/list is 60 KB.
func encode(message jsonrpc.Message) ([]byte, error) {
	r, isResponse := message.(*jsonrpc.Response)
	if !isResponse || r.Error != nil || len(r.Result) == 0 || bytes.IndexByte(r.Result, '\n') >= 0 {
		return jsonrpc.EncodeMessage(message)
	}
	id, err := json.Marshal(r.ID.Raw(), lenient)
	line := slices.Concat([]byte(`{"jsonrpc":"2.0","id":`), id, []byte(`,"result":`), r.Result, []byte("}\n"))
	return line[:len(line)-1], err // with room for the line break
}
