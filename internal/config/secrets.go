package config

import (
	"cmp"
	"fmt"
	"net/url"
	"strings"

	"guardian/gen"
)

// Address returns a destination's URL and token, reading its variables. Only guardian serve calls it, so that the other commands
// can share its config. Its errors do not hold the URL, which is often a secret.
func Address(d gen.Destination, getenv func(string) string) (address *url.URL, token string, _ error) {
	for _, variable := range []*string{d.URLEnv, d.TokenEnv} {
		if variable != nil && strings.TrimSpace(getenv(*variable)) == "" {
			return nil, "", fmt.Errorf("%s is not set", *variable)
		}
	}
	if d.URLEnv != nil {
		d.URL = new(strings.TrimSpace(getenv(*d.URLEnv)))
	}
	if d.TokenEnv != nil {
		token = strings.TrimSpace(getenv(*d.TokenEnv))
	}
	address, err := url.Parse(*d.URL)
	if err != nil || address.Host == "" || (address.Scheme != "http" && address.Scheme != "https") {
		return nil, "", fmt.Errorf("%s is not an http or https URL", *cmp.Or(d.URLEnv, new("its url")))
	}
	return address, token, nil
}

// ModelKey returns a model's API key, from the variable that the config names. Failing that it reads the provider's usual one, but
// only for the provider's own server: a key that is there for another program must not go to whatever URL is configured.
func ModelKey(named, address *string, usual string, getenv func(string) string) string {
	if named == nil && address != nil {
		return ""
	}
	return strings.TrimSpace(getenv(*cmp.Or(named, &usual)))
}
