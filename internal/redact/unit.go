package redact

import (
	"strings"

	"guardian/internal/lazy"
)

var (
	// A commented-out setting holds yesterday's secret, so it counts too.
	valueSetting = lazy.Regexp(`(?i)^([\s#;]*(?:(?:Default|Manager)?Environment|SetCredential(?:Encrypted)?)\s*=)(.*)`)
	word         = lazy.Regexp(`(?:"(?:[^"\\]|\\.)*"?|'[^']*'?|\\.|[^\s"'\\])+`)
	variable     = lazy.Regexp(`^["']?([A-Za-z_]\w*=)`)
)

// UnitFile redacts a unit file as Text does, and also hides every value of Environment=, whose names stay. A line that is continued
// comes back joined, as systemd reads it, so that no flag is parted from its value.
func UnitFile(text string, known ...string) string {
	lines := logicalLines(text)
	for i, line := range lines {
		if setting := valueSetting().FindStringSubmatch(line); setting != nil {
			lines[i] = setting[1] + word().ReplaceAllStringFunc(setting[2], func(assignment string) string {
				if name := variable().FindStringSubmatch(assignment); name != nil && !strings.HasSuffix(assignment, "=") {
					return name[1] + Mark
				}
				return Mark
			})
		}
	}
	return Text(strings.Join(lines, "\n"), known...)
}

// logicalLines splits a unit file into lines, and joins those that a backslash continues.
func logicalLines(text string) (lines []string) {
	isComment := func(line string) bool { return strings.HasPrefix(line, "#") || strings.HasPrefix(line, ";") }
	for line := range strings.SplitSeq(strings.ReplaceAll(text, "\r\n", "\n"), "\n") {
		var previous string
		if len(lines) > 0 {
			previous = strings.TrimSpace(lines[len(lines)-1])
		}
		// A comment does not go on to the next line, but the rest of a commented-out setting is still its values.
		switch continued := strings.HasSuffix(previous, `\`) && (!isComment(previous) || valueSetting().MatchString(previous)); {
		case !continued:
			lines = append(lines, line)
		case isComment(previous) || !isComment(strings.TrimSpace(line)): // systemd skips a comment inside a continued line
			lines[len(lines)-1] = strings.TrimRight(previous, "\\ \t") + " " + strings.TrimSpace(line)
		}
	}
	return lines
}
