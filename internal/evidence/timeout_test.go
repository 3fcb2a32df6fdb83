package evidence_test

import (
	"context"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	. "github.com/onsi/gomega"

	"guardian/gen"
	"guardian/internal/evidence"
	"guardian/internal/target"
)

// slowMount is a machine whose mounts take a while to measure, whatever the context says.
type slowMount struct {
	target.Local
	takes time.Duration
}

func (m slowMount) Space(context.Context, string) (target.Space, error) {
	time.Sleep(m.takes)
	return target.Space{}, nil
}

// measureTogether has ten calls measure one mount at once, by synctest's clock, and gives the gaps of those that fail.
func measureTogether(t *testing.T, takes, allowed time.Duration) (gaps []gen.Gap) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), allowed)
		defer cancel()
		var (
			files = &evidence.Files{Target: slowMount{takes: takes}}
			errs  = make([]error, 10)
			calls sync.WaitGroup
		)
		for i := range errs {
			calls.Go(func() { _, errs[i] = files.Space(ctx, "/nfs") })
		}
		calls.Wait()
		time.Sleep(takes) // for a read that was left behind
		for _, err := range errs {
			if err != nil {
				gaps = append(gaps, evidence.GapOf(err))
			}
		}
	})
	return gaps
}

func TestASlowMountAnswersEveryCallInTurn(t *testing.T) {
	NewWithT(t).Expect(measureTogether(t, 300*time.Millisecond, time.Minute)).To(BeEmpty())
}

func TestAMountThatHangsTimesOutForEveryCall(t *testing.T) {
	NewWithT(t).Expect(measureTogether(t, time.Hour, time.Minute)).To(And(HaveLen(10), HaveEach(gen.GapTimedOut)))
}

func TestAMountIsNotBlamedForCallsThatEndInItsQueue(t *testing.T) {
	NewWithT(t).Expect(measureTogether(t, 300*time.Millisecond, 1900*time.Millisecond)).To(HaveEach(gen.GapCancelled))
}
