package redact

import (
	"encoding/base64"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"guardian/gen/limit"
	"guardian/internal/lazy"
)

// A workload's secrets are picked from its settings, so that they can be hidden where nothing beside them gives them away.
// Hiding every value would take "production" and "8080" out of its log.

var (
	named = lazy.Regexp(`(?i)^(?:` + secretName + `)$`)
	// A name such as TOKEN_URL or HOSTNAME, whose value others may use for their own ends.
	namesSomethingElse = lazy.Regexp(`(?i)(?:host|name|user|db|database|bucket|region|domain|version|tag|commit|sha\d*|_id|url|uri|` +
		`endpoint|method|type|mode|header|prefix|ttl|length|timeout|lifetime|expiry|expires?|` +
		`enabled|required|encryption|algorithm|size|sock|path|dir|file)$`)
	// A name of words and numbers, such as shop-2026-prod.
	slug = lazy.Regexp(`^(?:\w{1,11}[/_-])*[A-Za-z]{3,}[a-z0-9]{0,3}(?:[/_-]\w{1,11})*$`)
	// A path begins with a plain directory. One key in 64 begins with a slash too.
	looksLikePath = lazy.Regexp(`^/(?:[a-z_.-]+(?:/|$)|$)`)
	// urlPassword ends at the last @ before the path, or else at the last of all: people leave a password's / and # unescaped.
	urlPassword = lazy.Regexp(`://([^\s:/]*):(?:([^\s/]+)|(\S+))@`)
)

// Secrets picks the values to hide in a workload's own text, from its NAME=value variables and the words of its command line.
// It returns each one's parts too, in each spelling that a log may use.
func Secrets(environment, command []string) []string {
	var secrets []string
	for _, assignment := range environment {
		name, value := splitAssignment(assignment)
		if isSecret(name, value) {
			secrets = append(secrets, withParts(value)...)
		}
		secrets = append(secrets, secretsWithin(value)...)
	}
	return spellings(append(secrets, secretsOfCommand(command)...))
}

// SharedSecrets picks those of a workload's Secrets to hide in other workloads' text too. It leaves out what is far more likely
// to be a name there: a value such as that of HOSTNAME, and a weak password such as postgres.
func SharedSecrets(environment, command []string) []string {
	var secrets, plain []string
	for _, assignment := range environment {
		name, value := splitAssignment(assignment)
		found := secretsWithin(value)
		isSlug := !named().MatchString(name) && slug().MatchString(value)
		if isSecret(name, value) && !isSlug && !namesSomethingElse().MatchString(name) {
			found = append(found, withParts(value)...)
		}
		secrets = append(secrets, found...)
		plain = append(plain, name)
		if found == nil {
			plain = append(plain, value)
		} else {
			plain = append(plain, Text(assignment))
		}
	}
	names := strings.ToLower(strings.Join(plain, " "))
	isName := func(secret string) bool {
		return isWord(secret) && (strings.Contains(names, secret) || slices.Contains(commonWords, secret))
	}
	return spellings(slices.DeleteFunc(append(secrets, secretsOfCommand(command)...), isName))
}

// commonWords serve as passwords in examples, and as plain words in logs.
var commonWords = strings.Fields("password secret example default database postgres mariadb docker wordpress development production")

func splitAssignment(assignment string) (name, value string) {
	name, value, _ = strings.Cut(assignment, "=")
	return strings.TrimSpace(strings.TrimPrefix(name, "export ")), strings.Trim(strings.TrimSpace(value), `"'`)
}

func isSecret(name, value string) bool {
	return !looksLikePath().MatchString(value) && (named().MatchString(name) || looksRandom(value))
}

// IsSecretFile reports whether a variable such as DB_PASSWORD_FILE names a file that holds a secret.
func IsSecretFile(name string) bool {
	holds, isFile := strings.CutSuffix(strings.ToUpper(name), "_FILE")
	return isFile && named().MatchString(holds)
}

func secretsOfCommand(command []string) (secrets []string) {
	for i, argument := range command {
		name, value, joined := strings.Cut(strings.TrimLeft(argument, "-"), "=")
		if !joined && i+1 < len(command) && strings.HasPrefix(argument, "-") && !strings.HasPrefix(command[i+1], "-") {
			value = command[i+1]
		}
		if named().MatchString(name) && isSecret(name, value) {
			secrets = append(secrets, withParts(strings.Trim(value, `"'`))...)
		}
	}
	return append(secrets, literalsWithin(strings.Join(command, " "))...)
}

// ConfigSecrets picks the secrets that are written out in a config or a script.
func ConfigSecrets(text string) []string {
	var secrets []string
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if !maySetSecret(line) {
			continue
		}
		for _, secret := range literalsWithin(line) {
			isVariable := isWord(strings.ToLower(secret)) && (strings.Contains(line, "= "+secret) || strings.Contains(line, ": "+secret))
			if !isVariable && !slices.Contains(commonWords, secret) {
				secrets = append(secrets, secret)
			}
		}
	}
	return spellings(secrets)
}

