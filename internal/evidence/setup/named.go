package setup

import (
	"path"
	"slices"
	"strings"

	"guardian/gen"
)

const logFlags = `--error-logfile --log-file --logfile -logfile -log-file --log-path --error-log --log-error --errorlog --logto
	--logging.file.name -Dlogging.file.name --redirect-stderr`

// addNamedFiles adds the logs, certificates and other paths that the command names.
func (r *reader) addNamedFiles() {
	calls := r.started
	if calls == nil {
		calls = r.running
	}
	for _, c := range calls {
		c = c.withFlags(c.variables["GUNICORN_CMD_ARGS"])
		r.addNamedLogs(c)
		words := strings.FieldsFunc(strings.Join(c.arguments, " "), isSeparator)
		if r.setup.Certificates == nil {
			r.setup.Certificates = namedCertificate(words)
		}
		if c.isScript() {
			words = append(words, c.path)
		}
		for _, word := range slices.Concat(words, c.outputs) {
			if !containsAny(word, "/bin/ /sbin/ "+unknown) && !strings.HasPrefix(word, "//") {
				r.addData(word)
			}
		}
	}
}

// isSeparator reports whether a character is one of those that stand around paths and values in a command.
func isSeparator(r rune) bool { return strings.ContainsRune(" \t\n=<>\"'`;,|&()", r) }

// addNamedLogs records the logs that a call names in its flags or sends its output to.
func (r *reader) addNamedLogs(c call) {
	names := slices.Clone(c.outputs)
	if isOneOf(c.program, "echo printf cat sed envsubst") || c.isTool() { // these write data more often than logs
		names = slices.DeleteFunc(names, func(name string) bool { return !strings.Contains(name, "log") })
	}
	if c.program == "tee" {
		names = append(names, c.arguments...)
	}
	if r.setup.Engine == "" || r.setup.Engine == gen.EngineWeb { // a database has its own rules for a relative path
		for _, value := range c.flags(logFlags) {
			names = append(names, value.value)
		}
		if value := c.flag("--log -log").value; path.Ext(value) == ".log" {
			names = append(names, value)
		}
	}
	for _, name := range names {
		if !isFlag(name) && !isOneOf(name, "stdout stderr") && !containsAny(name, "$ ` "+unknown) {
			r.addLogs(within(c.projectDirectory(), name))
		}
	}
}

// namedCertificate returns the certificate and key that flags such as --cert and --tls-key-file name. It passes over a flag for a
// CA, which names no certificate of the service's own.
func namedCertificate(words []string) []gen.KeyPair {
	var pair gen.KeyPair
	for i := 1; i < len(words); i++ {
		flag := strings.ToLower(words[i-1])
		switch {
		case !isFlag(flag) || !path.IsAbs(words[i]):
		case containsAny(flag, "-ca client dir"):
		case strings.Contains(flag, "key"):
			pair.Key = words[i]
		case containsAny(flag, "cert crt"):
			pair.Certificate = words[i]
		}
	}
	if pair.Certificate == "" {
		return nil
	}
	return []gen.KeyPair{pair}
}
