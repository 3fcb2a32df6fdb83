package loop

import (
	"bytes"

	"guardian/gen/limit"
)

// An outcome is what is kept of a result.
type outcome struct {
	meaning  uint64 // the result without its noise
	doubt    uint64 // what may be noise or progress, which earns patience but no more
	known    bool
	failed   bool
	empty    bool // it says that nothing was found
	underWay bool // it says that something has yet to finish
}

// digest reduces a result to an outcome.
func digest(result []byte, failed bool, e effect) outcome {
	s := scanner{text: result, cues: cues(), idsAreNoise: failed, figuresInDoubt: e == creates && !failed}
	s.scan()
	return outcome{meaning: s.meaning, doubt: s.doubt, known: true, failed: failed, empty: saysNothingFound(result),
		underWay: s.underWay && !failed}
}

// same reports whether two results mean the same. That holds for two that were never reported, too.
func (o *outcome) same(other *outcome) bool {
	return o.meaning == other.meaning && o.known == other.known && o.failed == other.failed
}

// sameAnswer is like same for two wordings of a question, since "nothing found" often quotes the question.
func (o *outcome) sameAnswer(other *outcome) bool {
	return o.same(other) || o.empty && other.empty
}

// saysNothingFound reports whether a result is empty, an empty list, or a short text such as "no results".
func saysNothingFound(result []byte) bool {
	if len(result) > limit.LoopEmptyResultBytes {
		return false
	}
	denied := 0 // the words for which a "no" still holds
	for word := range nameParts(result) {
		switch cues().of(hashWord(word)) {
		case cueDenial:
			denied = 4
		case cueFinding:
			if denied > 0 {
				return true
			}
		default: // any other word only uses up the denial
		}
		denied--
	}
	if i := bytes.IndexByte(result, '['); i >= 0 {
		return string(bytes.TrimRight(result[i:], "} \n")) == "[]"
	}
	return len(bytes.TrimSpace(result)) == 0
}
