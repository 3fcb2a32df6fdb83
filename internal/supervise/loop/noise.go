package loop

import "guardian/gen/limit"

const gaugeReach = 24 // bytes from a gauge's name to its value

// A scanner hashes a result in one pass, without its spacing, the case of its letters and its noise. A number counts
// unless its form or its label says that it is noise.
type scanner struct {
	text           []byte
	cues           *cueTable
	idsAreNoise    bool // in a failure, where a random ID names no new thing
	figuresInDoubt bool // in a receipt, where a new ID is only one more copy

	meaning, doubt uint64
	underWay       bool

	label    cue // what the word before says of the next value
	labelEnd int
	gauge    cue // cueGauge or cueLatency
	gaugeEnd int

	// The last number, for a following word to take back or put back.
	number, before uint64
	numberEnd      int
}

func (s *scanner) scan() {
	text := s.text
	h := uint64(0)
	for i := 0; i < len(text); {
		c := text[i]
		switch {
		case isLetter(c):
			start := i
			word := addToWordHash(0, c)
			i++
			if isUpper(c) {
				for ; i < len(text) && isUpper(text[i]); i++ {
					word = addToWordHash(word, text[i])
				}
			}
			for ; i < len(text) && isLower(text[i]); i++ {
				word = addToWordHash(word, text[i])
			}
			if cue := s.cues.of(word); cue != cueNone || i < len(text) && isDigit(text[i]) {
				s.meaning = h
				i = s.word(start, i, word, cue)
				h = s.meaning
			} else {
				h = mix(h, word)
			}
		case isDigit(c):
			s.meaning = h
			i = s.figure(i)
			h = s.meaning
		case c <= ' ':
			i++
		default:
			h = (h ^ uint64(c)) * prime
			i++
		}
	}
	s.meaning = h
}

// word reads a word that is a cue or runs into digits, and returns where to go on.
func (s *scanner) word(start, end int, word uint64, c cue) int {
	if end < len(s.text) && isDigit(s.text[end]) {
		if after := s.randomID(start); after > start {
			return after
		}
		end, word = s.token(start)
		c = s.cues.of(word)
		if c == cueNone {
			s.keep(word)
			return end
		}
	}
	label := s.labelAt(start)
	follows := s.numberEnd > 0 && start-s.numberEnd <= 1
	switch c {
	case cueUnit, cueAttempt:
		if follows {
			s.discardLastNumber(start, end)
			return end
		}
		if c == cueUnit && label != cueNone {
			c = label
		}
	case cueLink:
		c = label
	case cueID:
		switch label {
		case cueRequest:
			c = cueToken
		case cueHandle:
			c = label
		default: // any other id stays an id
		}
	case cueGauge, cueLatency:
		if follows && c == cueGauge {
			s.meaning = mix(s.meaning, s.number)
		}
		s.gauge, s.gaugeEnd = c, end
	case cueUnderWay: // "active (running)" is a steady state
		s.underWay = s.underWay || start < limit.LoopStatusBytes && (start == 0 || s.text[start-1] != '(')
	default: // the other cues mean the same wherever they stand
	}
	s.meaning = mix(s.meaning, word)
	s.label, s.labelEnd = c, end
	if c == cueToken || c == cueRequest {
		return skipID(s.text, end, c == cueToken)
	}
	return end
}

// discardLastNumber makes noise of the last number, now that the word after it says what it counted.
func (s *scanner) discardLastNumber(start, end int) {
	s.meaning = s.before
	s.timing(start, s.number)
	s.numberEnd = end
}

// labelAt returns the cue that stands right before a value.
func (s *scanner) labelAt(start int) cue {
	if s.label == cueNone || start-s.labelEnd > 6 {
		return cueNone
	}
	for _, c := range s.text[s.labelEnd:start] {
		if !isLabelSeparator(c) {
			return cueNone
		}
	}
	return s.label
}

// figure reads what begins with a digit, and returns where to go on.
func (s *scanner) figure(start int) int {
	text := s.text
	s.before = s.meaning
	end := start
	h := uint64(0)
	digits := true
	for ; end < len(text) && isDigit(text[end]); end++ {
		h = addToWordHash(h, text[end])
	}
	if end < len(text) && (text[end] == '-' || text[end] == ':' || text[end] == '.' || isLetter(text[end])) {
		if after := timeEnd(text, start, end); after > start {
			s.timeOfDay(start, after)
			return after
		}
		if after := s.randomID(start); after > start {
			return after
		}
		whole := end
		end, h = s.token(start)
		digits = end == whole
	}
	s.number, s.numberEnd = h, end
	switch figure := text[start:end]; {
	case end < len(text) && text[end] == '%':
		s.keep(h)
	case !digits && isDuration(figure):
		s.timing(start, h)
		if figure[len(figure)-1] == 'm' { // minutes, or thousandths of a CPU
			s.doubt = mix(s.doubt, h)
		}
	case s.labelledNoise(start, figure), s.gaugeAt(start) == cueLatency:
		s.timing(start, h)
	case s.idsAreNoise && isIncidental(text, start, end):
	default:
		s.keep(h)
	}
	return end
}

func (s *scanner) labelledNoise(start int, figure []byte) bool {
	label := s.labelAt(start)
	return label == cueCounter || label == cueAttempt || label == cueClock && isUnixTime(figure) ||
		label == cueHandle && s.idsAreNoise
}

// token hashes a run of letters and digits, with any decimal points in it.
func (s *scanner) token(start int) (end int, h uint64) {
	text := s.text
	for end = start; end < len(text); end++ {
		c := text[end]
		if !isDigit(c) && !isLetter(c) && (c != '.' || end+1 == len(text) || !isDigit(text[end+1])) {
			break
		}
		h = addToWordHash(h, c)
	}
	return end, h
}

// keep adds a value to the result's meaning or, in a receipt, to its doubt.
func (s *scanner) keep(h uint64) {
	if s.figuresInDoubt {
		s.doubt = mix(s.doubt, h)
	} else {
		s.meaning = mix(s.meaning, h)
	}
}

// gaugeAt returns the cue of a gauge that is named shortly before a value, in the same field.
func (s *scanner) gaugeAt(start int) cue {
	if start-s.gaugeEnd > gaugeReach {
		return cueNone
	}
	if s.gauge != cueNone && endsField(s.text[s.gaugeEnd:start]) {
		return cueNone
	}
	return s.gauge
}

// timing drops a time, a duration or a counter, unless it is the very thing that is being watched.
func (s *scanner) timing(start int, h uint64) {
	switch s.gaugeAt(start) {
	case cueGauge:
		s.meaning = mix(s.meaning, h)
	case cueLatency:
		s.doubt = mix(s.doubt, h)
	default: // it is noise
	}
}

// timeOfDay reads a time of day. One that begins a line may be a new log line that reads like the last.
func (s *scanner) timeOfDay(start, end int) {
	h := hashBytes(0, s.text[start:end])
	s.timing(start, h)
	if !s.idsAreNoise && beginsLine(s.text, start) {
		s.doubt = mix(s.doubt, h)
	}
}

// randomID returns the end of a UUID or a long hexadecimal ID that is no news here, or else start.
func (s *scanner) randomID(start int) int {
	if !s.idsAreNoise && !s.figuresInDoubt {
		return start
	}
	end := hexEnd(s.text, start)
	if end > start && s.figuresInDoubt {
		s.doubt = hashBytes(s.doubt, s.text[start:end])
	}
	return end
}
