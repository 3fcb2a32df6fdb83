package action

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/redact"
)

// ConfigEdit replaces one piece of a config.
func (a Actor) ConfigEdit(ctx context.Context, in gen.ConfigEditInput, t *Task) (Change, error) {
	name, line := cutLine(t.Target)
	file, err := a.openConfig(ctx, name, t)
	if err != nil {
		return Change{}, err
	}
	old, err := file.find(in.Old, line)
	err = cmp.Or(err, checkNew(in.New))
	if err != nil {
		return Change{}, err
	}
	return a.resolveEdit(ctx, t, file, old, file.withLineEnds(in.New, old.start))
}

// UndoConfigEdit puts the old piece back, if the file is just as the edit left it.
func (a Actor) UndoConfigEdit(ctx context.Context, kept gen.ConfigEditKept, t *Task) (Change, error) {
	file, err := a.openConfig(ctx, kept.Path, t)
	if err != nil {
		return Change{}, err
	}
	piece := span{int(kept.Offset), int(kept.Offset) + len(kept.New)}
	switch {
	case file.hash == kept.HashBefore:
		return Change{}, errors.New("it is as it was before that edit, so there is nothing to undo")
	case file.hash != kept.HashAfter || file.path != kept.Path || piece.start < 0 || piece.end > len(file.text):
		return Change{}, errors.New("it has been changed since that edit. Undo any later edit first, or change it back with config_edit")
	}
	return a.resolveEdit(ctx, t, file, piece, kept.Old)
}

// InterruptedConfigEdit says which content a file has, after the process that edited it has died.
func (a Actor) InterruptedConfigEdit(ctx context.Context, kept gen.ConfigEditKept) (string, error) {
	_, _ = Perform(ctx, a, WriteConfig{Path: kept.Path, CheckOnly: true}) // the next edit clears its directory away if this cannot
	switch content, err := a.Files.Read(ctx, kept.Path); {
	case err != nil:
		return "", err
	case hashOf(content) == kept.HashBefore:
		return "the file has its old content", nil
	case hashOf(content) == kept.HashAfter:
		return "the file has the new content, which may not have been tested or loaded. action_undo puts the old back", nil
	}
	return "the file has neither the old content nor the new: somebody else has changed it", nil
}

// An edit is a replacement in one file, and the programs that have to take it up.
type edit struct {
	Actor
	file    configFile
	content []byte // the new one
	readers []configReader
}

// resolveEdit describes the replacement of one span of a file, adds the jobs of the programs that read it, and returns the change.
func (a Actor) resolveEdit(ctx context.Context, t *Task, file configFile, old span, piece string) (Change, error) {
	r, err := file.replace(old, piece)
	if err != nil {
		return Change{}, err
	}
	e := &edit{Actor: a, file: file, content: []byte(r.after.text)}
	t.Binding = new("sha256:" + file.hash)
	t.Preview = new(redact.ForApproval(r.diff()))
	t.Detail = new(fmt.Sprint("line ", file.lineOf(old.start)))
	t.Undo = new("The old content is put back if the test or the reload fails, or a site gets worse. Later, action_undo puts it back.")
	t.Keep(gen.ConfigEditKept{
		Path: file.path, HashBefore: file.hash, HashAfter: hashOf(e.content),
		Offset: int64(old.start), Old: file.text[old.start:old.end], New: piece,
	})
	e.readers, err = a.resolveReaders(ctx, t, file)
	if err != nil {
		return Change{}, err
	}
	return Change{
		Check:     func(ctx context.Context) error { return e.check(ctx, t) },
		Apply:     e.apply,
		Revert:    e.revert,
		ExtraTime: limit.ConfigTestTime,
	}, nil
}

