package logs

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"guardian/gen/limit"
	"guardian/internal/evidence"
	"guardian/internal/evidence/symlink"
	"guardian/internal/target"
)

// ErrUntrustedLink is the error for a log whose path leads through a link that package symlink does not trust.
var ErrUntrustedLink = errors.New("its path has a link that may lead to someone else's file")

// readTail returns the whole lines at the end of a log. It follows the links in the path first, and then opens the path that
// they lead to through no link, so that a link which appears in between is not followed.
//
// On a remote host, a path that has no link is read in the ordinary way. An exact read cannot be batched, and would cost every
// triage a round trip for each log.
func readTail(ctx context.Context, view evidence.View, name string) (string, error) {
	resolved, links, err := view.Trace(ctx, name)
	if err != nil {
		return "", err
	}
	if view.Root == "" && view.Binds != nil { // a container that does not run has only the host's files
		mounted := view.Mounted(resolved)
		if mounted == "" {
			return "", evidence.ErrNotMounted
		}
		return readTail(ctx, evidence.View{Files: view.Files}, mounted)
	}
	_, isLocal := view.Files.Target.(target.Local)
	if links == nil && !isLocal {
		return view.Files.Tail(ctx, view.Root+resolved, limit.LogFileTailBytes)
	}

	refusal := fmt.Errorf("reading %s: %w", name, ErrUntrustedLink)
	part, err := view.Files.ExactTail(ctx, view.Root, resolved, limit.LogFileTailBytes)
	if errors.Is(err, target.ErrLink) {
		return "", refusal
	}
	if err != nil {
		return "", err
	}
	trusted, err := symlink.AllTrusted(ctx, view, links, part)
	if err != nil {
		return "", err
	}
	if !trusted {
		return "", refusal
	}
	text := string(part.Content)
	if part.Start > 0 {
		_, text, _ = strings.Cut(text, "\n")
	}
	return text, nil
}
