package store

import (
	"cmp"
	"database/sql"
	"errors"

	"github.com/go-json-experiment/json"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/stamp"
)

// ErrNoRun is the error for an id that the store does not have.
var ErrNoRun = errors.New("there is no such run")

// SaveRun adds a run or replaces its state, and moves its version on. Only AddSteps sets its totals.
func (l Tx) SaveRun(r gen.RunState, now stamp.Time) error {
	return l.execJSON(`INSERT INTO runs (id, updated, ended, state) VALUES (?1, ?2, ?3, ?4)
		ON CONFLICT DO UPDATE SET version = version + 1, ended = ?3, state = ?4`, r, r.RunID, now, r.Ended != nil)
}

// A StoredRun is a run, and when it last made a step.
type StoredRun struct {
	gen.RunState
	Updated stamp.Time
}

func (l Tx) runs(condition string, args ...any) (all []StoredRun, _ error) {
	err := l.each(func(rows *sql.Rows) error {
		var r StoredRun
		var state sql.RawBytes
		var totals gen.RunSummary
		err := rows.Scan(&state, &r.Updated, &totals.TotalSteps, &totals.TotalTokens, &totals.TotalCost)
		err = cmp.Or(err, json.Unmarshal(state, &r.RunState))
		r.TotalSteps, r.TotalTokens, r.TotalCost = totals.TotalSteps, totals.TotalTokens, totals.TotalCost
		all = append(all, r)
		return err
	}, "SELECT state, updated, steps, tokens, cost FROM runs "+condition, args...)
	return all, err
}

// Run returns the run with an id, or ErrNoRun.
func (l Tx) Run(id string) (StoredRun, error) {
	all, err := l.runs("WHERE id = ?", id)
	if err != nil || all == nil {
		return StoredRun{}, cmp.Or(err, ErrNoRun)
	}
	return all[0], nil
}

// Runs returns every stored run, newest first.
func (l Tx) Runs() ([]StoredRun, error) { return l.runs("ORDER BY rowid DESC") }

// Versions returns two numbers: one changes when a run's state does, and the other when its agent's trust does. It is asked before
// every call.
func (l Tx) Versions(run, agent string) (versions [2]int64, _ error) {
	const query = `SELECT coalesce((SELECT version FROM runs WHERE id = ?), 0), coalesce((SELECT max(seq) FROM trust WHERE agent = ?), 0)`
	err := l.tx.QueryRowContext(l.ctx, query, run, agent).Scan(&versions[0], &versions[1])
	return versions, err
}

// An EncodedStep is a gen.RunStep as JSON, made before the transaction so that it holds no lock for long.
type EncodedStep struct {
	Number int64
	Text   string
}

// AddSteps stores steps of a run, sets its totals, and forgets its oldest steps.
func (l Tx) AddSteps(r gen.RunSummary, now stamp.Time, steps []EncodedStep) error {
	insert, err := l.tx.PrepareContext(l.ctx, "REPLACE INTO steps VALUES (?, ?, ?)")
	if err != nil {
		return err
	}
	defer func() { _ = insert.Close() }()
	for _, s := range steps {
		if _, err := insert.ExecContext(l.ctx, r.RunID, s.Number, s.Text); err != nil {
			return err
		}
	}
	totalsErr := l.exec("UPDATE runs SET updated = ?, steps = ?, tokens = ?, cost = ? WHERE id = ?",
		now, r.TotalSteps, r.TotalTokens, r.TotalCost, r.RunID)
	forgetErr := l.exec("DELETE FROM steps WHERE run = ? AND number <= ?", r.RunID, r.TotalSteps-limit.StoredRunSteps)
	return cmp.Or(totalsErr, forgetErr)
}

// Steps returns a run's latest steps, oldest first.
func (l Tx) Steps(run string, most int64) ([]gen.RunStep, error) {
	return l.FindSteps(run, 0, "", most)
}

// FindSteps returns a run's latest steps whose tool, arguments, status or result holds a text, oldest first. Unless before is 0,
// it takes only those with a lower number.
func (l Tx) FindSteps(run string, before int64, text string, most int64) ([]gen.RunStep, error) {
	return records[gen.RunStep](l, `SELECT step FROM (SELECT number, step FROM steps WHERE run = ?1 AND (?2 = 0 OR number < ?2)
		AND (?3 = '' OR instr(lower(concat_ws(' ', step ->> 'tool', step ->> 'args', step ->> 'status', step ->> 'result')), lower(?3)))
		ORDER BY number DESC LIMIT ?4) ORDER BY number`, run, before, text, most)
}

// ForgetRuns drops the oldest of the runs that have ended or have been silent since a time, while there are too many.
// The trust ledger is kept whole.
func (l Tx) ForgetRuns(silentSince stamp.Time) error {
	const surplus = "(SELECT id FROM runs WHERE ended OR updated < ?1 ORDER BY rowid DESC LIMIT -1 OFFSET ?2)"
	stepsErr := l.exec("DELETE FROM steps WHERE run IN "+surplus, silentSince, limit.StoredRuns)
	runsErr := l.exec("DELETE FROM runs WHERE id IN "+surplus, silentSince, limit.StoredRuns)
	return cmp.Or(stepsErr, runsErr)
}

// AddTrust appends an event to the trust ledger, which holds no score.
func (l Tx) AddTrust(e gen.TrustEvent) error {
	return l.exec("INSERT INTO trust (agent, run, event, delta, reason, time) VALUES (?, ?, ?, ?, ?, ?)",
		e.AgentID, e.RunID, e.Event, e.Delta, e.Reason, e.Ts)
}

// Trust returns an agent's entries in their order, without their scores.
func (l Tx) Trust(agent string) (all []gen.TrustEvent, _ error) {
	err := l.each(func(rows *sql.Rows) error {
		e := gen.TrustEvent{AgentID: agent}
		err := rows.Scan(&e.ID, &e.RunID, &e.Event, &e.Delta, &e.Reason, &e.Ts)
		all = append(all, e)
		return err
	}, "SELECT seq, run, event, delta, reason, time FROM trust WHERE agent = ? ORDER BY seq", agent)
	return all, err
}

// Agents returns the names of the agents that have a run or a trust event, sorted.
func (l Tx) Agents() ([]string, error) {
	return records[string](l, "SELECT json_quote(agent) FROM trust UNION SELECT state -> 'agent_id' FROM runs ORDER BY 1")
}
