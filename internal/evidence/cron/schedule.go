package cron

import (
	"slices"
	"strconv"
	"strings"
	"time"

	expression "github.com/robfig/cron/v3"

	"guardian/gen/limit"
	"guardian/internal/lazy"
)

var nicknames = []string{"@reboot", "@yearly", "@annually", "@monthly", "@weekly", "@daily", "@midnight", "@hourly"}

var (
	numericField = lazy.Regexp(`^[\d*~][\d*~,/-]*$`)
	namedField   = lazy.Regexp(`^(?i)([\d*~,/-]|(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|sun|mon|tue|wed|thu|fri|sat)[a-z]*)+$`)
	valueInField = lazy.Regexp(`(?:^|[,~-])(\d+)`)
)

// isSchedule reports whether any cron might take the fields as a schedule. The crons differ on more than the library knows.
func isSchedule(fields []string) bool {
	if len(fields) == 1 {
		return slices.Contains(nicknames, fields[0])
	}
	lowest, highest := []int{0, 0, 1, 1, 0}, []int{59, 23, 31, 12, 7}
	for i, field := range fields {
		if !numericField().MatchString(field) && (i < 3 || !namedField().MatchString(field)) {
			return false
		}
		for _, value := range valueInField().FindAllStringSubmatch(field, -1) {
			if n, err := strconv.Atoi(value[1]); err != nil || n < lowest[i] || n > highest[i] {
				return false
			}
		}
	}
	return true
}

// parseSchedule parses a schedule that isSchedule has passed. It returns nil for @reboot, and for a form that only some crons know.
func parseSchedule(text string, zone *time.Location) *expression.SpecSchedule {
	fields := strings.Fields(text)
	if len(fields) == 5 {
		fields[4] = sundayAsZero(fields[4])
	}
	parsed, _ := expression.ParseStandard(strings.Join(fields, " "))
	schedule, understood := parsed.(*expression.SpecSchedule)
	if !understood {
		return nil
	}
	schedule.Location = zone
	// To cron, a day that starts with a star leaves the choice to the other day field, even if it has a step.
	// This is the library's mark for that.
	const star = 1 << 63
	if len(fields) == 5 && strings.HasPrefix(fields[2], "*") {
		schedule.Dom |= star
	}
	if len(fields) == 5 && strings.HasPrefix(fields[4], "*") {
		schedule.Dow |= star
	}
	return schedule
}

// sundayAsZero rewrites a weekday of 7, which cron takes and the library does not.
func sundayAsZero(field string) string {
	items := strings.Split(field, ",")
	for i, item := range items {
		if from, toSunday := strings.CutSuffix(item, "-7"); item == "7" || item == "7-7" {
			items[i] = "0"
		} else if toSunday {
			items[i] = from + "-6,0"
		}
	}
	return strings.Join(items, ",")
}

// latestDue returns the last moment of a schedule up to a time, or zero if it finds none.
func latestDue(schedule *expression.SpecSchedule, until time.Time) (due time.Time) {
	for span := time.Minute; due.IsZero() && span < limit.CronDueSearch; span *= 2 {
		for at := schedule.Next(until.Add(-span)); !at.IsZero() && !at.After(until); at = schedule.Next(at) {
			due = at
		}
	}
	// When the clocks go back, cron does not repeat a job in the repeated hour.
	if earlier := due.Add(-time.Hour); earlier.In(schedule.Location).Hour() == due.In(schedule.Location).Hour() {
		return earlier
	}
	return due
}
