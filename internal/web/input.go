package web

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/document"
)

// This file reads a route's input.

func readBody(r *http.Request) ([]byte, error) {
	body, err := io.ReadAll(r.Body)
	if tooLarge := new(http.MaxBytesError); errors.As(err, &tooLarge) {
		return nil, refuse(http.StatusRequestEntityTooLarge, "the body is over the limit of %d bytes", limit.MCPMessageBytes)
	} else if err != nil {
		return nil, refuse(http.StatusBadRequest, "the body did not arrive")
	}
	return body, nil
}

// rawInput returns a route's query or body, as JSON.
func rawInput(route *gen.Route, r *http.Request) ([]byte, error) {
	if route.Method != http.MethodGet {
		body, err := readBody(r)
		if len(bytes.TrimSpace(body)) == 0 {
			body = []byte("{}")
		}
		return body, err
	}
	fields := map[string]jsontext.Value{}
	for name, values := range r.URL.Query() {
		if isCacheBuster(name) {
			continue
		}
		fields[name] = encode(values[0])
		if n, err := strconv.ParseInt(values[0], 10, 64); err == nil && slices.Contains(route.Numbers, name) {
			fields[name] = encode(n)
		}
	}
	return encode(fields), nil
}

// input decodes a route's query or body, and checks it against the route's schema.
func input[T any](s *Server, route *gen.Route, r *http.Request) (value T, _ error) {
	text, err := rawInput(route, r)
	if err != nil {
		return value, err
	}
	doc, err := document.ParseJSON(text)
	if err == nil {
		err = doc.Decode(s.inputs[route](), &value)
	}
	if fault := new(document.Error); errors.As(err, &fault) {
		err = refuse(http.StatusBadRequest, "%s", fault.Fault())
	}
	return value, err
}
