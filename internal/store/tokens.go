package store

import (
	"crypto/rand"
	"crypto/sha256"
	"database/sql"
	"errors"
	"fmt"

	"guardian/gen"
	"guardian/internal/stamp"
)

// TokenPrefix starts every secret, so that the redactor knows one.
const TokenPrefix = "gdn_"

// Errors about a token's name.
var (
	ErrTokenExists = errors.New("a token has that name already")
	ErrNoToken     = errors.New("no token has that name")
)

// HashToken returns the hash that is stored for a secret. A secret has 130 random bits, so a slow or salted hash would add
// nothing.
func HashToken(secret string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(secret))) }

// AddToken makes a token and returns its secret, which is not kept. The name of a revoked token is free again.
func (l Tx) AddToken(name string, role gen.Role, now stamp.Time) (secret string, _ error) {
	secret = TokenPrefix + rand.Text()
	return secret, l.changeOne(ErrTokenExists, "INSERT OR IGNORE INTO tokens VALUES (?, ?, ?, ?, NULL)", HashToken(secret), name, role, now)
}

// RevokeToken ends a token.
func (l Tx) RevokeToken(name string, now stamp.Time) error {
	return l.changeOne(ErrNoToken, "UPDATE tokens SET revoked = ? WHERE name = ? AND revoked IS NULL", now, name)
}

// changeOne runs a statement, and returns ifNone if that changed no row.
func (l Tx) changeOne(ifNone error, query string, args ...any) error {
	result, err := l.tx.ExecContext(l.ctx, query, args...)
	if err != nil {
		return err
	}
	if n, _ := result.RowsAffected(); n == 0 {
		return ifNone
	}
	return nil
}

// A Credential is a token and the hash of its secret.
type Credential struct {
	gen.Token
	Hash string
}

// Tokens lists every token, oldest first, the revoked ones too.
func (l Tx) Tokens() (all []Credential, _ error) {
	err := l.each(func(rows *sql.Rows) error {
		var c Credential
		err := rows.Scan(&c.Hash, &c.Name, &c.Role, &c.CreatedAt, &c.RevokedAt)
		all = append(all, c)
		return err
	}, "SELECT hash, name, role, created, revoked FROM tokens ORDER BY rowid")
	return all, err
}
