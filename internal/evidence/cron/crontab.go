package cron

import (
	"strings"

	"guardian/gen"
	"guardian/internal/lazy"
)

// A line is one job of a crontab.
type line struct {
	number   int
	schedule string
	user     string
	command  string // up to the % at which its input starts
	zone     string // CRON_TZ
	quiet    bool   // cronie does not log it
	fault    gen.JobFault
}

var (
	assignment = lazy.Regexp(`^["']?([A-Za-z_][\w.-]*)["']?\s*=\s*(.*)$`)
	userName   = lazy.Regexp(`^[\w.@\\][\w.@\\$-]*$`)
)

// parseCrontab gives the jobs and the variables. Without an owner it is one of the system's, whose lines name their user.
func parseCrontab(text, owner string) (lines []line, variables []string) {
	number := 0
	zone := ""
	for raw := range strings.Lines(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)) {
		number++
		raw = strings.TrimSpace(raw)
		if set := assignment().FindStringSubmatch(raw); set != nil {
			value := strings.Trim(set[2], `"'`)
			variables = append(variables, set[1]+"="+value)
			if set[1] == "CRON_TZ" {
				zone = value
			}
		} else if raw != "" && raw[0] != '#' {
			l := parseLine(raw, owner)
			l.number = number
			l.zone = zone
			lines = append(lines, l)
		}
	}
	return lines, variables
}

func parseLine(text, owner string) (l line) {
	text, l.quiet = strings.CutPrefix(text, "-")
	word := func() (first string) {
		end := strings.IndexAny(text+" ", " \t") // to cron, a no-break space is no space
		first, text = text[:end], strings.TrimSpace(text[end:])
		return first
	}
	fields := []string{word()}
	for !strings.HasPrefix(fields[0], "@") && len(fields) < 5 {
		fields = append(fields, word())
	}
	// A line that is no job may be the rest of anything, such as a password, so none of it is kept.
	if !isSchedule(fields) || text == "" {
		return line{fault: gen.JobFaultSyntax}
	}
	l.schedule = strings.Join(fields, " ")
	l.user = owner
	l.command = text
	if owner == "" {
		l.user = word()
		if text == "" || !userName().MatchString(l.user) {
			l.user = ""
			l.fault = gen.JobFaultNoUser
			return l
		}
	}
	l.command = beforeInput(text)
	if l.command != text && isUnfinished(l.command) {
		l.fault = gen.JobFaultPercent
	}
	return l
}

// beforeInput cuts a command at its first % without a backslash. Cron gives it the rest as input.
func beforeInput(command string) string {
	for i := 0; i < len(command); i++ {
		switch command[i] {
		case '\\':
			i++
		case '%':
			return command[:i]
		}
	}
	return command
}

// isUnfinished reports whether a command was cut within a date's format, quotes or a substitution, and not where its input was
// meant to start.
func isUnfinished(command string) bool {
	if strings.Contains(command, " #") {
		return false // the % is in a comment
	}
	open := func(mark string) bool { return strings.Count(command, mark)%2 == 1 }
	return strings.HasSuffix(command, "+") || open("`") || open(`"`) || open("'") ||
		strings.Count(command, "(") > strings.Count(command, ")")
}
