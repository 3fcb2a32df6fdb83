package target

import "strings"

// What keeps a host from being reached.
const (
	ReasonName    = "name"
	ReasonRoute   = "route"
	ReasonHostKey = "host_key"
	ReasonLogin   = "login"
)

// Unreachable is a host that ssh could not reach, or whose connection was lost. It is returned as a pointer.
type Unreachable struct {
	Reason string
	Detail string // ssh's last words, which are for a person: they may hold paths and the host's own text
}

func (u *Unreachable) Error() string { return u.Problem() + ": " + u.Detail }

// Problem returns the reason in fixed words.
func (u *Unreachable) Problem() string {
	switch u.Reason {
	case ReasonName:
		return "the host's name cannot be resolved"
	case ReasonHostKey:
		return "the host's key is unknown or has changed"
	case ReasonLogin:
		return "the host refuses the login, or gives it no shell"
	}
	return "the host cannot be reached"
}

// Hint returns what a person can do about it, in fixed words.
func (u *Unreachable) Hint() string {
	switch u.Reason {
	case ReasonName:
		return "Correct the address, or its entry in ssh_config or the DNS."
	case ReasonHostKey:
		return "Check the key's fingerprint, and connect once with ssh in a terminal."
	case ReasonLogin:
		return "Set up a key that needs no prompt, or add it to ssh-agent, for a user who has a shell."
	}
	return "See that the host is up, and that sshd and the network let this machine in."
}

// parseSSHFailure works out why ssh ended before the remote shell had answered. Any code but 255 is the remote shell's own.
func parseSSHFailure(stderr string, code int) *Unreachable {
	u := &Unreachable{Reason: ReasonRoute, Detail: "ssh ended without a word"}
	lines := strings.FieldsFunc(stderr, func(r rune) bool { return r == '\n' || r == '\r' })
	if len(lines) > 0 {
		u.Detail = lines[len(lines)-1]
	}
	if code >= 0 && code != 255 {
		u.Reason = ReasonLogin
		return u
	}
	for _, sign := range []struct{ words, reason string }{
		{"Host key verification failed", ReasonHostKey}, {"no matching host key type", ReasonHostKey},
		{"Could not resolve hostname", ReasonName}, {"Name or service not known", ReasonName}, {"contains invalid characters", ReasonName},
		{"Permission denied (", ReasonLogin}, {"Too many authentication failures", ReasonLogin}, {"request failed on channel", ReasonLogin},
	} {
		for _, line := range lines {
			if strings.Contains(line, sign.words) {
				return &Unreachable{Reason: sign.reason, Detail: line}
			}
		}
	}
	return u
}
