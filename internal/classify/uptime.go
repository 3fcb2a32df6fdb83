package classify

import (
	"maps"
	"math"
	"slices"

	"guardian/gen"
	"guardian/internal/pick"
	"guardian/internal/stamp"
)

// SiteSlots are the recorded checks of the sites, joined into slots of one length.
type SiteSlots struct {
	First, Seconds, Count int64                             // the start of the first slot, their length and their number
	Means                 map[gen.Measure]map[int64]float64 // by the start of the slot
}

// Uptime makes a bar for each site. A slot without a check has no value, and so counts as neither up nor down.
func Uptime(slots SiteSlots, incidents []gen.Incident) gen.Uptime {
	uptime := gen.Uptime{SlotSeconds: slots.Seconds}
	names := pick.Each(slices.Collect(maps.Keys(slots.Means)), func(m gen.Measure) string { return m.Subject })
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		affecting := pick.Where(incidents, func(i gen.Incident) bool { return slices.Contains(i.Sites, name) })
		uptime.Sites = append(uptime.Sites, slots.bar(name, affecting))
	}
	return uptime
}

// bar returns one site's slots, each with the incidents that overlap it.
func (s SiteSlots) bar(site string, incidents []gen.Incident) gen.UptimeSites {
	bar, total, checked := gen.UptimeSites{Name: site}, 0.0, 0.0
	for n := range s.Count {
		start := s.First + n*s.Seconds
		slot := gen.UptimeSlot{From: unixTime(start)}
		if up, known := s.Means[gen.Measure{Metric: gen.MetricSiteUpPercent, Subject: site}][start]; known {
			slot.UpPercent = new(roundedDown(up))
			total += up
			checked++
		}
		if took, known := s.Means[gen.Measure{Metric: gen.MetricSiteResponseMS, Subject: site}][start]; known {
			slot.ResponseMS = new(math.Round(took))
		}
		overlaps := func(e gen.Episode) bool {
			return e.From.Unix() < start+s.Seconds && (e.To == nil || stamp.OrZero(e.To).Unix() >= start)
		}
		for _, i := range incidents {
			if slices.ContainsFunc(i.Episodes, overlaps) {
				slot.Incidents = append(slot.Incidents, i.ID)
			}
		}
		bar.Slots = append(bar.Slots, slot)
	}
	if checked > 0 {
		bar.UpPercent = new(roundedDown(total / checked))
	}
	return bar
}

// roundedDown keeps two decimals, and never makes 100% of a time with an outage.
func roundedDown(percent float64) float64 { return math.Floor(percent*100+1e-6) / 100 }
