package readable

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"io"
	"strings"

	"guardian/gen"
	"guardian/internal/document"
	"guardian/internal/lazy"
	"guardian/internal/target"
)

// Limits on files, in bytes.
const (
	mostConfigBytes   = 1 << 20
	mostPackedBytes   = 8 << 20 // of a log that is gzipped or in UTF-16
	mostUnpackedBytes = 256 << 20
)

var (
	privateKey = lazy.Regexp(`-----BEGIN [A-Z0-9 ]*PRIVATE KEY|PuTTY-User-Key-File-|AGE-SECRET-KEY-1|(?m:^\s*PrivateKey\s*=\s*\S{40})`)
	// A line of /etc/shadow or of htpasswd.
	passwordLine = lazy.Regexp(`(?m)^[\w.$-]+:(?:[^\s:]*:\d*:\d*:\d*:\d*:\d*:\d*:\d*\r?$|\$(?:\d\w?|y|apr1)\$|\{SHA\})`)
	assignment   = lazy.Regexp(`^(?:export +)?[A-Z_][A-Z0-9_]*=`)
	composeKey   = lazy.Regexp(`(?m)^[{ ]*["']?(?:services|include|volumes|networks)["']? *:`)
)

// startsLikeSecret tells a file of keys or passwords by its first bytes.
func startsLikeSecret(head []byte) bool {
	first, _, _ := bytes.Cut(bytes.TrimLeft(head, "\ufeff \t\r\n"), []byte("\n"))
	at := privateKey().FindIndex(first)
	return (at != nil && at[0] == 0) || passwordLine().Match(first)
}

// isEnvironment tells a text in which most lines are NAME=value, under no heading.
func isEnvironment(text string) bool {
	balance := 0
	for line := range strings.Lines(text) {
		switch line = strings.TrimSpace(line); {
		case line == "", line[0] == '#':
		case line[0] == '[':
			return false
		case assignment().MatchString(line):
			balance++
		default:
			balance--
		}
	}
	return balance > 0
}

// HoldsSecrets tells a file of keys, passwords or variables by its text.
func HoldsSecrets(text string) bool {
	return privateKey().MatchString(text) || passwordLine().MatchString(text) || isEnvironment(text)
}

// Text gives a whole config, which is not yet redacted.
func (l *List) Text(ctx context.Context, e Entry) (string, error) {
	part, err := l.open(ctx, e, target.Window{End: mostConfigBytes, Bytes: mostConfigBytes})
	if err != nil {
		return "", err
	}
	if part.Size > mostConfigBytes {
		return "", document.ErrTooLarge
	}
	content, err := document.ToUTF8(part.Content)
	switch text := string(content); {
	case err != nil, strings.ContainsRune(text, 0):
		return "", Refusal(gen.FileRefusalBinary)
	case HoldsSecrets(text):
		return "", Refusal(gen.FileRefusalSecrets)
	case e.Kind == ComposeFile && !composeKey().MatchString(text): // an image can bring the label that names it
		return "", Refusal(gen.FileRefusalUnlike)
	default:
		return text, nil
	}
}

// logPart gives a window of a log, which is not yet redacted. The size and offsets of a packed one are those of its text.
func (l *List) logPart(ctx context.Context, e Entry, window target.Window) (target.Part, error) {
	part, err := l.open(ctx, e, window)
	if err == nil && (isGzip(part.Head) || isWide(part.Head)) {
		part, err = l.unpacked(ctx, e, window)
	}
	head := bytes.TrimLeft(part.Head, "\x00") // copytruncate leaves a hole where the old lines were
	switch {
	case err != nil:
		return target.Part{}, err
	case bytes.IndexByte(head, 0) >= 0:
		return target.Part{}, Refusal(gen.FileRefusalBinary)
	case startsLikeSecret(head), part.Size <= mostEnvironmentBytes && isEnvironment(strings.TrimPrefix(string(head), "\ufeff")):
		return target.Part{}, Refusal(gen.FileRefusalSecrets)
	}
	return part, nil
}

// mostEnvironmentBytes tells an environment file from a log whose lines happen to start like one's.
const mostEnvironmentBytes = 64 << 10

func isGzip(head []byte) bool { return bytes.HasPrefix(head, []byte("\x1f\x8b")) }

func isWide(head []byte) bool {
	text, err := document.ToUTF8(head)
	return err == nil && !bytes.HasSuffix(head, text)
}

func (l *List) unpacked(ctx context.Context, e Entry, window target.Window) (target.Part, error) {
	part, err := l.open(ctx, e, target.Window{End: mostPackedBytes, Bytes: mostPackedBytes})
	if err != nil {
		return part, err
	}
	if part.Size > mostPackedBytes {
		return part, document.ErrTooLarge
	}
	var text io.Reader
	if isGzip(part.Head) {
		text, err = gzip.NewReader(bytes.NewReader(part.Content))
	} else {
		part.Content, err = document.ToUTF8(part.Content)
		text = bytes.NewReader(part.Content)
	}
	if err != nil {
		return part, err
	}
	return windowOf(ctx, text, part.File, window)
}

// windowOf reads a stream up to a window's end, and keeps little more than the window in memory.
func windowOf(ctx context.Context, text io.Reader, file target.File, window target.Window) (target.Part, error) {
	const step = 256 << 10
	part := target.Part{File: file}
	var kept bytes.Buffer
	for part.Size = 0; ; {
		n, err := io.CopyN(&kept, text, step)
		if part.Size == 0 {
			part.Head = bytes.Clone(kept.Bytes()[:min(n, target.HeadBytes)])
		}
		part.Size += n
		start, end := window.Within(part.Size)
		part.LinesBefore += int64(bytes.Count(kept.Next(int(start-part.Start)), []byte("\n")))
		part.Start, part.Content = start, kept.Bytes()[:end-start]
		switch {
		case errors.Is(err, io.EOF), end < part.Size:
			return part, nil
		case err != nil, ctx.Err() != nil:
			return part, errors.Join(err, ctx.Err())
		case part.Size > mostUnpackedBytes:
			return part, document.ErrTooLarge
		}
	}
}
