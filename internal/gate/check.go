package gate

import (
	"context"
	"errors"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/crash"
	"guardian/internal/phrase"
)

// CheckRule is the rule of a refusal that the policy would have allowed, and a check did not.
const CheckRule = "check"

// check refuses a request that fails one of its plan's checks. The checks have a time of their own, apart from the call's
// deadline, so that none is skipped for lack of time.
func check(ctx context.Context, plan Plan, r *gen.AuditRecord) {
	if r.Decision == gen.DecisionDeny {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), limit.ActionChecksTime)
	defer cancel()
	var fault error
	panicked := crash.Run("its check", func() { fault = plan.Check(ctx) })
	r.Steps = plan.Steps()
	switch {
	case panicked != nil:
		refuse(r, CheckRule, sentence(panicked))
	case fault != nil:
		refuse(r, CheckRule, fault.Error())
	case ctx.Err() != nil:
		refuse(r, CheckRule, "Its checks took more than "+phrase.Elapsed(limit.ActionChecksTime)+", so nothing is changed.")
	}
}

// checkAndExplain checks a request, and then adds to each step the notice that a person is shown.
func checkAndExplain(ctx context.Context, plan Plan, r *gen.AuditRecord) {
	check(ctx, plan, r)
	if r.Decision == gen.DecisionDeny {
		return
	}
	panicked := crash.Run("its explanation", func() { plan.Explain(context.WithoutCancel(ctx)) })
	r.Steps = plan.Steps()
	switch {
	case panicked != nil:
		refuse(r, CheckRule, sentence(panicked))
	case errors.Is(ctx.Err(), context.Canceled):
		refuse(r, CheckRule, "The call was cancelled before anything was changed.")
	}
}
