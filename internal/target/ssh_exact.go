package target

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"guardian/gen/limit"
)

// ReadExact reads a part of a remote file in one round trip. It is never read ahead, since the next batch may not be allowed
// to read the same file.
func (s *SSH) ReadExact(ctx context.Context, root, path string, window Window) (part Part, _ error) {
	steps := strings.Split(strings.TrimPrefix(path, "/"), "/")
	output, l, err := s.askWithLink(Unbatched(ctx), path, func(l *sshLink) string {
		return fmt.Sprint("exact ", window.End, window.Bytes, HeadBytes, limit.LineNumberedBytes, " ", l.path(root+"/"), words(steps, quote))
	})
	if err != nil {
		return Part{}, err
	}
	items := l.items(output)
	if len(items) > 0 && items[len(items)-1] == "link" {
		return Part{}, ErrLink
	}
	const afterSteps = 3 // the lines before the window, the head and the window
	if len(items) != len(steps)+afterSteps {
		return Part{}, errGarbled
	}
	for i, name := range steps {
		if i > 0 {
			part.Directories = append(part.Directories, part.File)
		}
		part.File, err = parseStat(part.Path+"/"+name, items[i])
		if err != nil {
			return Part{}, err
		}
	}
	rest := items[len(steps):]
	lines, linesErr := strconv.ParseInt(strings.TrimSpace(rest[0]), 10, 64)
	head, headErr := base64.StdEncoding.DecodeString(rest[1])
	content, err := base64.StdEncoding.DecodeString(rest[2])
	if errors.Join(linesErr, headErr, err) != nil {
		return Part{}, errGarbled
	}
	part.Start, _ = window.Within(part.Size)
	part.LinesBefore = lines
	part.Head = head
	part.Content = content
	return part, nil
}

// Lstat describes a remote path without following a link at its end. Under busybox its time is in whole seconds.
func (s *SSH) Lstat(ctx context.Context, path string) (File, error) {
	output, err := s.askAbout(ctx, "own_facts", path)
	if err != nil {
		return File{}, err
	}
	return parseStat(path, output)
}
