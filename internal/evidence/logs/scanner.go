package logs

import "strings"

// A scanner reads a text from its start. A method that fails reads nothing.
type scanner struct{ rest string }

// skip reads a prefix if it comes next, and reports whether it did.
func (s *scanner) skip(prefix string) bool {
	rest, found := strings.CutPrefix(s.rest, prefix)
	s.rest = rest
	return found
}

// skipOneOf reads the next byte if it is one of the given bytes.
func (s *scanner) skipOneOf(bytes string) bool {
	if s.rest == "" || strings.IndexByte(bytes, s.rest[0]) < 0 {
		return false
	}
	s.rest = s.rest[1:]
	return true
}

// skipSpaces reads one space or more.
func (s *scanner) skipSpaces() bool {
	before := len(s.rest)
	s.rest = strings.TrimLeft(s.rest, " ")
	return len(s.rest) < before
}

// digits reads all the digits that come next.
func (s *scanner) digits() string {
	n := 0
	for n < len(s.rest) && isDigit(s.rest[n]) {
		n++
	}
	digits := s.rest[:n]
	s.rest = s.rest[n:]
	return digits
}

// number reads a number that has between fewest and most digits.
func (s *scanner) number(fewest, most int) (value int, ok bool) {
	before := s.rest
	digits := s.digits()
	if len(digits) < fewest || len(digits) > most {
		s.rest = before
		return 0, false
	}
	for i := range len(digits) {
		value = value*10 + int(digits[i]-'0')
	}
	return value, true
}

// numberInto reads a number as number does, and stores it. It suits a chain of conditions.
func (s *scanner) numberInto(value *int, fewest, most int) (ok bool) {
	*value, ok = s.number(fewest, most)
	return ok
}

// nameIn reads one of the three-letter names that are joined in names. It returns that name's position among them, from 1.
func (s *scanner) nameIn(names string) (place int, ok bool) {
	if len(s.rest) < 3 {
		return 0, false
	}
	at := strings.Index(names, s.rest[:3])
	if at < 0 || at%3 != 0 {
		return 0, false
	}
	s.rest = s.rest[3:]
	return at/3 + 1, true
}

func isDigit(b byte) bool { return '0' <= b && b <= '9' }

func isUpper(b byte) bool { return 'A' <= b && b <= 'Z' }

func isLetter(b byte) bool { return isUpper(b) || 'a' <= b && b <= 'z' }

func isDigits(text string) bool {
	s := scanner{rest: text}
	return s.digits() != "" && s.rest == ""
}

func hasAnyPrefix(text string, prefixes ...string) bool {
	for _, prefix := range prefixes {
		if strings.HasPrefix(text, prefix) {
			return true
		}
	}
	return false
}
