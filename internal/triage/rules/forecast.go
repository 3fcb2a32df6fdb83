package rules

import (
	"slices"
	"time"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/measure"
	"guardian/internal/phrase"
	"guardian/internal/pick"
)

// A forecast is when something that grows will have used up its room.
type forecast struct {
	perHour float64
	left    time.Duration
	began   time.Duration // how long ago
}

// forecastFor returns when a series will have used up its room, or nil if not within the given hours. It takes the longest window in which
// the series has grown steadily, and looks only so far ahead as that window justifies.
func forecastFor(trends gen.Trends, of gen.Measure, now, room, hours float64) *forecast {
	floors := pick.First(trends.Series, func(s gen.TrendsSeries) bool { return s.Measure == of }).Floors
	for _, window := range []time.Duration{limit.ForecastHistory, limit.ForecastMiddleHistory, limit.ForecastShortHistory} {
		recent := pick.Where(floors, func(f gen.TrendsSeriesFloors) bool { return f.Ago <= window.Seconds() })
		if perHour := steadyGrowth(recent, now); perHour > 0 {
			if left := measure.Decimal(room / perHour); left < hours && left*3600 <= limit.ForecastReach*recent[0].Ago {
				return &forecast{perHour, time.Duration(left * float64(time.Hour)), time.Duration(recent[0].Ago * float64(time.Second))}
			}
		}
	}
	return nil
}

// steadyGrowth returns the growth in an hour, or 0 if it is not steady. It compares the least values of equal stretches, which passes
// over temporary files and a garbage collector's sawtooth. Each step must be a fair share of the whole, which passes over one large jump
// and a cache that has levelled off.
func steadyGrowth(floors []gen.TrendsSeriesFloors, now float64) float64 {
	const (
		stretches = limit.ForecastStretches
		fairShare = limit.ForecastStepPercent / 100.0
	)
	if len(floors) < stretches || floors[0].Ago < limit.ForecastLeastHistory.Seconds() {
		return 0
	}
	var least [stretches]*gen.TrendsSeriesFloors
	for i, f := range floors {
		n := min(stretches-1, max(0, int((floors[0].Ago-f.Ago)*stretches/floors[0].Ago)))
		if least[n] == nil || f.Value < least[n].Value {
			least[n] = &floors[i]
		}
	}
	if slices.Contains(least[:], nil) || measure.Decimal(now) < least[stretches-1].Value {
		return 0
	}
	first := least[0]
	latest := least[stretches-1]
	for i := range stretches - 1 {
		if least[i+1].Value-least[i].Value <= fairShare*(latest.Value-first.Value)/(stretches-1) {
			return 0
		}
	}
	return (latest.Value - first.Value) * 3600 / (first.Ago - latest.Ago)
}

// when says in words how much time is left.
func (f forecast) when() string { return phrase.Elapsed(max(time.Minute, f.left.Round(time.Minute))) }
