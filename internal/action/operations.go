package action

import (
	"guardian/gen"
	"guardian/internal/config"
)

// helperOperations lists all that the root helper can do, each with a function that reports whether a policy needs it.
func helperOperations() []helperOperation {
	return []helperOperation{
		newHelperOperation[WriteConfig](editsAllowed),
		newHelperOperation[ConfigTest](func(config.Policy) bool { return false }), // that depends on the units, which the gate looks at
		newHelperOperation[cleanFiles](func(p config.Policy) bool { return len(p.Clean) > 0 }),
		newHelperOperation[switchLink](func(p config.Policy) bool { return p.Rollback == gen.DecisionAllow || p.Rollback == gen.DecisionAsk }),
		newHelperOperation[emptyDirectory](forFix(func(fix gen.Fix) bool { return fix.Directory != nil })),
		newHelperOperation[vacuumJournal](forFix(func(fix gen.Fix) bool { return fix.Journal != nil })),
		newHelperOperation[runCommand](forFix(func(fix gen.Fix) bool { return len(fix.Command) > 0 })),
	}
}

// forFix returns a function that reports whether a policy has a fix of some kind.
func forFix(fits func(gen.Fix) bool) func(config.Policy) bool {
	return func(p config.Policy) bool { return hasFix(p, fits) }
}
