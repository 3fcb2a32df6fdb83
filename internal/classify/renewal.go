package classify

import (
	"path"
	"slices"
	"strings"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/phrase"
	"guardian/internal/pick"
	"guardian/internal/stamp"
)

// acmeIssuers sign certificates that are meant to be renewed by a program.
var acmeIssuers = []string{"Let's Encrypt", "ZeroSSL", "Google Trust Services"}

// renewalOf says what renews a file, and raises a concern if that does not work.
func (c certificateCheck) renewalOf(file gen.Certificate) gen.Renewal {
	renewer := pick.First(c.Renewers, func(r gen.Renewer) bool { return c.writes(r, file) })
	if renewer.Tool == "" {
		return c.withoutRenewer(file)
	}
	renewal := gen.Renewal{By: renewer.Tool, Config: &renewer.Config, Job: unlessZero(renewer.Container), Last: renewer.Last}
	for _, job := range c.jobs.Jobs {
		if !slices.Contains(renewer.Jobs, job.Name) || renewer.Container != "" {
			continue
		}
		// One job that runs is enough.
		state, _ := judgeJob(job, c.jobs, c.now, c.t)
		if renewal.JobState == nil || (!stillStarts(*renewal.JobState) && stillStarts(state)) {
			renewal.Job, renewal.JobState = &job.Name, &state
		}
	}
	status, problem := c.renewalProblem(file, renewer, renewal)
	if problem != "" {
		renewal.Note = c.concerns.add(status, file.Source, problem)
	}
	return renewal
}

// writes reports whether a renewer writes a file. It also knows a copy of the renewer's certificate, and a link to it, by its
// fingerprint.
func (c certificateCheck) writes(r gen.Renewer, file gen.Certificate) bool {
	return slices.ContainsFunc(c.files, func(f gen.Certificate) bool {
		same := f.Source == file.Source || (f.Fingerprint != nil && *f.Fingerprint == pick.OrZero(file.Fingerprint))
		return same && (slices.Contains(r.Paths, f.Source) || slices.Contains(r.Paths, path.Dir(f.Source)))
	})
}

// stillStarts reports whether a job in some state will run again.
func stillStarts(state gen.JobState) bool {
	return !slices.Contains([]gen.JobState{gen.JobStateBroken, gen.JobStateMissed, gen.JobStateStuck, gen.JobStateDisabled}, state)
}

func failedRenewal(attempt gen.RenewalAttempt) string {
	return "could not be renewed: " + pick.OrZero(attempt.Error)
}

// renewalProblem returns what is wrong with a file's renewal. The status is HEALTHY for a remark that changes no verdict.
func (c certificateCheck) renewalProblem(file gen.Certificate, r gen.Renewer, renewal gen.Renewal) (gen.Status, string) {
	last, state := pick.OrZero(r.Last), pick.OrZero(renewal.JobState)
	switch {
	case r.Gap != nil:
		return gen.StatusUnknown, "has a renewal config that " + r.Gap.Meaning()
	case last.Outcome == gen.RenewalOutcomeFailed && last.At.After(stamp.OrZero(file.NotBefore)):
		return gen.StatusWarning, failedRenewal(last)
	case r.ByHand:
		return gen.StatusWarning, "is renewed only by hand, as its renewal config says"
	case (renewal.Job == nil || !stillStarts(state)) && r.Container == "" && len(c.jobs.Omissions) > 0:
		return gen.StatusUnknown, "may have no job that renews it: " + c.jobs.Omissions[0].What + " " + c.jobs.Omissions[0].Gap.Meaning()
	case renewal.Job == nil:
		return gen.StatusWarning, "is renewed by no timer or cron job"
	case !stillStarts(state):
		return gen.StatusWarning, "is not being renewed, since " + *renewal.Job + " does not run; host_jobs says why"
	case r.DueAt != nil && c.now.Sub(stamp.OrZero(r.DueAt)) > limit.RenewalOverdue:
		return gen.StatusWarning, "was due for renewal " + phrase.Elapsed(c.now.Sub(stamp.OrZero(r.DueAt))) + " ago"
	case state == gen.JobStateFailed && r.Last == nil: // with a record of its own, the job failed for another certificate
		return gen.StatusWarning, "is renewed by " + *renewal.Job + ", whose latest run failed"
	case r.LogGap != nil:
		return gen.StatusHealthy, "has a renewal log that " + r.LogGap.Meaning()
	}
	return gen.StatusHealthy, ""
}

// withoutRenewer describes the renewal of a file that no known program writes. It raises a concern only for a certificate that a
// program was meant to renew: one that was bought is replaced by hand.
func (c certificateCheck) withoutRenewer(file gen.Certificate) gen.Renewal {
	renewal, status, problem := gen.Renewal{By: gen.RenewalToolUnknown}, gen.StatusUnknown, ""
	switch {
	case c.OtherJob != "":
		renewal.Job, problem = &c.OtherJob, "may be renewed by "+c.OtherJob+", whose ACME client Guardian does not read"
	case len(c.Omissions) > 0:
		problem = "has no renewer in sight, but " + c.Omissions[0].What + " " + c.Omissions[0].Gap.Meaning()
	default:
		renewal.By = gen.RenewalToolNothing
		status, problem = gen.StatusWarning, "is renewed by nothing that Guardian can see on this host"
	}
	if !slices.ContainsFunc(acmeIssuers, func(issuer string) bool { return strings.Contains(file.Issuer, issuer) }) {
		status = gen.StatusHealthy
	}
	renewal.Note = c.concerns.add(status, file.Source, problem)
	return renewal
}
