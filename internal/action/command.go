package action

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/config"
	"guardian/internal/lazy"
	"guardian/internal/pick"
	"guardian/internal/redact"
	"guardian/internal/target"
)

// hasFix reports whether a policy has such a fix, and does not switch it off.
func hasFix(p config.Policy, fits func(gen.Fix) bool) bool {
	return slices.ContainsFunc(p.Fixes, func(fix gen.Fix) bool { return fix.Decision != gen.DecisionDeny && fits(fix) })
}

// commandDigest returns a hash that binds an approval, and a request to the root helper, to a command's user and exact words.
func commandDigest(fix gen.Fix) string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q %q", pick.OrZero(fix.User), fix.Command)))
}

var plainWord = lazy.Regexp(`^[\w@%+=:,./-]+$`)

// showCommand spells a command so that each word can be told from the next, without its secrets.
func showCommand(words []string) string {
	secrets := redact.Secrets(nil, words)
	return redact.Text(strings.Join(pick.Each(words, func(word string) string {
		if plainWord().MatchString(word) {
			return word
		}
		return fmt.Sprintf("%q", redact.Text(word, secrets...))
	}), " "), secrets...)
}

// resolveCommand describes the step of a fix that runs a command, and returns its change.
func (a Actor) resolveCommand(t *Task, fix gen.Fix) Change {
	op := runCommand{Fix: fix.Name, Digest: commandDigest(fix)}
	timeout := config.CommandTimeout(fix)
	t.Describe(gen.TargetTypeCommand, fix.Name, gen.VerbRun)
	t.Binding = &op.Digest
	t.Undo = new("Guardian cannot undo it.")
	t.Detail = new(fmt.Sprintf("as %s, for at most %s: %s", *fix.User, timeout, redact.Line(*fix.Description)))
	t.Preview = new(showCommand(fix.Command))
	return Change{
		Check:     func(ctx context.Context) error { return a.checkCommand(ctx, fix) },
		ExtraTime: timeout + limit.FixCommandKillTime,
		Apply: func(ctx context.Context) (Verify, error) {
			ran, err := Perform(ctx, a, op)
			if ran.Output != "" {
				t.Output = &ran.Output
			}
			return func(context.Context) (string, error) { return ran.judge(timeout) }, err
		},
	}
}

// checkCommand refuses a command whose program or user is missing, or whose user this one cannot become.
func (a Actor) checkCommand(ctx context.Context, fix gen.Fix) error {
	const script = `uid=$(id -u -- "$1") || exit 1; [ "$uid" = "$(id -u)" ] || exit 2`
	const noUser, otherUser = 1, 2
	_, code, err := target.Shell(ctx, a.Files.Target, script, *fix.User)
	switch {
	case err != nil:
		return err
	case code == noUser:
		return errors.New("the host has no user " + *fix.User)
	case code == otherUser && !a.ActsAsRoot(ctx):
		return fmt.Errorf("it takes root to run a command as %s, and %w", *fix.User, notPermitted())
	case !a.Files.Target.Exists(target.Unbatched(ctx), fix.Command[0]):
		return errors.New("there is no program " + fix.Command[0])
	}
	return nil
}

// runCommand is the operation of a fix that names a command. It carries no word of the command: each side reads its own config.
type runCommand struct{ Fix, Digest string }

// A commandRun is how a command ended.
type commandRun struct {
	Code   int
	Output string // redacted
}

func (runCommand) Name() string { return "command" }

// matches reports whether a fix has the name and the exact command that the operation asks for.
func (r runCommand) matches(fix gen.Fix) bool {
	return fix.Name == r.Fix && len(fix.Command) > 0 && commandDigest(fix) == r.Digest
}

func (r runCommand) Permit(_ context.Context, _ Actor, g Grant) error {
	if !hasFix(g.Policy, r.matches) {
		return errors.New("its config has no fix with that name and command. If the config was edited, restart the service")
	}
	return nil
}

func (r runCommand) Do(ctx context.Context, a Actor) (commandRun, error) {
	fix := pick.First(a.Policy.Fixes, r.matches)
	if fix.Name == "" {
		return commandRun{}, errors.New("there is no such fix")
	}
	output, code, err := a.runAs(ctx, Invocation{User: *fix.User, Arguments: fix.Command, Timeout: config.CommandTimeout(fix)})
	return commandRun{code, lastOutput(output, redact.Secrets(nil, fix.Command))}, err
}

// lastOutput returns the end of a command's output. It redacts before it cuts, since a secret may take several lines.
func lastOutput(output string, secrets []string) string {
	const nearlyFull = limit.ProgramOutputBytes * 9 / 10
	if len(output) > nearlyFull { // its start may be gone, and with it the name of a secret
		_, output, _ = strings.Cut(output, "\n")
	}
	lines := strings.Split(strings.TrimSpace(redact.Text(strings.ReplaceAll(output, "\r\n", "\n"), secrets...)), "\n")
	if cut := len(lines) - limit.FixOutputLines; cut > 0 {
		lines = append([]string{"[earlier lines cut]"}, lines[cut:]...)
	}
	return strings.Join(pick.Each(lines, func(line string) string { return redact.Shorten(line, limit.FixOutputLineCharacters) }), "\n")
}

// judge judges a command by its exit code.
func (r commandRun) judge(timeout time.Duration) (state string, _ error) {
	const killed = 137
	state = fmt.Sprint("exit code ", r.Code)
	switch r.Code {
	case 0:
		return state, nil
	case exitTimedOut:
		return "ended", fmt.Errorf("it was ended at its timeout of %s, and may be half done", timeout)
	case killed:
		return "killed", fmt.Errorf("it was killed, for its timeout of %s or by someone else, and may be half done", timeout)
	}
	return state, errors.New("it ended with " + state)
}
