package redact

import (
	"regexp"
	"slices"
	"strings"

	"guardian/internal/lazy"
)

const secretHeader = `(?:authorization|secret|token|api[_-]?key|password)`

var (
	// A setting whose value follows a space, as in nginx's secure_link_secret or set $api_key. A path or a variable is no secret.
	spacedSetting = lazy.Regexp(`(?im)(?:^|[{;])[ \t#]*(?:set +\$|(?:Define|setenv|SetEnv) +)?[\w.-]*` +
		`(?:passw(?:or)?d|passphrase|secret|token|api[_-]?key|-pass|masterauth)[ \t]+([^\s/$=:{][^\n;]*)`)
	// A header or a variable with a secret's name that a proxy sets or compares, and the token of Caddy's DNS provider.
	proxySecret = lazy.Regexp(`(?im)(?:(?:header_up|header_down|header|[a-z]+_set_header|RequestHeader +\w+|(?:set|add)-header)` +
		` +["']?[+\w-]*` +
		secretHeader + `["']? +|\$http_\w*` + secretHeader + ` *!?[=~]\*? *|^[ \t#]*(?:acme_)?dns +\w+ +)([^\s${%"][^\n;]*|"[^"$\n{%]+")`)
	poolVariable      = lazy.Regexp(`(?m)^[ \t;]*env\[[^\]\n]*\][ \t]*=[ \t]*(\S.*)`)
	environmentKey    = lazy.Regexp(`^([\s#]*)["']?(?:environment|args|x-[\w-]*env[\w-]*)["']? *:(?:\s+&\S+)?\s*(.*)`)
	environmentItem   = lazy.Regexp(`^[\s#]*(?:- +)?(?:["']?[\w.-]+(?:=|["']?:(?:\s+|$))|<<:.*)?`)
	commentedVariable = lazy.Regexp(`^[\s#]*(?:- +)?["']?[A-Z_][A-Z0-9_]*[=:]`)
	// A query may hold a token under any name.
	query = lazy.Regexp(`(/[^\s"?]*\?)[^\s"]+`)
)

// ConfigLines redacts a config as Text does, and keeps each line at its number. It also hides every value that the config puts into
// an environment: in a unit, a program of supervisord, a pool of PHP-FPM or a Compose file.
func ConfigLines(text string, known ...string) []string {
	text = strings.TrimSuffix(stripControls(text), "\n")
	if text == "" {
		return nil
	}
	spans := slices.Concat(find(text, known), settingValues(text), composeValues(text), continuedSecrets(text))
	var settings [][]int
	for _, pattern := range []*regexp.Regexp{spacedSetting(), proxySecret(), poolVariable()} {
		settings = append(settings, pattern.FindAllStringSubmatchIndex(text, -1)...)
	}
	for _, match := range settings {
		if !harmless(text[match[2]:match[3]]) {
			spans = append(spans, match[2:])
		}
	}
	keepingLines := func(secret string) string { return Mark + strings.Repeat("\n", strings.Count(secret, "\n")) }
	return strings.Split(hide(text, spans, keepingLines), "\n")
}

// WithoutQueries hides the query of each URL in a log's line.
func WithoutQueries(line string) string {
	if !strings.Contains(line, "?") {
		return line
	}
	return query().ReplaceAllString(line, "${1}"+Mark)
}

// continuedSecrets finds the secrets whose flag or name ends the line before, which a backslash continues.
func continuedSecrets(text string) [][]int {
	if !strings.Contains(text, "\\\n") {
		return nil
	}
	return find(strings.ReplaceAll(text, "\\\n", "  "), nil)
}

// settingValues finds the values of Environment= and its like. A backslash continues the setting, and so does a comma in supervisord.
func settingValues(text string) (spans [][]int) {
	offset, continued := 0, false
	for line := range strings.SplitSeq(text, "\n") {
		start := 0
		bare := strings.TrimSpace(line)
		setting := valueSetting().FindStringSubmatchIndex(line)
		if setting != nil {
			start = setting[3]
		}
		if setting != nil || continued {
			for _, at := range word().FindAllStringIndex(line[start:], -1) {
				assignment := line[start+at[0] : start+at[1]]
				if name := variable().FindString(assignment); !strings.HasSuffix(assignment, "=") {
					at[0] += len(name)
				}
				spans = append(spans, []int{offset + start + at[0], offset + start + at[1]})
			}
			skipped := setting == nil && strings.IndexAny(bare, "#;") == 0 // a comment within a continued line
			continued = skipped || strings.HasSuffix(bare, `\`) || strings.HasSuffix(bare, ",") || (setting != nil && start == len(line))
		}
		offset += len(line) + 1
	}
	return spans
}

// composeValues finds the values under environment: in YAML. What is indented further than a variable is all its value.
func composeValues(text string) (spans [][]int) {
	const outside = -1
	offset := 0
	keyIndent := outside
	itemIndent := outside
	for line := range strings.SplitSeq(text, "\n") {
		bare := strings.TrimLeft(line, " \t#")
		indent := len(line) - len(bare)
		start := len(line)
		within := keyIndent != outside && (indent > keyIndent || (indent == keyIndent && strings.HasPrefix(bare, "- ")))
		isComment := strings.HasPrefix(strings.TrimSpace(line), "#")
		switch key := environmentKey().FindStringSubmatchIndex(line); {
		case bare == "":
		case within && itemIndent != outside && indent > itemIndent && !isComment:
			start = indent
		case within:
			start = len(environmentItem().FindString(line))
			if !isComment {
				itemIndent = indent
			}
		case key != nil:
			keyIndent = indent
			itemIndent = outside
			start = key[4]
		case !isComment:
			keyIndent = outside
		case keyIndent != outside && commentedVariable().MatchString(line):
			start = len(environmentItem().FindString(line))
		}
		if start < len(line) {
			spans = append(spans, []int{offset + start, offset + len(line)})
		}
		offset += len(line) + 1
	}
	return spans
}

// Known hides some secrets in a text that has been redacted before.
func Known(text string, known []string) string {
	return hide(text, findKnown(text, known), func(string) string { return Mark })
}
