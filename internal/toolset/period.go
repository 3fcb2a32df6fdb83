package toolset

import (
	"context"
	"fmt"
	"time"

	"guardian/internal/catalog"
	"guardian/internal/config"
)

// hostPeriod reads since and until by the host's clock.
func (s Sources) hostPeriod(ctx context.Context, since string, until *string) (from, to time.Time, err error) {
	from, to, err = parsePeriod(since, until, s.ago(ctx, 0))
	if err == nil && from.After(to) {
		err = errEmptyPeriod
	}
	return from, to, err
}

// period reads since and until by this machine's clock, which the store goes by. The period ends no later than now.
func (s Sources) period(since string, until *string) (from, to time.Time, err error) {
	now := s.localNow()
	from, to, err = parsePeriod(since, until, now)
	if to.After(now) {
		to = now
	}
	if err == nil && !from.Before(to) {
		err = errEmptyPeriod
	}
	return from, to, err
}

var errEmptyPeriod = badArgument("since", "must be before until, and in the past")

// parsePeriod reads the arguments since and until. Without until, the period ends now.
func parsePeriod(since string, until *string, now time.Time) (from, to time.Time, err error) {
	from, err = config.ParseMoment(since, now)
	if err != nil {
		return from, to, fmt.Errorf("%w: since: %w", catalog.ErrArguments, err)
	}
	if until == nil {
		return from, now, nil
	}
	to, err = config.ParseMoment(*until, now)
	if err != nil {
		return from, to, fmt.Errorf("%w: until: %w", catalog.ErrArguments, err)
	}
	return from, to, nil
}
