package loop

import (
	"strings"
	"sync"
)

// A cue is what a word in a result says about the values near it.
type cue uint8

const (
	cueNone    cue = iota
	cueCounter     // the next number is noise
	cueAttempt     // so is the next number, or the last
	cueHandle      // in a failure, the next number only says which try it was
	cueClock       // the next number is noise if it is a Unix time
	cueUnit        // the last number was a duration
	cueLink        // stands between a cue and its value
	cueRequest     // an ID may follow
	cueID
	cueToken   // the next value is noise, however it is spelled
	cueGauge   // a time or duration nearby is what is being watched
	cueLatency // and this one may be
	cueUnderWay
	cueDenial
	cueFinding
)

const cueBits = 11

// A cueTable is open-addressed and nearly empty, since it is asked about every word of every result.
type cueTable [1 << cueBits]struct {
	hash uint64
	cue  cue
}

var cues = sync.OnceValue(func() *cueTable {
	t := new(cueTable)
	for c, words := range []string{
		cueCounter: "timestamp ts time elapsed duration took uptime age pid runtime waited goroutine",
		cueAttempt: "attempt attempts retry retries try tries poll polls",
		cueHandle:  "process thread transaction txid xid session connection conn",
		cueClock:   "at now date epoch updated checked",
		cueUnit:    "ms msec millis milliseconds s sec secs second seconds min mins minute minutes hour hours",
		cueLink:    "count number num after unix total",
		cueRequest: "request req trace correlation span ray reference ref",
		cueID:      "id",
		cueToken:   "requestid traceid reqid rid nonce traceparent",
		cueGauge: "eta remaining left lag behind countdown estimated until through watermark checkpoint cursor " +
			"position offset ttl expires replayed p50 p90 p95 p99 avg average median oldest",
		cueLatency: "latency delay rtt",
		cueUnderWay: "pending queued running progress progressing waiting starting processing provisioning creating " +
			"building deploying initializing loading activating terminating",
		cueDenial:  "no not nothing zero 0 couldn cannot unable didn",
		cueFinding: "found find result results match matches matching matched hits rows records articles documents such",
	} {
		for word := range strings.FieldsSeq(words) {
			h := hashWord(word)
			i := h >> (64 - cueBits)
			for t[i].cue != cueNone {
				i = (i + 1) % uint64(len(t))
			}
			t[i].hash, t[i].cue = h, cue(c)
		}
	}
	return t
})

func (t *cueTable) of(word uint64) cue {
	for i := word >> (64 - cueBits); t[i].cue != cueNone; i = (i + 1) % uint64(len(t)) {
		if t[i].hash == word {
			return t[i].cue
		}
	}
	return cueNone
}
