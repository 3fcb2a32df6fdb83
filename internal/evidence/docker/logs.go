package docker

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"time"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/evidence"
	"guardian/internal/guard"
	"guardian/internal/pick"
	"guardian/internal/redact"
	"guardian/internal/stamp"
)

var (
	// ErrNoContainer is the error for a name that no container has.
	ErrNoContainer = errors.New("there is no such container")
	// ErrNoLog is the error for a container whose log driver keeps nothing that the runtime can read back.
	ErrNoLog = fmt.Errorf("its log driver cannot be read: %w", errors.ErrUnsupported)
)

// A Line is one line of a log. Its time is exact, so that it can mark a place.
type Line struct {
	Time    time.Time
	Message string
}

// Logs returns a container's own name and its last lines, redacted. A zero since is no bound. Besides the secrets of the
// container's own settings, it hides those that moreSecrets gives for its name.
func (s *Source) Logs(ctx context.Context, container string, count int, since time.Time, moreSecrets func(name string) []string,
) (name string, lines []Line, err error) {
	err = s.Guard.Read(ctx, guard.Query, func(ctx context.Context) error {
		return s.withContainer(ctx, container, func(r runtime, seen *inspected) (err error) {
			name = seen.name()
			secrets := append(seen.secrets(), moreSecrets(name)...)
			clean := func(line string) string { return redact.Text(line, secrets...) }
			lines, err = readLog(ctx, r, seen.surveyed(s.now()), count, since, clean, 2*count*limit.ContainerLogLineBytes)
			return err
		})
	})
	if err == nil && name == "" {
		err = ErrNoContainer
	}
	return name, lines, err
}

// A RawLog is the last lines of a container as they are, for a caller that classifies them and screens any that it shows.
type RawLog struct {
	Entries []gen.JournalEntry
	Err     error
}

// RawLogs reads as many lines of each container as count says. A log that cannot be read does not affect the others.
func (s *Source) RawLogs(ctx context.Context, containers []Surveyed, count func(Surveyed) int) (logs []RawLog, err error) {
	err = s.Guard.Read(ctx, guard.Query, func(ctx context.Context) error {
		ctx, done := context.WithCancel(ctx)
		defer done()
		runtimes := map[string]func() (runtime, error){} // each is opened once, and holds up only its own containers
		for _, c := range containers {
			runtimes[c.location.id()] = sync.OnceValues(func() (runtime, error) {
				r, err := s.open(ctx, c.location)
				if err == nil {
					context.AfterFunc(ctx, r.close)
				}
				return r, err
			})
		}
		logs, err = evidence.Each(ctx, containers, limit.RuntimeRequestsAtOnce, func(ctx context.Context, of Surveyed) (RawLog, error) {
			r, err := runtimes[of.location.id()]()
			if err != nil {
				return RawLog{Err: err}, nil //nolint:nilerr // the other runtimes' logs are still read
			}
			lines, err := readLog(ctx, r, of, count(of), time.Time{}, func(line string) string { return line }, limit.ContainerTriageLogBytes)
			return RawLog{Entries: pick.Each(lines, Line.entry), Err: err}, nil
		})
		return err
	})
	return logs, err
}

func (l Line) entry() gen.JournalEntry {
	const info = 6
	return gen.JournalEntry{Time: stamp.At(l.Time), Priority: info, Message: l.Message}
}

// readLog returns a container's last lines, each passed through clean, as far as they fit into mostBytes.
func readLog(ctx context.Context, r runtime, of Surveyed, count int, since time.Time, clean func(string) string, mostBytes int,
) (lines []Line, _ error) {
	if !of.keepsLog {
		return nil, ErrNoLog
	}
	err := r.logs(ctx, of, count, since, func(body io.Reader) (err error) {
		lines, err = readLines(body, clean, mostBytes)
		return err
	})
	if errors.Is(err, errors.ErrUnsupported) {
		err = ErrNoLog
	}
	return lines, err
}

// readLines keeps the newest lines that fit.
func readLines(body io.Reader, clean func(string) string, mostBytes int) (lines []Line, _ error) {
	size := 0
	in := bufio.NewReaderSize(body, 8*limit.ContainerLogLineBytes)
	for {
		raw, more, err := in.ReadLine()
		line := string(raw)
		for more && err == nil {
			_, more, err = in.ReadLine()
		}
		if line != "" {
			written, message, _ := strings.Cut(line, " ")
			message = redact.Shorten(clean(message), limit.ContainerLogLineBytes)
			lines = append(lines, Line{parseTime(written), message})
			size += len(message)
		}
		for ; size > mostBytes; lines = lines[1:] {
			size -= len(lines[0].Message)
		}
		if errors.Is(err, io.EOF) {
			// Standard output and error reach the runtime apart.
			slices.SortStableFunc(lines, func(a, b Line) int { return a.Time.Compare(b.Time) })
			return lines, nil
		}
		if err != nil {
			return nil, err
		}
	}
}
