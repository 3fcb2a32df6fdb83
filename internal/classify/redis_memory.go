package classify

import (
	"strings"

	"guardian/gen/limit"
)

// RedisMemoryIsFull reports whether a Redis refuses writes for lack of memory, or soon will. The policy is its maxmemory-policy.
// One that has no maxmemory, or that may evict any key, is never full.
func RedisMemoryIsFull(policy string, usedBytes, maxBytes int64) bool {
	keepsKeys := policy == "noeviction" || strings.HasPrefix(policy, "volatile-")
	return keepsKeys && maxBytes > 0 && float64(usedBytes)*100 >= float64(maxBytes)*limit.RedisProbeMemoryFullPercent
}
