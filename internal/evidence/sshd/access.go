package sshd

import (
	"path"
	"slices"
	"strings"

	"guardian/gen"
	"guardian/internal/pick"
)

func passwordsDiffer(a, b gen.SSHAccess) bool {
	return a.Passwords != b.Passwords || pick.OrZero(a.EmptyPasswords) != pick.OrZero(b.EmptyPasswords)
}

// access works out how the clients that a block is about may log in.
func (r *configReader) access(b *block) (a gen.SSHAccess) {
	methods := r.get(b, "authenticationmethods", "any")
	suffices := func(method string) bool {
		return methods.is("any") || slices.ContainsFunc(methods.words, func(list string) bool {
			return strings.Contains(list, method) && !strings.Contains(list, "publickey")
		})
	}
	passwords := r.get(b, "passwordauthentication", "yes")
	typed := r.get(b, "kbdinteractiveauthentication", "yes")
	a.Passwords = passwords.is("yes") && suffices("password")
	a.PasswordsSource = passwords.place()
	if a.Passwords && r.get(b, "permitemptypasswords", "no").is("yes") {
		a.EmptyPasswords = new(true)
	}
	switch {
	case a.Passwords:
	case typed.is("yes") && r.get(b, "usepam", "no").is("yes") && suffices("keyboard-interactive"): // PAM then asks for the password
		a.Passwords, a.PasswordsSource = true, typed.place()
	case passwords.is("yes"):
		a.PasswordsSource = methods.place()
	}
	a.Root, a.RootSource = r.rootAccess(b, a.Passwords)
	return a
}

func (r *configReader) rootAccess(b *block, passwords bool) (gen.SSHAccessRoot, *string) {
	permit := r.get(b, "permitrootlogin", "prohibit-password")
	allowed := r.get(b, "allowusers", "*")
	denied := r.get(b, "denyusers", "")
	fromSomewhere := func(entry string) bool {
		user, _, _ := strings.Cut(entry, "@")
		return isRoot(user)
	}
	switch {
	case permit.is("no"):
		return gen.SSHAccessRootNever, permit.place()
	case slices.ContainsFunc(denied.words, isRoot):
		return gen.SSHAccessRootNever, denied.place()
	case !slices.ContainsFunc(allowed.words, fromSomewhere):
		return gen.SSHAccessRootNever, allowed.place()
	case permit.is("forced-commands-only"):
		return gen.SSHAccessRootCommand, permit.place()
	case permit.is("yes") && passwords:
		return gen.SSHAccessRootPassword, permit.place()
	}
	return gen.SSHAccessRootKey, permit.place()
}

func isRoot(pattern string) bool {
	matches, _ := path.Match(pattern, "root") // a malformed pattern matches nothing
	return matches
}

// mayHoldForRoot reports whether a Match can apply to root, which it cannot if its list of users leaves root out.
func mayHoldForRoot(condition string) bool {
	words := strings.Fields(condition)
	for i := 0; i+1 < len(words); i += 2 {
		if strings.EqualFold(words[i], "user") && !slices.ContainsFunc(strings.Split(words[i+1], ","), isRoot) {
			return false
		}
	}
	return true
}
