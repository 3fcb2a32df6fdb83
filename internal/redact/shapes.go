package redact

import (
	"regexp"
	"slices"
	"strings"

	"guardian/internal/lazy"
)

// Pieces of the patterns below. Each ignores case where it is used.
const (
	// secretName is the name of a variable, field or flag whose value is a secret.
	secretName = `[\w.-]*(?:passw(?:or)?d|passphrase|secret|token|credentials?` +
		`|(?:api|access|account|private|shared|signing|encryption|license|master|session|app|auth|client|admin)[_.-]?key` +
		`|(?:db|sql|redis|smtp|mail|ftp|ldap|bind|admin|user|root|store|key|auth|require)(?:pass|pwd|pw)\b` +
		`|[_.-](?:pass|pwd|pw|key|auth|dsn|salt|psk)\b)[\w.-]*|pass|pwd|psk|sig|cookie|set-cookie`
	// sessionName is that of a cookie or a parameter that stands for a login.
	sessionName = `\w*sess(?:ion)?id|[\w-]+_session|connect\.sid|wordpress_(?:logged_in|sec)_\w+`
	// queryName is a secret's name only in a URL's query.
	queryName = `keys?|auth|code|jwt|otp|pw|sid|session|session_id|ticket|hmac|hash|[\w-]*signature`

	quote  = `\\*["']` // in JSON within JSON it has backslashes before it
	quoted = `(?:\\"(?:[^\\\n]|\\[^"\n])*\\"|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\[^\n]|'')*'|'[^'\n]*')`
	// A value stays on its line, and if it looks like a name itself, takes that name's value with it.
	value = `(?:\S+[:=] +)*(?:\[?[bu]?` + quoted + `|\S+)`

	quotedName = quote + `(?:` + secretName + `)` + quote
	nameField  = `\b(?:name|key|variable)\\*["']?\s*[:=]\s*(?:` + quote + `)?(?:` + secretName + `)(?:` + quote + `)?`
	valueField = `(?:` + quote + `)?\bvalue\\*["']?\s*[:=]\s*`
	// A call's argument that is not the secret.
	argument = `(?:` + quoted + `|NULL), *`
)

// A shape is a pattern whose last group is a secret. It is tried only on text that contains one of its hints in lower case.
type shape struct {
	hints   []string
	pattern func() *regexp.Regexp
}

func newShape(text string, hints ...string) shape { return shape{hints, lazy.Regexp(text)} }

// nameHints has a part of each secretName.
var nameHints = []string{"pass", "secret", "token", "credential", "key", "pw", "auth", "dsn", "salt", "sig", "cookie", "psk"}

var shapes = slices.Concat(keyShapes, addressShapes, webShapes, namedShapes, databaseShapes, commandShapes)

// keyShapes are secrets that need nothing beside them.
var keyShapes = []shape{
	newShape(`(?s)(-----BEGIN [A-Z0-9 ]*PRIVATE KEY.*?(?:-----END [A-Z0-9 ]*-----|$))`, "private key"),
	// A key that a program printed reaches the journal one line at a time.
	newShape(`(?m)^([A-Za-z0-9+/]{60,}={0,2}|[A-Za-z0-9+/]{16,}={1,2})\r?$`, ""),
	// The hash of a password.
	newShape(`((?:\$(?:2[abxy]|[156y]|apr1|argon2(?:id|i|d)|scrypt)|SCRAM-SHA-256|pbkdf2_sha\d+)\$[\w./+=,:$-]{16,})`, "$"),
	// gitleaks knows most of these at their exact length. Here they are found at any, since logs cut them short.
	newShape(`(?:\b|bot|\\[nrt])((?:AKIA|ASIA)[A-Z0-9]{16}|gh[pousr]_\w{30,}|github_pat_\w{22,}|glpat-[\w-]{20,}|xox[abeprs]-[\w-]{10,}|`+
		`sk-[\w-]{20,}|[sr]k_(?:live|test)_\w{16,}|whsec_\w{16,}|AIza[\w-]{30,}|npm_\w{30,}|hf_\w{30,}|gdn_\w{26}|do[opr]_v1_\w{30,}|`+
		`hvs\.[\w-]{20,}|SG\.[\w-]{16,}\.[\w-]{16,}|AGE-SECRET-KEY-\w+|\d{8,10}:AA[\w-]{30,}|eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*|`+
		`tskey-[\w-]{20,}|dckr_pat_[\w-]{20,}|GOCSPX-[\w-]{20,}|ya29\.[\w-]{30,}|key-[0-9a-f]{32}|base64:[A-Za-z0-9+/]{42,}=*)`, ""),
}

