package evidence

import (
	"crypto/sha256"
	"encoding/hex"
)

// Fingerprint returns the start of a certificate's SHA-256, which is enough to tell whether a served one is that of a file.
func Fingerprint(der []byte) string {
	sum := sha256.Sum256(der)
	return hex.EncodeToString(sum[:8])
}
