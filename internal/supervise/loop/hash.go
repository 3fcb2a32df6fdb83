package loop

import (
	"encoding/binary"
	"math/bits"
)

// These hashes are unseeded, so that a run is judged the same way whenever it is replayed. They do not resist a
// chosen collision, which could only stop the run that chose it.

const prime = 0x9e3779b97f4a7c15

func mix(h, v uint64) uint64 {
	high, low := bits.Mul64(h^v^0x2d358dccaa6c78a5, prime)
	return high ^ low + bits.RotateLeft64(h, 23)
}

func hashBytes(h uint64, text []byte) uint64 {
	h = mix(h, uint64(len(text)))
	for ; len(text) >= 8; text = text[8:] {
		h = mix(h, binary.LittleEndian.Uint64(text))
	}
	var rest uint64
	for _, c := range text {
		rest = rest<<8 | uint64(c)
	}
	return mix(h, rest)
}

// addToWordHash adds one character to the hash of a word, whatever its case.
func addToWordHash(h uint64, c byte) uint64 { return (h + uint64(c|0x20)) * prime }

func hashWord[T string | []byte](word T) (h uint64) {
	for i := range len(word) {
		h = addToWordHash(h, word[i])
	}
	return h
}

func isDigit(c byte) bool  { return c-'0' < 10 }
func isLower(c byte) bool  { return c-'a' < 26 }
func isUpper(c byte) bool  { return c-'A' < 26 }
func isLetter(c byte) bool { return isLower(c | 0x20) }
