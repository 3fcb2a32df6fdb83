package web

import (
	"net/http"
	"slices"
	"strings"
	"unicode"
)

// stockSentences are sentences from the error pages that servers and frameworks ship.
var stockSentences = []string{
	// Apache, and Django for a 404
	"The server encountered an internal error or misconfiguration",
	"The server is temporarily unable to service your request",
	"You don't have permission to access",
	"was not found on this server",
	"This server could not verify that you are authorized",
	"The gateway did not receive a timely response",
	// Flask
	"The server encountered an internal error and was unable to complete",
	"The requested URL was not found on the server",
	"The server could not verify that you are authorized",
	"The method is not allowed for the requested URL",
	// HAProxy
	"No server is available to handle this request",
	"The server returned an invalid or incomplete response",
	"The server didn't respond in time",
	"Request forbidden by administrative rules",
	"You need a valid user and password to access this content",
	// nginx's 50x.html, Express, Rails and Spring Boot
	"Sorry, the page you are looking for is currently unavailable",
	"Cannot GET /",
	"We're sorry, but something went wrong",
	"This application has no explicit mapping for /error",
}

// fillerWords add nothing to a status: they are other words for one, the keys of its JSON form, and servers' signatures.
var fillerWords = []string{
	"error", "http", "page", "server", "temporarily", "time", "out", "authorization", "required",
	"status", "statuscode", "code", "message", "detail",
	"nginx", "openresty", "apache", "caddy", "ubuntu", "debian",
}

// isStockPage reports whether a page's text only restates its status.
func isStockPage(status int, text string) bool {
	if text == "404 page not found" { // it shows a Traefik that has no router for the request
		return false
	}
	if slices.ContainsFunc(stockSentences, func(sentence string) bool { return strings.Contains(text, sentence) }) {
		return true
	}
	statusWords := wordsOf(http.StatusText(status))
	for _, word := range wordsOf(text) {
		if !slices.Contains(statusWords, word) && !slices.Contains(fillerWords, word) {
			return false
		}
	}
	return true
}

func wordsOf(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) })
}
