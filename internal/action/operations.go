package action

import (
	"guardian/gen"
	"guardian/internal/config"
)

// operations is all that the root helper does. Each says when a policy needs it.
func operations() []offered {
	return []offered{
		offer[WriteConfig](editsAllowed),
		offer[ConfigTest](func(config.Policy) bool { return false }), // that depends on the units, which the gate looks at
		offer[cleanFiles](func(p config.Policy) bool { return len(p.Clean) > 0 }),
		offer[switchLink](func(p config.Policy) bool { return p.Rollback == gen.DecisionAllow || p.Rollback == gen.DecisionAsk }),
		offer[emptyDirectory](forFix(func(fix gen.Fix) bool { return fix.Directory != nil })),
		offer[vacuumJournal](forFix(func(fix gen.Fix) bool { return fix.Journal != nil })),
		offer[runCommand](forFix(func(fix gen.Fix) bool { return len(fix.Command) > 0 })),
	}
}

func forFix(fits func(gen.Fix) bool) func(config.Policy) bool {
	return func(p config.Policy) bool { return hasFix(p, fits) }
}
