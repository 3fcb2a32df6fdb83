package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// An answer is the first result of host_triage from a new Guardian. It has only the fields that are marked, and does not use the
// generated types, so that the runner can test a binary of any version.
type answer struct {
	Status   string    `json:"status"`
	Findings []finding `json:"findings"`

	text  string
	calls []time.Duration // how long each call took
}

type finding struct {
	Kind    string `json:"kind"`
	Subject struct {
		Name string `json:"name"`
	} `json:"subject"`
	Fix     *fix      `json:"fix"`
	Effects []finding `json:"effects"`
}

func (a answer) healthy() bool { return a.Status == "HEALTHY" }

func parseAnswer(text string) (answer, error) {
	a := answer{text: text}
	if err := json.Unmarshal([]byte(text), &a); err != nil {
		return a, fmt.Errorf("reading the answer: %w", err)
	}
	return a, nil
}

// ask starts an MCP server, and calls host_triage a number of times.
func ask(server *exec.Cmd, calls int) (_ answer, err error) {
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Minute)
	defer cancel()
	server.Stderr = os.Stderr
	client := mcp.NewClient(&mcp.Implementation{Name: "outages", Version: "1"}, nil)
	session, err := client.Connect(ctx, &mcp.CommandTransport{Command: server}, nil)
	if err != nil {
		return answer{}, fmt.Errorf("starting Guardian: %w", err)
	}
	defer func() { err = errors.Join(err, session.Close()) }()

	var (
		texts []string
		took  []time.Duration
	)
	for range calls {
		began := time.Now()
		text, err := callTriage(ctx, session)
		if err != nil {
			return answer{}, fmt.Errorf("calling host_triage: %w", err)
		}
		took = append(took, time.Since(began))
		texts = append(texts, text)
	}
	a, err := parseAnswer(texts[0])
	a.calls = took
	return a, err
}

func callTriage(ctx context.Context, session *mcp.ClientSession) (string, error) {
	reply, err := session.CallTool(ctx, &mcp.CallToolParams{Name: "host_triage"})
	if err != nil {
		return "", err
	}
	for _, content := range reply.Content {
		if text, ok := content.(*mcp.TextContent); ok {
			return text.Text, nil
		}
	}
	return "", errors.New("the result has no text")
}

// firstFindingText returns what the first finding says of itself: its JSON without its effects and its advice.
func (a answer) firstFindingText() (string, error) {
	var raw struct {
		Findings []jsontext.Value `json:"findings"`
	}
	if err := json.Unmarshal([]byte(a.text), &raw); err != nil || len(raw.Findings) == 0 {
		return "", err
	}
	decoder := jsontext.NewDecoder(bytes.NewReader(raw.Findings[0]))
	if _, err := decoder.ReadToken(); err != nil { // the opening brace
		return "", err
	}
	var members [][]byte
	for decoder.PeekKind() == '"' {
		var (
			name  string
			value jsontext.Value
		)
		if err := errors.Join(json.UnmarshalDecode(decoder, &name), json.UnmarshalDecode(decoder, &value)); err != nil {
			return "", err
		}
		if !slices.Contains([]string{"effects", "next", "fix"}, name) {
			members = append(members, fmt.Appendf(nil, "%q:%s", name, value))
		}
	}
	text := jsontext.Value(fmt.Appendf(nil, "{%s}", bytes.Join(members, []byte(","))))
	err := text.Format(jsontext.SpaceAfterColon(true), jsontext.SpaceAfterComma(true))
	return string(text), err
}