// addressShapes are the passwords in URLs and in drivers' other ways to name a server.
var addressShapes = []shape{
	newShape(`(?i)\b[a-z][a-z0-9+.-]*:\\*/\\*/(?:[^\s:/]*:([^\s]+)@)`, ":/", `:\`),
	newShape(`(?i)\b[a-z][a-z0-9+.-]*:\\*/\\*/([\w-]{20,})@`, ":/", `:\`),
	newShape(`(?i)%3A%2F%2F[\w.-]*%3A([^\s&]+)%40`, "%3a%2f%2f"),
	// Go's MySQL driver: app:password@tcp(db)/shop, or app:password@/shop.
	newShape(`[\w.-]+:([^\s/]\S*)@(?:(?:tcp[46]?|unix)\(|/\w)`, "@tcp", "@unix", "@/"),
	// A URL without its scheme: app:password@db:5432, or app:password@db/shop.
	newShape(`(?:^|[\s"'=(])[A-Za-z][\w.-]*:([^\s/:]\S*)@[\w.-]+(?::\d{2,5}\b|/\w)`, "@"),
	newShape(`(?i)(?:jdbc:oracle:\w+:|\bsqlplus +(?:-\w+ +)*)\w+/(\S+)@`, "oracle", "sqlplus"),
	// A line of .pgpass.
	newShape(`(?m)(?:^|[\s"'])[\w.*-]+:(?:[56]43\d|\*):[\w*-]+:[\w.*-]+:(\S+)`, ":543", ":643", ":*:"),
	newShape(`(?:hooks\.slack\.com\\?/\w+|discord(?:app)?\.com\\?/api\\?/webhooks|hc-ping\.com)\\?/(\S+)`, "hooks", "hc-ping"),
}

// webShapes are those of requests.
var webShapes = []shape{
	newShape(`(?i)authorization\\*["']?\]? *(?:=>|[:=]) *\[?\\*["']?(?:\w+ +)?([^\s"'\\]+)`, "authorization"),
	newShape(`(?i)\bbearer(?: +|%20)([\w.~+/=%-]{8,})`, "bearer"),
	newShape(`\bBasic +((?:[A-Za-z0-9+/]{4})+[A-Za-z0-9+/]{2,3}={1,2}|[A-Za-z+/]{3,}(?:\d|[a-z][A-Z]{2})[A-Za-z0-9+/]{6,})`, "basic"),
	newShape(`\bDigest .*\bresponse=(`+value+`)`, "digest"),
	// Every cookie of a header, since any of them may be the session.
	newShape(`(?i)cookies?\\*["']?\]? *(?:=>|[:=]) *\[?\\*["']?((?:[^\s=;"']+=(?:"[^"\s,]*"|[^\s;"]*)(?:; *)?)+)`, "cookie"),
	newShape(`(?i)\b(?:`+sessionName+`)(?:=|\\*["'] *(?:=>|:) *\\*["'])([^\s;&"'\\]{6,})`, "sess", "connect.sid", "wordpress_"),
	newShape(`(?i)(?:[?&]|&amp;|\\u0026)(?:`+queryName+`)=([^\s&"'\\]{6,})`, "?", "&", `\u0026`),
	// A form, a query or JSON that was percent-encoded as a whole.
	newShape(`(?i)(?:`+secretName+`)(?:%5D)?(?:%3D|%5D=|%22%3A(?:%20|\+)?%22)([^\s&"']+)`, "%3d", "%5d=", "%22"),
}

// namedShapes are values beside a secret's name, in the ways of each language.
var namedShapes = []shape{
	// name=value, "name": "value", [name] => value and $config['name'] = 'value'.
	newShape(`(?i)(?:^|[^\w.-]|\\[nrt])(?:`+secretName+`)\\*["']?\]?`+
		`(?:=>\s*string\(\d+\) |[ \t]*(?:=>|:=)[ \t]*|=|[ \t]*:[ \t]*|[ \t]+=[ \t]*)(`+value+`)`, nameHints...),
	newShape(`(?i)(?:^|[^\w.-])(?:auth|jwt)\\*["'] *: *(`+quoted+`)`, "auth", "jwt"),
	// A config's line, or a sentence: password "value". A token in quotes is more often a parser's.
	newShape(`(?i)(?:passw(?:or)?d|passphrase|api[ _-]?key|[_-](?:secret|token|pass))(?: +(?:is|was))? +[EN]?(`+quoted+`)`, nameHints...),
	newShape(`(?i)(?:^|\s)(?:SetEnv|ENV|setenv|(?:fastcgi|uwsgi)_param|proxy_set_header) +(?:`+secretName+`) +(`+value+`)`, "env",
		"_param", "_header"),
	newShape(`(?i)\b(?:login +\S+ +password|insecure-password|stats +auth +[^\s:]+:|bindpw|rootpw) *(`+value+`)`, "password", "stats", "pw"),
	// XML.
	newShape(`(?i)<(?:\w+:)?(?:`+secretName+`)(?:\s[^<>]*)?>\s*(<!\[CDATA\[.*?\]\]>|[^<]+)</`, "</"),
	newShape(`(?i)`+nameField+`[^<>]*>\s*(?:<value>)?([^<]+)</`, "</"),
	newShape(`(?i)<(?:name|key)>(?:`+secretName+`)</\w+>\s*<\w+>([^<]+)</`, "</"),
	// A name and a value in fields of their own, in JSON, YAML or XML, and in either order.
	newShape(`(?i)`+nameField+`[\s,]+(?:\\*"\w+\\*" *: *[^\s,{}]+, *)*`+valueField+`(`+value+`)`, "value"),
	newShape(`(?i)`+valueField+`(`+quoted+`)[\s,]+(?:`+quote+`)?`+nameField+`\s*/?[,}>]`, "value"),
	// A pair: define('DB_PASSWORD', 'value') in PHP, a tuple in Python, a bound value in Rails.
	newShape(`(?i)[(\[] *b?`+quotedName+` *, *b?(`+quoted+`) *(?:, *(?:true|false) *)?[)\]]`, nameHints...),
	newShape(`(?i)s:\d+:`+quotedName+`;s:\d+:(`+quoted+`)`, `";s:`), // PHP's serialize
	// Calls in a trace.
	newShape(`(?i)(?:set_?passw(?:or)?d|(?:->|\.)auth(?:enticate)?)\((?:`+argument+`)?(`+quoted+`)`, "passw", "auth"),
	newShape(`(?i)(?:\bPDO|\bmysqli?|wpdb|getConnection)(?:->|::|_)?(?:__construct|(?:real_|p)?connect)?\((?:Object\(\w+\), *)?`+
		argument+argument+`(`+quoted+`)`, "pdo", "mysql", "getconnection"),
	newShape(`(?i)(?:wpdb->__construct|\.login)\(`+argument+`(`+quoted+`)`, "wpdb", "login"),
}

// databaseShapes are those of statements. PASSWORD 'value' is among the named ones.
var databaseShapes = []shape{
	newShape(`(?i)\b(?:requirepass|masterauth|identified (?:(?:with|via) \w+ )?(?:by|as|using)|(?:with|encrypted) password) +(`+value+`)`,
		"pass", "masterauth", "identified"),
	newShape(`(?i)\b(?:password *\(|set password\b[^=\n]*=|crypt\() *(`+quoted+`)`, "password", "crypt"),
	newShape(`(?i)\bpassword +(\$\w*\$.*?\$\w*\$)`, "password"),
	newShape(`(?i)\binsert +into [^(]*\([^)]*\b(?:`+secretName+`)\b[^)]*\) *values *(\(.*'.*\))`, "insert"),
	// Redis, as it is typed and as its monitor shows it.
	newShape(`(?m)(?:"(?:AUTH|auth)" ((?:"[^"]*" ?)+))`, `"auth"`),
	newShape(`(?m)(?:^|[:>] |["'])AUTH (?:default )?(\S*[a-z0-9]\S*)\r?$`, "auth "),
	newShape(`(?i)\b(?:setuser|user) +\S+ +(?:\S+ +)*?on +(?:\S+ +)*?>(\S+)`, " on "),
}

// commandShapes are those of command lines.
var commandShapes = []shape{
	newShape(`(?i)(?:^|\s)--?(?:`+secretName+`|key|auth) +(`+value+`)`, nameHints...),
	// The same, as a list of arguments.
	newShape(`(?i)`+quote+`--?(?:`+secretName+`)`+quote+`, *(`+quoted+`)`, nameHints...),
	newShape(`\b(?:mysql|mariadb)\w*['",]* (?:[^|;&\n]*[ '"])?['"]?-p(`+value+`)`, "mysql", "mariadb"),
	newShape(`\b(?:(?:redis|valkey)-cli (?:[^|;&\n]* )?-a|(?:sshpass|login|mongo\w*) (?:[^|;&\n]*? )??-p) *(`+value+`)`,
		"-cli", "sshpass", "login", "mongo"),
	newShape(`\b(?:ldap\w+ (?:[^|;&\n]* )?-w|(?:sqlcmd|ipmitool) (?:[^|;&\n]* )?-P) *(`+value+`)`,
		"ldap", "sqlcmd", "ipmitool"),
	newShape(`\bhtpasswd +-\w*b\w* +(?:\S+ +){1,2}(`+value+`)`, "htpasswd"),
	newShape(`[\w.-]+:(\S+) *\| *(?:sudo +)?chpasswd`, "chpasswd"),
	newShape(`(?:^|\s)(?:-u|--user|-U)[ =]?["']?[^\s:%]+[:%](\S+)`, "-u"),
}

// findShapes returns the places of the secrets that have a known shape. lower is the text in lower case.
func findShapes(text, lower string) (spans [][]int) {
	for _, s := range shapes {
		if !containsAny(lower, s.hints) {
			continue
		}
		for _, match := range s.pattern().FindAllStringSubmatchIndex(text, -1) {
			if span := match[len(match)-2:]; !harmless(text[span[0]:span[1]]) {
				spans = append(spans, span)
			}
		}
	}
	return spans
}

func containsAny(text string, parts []string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}

var harmlessValues = []string{
	"", "yes", "no", "true", "false", "null", "none", "invalid", "missing", "expired", "failed", "permission", "unable", "cannot", "too",
}

// harmless reports whether a value is one of the few that explain a fault, as in "using password: NO" and "token: expired".
func harmless(found string) bool {
	return slices.Contains(harmlessValues, strings.ToLower(strings.Trim(found, "\"',;.:)}\\ \t\n")))
}
