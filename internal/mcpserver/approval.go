package mcpserver

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/catalog"
)

const (
	approvalKey = "approval"
	// From this revision on a server sends no requests. It returns its question, and the client calls again with the answer.
	firstStatelessRevision = "2026-07-28"
)

var approvalForm = json.RawMessage(`{"type": "object", "required": ["approve"], ` +
	`"properties": {"approve": {"type": "boolean", "title": "Approve", "default": false}}}`)

// runAction runs an action, and asks the client's user if it waits for approval. An answer counts only if it is to a question that
// this server asked, and only once: nothing that a model can write, in arguments or elsewhere, approves.
func (c *toolRunner) runAction(ctx context.Context, request *mcp.CallToolRequest, tool *catalog.Tool) *mcp.CallToolResult {
	caller := c.caller(ctx, request)
	client := caller.Who
	run := func(answer *catalog.Answer) (*mcp.CallToolResult, *catalog.Question) {
		caller.Answer = answer
		caller.Question = nil
		result := c.runTool(ctx, request, tool, caller)
		switch caller.Status {
		case gen.ActionStatusRefused, gen.ActionStatusRejected, gen.ActionStatusExpired:
			result.IsError = true
		default: // the tool's own result stands
		}
		return result, caller.Question
	}
	if id, asked := c.questions.LoadAndDelete(request.Params.RequestState); asked {
		reply, _ := request.Params.InputResponses[approvalKey].(*mcp.ElicitResult)
		result, _ := run(answerOf(reply, id.(string), client))
		return result
	}
	result, question := run(nil)
	if question == nil || c.remote || !hasForms(request.ClientCapabilities()) {
		return result
	}
	form := &mcp.ElicitParams{Message: question.Text, RequestedSchema: approvalForm}
	if request.ProtocolVersion() >= firstStatelessRevision {
		secret := rand.Text()
		c.questions.Store(secret, question.ID)
		time.AfterFunc(time.Until(question.Until)+limit.ApprovalLateAnswerTime, func() { c.questions.Delete(secret) })
		return &mcp.CallToolResult{InputRequests: mcp.InputRequestMap{approvalKey: form}, RequestState: secret}
	}
	waiting, cancel := context.WithDeadline(ctx, question.Until)
	defer cancel()
	if input, onStdio := ctx.Value(inputKey{}).(context.Context); onStdio {
		stopWatching := context.AfterFunc(input, cancel)
		defer stopWatching()
	}
	reply, _ := request.Session.Elicit(waiting, form) // without an answer, the request still waits for guardian approve
	result, _ = run(answerOf(reply, question.ID, client))
	return result
}

// hasForms reports whether a client can show its user a form.
func hasForms(c *mcp.ClientCapabilities) bool {
	return c != nil && c.Elicitation != nil && (c.Elicitation.Form != nil || c.Elicitation.URL == nil)
}

// answerOf turns a reply to the form into an answer. Without a reply, or with a cancelled one, it neither approves nor rejects.
func answerOf(reply *mcp.ElicitResult, id, client string) *catalog.Answer {
	answer := &catalog.Answer{ID: id, Approver: "the user of " + client}
	if reply != nil && (reply.Action == "accept" || reply.Action == "decline") {
		answer.Approved = new(reply.Action == "accept" && reply.Content["approve"] == true)
	}
	return answer
}
