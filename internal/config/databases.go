package config

import (
	"fmt"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"guardian/gen"
	"guardian/internal/document"
)

// databases returns the logins for one host. No other host is ever given them.
func (l *loader) databases(stored []gen.DatabaseLogin, host Host) (logins []gen.DatabaseLogin) {
	for _, login := range stored {
		if login.Host != host.Key() {
			continue
		}
		if login.PasswordFile != nil {
			login.PasswordFile = new(l.path("", "", login.PasswordFile))
		}
		logins = append(logins, login)
	}
	return logins
}

// checkDatabases checks what the schema cannot state about the database logins.
func checkDatabases(doc *document.Document, stored gen.Config) error {
	for i, login := range stored.Databases {
		at := jsontext.Pointer(fmt.Sprint("/databases/", i))
		if login.PasswordFile != nil && login.PasswordEnv != nil {
			return doc.Errorf(at, "takes passwordFile or passwordEnv, not both")
		}
		isSame := func(other gen.DatabaseLogin) bool { return other.Name == login.Name && other.Host == login.Host }
		if slices.ContainsFunc(stored.Databases[:i], isSame) {
			return doc.Errorf(at, "is for the same server as an earlier login")
		}
	}
	return nil
}