// maySetSecret reports whether a config's line is worth searching. It passes over comments, and over settings such as
// password_encryption.
func maySetSecret(line string) bool {
	if len(line) > limit.SecretConfigLineBytes || strings.HasPrefix(line, "#") {
		return false
	}
	name, _ := splitAssignment(line)
	return strings.Contains(line, "@") || containsAny(strings.ToLower(line), nameHints) && !namesSomethingElse().MatchString(name)
}

// looksLikeCode matches a variable, a call or a field, which a script has where a secret would stand.
var looksLikeCode = lazy.Regexp(`^[$%{<]|^[\w.:>-]+[(\[]|^[A-Za-z_]+(?:\.[A-Za-z_]+)+$|^[A-Z_]+$|^[a-z]+(?:_[a-z]+)+$`)

// literalsWithin is secretsWithin for a text that may be a program.
func literalsWithin(text string) []string {
	return slices.DeleteFunc(secretsWithin(text), looksLikeCode().MatchString)
}

// secretsWithin returns the secrets that a longer value holds, such as a URL, a DSN or a piece of JSON.
func secretsWithin(text string) (secrets []string) {
	for _, span := range find(text, nil) {
		found := text[span[0]:span[1]]
		if end := strings.IndexByte(found[1:], found[0]); end >= 0 && strings.ContainsAny(found[:1], `"'`) {
			secrets = append(secrets, found[1:1+end])
			continue
		}
		// An unquoted value runs to the next space, which in a DSN or a query is past its end.
		secrets = append(secrets, found)
		if end := strings.IndexAny(found, `;&,"'}`); end > 0 {
			secrets = append(secrets, found[:end])
		}
	}
	secrets = slices.DeleteFunc(secrets, func(secret string) bool { return tooShort(secret) || looksLikePath().MatchString(secret) })
	return append(secrets, passwordsInURL(text)...)
}

// passwordsInURL returns a URL's password, and what a driver or an HTTP client makes of it.
func passwordsInURL(text string) (secrets []string) {
	match := urlPassword().FindStringSubmatch(text)
	if match == nil {
		return nil
	}
	user, password := match[1], match[2]+match[3]
	if !tooShort(password) {
		secrets = append(secrets, password, base64.RawStdEncoding.EncodeToString([]byte(user+":"+password)))
	}
	// A driver takes what follows an unescaped @ for the host, and repeats it in its error.
	if _, rest, _ := strings.Cut(password, "@"); len(rest) >= limit.SecretShortestTail {
		secrets = append(secrets, rest)
	}
	// It takes what comes before an unescaped /, # or ? for the port.
	if end := strings.IndexAny(password, "/#?"); end > 0 && !tooShort(password[:end]) {
		secrets = append(secrets, password[:end])
	}
	return secrets
}

// withParts adds the pieces of a secret such as user:password, a list of keys, or a key of several lines.
func withParts(secret string) (all []string) {
	if tooShort(secret) {
		return nil
	}
	all = []string{secret}
	if strings.Contains(secret, "://") || strings.Contains(secret, "@tcp(") { // its other pieces are names
		return all
	}
	pieces := strings.FieldsFunc(strings.ReplaceAll(secret, `\n`, "\n"), func(r rune) bool {
		return unicode.IsSpace(r) || strings.ContainsRune(":,;|", r)
	})
	for i, piece := range pieces {
		afterColon := i > 0 && strings.HasSuffix(secret, ":"+piece) && !tooShort(piece) && !strings.ContainsAny(secret, " =")
		if piece != secret && (afterColon || looksRandom(piece) && !strings.Contains(strings.TrimRight(piece, "="), "=")) {
			all = append(all, piece)
		}
	}
	return all
}

// spellings adds how each secret reads in a URL, in JSON and in base64, and leaves out repeats.
func spellings(secrets []string) (all []string) {
	for _, secret := range secrets {
		forms := []string{secret}
		if decoded, err := url.PathUnescape(secret); err == nil && !tooShort(decoded) {
			forms = append(forms, decoded)
		}
		for _, form := range forms {
			inJSON := strconv.Quote(form)
			inJSON = inJSON[1 : len(inJSON)-1]
			all = append(all, form, url.QueryEscape(form), url.PathEscape(form), inJSON, strings.ReplaceAll(inJSON, "/", `\/`))
			if len(form) >= limit.SecretShortestEncoded {
				all = append(all, base64.RawStdEncoding.EncodeToString([]byte(form))[:len(form)*4/3]) // the rest depends on what follows
			}
		}
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// tooShort reports whether a value would be found all over a log. A short one counts only if it is neither a word nor a number.
func tooShort(value string) bool {
	return len(value) < limit.SecretShortestWord && (len(value) < limit.SecretShortestMixed || !isMixed(value))
}

func looksRandom(value string) bool {
	return len(value) >= limit.SecretRandomLength && !strings.ContainsAny(value, " .:") && isMixed(value)
}

func isMixed(value string) bool {
	return strings.ContainsFunc(value, unicode.IsDigit) && strings.ContainsFunc(value, unicode.IsLetter)
}

func isWord(value string) bool {
	return !strings.ContainsFunc(value, func(r rune) bool { return !unicode.IsLower(r) })
}
