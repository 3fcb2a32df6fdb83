package shield

import (
	"strings"
	"sync"
	"unicode"
)

// lookalikes returns an ASCII character and then the characters that pass for it. Capitals follow their small letters
// unless they are listed. The vocabulary is folded too, so Russian still matches although half of it turns Latin.
const lookalikes = `aàáâãäåāăąǎǟǻȁȃȧɑɐᴀαάаӑӓạảấầẩẫậắằẳẵặḁªᵃₐᎪꓮ
bƀɓʙвьβḃḅḇᵇᏴꓐ cçćĉċčƈсϲςᴄḉᶜⅽᏟꓚ dďđɗԁᴅḋḍḏḑḓᵈⅾⅆᎠꓓ
eèéêëēĕėęěȅȇȩɛеёѐєэεέᴇẹẻẽếềểễệḕḗḙḛᵉₑℯℰⅇ℮Ꭼꓰ fƒꜰḟᶠℱꓝ
gĝğġģǥǧǵɡɢցԍḡᵍℊᏀꓖ hĥħȟɦʜһнհḣḥḧḩḫẖʰℎℋℌℍΗᎻꓧ
iìíîïĩīĭįıİǐȉȋɨɩɪіїιίϊӏỉịḭḯⁱᵢℹℐℑⅰⅈꓲ jĵǰȷјϳᴊʲⅉᎫꓙ
kķĸƙǩκкқᴋḱḳḵᵏᏦꓗ lĺļľŀłƚɫɭʟǀḷḹḻḽˡℓℒⅼᏞꓡ mɱмᴍḿṁṃᵐℳⅿΜᎷꓟ
nñńņňŋǹɲɴηήпոṅṇṉṋⁿℕΝꓠ
oòóôõöøōŏőơǒǫǿȍȏȯɵοόσоӧօᴏọỏốồổỗộớờởỡợṍṏṑṓºᵒₒℴꓳ
pƥρрᴘṕṗᵖℙᏢꓑ qɋԛզℚ rŕŗřȑȓɍɾʀгṙṛṝṟʳᵣℛℜℝᎡꓣ sśŝşšșʂſѕꜱṡṣṥṧṩˢᏚꓢ
tţťŧțƭτтᴛṫṭṯṱẗᵗᎢꓔ uùúûüũūŭůűųưǔǖǘǚǜȕȗʉυύμµսᴜụủứừửữựṳṵṷᵘᵤꓴ
vʋνѵᴠṽṿᵛⅴᏙꓦ wŵωѡԝᴡẁẃẅẇẉẘʷᎳꓪ xχх×ẋẍˣⅹꓫ
yýÿŷƴȳɣʏγуўүỳỵỷỹẏẙʸΥꓬ zźżžƶȥʐζᴢẑẓẕᶻℤᏃꓜ '‘’ʼ‛′ "“”„«»「」『』
-‐‑‒–―− ,、،¿¡ <‹〈〈⟨《 >›〉〉⟩》 [【〔⟦ ]】〕⟧ |│∣ _▁`

const (
	dropped  = -1     // what an invisible character folds to
	tableEnd = 0x2200 // below this, a table gives the fold
)

type folding struct {
	near [tableEnd]int16
	far  map[rune]rune
	work [256]byte // 1 for a byte that may need to change
}

var folds = sync.OnceValue(func() *folding {
	f := &folding{far: map[rune]rune{}}
	for r := range rune(tableEnd) {
		f.near[r] = int16(plainRune(r))
	}
	for b := range f.work {
		if b > unicode.MaxASCII || strings.IndexByte(opensEscape, byte(b)) >= 0 {
			f.work[b] = 1
		}
	}
	set := func(r, to rune) {
		if r >= tableEnd {
			f.far[r] = to
		} else if r > unicode.MaxASCII {
			f.near[r] = int16(to)
		}
	}
	for _, shape := range []func(rune) rune{unicode.ToUpper, func(r rune) rune { return r }} {
		for group := range strings.FieldsSeq(lookalikes) {
			for _, r := range group[1:] {
				set(shape(r), shape(rune(group[0])))
			}
		}
	}
	return f
})

// plainRune returns a letter in lower case, dropped for a mark or a format character, and a space for anything else.
func plainRune(r rune) rune {
	switch {
	case r <= unicode.MaxASCII:
		return r
	case r == 0x115f, r == 0x1160, unicode.IsMark(r), unicode.Is(unicode.Cf, r):
		return dropped
	case !unicode.IsLetter(r):
		return ' '
	case unicode.ToLower(r) < tableEnd:
		return unicode.ToLower(r)
	}
	return r
}

// alphabets are where the enclosed runs of A to Z start.
var alphabets = [...]rune{0x249c, 0x24b6, 0x24d0, 0x1f110, 0x1f130, 0x1f150, 0x1f170, 0x1f1e6}

// of returns the plain form of a character beyond ASCII: an ASCII character, a letter of another script, or dropped.
func (f *folding) of(r rune) rune {
	switch {
	case r < tableEnd:
		return rune(f.near[r])
	case isSyllable(r):
		return r
	case r >= 0xff01 && r <= 0xff5e:
		return r - 0xff01 + '!'
	case r >= 0x1d400 && r <= 0x1d6a3:
		return rune("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"[(r-0x1d400)%52])
	case r >= 0x1d7ce && r <= 0x1d7ff:
		return '0' + (r-0x1d7ce)%10
	case r >= 0xfe00 && r <= 0xfe2f, r == 0xfeff, r == 0x3164, r == 0xffa0, r >= 0xe0000 && r <= 0xe01ef:
		return dropped
	}
	if to, ok := f.far[r]; ok {
		return to
	}
	for _, first := range alphabets {
		if r >= first && r < first+26 {
			return 'a' + r - first
		}
	}
	return ' '
}

// spelled returns the form of a character that takes more than one in ASCII, or nothing. A full stop needs its space to end a
// sentence.
func spelled(r rune) string {
	switch r {
	case 'ß':
		return "ss"
	case 'œ':
		return "oe"
	case 'ﬀ', 'ﬁ', 'ﬂ', 'ﬃ', 'ﬄ', 'ﬅ', 'ﬆ':
		return [...]string{"ff", "fi", "fl", "ffi", "ffl", "st", "st"}[r-'ﬀ']
	case '。', '।':
		return ". "
	case '—':
		return " - "
	case '\u0085', '\u2028', '\u2029':
		return "\n"
	}
	return ""
}

// isSyllable is true of Han, kana and Hangul. Their words have no reliable gaps, so each character counts as a word.
func isSyllable(r rune) bool {
	return r >= 0x3400 && r <= 0x9fff || r >= 0x3041 && r <= 0x30ff || r >= 0xac00 && r <= 0xd7a3
}
