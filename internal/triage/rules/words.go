package rules

import (
	"cmp"
	"fmt"
	"strings"

	"guardian/gen"
	"guardian/internal/classify"
	"guardian/internal/pick"
)

// How findings name their subjects, and describe replies.

var named = classify.SubjectInWords

func subject(of gen.SubjectType, name string) gen.Subject { return gen.Subject{Type: of, Name: name} }

func ownerInWords(o gen.Owner) string {
	words := fmt.Sprintf("%s (pid %d)", o.Process, o.PID)
	if o.Container != nil {
		return words + " of container " + *o.Container
	} else if o.Unit != nil {
		return words + " of " + *o.Unit
	}
	return words
}

// PlaceInWords names a port or a socket in a sentence.
func PlaceInWords(address gen.Subject) string {
	if address.Name != "" && '0' <= address.Name[0] && address.Name[0] <= '9' {
		return "port " + address.Name
	}
	return address.Name
}

// answerInWords describes a reply, in words that go on from the name of what was asked.
func answerInWords(r gen.Reply) string {
	switch {
	case r.Outcome == gen.ReplyOutcomeAnswered && r.Page == gen.ReplyPagePHPError:
		return "answers with a fatal error of PHP"
	case r.Outcome == gen.ReplyOutcomeAnswered && r.Page == gen.ReplyPagePHPSource:
		return "answers with the source of a PHP script, which nothing has run"
	case r.Page == gen.ReplyPagePHPBlank:
		return "answers 200 with a blank page"
	case r.Page == gen.ReplyPageInternalRedirect:
		return "redirects visitors to " + origin(pick.Last(r.Urls)) + ", which only this host can reach"
	}
	return cmp.Or(map[gen.ReplyOutcome]string{
		gen.ReplyOutcomeRefused:   "refuses connections",
		gen.ReplyOutcomeSilent:    "does not answer in time",
		gen.ReplyOutcomeClosed:    "hangs up without an answer",
		gen.ReplyOutcomeGarbled:   "answers in another protocol",
		gen.ReplyOutcomeHandshake: "fails the TLS handshake",
		gen.ReplyOutcomeLoop:      "redirects in a loop",
	}[r.Outcome], fmt.Sprint("answers ", r.Status))
}

// origin returns a URL without its path.
func origin(location string) string {
	const schemeAndHost = 3 // "http:", "" and the host
	return strings.Join(pick.AtMost(strings.Split(location, "/"), schemeAndHost), "/")
}
