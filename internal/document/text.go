package document

import (
	"bytes"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
)

const byteOrderMark = "\ufeff"

// ToUTF8 undoes the encodings that editors and PowerShell save in. JSON and YAML start with an ASCII character, so
// wide text gives itself away by its zero bytes even when it has no byte-order mark.
func ToUTF8(raw []byte) ([]byte, error) {
	var wide encoding.Encoding
	switch {
	case len(raw) < 2:
	case bytes.HasPrefix(raw, []byte("\xff\xfe\x00\x00")):
		wide = utf32.UTF32(utf32.LittleEndian, utf32.IgnoreBOM)
	case bytes.HasPrefix(raw, []byte("\x00\x00\xfe\xff")):
		wide = utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM)
	case raw[0] == 0xff && raw[1] == 0xfe, raw[0] != 0 && raw[1] == 0:
		wide = unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	case raw[0] == 0xfe && raw[1] == 0xff, raw[0] == 0 && raw[1] != 0:
		wide = unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	}
	if wide != nil {
		var err error
		if raw, err = wide.NewDecoder().Bytes(raw); err != nil {
			return nil, &Error{Problem: "is not UTF-8 or UTF-16 text"}
		}
	}
	return bytes.TrimLeft(raw, byteOrderMark), nil
}
