package action

import "guardian/internal/config"

// operations is all that the root helper does. Each says when a policy needs it.
func operations() []offered {
	return []offered{
		offer[ConfigTest](func(config.Policy) bool { return false }), // that depends on the units, which the gate looks at
	}
}
