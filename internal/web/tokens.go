package web

import (
	"context"
	"crypto/subtle"
	"log/slog"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/hint"
	"guardian/internal/store"
	"guardian/internal/target"
)

// Tokens checks bearer tokens. It reads them from the store for every request, so that another process can add and revoke them.
type Tokens struct {
	Store *store.History

	lane    target.Lane
	known   atomic.Pointer[[]store.Credential]
	failing atomic.Bool
}

// current returns the tokens that are not revoked. While the store fails it returns those that it read last: that is when the
// dashboard is needed, and nothing can be revoked in it either.
func (t *Tokens) current(ctx context.Context) []store.Credential {
	soon, cancel := context.WithTimeout(ctx, limit.ServeTokenReadTimeout)
	defer cancel()
	_, err := target.Within(soon, &t.lane, func() (any, error) {
		return nil, t.Store.Read(context.WithoutCancel(ctx), func(l store.Tx) error {
			all, err := l.Tokens()
			if err == nil {
				t.known.Store(new(slices.DeleteFunc(all, func(c store.Credential) bool { return c.RevokedAt != nil })))
			}
			return err
		})
	})
	if ctx.Err() != nil {
		return nil
	}
	wasFailing := t.failing.Swap(err != nil)
	if err != nil && !wasFailing {
		slog.Error("the tokens cannot be read", "error", err)
	}
	if known := t.known.Load(); known != nil {
		return *known
	}
	return nil
}

// authenticate returns the credential of a request's token.
func (t *Tokens) authenticate(r *http.Request, mayBeInQuery bool) (store.Credential, error) {
	scheme, secret, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	secret = strings.TrimSpace(secret)
	if !strings.EqualFold(scheme, "Bearer") {
		secret = ""
	}
	if inQuery := strings.TrimSpace(r.URL.Query().Get("access_token")); mayBeInQuery && inQuery != "" {
		if secret != "" && secret != inQuery {
			return store.Credential{}, refuse(http.StatusBadRequest, "the header Authorization and the query's access_token disagree")
		}
		secret = inQuery
	}
	if secret == "" {
		return store.Credential{}, refuse(http.StatusUnauthorized,
			"this needs a token, in the header Authorization: Bearer. %s makes one", hint.Quoted("token create"))
	}
	hash := []byte(store.HashToken(secret))
	for _, c := range t.current(r.Context()) {
		if subtle.ConstantTimeCompare(hash, []byte(c.Hash)) == 1 {
			return c, nil
		}
	}
	return store.Credential{}, refuse(http.StatusUnauthorized, "the token is unknown or has been revoked")
}

func requireRole(t gen.Token, least gen.Role) error {
	if slices.Index(gen.RoleValues, t.Role) < slices.Index(gen.RoleValues, least) {
		return refuse(http.StatusForbidden, "this needs a token with the role %s, and %s has the role %s", least, t.Name, t.Role)
	}
	return nil
}

type holderKey struct{}

// credentialOf returns the credential of a request that has been authenticated.
func credentialOf(r *http.Request) store.Credential {
	return r.Context().Value(holderKey{}).(store.Credential)
}

// callerName returns the caller's name in the audit log.
func callerName(r *http.Request) string { return "the token " + credentialOf(r).Name }
