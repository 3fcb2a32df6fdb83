package action

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/go-json-experiment/json"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/evidence"
	"guardian/internal/redact"
	"guardian/internal/stamp"
)

// unfinishedError is a job that outlasted the action's deadline. systemd goes on with it.
type unfinishedError struct{ gen.UnfinishedJob }

func (e unfinishedError) Error() string {
	return "the job of " + e.Unit + " had not ended when action_timeout_ms ran out. Once it has, action_status tells how it went"
}

// errNotYet means that a review has to be made again later.
var errNotYet = errors.New("the job has not ended, or cannot be seen")

// Review finds out what became of a step whose job outlasted the deadline. It changes nothing.
// Known is false while the job runs, or systemd does not answer.
func (a Actor) Review(ctx context.Context, step gen.Step, late gen.UnfinishedJob) (_ gen.Outcome, known bool) {
	state, err := a.review(ctx, step, late)
	if errors.Is(err, errNotYet) || ctx.Err() != nil {
		return gen.Outcome{}, false
	}
	if err == nil && len(step.Verbs) > 1 {
		err = fmt.Errorf("it was %s, but not %s: the job took all the time", step.Verbs[0].Meaning(), step.Verbs[1].Meaning())
	}
	o := outcomeOf(state, err)
	if o.Success {
		o.Action = new(doneInWords(step))
	}
	return o, true
}

// review judges a step whose job ended late. It takes the job's result from the journal, since the unit's state may by now be the
// work of someone else.
func (a Actor) review(ctx context.Context, step gen.Step, late gen.UnfinishedJob) (state string, _ error) {
	jobs := jobsOf(step, step.Verbs[0], false)
	i := slices.IndexFunc(jobs, func(j *job) bool { return j.name == late.Unit })
	if i < 0 {
		return "", errors.Join(errUnknown, errors.New("its record names a job that is no part of it"))
	}
	busy := slices.ContainsFunc(jobs, func(j *job) bool {
		busy, err := a.hasJob(ctx, j.name)
		return busy || err != nil
	})
	end := a.jobEnd(ctx, late)
	if end == nil && !busy {
		_ = evidence.Sleep(ctx, time.Second) // journald may be behind, and Review sees the end of the context
		end = a.jobEnd(ctx, late)
	}
	succeeded := end != nil && end.Type == jobType(jobs[i].verb) && end.Result == "done"
	if busy && (end == nil || succeeded) {
		return "", errNotYet
	}
	if succeeded {
		_ = evidence.Sleep(ctx, end.time().Add(a.Settle).Sub(a.Now()))
	}

	jobs[i].succeeded = succeeded
	units := make([]gen.Unit, len(jobs))
	for n, j := range jobs {
		examined, err := a.Systemd.ExamineOne(ctx, j.name)
		if err != nil {
			return "", errNotYet
		}
		units[n] = examined.Unit
	}
	return stateOf(units[0]), a.judgeLate(jobs, units, i, end)
}

// judgeLate judges the jobs of a step by their units' present states, and by how the late one ended.
func (a Actor) judgeLate(jobs []*job, units []gen.Unit, late int, end *jobEnd) error {
	subject := "the job of " + jobs[late].name
	switch {
	case end == nil && units[late].ActiveState == "failed" && jobs[late].verb != gen.VerbStop:
		return errors.New(subject + " has ended, and the unit has failed")
	case end == nil:
		return errors.Join(errUnknown, errors.New(subject+" has ended, but the journal does not say how, or this user may not read it"))
	case end.Type != jobType(jobs[late].verb):
		return errors.Join(errUnknown, errors.New(subject+" was replaced by another before it ended"))
	case end.Result != "done":
		return fmt.Errorf("%s ended at %s with the result %q", subject, stamp.At(end.time()), redact.Line(end.Result))
	}
	settled := stamp.At(end.time().Add(a.Settle + limit.ActionVerifyTime))
	for n, j := range jobs {
		u := units[n]
		if j.verb != gen.VerbReload && !j.indirect { // a start by hand sets the count of restarts back to 0
			j.first = &gen.Unit{StartedAt: u.StartedAt}
		}
		err := j.withUnitName(j.fault(u))
		switch {
		case err != nil && u.ChangedAt != nil && !u.ChangedAt.After(settled.Time):
			return err
		case err != nil:
			ended := stamp.At(end.time())
			return errors.Join(errUnknown, fmt.Errorf("%s succeeded at %s, but %s has changed since", subject, ended, j.name))
		}
	}
	return nil
}

// A jobEnd is systemd's own entry in the journal for a job that has ended. A job that was cancelled has none.
type jobEnd struct {
	Type         string `json:"JOB_TYPE"`
	Result       string `json:"JOB_RESULT"`
	Microseconds int64  `json:"__REALTIME_TIMESTAMP,string"`
}

func (e jobEnd) time() time.Time { return time.UnixMicro(e.Microseconds) }

// jobType returns the type that a verb's job has at its end. A restart turns into a start once the unit has stopped.
func jobType(verb gen.Verb) string {
	if verb == gen.VerbRestart {
		return string(gen.VerbStart)
	}
	return string(verb)
}

// jobEnd returns the first end of a job of the unit since the late one was last seen. It is nil if the journal shows none.
func (a Actor) jobEnd(ctx context.Context, late gen.UnfinishedJob) (found *jobEnd) {
	since := late.SeenAt.UnixMilli()
	command := []string{
		"journalctl", "--system", "--no-pager", "--output=json", "--output-fields=JOB_TYPE,JOB_RESULT",
		fmt.Sprintf("--since=@%d.%03d", since/1000, since%1000), "_PID=1", "UNIT=" + late.Unit,
	}
	// Without the journal the outcome stays unknown, and says so.
	_, _ = a.Files.Target.Run(ctx, command, func(out io.Reader) error {
		lines := bufio.NewScanner(out)
		for lines.Scan() {
			var end jobEnd
			err := json.Unmarshal(lines.Bytes(), &end)
			if err != nil || end.Result == "" {
				continue
			}
			isFirstHalfOfRestart := end.Type == string(gen.VerbRestart) && end.Result == "done"
			if !isFirstHalfOfRestart {
				found = &end
				return nil
			}
		}
		return io.EOF
	})
	return found
}
