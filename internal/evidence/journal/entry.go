package journal

import (
	"bufio"
	"cmp"
	"errors"
	"strconv"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"guardian/gen"
	"guardian/internal/stamp"
)

// A field is a journal value. journalctl writes text as a string, anything with stray bytes or colour as a list of
// numbers, and a field that occurs twice as a list of those.
type field string

func (f *field) UnmarshalJSON(raw []byte) error {
	if jsontext.Value(raw).Kind() != jsontext.KindBeginArray {
		return json.Unmarshal(raw, (*string)(f), lenient)
	}
	var numbers []uint16
	if json.Unmarshal(raw, &numbers) == nil {
		text := make([]byte, len(numbers))
		for i, n := range numbers {
			text[i] = byte(n)
		}
		*f = field(text)
		return nil
	}
	var values []field
	err := json.Unmarshal(raw, &values, lenient)
	for i, value := range values {
		if i > 0 {
			*f += "\n"
		}
		*f += value
	}
	return err
}

var lenient = jsontext.AllowInvalidUTF8(true)

// fields are those of record that journalctl has to be asked for.
const fields = "MESSAGE,PRIORITY,SYSLOG_IDENTIFIER,_COMM,_PID,_SYSTEMD_UNIT,_SYSTEMD_USER_UNIT,UNIT,USER_UNIT"

type record struct {
	Cursor     string `json:"__CURSOR"`
	Realtime   field  `json:"__REALTIME_TIMESTAMP"`
	Message    field  `json:"MESSAGE"`
	Priority   field  `json:"PRIORITY"`
	Identifier field  `json:"SYSLOG_IDENTIFIER"`
	Command    field  `json:"_COMM"`
	PID        field  `json:"_PID"`
	// journald adds the first two, and they can be trusted. systemd's own lines about a unit carry the others.
	From          field `json:"_SYSTEMD_UNIT"`
	FromUserUnit  field `json:"_SYSTEMD_USER_UNIT"`
	About         field `json:"UNIT"`
	AboutUserUnit field `json:"USER_UNIT"`
}

// readRecord reads one entry. If that is too long, a note stands in for its message, and journalctl's order decides which of
// its other fields are lost.
func readRecord(in *bufio.Reader) (r record, err error) {
	line, err := in.ReadSlice('\n')
	if !errors.Is(err, bufio.ErrBufferFull) {
		if err == nil {
			err = json.Unmarshal(line, &r, lenient)
		}
		return r, err
	}
	_ = json.Unmarshal(line, &r, lenient) // it fails where the line is cut, and keeps the fields before that
	r.Message = "[an entry too long to read]"
	for errors.Is(err, bufio.ErrBufferFull) {
		_, err = in.ReadSlice('\n')
	}
	return r, err
}

// entry converts a record to an entry, which is not yet redacted.
func (r record) entry() gen.JournalEntry {
	const info = 6
	microseconds, _ := strconv.ParseInt(string(r.Realtime), 10, 64)
	e := gen.JournalEntry{
		Time: stamp.At(time.UnixMicro(microseconds)), Priority: info, Message: string(r.Message),
		Identifier: string(cmp.Or(r.Identifier, r.Command)), Unit: string(cmp.Or(r.AboutUserUnit, r.About, r.FromUserUnit, r.From)),
	}
	if priority, err := strconv.ParseUint(string(r.Priority), 10, 3); err == nil {
		e.Priority = int64(priority)
	}
	if pid, err := strconv.ParseInt(string(r.PID), 10, 64); err == nil {
		e.PID = &pid
	}
	return e
}
