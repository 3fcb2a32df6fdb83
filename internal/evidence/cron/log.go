package cron

import (
	"context"
	"fmt"
	"io/fs"
	"strconv"
	"strings"
	"time"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/evidence"
	"guardian/internal/evidence/journal"
	"guardian/internal/evidence/logs"
	"guardian/internal/lazy"
	"guardian/internal/stamp"
)

// A run is a start that cron has logged, with its failure if cron was told to log those.
type run struct {
	at       time.Time
	result   string
	exitCode int64
}

// A history is what cron's log says.
type history struct {
	from   time.Time       // of its oldest line
	until  time.Time       // when a log file was last written to. It is zero for the journal.
	capped bool            // the journal has older lines
	latest map[string]*run // by runKey
}

var (
	startLine   = lazy.Regexp(`\((\S+)\) CMD \((?:\[(\d+)\] )?(.*)\)\s*$`)
	failureLine = lazy.Regexp(`^\(CRON\) error \(grandchild #(\d+) (failed with exit status|terminated by signal) (\d+)`)
	syslogLine  = lazy.Regexp(`^(.{15,40}?) \S+ (?i:crond?)\[(\d+)\]: (.*)`)
)

// runKey returns a key that is the same for a crontab's command and for the way that cron logs it: with tabs as ^I, other
// bytes in octal, and fewer backslashes.
func runKey(user, command string) string {
	var key strings.Builder
	for _, b := range []byte(strings.NewReplacer("^I", " ", "^M", " ", `\`, "").Replace(command)) {
		if b < 0x80 {
			key.WriteByte(b)
		} else {
			fmt.Fprintf(&key, "%03o", b)
		}
	}
	return user + " " + strings.Join(strings.Fields(key.String()), " ")
}

// add records the starts and failures in entries, which must be oldest first.
func (h *history) add(entries []gen.JournalEntry) {
	byProcess := map[string]*run{}
	for _, e := range entries {
		if start := startLine().FindStringSubmatch(e.Message); start != nil {
			r := &run{at: e.Time.Time}
			key := runKey(start[1], start[3])
			pid := start[2]
			if pid == "" && e.PID != nil {
				pid = strconv.FormatInt(*e.PID, 10)
			}
			byProcess[pid] = r
			if h.latest[key] == nil || !r.at.Before(h.latest[key].at) {
				h.latest[key] = r
			}
		} else if failure := failureLine().FindStringSubmatch(e.Message); failure != nil && byProcess[failure[1]] != nil {
			r := byProcess[failure[1]]
			r.result = "signal"
			if failure[2] == "failed with exit status" {
				r.result = "exit-code"
				r.exitCode, _ = strconv.ParseInt(failure[3], 10, 64)
			}
		}
	}
}

// covers tells whether a start at some moment would be in the log. A cron that logs no starts covers none.
func (h *history) covers(moment time.Time) bool {
	return len(h.latest) > 0 && !moment.Before(h.from) && (h.until.IsZero() || !moment.After(h.until))
}

// readHistory reads cron's log from the journal, or from syslog's file where the journal has nothing of cron.
func (r *Reader) readHistory(ctx context.Context, zone *time.Location) (*history, error) {
	entries, err := r.Journal.Raw(ctx, journal.Query{Cron: true, Limit: limit.CronLogLines})
	h := &history{latest: map[string]*run{}, capped: len(entries) == limit.CronLogLines}
	if len(entries) == 0 {
		var fileErr error
		entries, h.until, fileErr = r.readLogFile(ctx, zone)
		if fileErr == nil || (evidence.IsAbsent(err) && !evidence.IsAbsent(fileErr)) {
			err = fileErr
		}
	}
	if len(entries) > 0 {
		h.from = entries[0].Time.Time
	}
	h.add(entries)
	return h, err
}

// lookBack finds the starts at moments that frequent jobs have pushed out of the lines that were read.
func (r *Reader) lookBack(ctx context.Context, h *history, moments []time.Time) error {
	found, err := evidence.Each(ctx, moments[:min(len(moments), limit.CronLookBacks)], limit.CronLookBacksAtOnce,
		func(ctx context.Context, at time.Time) ([]gen.JournalEntry, error) {
			return r.Journal.Raw(ctx, journal.Query{Cron: true, Limit: limit.CronLogLines,
				Since: stamp.At(at).String(), Until: stamp.At(at.Add(limit.CronStartGrace)).String()})
		})
	for _, entries := range found {
		h.add(entries)
	}
	return err
}

func (r *Reader) readLogFile(ctx context.Context, zone *time.Location) (_ []gen.JournalEntry, modified time.Time, _ error) {
	for _, name := range []string{"/var/log/cron", "/var/log/cron.log", "/var/log/syslog"} {
		file, err := r.Files.Stat(ctx, r.Root+name)
		if evidence.IsAbsent(err) {
			continue
		} else if err != nil {
			return nil, modified, err
		}
		text, err := r.Files.Tail(ctx, file.Path, limit.CronLogBytes)
		return parseSyslog(text, file.Modified, zone), file.Modified, err
	}
	return nil, modified, fs.ErrNotExist
}

// parseSyslog returns cron's lines of a syslog file as journal entries.
func parseSyslog(text string, modified time.Time, zone *time.Location) (entries []gen.JournalEntry) {
	for raw := range strings.Lines(text) {
		if !strings.Contains(raw, "CRON") && !strings.Contains(raw, "cron") {
			continue
		}
		parts := syslogLine().FindStringSubmatch(strings.TrimSpace(raw))
		if parts == nil {
			continue
		}
		pid, _ := strconv.ParseInt(parts[2], 10, 64)
		for _, dated := range logs.Parse(parts[1]+" host cron[1]: line", modified, zone) {
			entries = append(entries, gen.JournalEntry{Time: dated.Time, PID: &pid, Message: parts[3]})
		}
	}
	return entries
}
