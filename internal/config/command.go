package config

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"guardian/gen"
	"guardian/gen/limit"
)

// CommandTimeout returns how long a fix's command may run.
func CommandTimeout(fix gen.Fix) time.Duration {
	if fix.Timeout == nil {
		return limit.FixCommandDefaultTime
	}
	return ParseDuration(*fix.Timeout)
}

// fixFault says what is wrong with a fix that its schema accepts. It is empty for a good one.
func fixFault(fix gen.Fix) string {
	var program *string
	if len(fix.Command) > 0 {
		program = &fix.Command[0]
	}
	switch {
	case !exactlyOne(fix.Unit, fix.Container, fix.Directory, fix.Journal, program):
		return "needs exactly one of unit, container, directory, journal and command"
	case slices.ContainsFunc(fix.Mends, func(f gen.FindingFilter) bool { return f.Kind == nil }):
		return "needs a kind in each entry of mends"
	case program == nil && (fix.User != nil || fix.Timeout != nil):
		return "has a user or a timeout, which only a command takes"
	case program == nil:
		return ""
	case fix.User == nil || fix.Description == nil:
		return "needs the user that its command runs as, and a description for the person who approves it"
	case !path.IsAbs(*program):
		return "needs the full path of the program as the first word of its command, such as [/usr/bin/certbot, renew]"
	case strings.Contains(strings.Join(fix.Command, ""), "\x00"):
		return "has a NUL in its command"
	case CommandTimeout(fix) < time.Second || CommandTimeout(fix) > limit.FixCommandLongestTime:
		return fmt.Sprintf("needs a timeout from 1s to %gm", limit.FixCommandLongestTime.Minutes())
	}
	return ""
}