// check makes sure that the file can be written and its readers reloaded, and tests the present config. It never tests the new
// content: a config can load code, so that has to wait for the approval.
func (e *edit) check(ctx context.Context, t *Task) error {
	if _, err := Perform(ctx, e.Actor, WriteConfig{Path: e.file.path, CheckOnly: true}); err != nil {
		return err
	}
	for _, r := range e.readers {
		if err := r.checkRights(ctx, e.Actor); err != nil {
			return err
		}
		result := e.TestConfig(ctx, r.test)
		output := strings.TrimSuffix(e.file.withoutSecrets(result.Output), ".") + "."
		switch result.Verdict {
		case TestNone:
			t.Warnings = append(t.Warnings, "Guardian knows no config test for "+r.name+".")
		case TestUnsure:
			t.Warnings = append(t.Warnings, "The config of "+r.name+" cannot be tested: "+output)
		case TestFailed:
			t.Warnings = append(t.Warnings, "The config of "+r.name+" fails its test now, and the edit is kept only if it then passes: "+output)
		case TestPassed:
		}
	}
	return nil
}

// apply writes the new content, has it tested, and reloads its readers. If a test fails, the old content is put back at once.
func (e *edit) apply(ctx context.Context) (Verify, error) {
	written, err := Perform(ctx, e.Actor, WriteConfig{Path: e.file.path, Was: e.file.hash, Content: e.content})
	if err != nil {
		return nil, err
	}
	states, err := e.test(ctx)
	if err != nil {
		// The way back must not fail for lack of the time that the test has used.
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), limit.ActionVerifyTime)
		defer cancel()
		if failed := e.putBack(ctx); failed != nil {
			return nil, fmt.Errorf("the file keeps the new content, which fails the test, since it could not be put back: %w; %w", failed, err)
		}
		return nil, fmt.Errorf("the file was put back, since %w", err)
	}
	if written.NewInode {
		states = append(states, "the file was replaced by a copy")
	}
	// A job that fails is a failed verification, after which the edit is taken back.
	reloaded := e.reload(ctx)
	return func(ctx context.Context) (string, error) {
		state, err := reloaded(ctx)
		if content, readErr := e.Files.Read(ctx, e.file.path); readErr != nil {
			err = errors.Join(err, unknownOutcome(readErr))
		} else if hashOf(content) != hashOf(e.content) {
			err = errors.Join(err, errFileChanged)
		}
		return strings.Trim(strings.Join(append(states, state), "; "), "; "), err
	}, nil
}

// test runs each program's config test. It returns the results in words, or the first error in the config.
func (e *edit) test(ctx context.Context) (states []string, _ error) {
	for _, r := range e.readers {
		switch result := e.TestConfig(ctx, r.test); result.Verdict {
		case TestFailed:
			return nil, fmt.Errorf("%s rejects it: %s", result.Program, e.file.withoutSecrets(result.Output))
		case TestPassed:
			states = append(states, result.Program+" accepts it")
		case TestNone, TestUnsure:
			states = append(states, "not tested by "+r.name)
		}
	}
	return states, nil
}

// reload runs each reader's job, up to the first that fails, and returns the verification of them all.
func (e *edit) reload(ctx context.Context) Verify {
	var (
		checks []Verify
		failed error
	)
	for _, r := range e.readers {
		if r.job.Apply == nil {
			continue
		}
		r.forgetFailures(ctx, e.Actor)
		verify, err := r.job.Apply(ctx)
		if err != nil {
			failed = fmt.Errorf("%s: %w", r.name, err)
			break
		}
		checks = append(checks, r.named(verify))
	}
	return func(ctx context.Context) (string, error) {
		states, err := verifyEach(ctx, checks)
		return strings.Join(states, "; "), errors.Join(failed, err)
	}
}

// putBack writes the old content again, unless somebody else has changed the file in the meantime.
func (e *edit) putBack(ctx context.Context) error {
	back := WriteConfig{Path: e.file.path, Was: hashOf(e.content), Content: []byte(e.file.text), Modified: e.file.modified.Unix()}
	_, err := Perform(ctx, e.Actor, back)
	return err
}

// revert puts the file back, and has the programs that ran before the edit run on it again.
func (e *edit) revert(ctx context.Context) error {
	if err := e.putBack(ctx); err != nil {
		return err
	}
	var failed error
	for _, r := range e.readers {
		if err := r.restore(ctx, e.Actor); err != nil {
			failed = errors.Join(failed, fmt.Errorf("the file has its old content, but %s: %w", r.name, err))
		}
	}
	return failed
}
