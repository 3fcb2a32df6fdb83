package gate

import (
	"context"
	"errors"
	"time"

	"guardian/gen"
	"guardian/internal/crash"
)

// CheckRule is the rule of a refusal that the policy would have allowed, and a check did not.
const CheckRule = "check"

// checkTime is the most that the checks of one request may take. It is apart from the call's deadline, so that no check is skipped
// for lack of time.
const checkTime = time.Minute

// check refuses a request that fails one of its plan's checks.
func check(ctx context.Context, plan Plan, r *gen.AuditRecord) {
	if r.Decision == gen.DecisionDeny {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), checkTime)
	defer cancel()
	var fault error
	panicked := crash.Run("its check", func() { fault = plan.Check(ctx) })
	switch r.Steps = plan.Steps(); {
	case panicked != nil:
		refuse(r, CheckRule, sentence(panicked))
	case fault != nil:
		refuse(r, CheckRule, fault.Error())
	case ctx.Err() != nil:
		refuse(r, CheckRule, "Its checks took more than a minute, so nothing is changed.")
	}
}

// vet checks a request, and then gives its steps their notices.
func vet(ctx context.Context, plan Plan, r *gen.AuditRecord) {
	if check(ctx, plan, r); r.Decision == gen.DecisionDeny {
		return
	}
	panicked := crash.Run("its explanation", func() { plan.Explain(context.WithoutCancel(ctx)) })
	switch r.Steps = plan.Steps(); {
	case panicked != nil:
		refuse(r, CheckRule, sentence(panicked))
	case errors.Is(ctx.Err(), context.Canceled):
		refuse(r, CheckRule, "The call was cancelled before anything was changed.")
	}
}
