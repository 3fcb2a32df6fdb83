package testkit

import (
	"encoding/binary"
	"strings"
	"unicode/utf16"
)

// Encodings are the ways in which people's editors and shells save the same text.
func Encodings() map[string]func(string) string {
	wide := func(order binary.AppendByteOrder) func(string) string {
		return func(text string) string {
			var saved []byte
			for _, unit := range utf16.Encode([]rune("\ufeff" + strings.ReplaceAll(text, "\n", "\r\n"))) {
				saved = order.AppendUint16(saved, unit)
			}
			return string(saved)
		}
	}
	return map[string]func(string) string{
		"a BOM":     func(text string) string { return "\ufeff" + text },
		"CRLF":      func(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") },
		"UTF-16 LE": wide(binary.LittleEndian),
		"UTF-16 BE": wide(binary.BigEndian),
	}
}
