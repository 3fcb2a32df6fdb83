package loop

import (
	"bytes"
	"strings"
	"sync"
)

const longestWord = 64

// A lexicon is keyed by hashWord, so that a look-up neither allocates nor minds case.
type lexicon struct {
	terms      map[uint64]term // by stem
	effects    map[uint64]effect
	programs   map[uint64]effect
	fields     map[uint64]field
	suites     map[uint64]bool // programs with subcommands
	statements map[uint64]bool
	clauses    map[uint64]bool
}

var vocabulary = sync.OnceValue(func() *lexicon {
	return &lexicon{
		terms: terms(),
		effects: index(map[effect]string{
			thinks: "think thinking thought reflect plan todo",
			pauses: "sleep wait pause",
			reads: askingWords + " status health log logs info details ps top diff stat stats snapshot screenshot " +
				"grep glob cat ls tail metrics count calculate ping history",
			moves: "scroll back forward next previous press key swipe step undo redo",
			changes: "set write edit update delete remove apply run exec execute start stop restart reload kill fix " +
				"replace clear rotate reset cancel install deploy",
			creates: "create send post submit issue charge book",
		}),
		programs: index(map[effect]string{
			thinks: "cd",
			pauses: "sleep",
			reads: "cat ls head tail grep rg wc df du free ps pgrep top uptime ss netstat lsof stat pwd which whoami " +
				"journalctl dmesg dig nslookup ping jq sort uniq cut less tree diff select show explain describe",
		}),
		fields: index(map[field]string{
			ignored: "attempt retry retries nonce timestamp ts requestid traceid",
			optional: "timeout timeoutms timeoutseconds timeoutsec limit maxresults topk verbose force reason " +
				"explanation justification idempotencykey correlationid retrycount",
			prose: "query q question search searchquery searchterm term terms keyword keywords topic prompt text " +
				"message subject issue task input",
			caption: "description",
			command: "command cmd sql statement",
			verb:    "action operation method",
		}),
		suites:     index(map[bool]string{true: "git docker podman kubectl helm systemctl npm pip gh"}),
		statements: index(map[bool]string{true: "select insert update delete with create alter drop explain show"}),
		clauses:    index(map[bool]string{true: "from into set table index select"}),
	}
})

const askingWords = "get fetch retrieve read find search look lookup query check view show list describe inspect " +
	"locate ask see"

const fillerWords = "a an the of for to in on at by with from about regarding and or is are was were be been being am " +
	"do does did can could would should will may might must i me my we our us you your it its this that these there " +
	"their what what's whats which how please pls kindly tell give need want know any some again just now current " +
	"currently exactly up has have had as if so info information detail data record status state explain tool api " +
	"where where's way possible let work"

// Each line is one concept. A word that may name something distinct in a list, such as a colour, has no place here.
const synonyms = `refund reimburse reimbursement
policy rule guideline terms
order purchase
customer client buyer shopper
shipment shipping ship delivery deliver parcel
price cost pricing fee
cheap cheapest inexpensive affordable
cancel cancellation cancelled terminate
delete remove erase removal deletion
create add make
update modify change edit alter
fix repair resolve solve troubleshoot solution
error failure fail failed problem
restart reboot bounce
start launch begin
stop halt
run execute exec invoke
config configuration configure setting setup
doc documentation manual kb knowledge knowledgebase base faq help article guide
web internet online google
database db
directory folder dir
email mail e-mail
password passphrase passwd
login signin sign-in logon
stock inventory availability available
product item
service daemon unit
server host machine
slow sluggish slowness
big large huge
increase raise
decrease reduce
maximum max
latest newest recent
phone telephone
picture image photo
weather forecast
url page webpage`

func terms() map[uint64]term {
	all := map[uint64]term{}
	enter := func(words string, r role, together bool) {
		var t term
		for i, word := range strings.Fields(words) {
			h := stem([]byte(word))
			if i == 0 || !together {
				t = term{uint32(h >> 32), r}
			}
			all[h] = t
		}
	}
	enter(fillerWords, filler, false)
	enter(askingWords, asking, false)
	enter("not no without never before after above below over under", entity, false)
	for line := range strings.Lines(synonyms) {
		enter(line, concept, true)
	}
	return all
}

func index[T comparable](groups map[T]string) map[uint64]T {
	all := map[uint64]T{}
	for value, words := range groups {
		for word := range strings.FieldsSeq(words) {
			all[hashWord(word)] = value
		}
	}
	return all
}

// termOf returns the term for a word. Anything but a plain word, such as a number, a path or an address, is an entity.
func termOf(word []byte) term {
	if !isPlainWord(word) {
		return term{uint32(mix(0, hashWord(word))), entity}
	}
	h := stem(word)
	if t, known := vocabulary().terms[h]; known {
		return t
	}
	if bytes.IndexByte(word, '-') >= 0 {
		return term{uint32(h >> 32), entity}
	}
	return term{uint32(h >> 32), concept}
}

func isPlainWord(word []byte) bool {
	for i, c := range word {
		if !isLetter(c) && c < 0x80 && (i == 0 || c != '\'' && c != '-') {
			return false
		}
	}
	return true
}

// stem hashes a word without its English ending.
func stem(word []byte) uint64 {
	for _, ending := range [...]string{"s", "ing", "ed", "e", "i", "y"} {
		if rest := len(word) - len(ending); rest >= 3 && word[len(word)-1]|0x20 == ending[len(ending)-1] &&
			hashWord(word[rest:]) == hashWord(ending) {
			word = word[:rest]
		}
	}
	return hashWord(word)
}
