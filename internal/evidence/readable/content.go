package readable

import (
	"bytes"
	"context"
	"strings"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/document"
	"guardian/internal/lazy"
	"guardian/internal/target"
)

var (
	privateKey = lazy.Regexp(`-----BEGIN [A-Z0-9 ]*PRIVATE KEY|PuTTY-User-Key-File-|AGE-SECRET-KEY-1|(?m:^\s*PrivateKey\s*=\s*\S{40})`)
	// A line of /etc/shadow or of htpasswd.
	passwordLine = lazy.Regexp(`(?m)^[\w.$-]+:(?:[^\s:]*:\d*:\d*:\d*:\d*:\d*:\d*:\d*\r?$|\$(?:\d\w?|y|apr1)\$|\{SHA\})`)
	assignment   = lazy.Regexp(`^(?:export +)?[A-Z_][A-Z0-9_]*=`)
	composeKey   = lazy.Regexp(`(?m)^[{ ]*["']?(?:services|include|volumes|networks)["']? *:`)
)

// decodeHead returns the first bytes of a file as text. Bytes that cannot be decoded give no text.
func decodeHead(head []byte) string {
	text, _ := document.ToUTF8(head)
	return string(text)
}

// startsLikeSecret reports whether the first bytes of a file are those of a private key or a list of passwords.
func startsLikeSecret(head []byte) bool {
	first, _, _ := strings.Cut(strings.TrimLeft(decodeHead(head), " \t\r\n"), "\n")
	at := privateKey().FindStringIndex(first)
	return (at != nil && at[0] == 0) || passwordLine().MatchString(first)
}

// isEnvironment reports whether most lines of a text are NAME=value, and none is a [heading].
func isEnvironment(text string) bool {
	balance := 0
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		switch {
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

// HoldsSecrets reports whether a text is that of a file of keys, passwords or environment variables.
func HoldsSecrets(text string) bool {
	return privateKey().MatchString(text) || passwordLine().MatchString(text) || isEnvironment(text)
}

// Text returns the whole text of a config, which is not yet redacted.
func (l *List) Text(ctx context.Context, e Entry) (string, error) {
	part, err := l.open(ctx, e, target.Window{End: limit.ShownConfigBytes, Bytes: limit.ShownConfigBytes})
	if err != nil {
		return "", err
	}
	if part.Size > limit.ShownConfigBytes {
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

// logPart returns a window of a log, which is not yet redacted. For a log that is gzipped or in UTF-16, the size and the offsets are
// those of its unpacked text.
func (l *List) logPart(ctx context.Context, e Entry, window target.Window) (target.Part, error) {
	part, err := l.open(ctx, e, window)
	if err == nil && (isGzip(part.Head) || changesWhenDecoded(part.Head)) {
		part, err = l.unpackedPart(ctx, e, window)
	}
	head := bytes.TrimLeft(part.Head, "\x00") // copytruncate leaves a hole where the old lines were
	switch {
	case err != nil:
		return target.Part{}, err
	case bytes.IndexByte(head, 0) >= 0:
		return target.Part{}, Refusal(gen.FileRefusalBinary)
	case startsLikeSecret(head), part.Size <= limit.EnvironmentLikeLogBytes && isEnvironment(decodeHead(head)):
		return target.Part{}, Refusal(gen.FileRefusalSecrets)
	}
	return part, nil
}
