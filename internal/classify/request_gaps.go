package classify

import (
	"fmt"
	"slices"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/phrase"
	"guardian/internal/pick"
)

// logAdvice says how to make a proxy log its requests, their durations and their hosts.
type logAdvice struct{ enable, timing, host string }

func adviceFor(engine gen.Engine) logAdvice {
	switch engine {
	case gen.EngineNginx:
		return logAdvice{
			enable: "Give it an access_log with a file and the format combined.",
			timing: "Add $request_time and $upstream_response_time to a log_format, and name that in access_log.",
			host:   "Add $host to the log_format, or give each site its own access_log.",
		}
	case gen.EngineApache:
		return logAdvice{
			enable: "Give it a CustomLog with a file and the format combined.",
			timing: "Add %D to the LogFormat.",
			host:   "Add %v to the LogFormat, or give each site its own CustomLog.",
		}
	case gen.EngineHaproxy:
		return logAdvice{
			enable: `Give the frontend "log global" and "option httplog", with a log line in the global section.`,
			timing: "Add %Ta and %Tr to the log-format.",
			host:   `Add "http-request set-var(txn.host) req.hdr(host)", and %[var(txn.host)] to the log-format.`,
		}
	case gen.EngineTraefik:
		const json = "Start it with --accesslog --accesslog.format=json."
		return logAdvice{json, json, json}
	default:
		const json = `Add "log" to the site's block in the Caddyfile, with the default format.`
		return logAdvice{json, json, json}
	}
}

// requestGaps returns the gaps that could hide a failure.
func requestGaps(counted gen.Requests, forOneSite bool) (gaps []gen.Unchecked) {
	for _, omission := range counted.Omissions {
		gaps = append(gaps, uncheckedIf(omission.What, &omission.Gap)...)
	}
	anyRuns := slices.ContainsFunc(counted.Logs, func(l gen.RequestLogReading) bool { return !l.Stopped })
	for _, log := range counted.Logs {
		if log.Stopped && log.Requests == 0 && anyRuns { // it is installed, and another proxy does the work
			continue
		}
		if why := whyLogIsUnsure(log, forOneSite); why != "" {
			gaps = append(gaps, gen.Unchecked{What: log.Name, Why: why})
		}
	}
	return pick.Distinct(gaps)
}

// whyLogIsUnsure returns why a log may not show every failure, or "".
func whyLogIsUnsure(log gen.RequestLogReading, forOneSite bool) string {
	advice, problem := adviceFor(log.Engine), pick.OrZero(log.Problem)
	switch {
	case pick.OrZero(log.Gap) == gen.GapDenied:
		return "This user may not read it. Files in /var/log usually need the group adm, and the journal systemd-journal."
	case log.Gap != nil:
		return WhyUnread(*log.Gap)
	case problem == gen.RequestLogReadingProblemUnlogged, problem == gen.RequestLogReadingProblemFormat,
		problem == gen.RequestLogReadingProblemElsewhere:
		return problem.Meaning() + " " + advice.enable
	case problem != "":
		return problem.Meaning()
	case 100*log.NotUnderstood > limit.StrayLogLinesPercent*log.Requests:
		return linesNotUnderstood(log)
	case log.Stopped:
		return log.Proxy + " does not run, so the requests that fail now are in no log."
	case forOneSite && log.Unattributed > 0:
		return "Several sites share it, and its lines do not name the host. " + advice.host
	}
	return ""
}

func linesNotUnderstood(log gen.RequestLogReading) string {
	return phrase.Count(log.NotUnderstood, "line fits", "lines fit") + " neither the config's format nor a usual one, as UTF-8 text."
}

// requestNotes returns what limits an answer without making it unsure.
func requestNotes(counted gen.Requests, forOneSite bool) (notes []gen.Unchecked) {
	for _, log := range pick.Where(counted.Logs, func(l gen.RequestLogReading) bool { return l.Requests > 0 }) {
		advice := adviceFor(log.Engine)
		if log.Untimed == log.Requests {
			notes = append(notes, gen.Unchecked{What: "how long requests took in " + log.Proxy, Why: "A log has no timing. " + advice.timing})
		}
		if log.Unattributed > 0 && !forOneSite {
			notes = append(notes, gen.Unchecked{What: "which site a request was for", Why: "Several sites share a log. " + advice.host})
		}
		if log.Conditional {
			notes = append(notes, gen.Unchecked{What: log.Name, Why: "The config logs only some requests, so shares may be off."})
		}
		if log.NotUnderstood > 0 && whyLogIsUnsure(log, forOneSite) != linesNotUnderstood(log) {
			notes = append(notes, gen.Unchecked{What: log.Name, Why: linesNotUnderstood(log)})
		}
	}
	return pick.Distinct(notes)
}

// shortList keeps the first few of what was not checked, and counts the rest.
func shortList(all []gen.Unchecked) []gen.Unchecked {
	if len(all) <= limit.RequestGapsListed+1 {
		return all
	}
	rest := gen.Unchecked{What: fmt.Sprintf("%d more", len(all)-limit.RequestGapsListed), Why: "Ask for one site to see its own."}
	return append(all[:limit.RequestGapsListed], rest)
}
