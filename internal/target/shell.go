package target

import (
	"context"
	"errors"
	"os/exec"
	"strings"

	"guardian/gen/limit"
)

// Script returns the text that makes a shell, reading it from its input, run a script with the given arguments.
func Script(script string, arguments ...string) string {
	return "NL='\n'\nset --" + words(arguments, quote) + "\n{\n" + script + "\n} </dev/null\n"
}

// Shell runs a fixed script with /bin/sh, and gives its output, errors included, and its exit code. The arguments appear on no
// command line, so they may hold secrets. After an error the script may have run or not, and may still be running.
func Shell(ctx context.Context, t Target, script string, arguments ...string) (output string, code int, _ error) {
	if remote, is := t.(*SSH); is {
		return remote.shell(ctx, Script(script, arguments...))
	}
	child := exec.CommandContext(ctx, "/bin/sh")
	child.Env = []string{"LC_ALL=C", "PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"}
	child.Dir = "/"
	child.Stdin = strings.NewReader(Script(script, arguments...))
	child.WaitDelay = limit.ProgramPipeWait
	text, err := child.CombinedOutput()
	if ended := new(exec.ExitError); errors.As(err, &ended) && ended.Exited() {
		err = nil
	}
	return string(text), child.ProcessState.ExitCode(), errors.Join(err, ctx.Err())
}

func (s *SSH) shell(ctx context.Context, script string) (output string, code int, _ error) {
	l, err := s.readyLink(ctx)
	if err != nil {
		return "", -1, err
	}
	answer, err := l.ask(ctx, "printf %s "+quote(script)+" | (cd / && exec /bin/sh 3>&- 4>&- 9>&-)")
	if err != nil {
		return "", -1, err
	}
	const killed = 128 // and the number of the signal
	if answer.code < 0 || answer.code > killed {
		return answer.output, -1, errors.New("the shell on the host did not run to its end")
	}
	return answer.output, answer.code, nil
}
