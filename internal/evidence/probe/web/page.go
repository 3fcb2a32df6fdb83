package web

import (
	"net/http"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/html"

	"guardian/gen"
	"guardian/internal/evidence/probe"
	"guardian/internal/lazy"
)

// describe returns the reply for a response. It quotes the page only if that shows an error and says more than the status does.
func describe(at *url.URL, status int, body string) gen.Reply {
	reply := gen.Reply{Outcome: gen.ReplyOutcomeAnswered, Status: int64(status)}
	body = strings.TrimSpace(body)
	if strings.HasPrefix(body, "<?php") {
		reply.Page = gen.ReplyPagePHPSource // and none of it is quoted, since it may hold passwords
		return reply
	}
	if printed := phpError(body); printed != "" {
		reply.Page = gen.ReplyPagePHPError
		reply.Said = probe.OneLine(visibleText(printed))
		return reply
	}
	if status < http.StatusBadRequest {
		return reply
	}
	text := visibleText(body)
	if at.Scheme == "http" && status == http.StatusBadRequest && asksForTLS(text) {
		reply.Outcome = gen.ReplyOutcomeGarbled
	}
	if !isStockPage(status, text) {
		reply.Said = probe.OneLine(text)
	}
	return reply
}

// asksForTLS reports whether a page is what nginx, Apache or a Go server answers to plain HTTP on a port for HTTPS.
func asksForTLS(text string) bool {
	return strings.Contains(text, "plain HTTP request was sent to HTTPS port") ||
		strings.Contains(text, "speaking plain HTTP to an SSL-enabled server") ||
		strings.Contains(text, "sent an HTTP request to an HTTPS server")
}

// phpErrorPattern matches a fatal error as PHP prints it, with html_errors on or off.
var phpErrorPattern = lazy.Regexp(`(?ms)(?:<br />\r?\n)?^(?:<b>|PHP )?(?:Fatal|Parse) error(?:</b>)?: ` +
	`.*? in [^\n]+? on line (?:<b>\d+</b><br />|\d+\r?$)`)

// phpError returns the fatal error that PHP printed in a page, without its stack trace.
//
// Such an error ends the page, or else comes before a framework's own error page. One that an article quotes is in the middle.
func phpError(body string) string {
	if !strings.Contains(body, "Fatal error") && !strings.Contains(body, "Parse error") {
		return ""
	}
	for _, span := range phpErrorPattern().FindAllStringIndex(body, -1) {
		after := strings.ToLower(strings.TrimSpace(body[span[1]:]))
		if span[0] == 0 || after == "" || strings.HasPrefix(after, "<!doctype") {
			printed, _, _ := strings.Cut(body[span[0]:span[1]], "Stack trace:")
			return printed
		}
	}
	return ""
}

// Elements whose text a visitor does not see, and those that do not break a line.
var (
	hiddenElements = []string{"script", "style", "noscript", "template", "svg", "iframe", "textarea"}
	inlineElements = []string{"a", "b", "i", "u", "em", "strong", "code", "span", "small"}
)

// visibleText returns what a visitor reads on a page. If the title and the heading say the same, it keeps the longer.
func visibleText(page string) string {
	blocks := textBlocks(page)
	if len(blocks) > 1 {
		title := blocks[0]
		heading := blocks[1]
		if strings.Contains(title, heading) {
			blocks = slices.Delete(blocks, 1, 2)
		} else if strings.Contains(heading, title) {
			blocks = blocks[1:]
		}
	}
	return strings.Join(slices.Compact(blocks), " ")
}

// textBlocks returns the text of each title, heading, paragraph and the like.
func textBlocks(page string) []string {
	var blocks []string
	var block strings.Builder
	endBlock := func() {
		if words := strings.Fields(block.String()); len(words) > 0 {
			blocks = append(blocks, strings.Join(words, " "))
		}
		block.Reset()
	}
	hiddenBy := ""
	for tokens := html.NewTokenizer(strings.NewReader(page)); tokens.Next() != html.ErrorToken; {
		switch token := tokens.Token(); {
		case hiddenBy != "":
			if token.Type == html.EndTagToken && token.Data == hiddenBy {
				hiddenBy = ""
			}
		case token.Type == html.TextToken:
			block.WriteString(token.Data)
		case token.Type == html.StartTagToken && slices.Contains(hiddenElements, token.Data):
			hiddenBy = token.Data
		case !slices.Contains(inlineElements, token.Data):
			endBlock()
		}
	}
	endBlock()
	return blocks
}
