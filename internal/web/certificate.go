package web

import (
	"crypto/tls"
	"os"
	"sync"
	"time"

	"guardian/gen"
)

// A keyPair is a certificate and its key, reloaded when their files change, so that a renewal needs no restart.
type keyPair struct {
	files gen.ServeSettingsTLS

	mu       sync.Mutex
	loaded   *tls.Certificate
	modified [2]time.Time
}

// current returns the certificate to serve. It keeps the old pair while the new one is half written.
func (k *keyPair) current(*tls.ClientHelloInfo) (*tls.Certificate, error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	var modified [2]time.Time
	for i, path := range []string{k.files.Certificate, k.files.Key} {
		if info, err := os.Stat(path); err == nil {
			modified[i] = info.ModTime()
		}
	}
	if k.loaded == nil || modified != k.modified {
		if pair, err := tls.LoadX509KeyPair(k.files.Certificate, k.files.Key); err == nil {
			k.loaded, k.modified = &pair, modified
		} else if k.loaded == nil {
			return nil, err
		}
	}
	return k.loaded, nil
}

func (k *keyPair) isFor(host string) bool {
	if k == nil {
		return false
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.loaded.Leaf.VerifyHostname(host) == nil
}
