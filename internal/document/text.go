package document

import (
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// ToUTF8 returns text as UTF-8 without a byte order mark. It converts UTF-16 that starts with such a mark, as editors and
// PowerShell save it, and leaves any other bytes as they are.
func ToUTF8(raw []byte) ([]byte, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), raw)
	return text, err
}
