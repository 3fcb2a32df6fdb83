package action

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"guardian/gen/limit"
	"guardian/internal/lazy"
	"guardian/internal/pick"
	"guardian/internal/target"
)

// An Invocation is a program to run on the host. No shell reads its words.
type Invocation struct {
	User, Group string // empty for the user that Guardian acts as, and for the user's own group
	Directory   string
	Environment []string // NAME=value
	Arguments   []string
	Timeout     time.Duration
}

// Exit codes of timeout and the shell.
const (
	exitTimedOut  = 124
	exitCannotRun = 125 // and the two above it
	exitNotFound  = 127
)

// exitOtherUser is the exit code of becomeUser when only root could become that user.
const exitOtherUser = 77

// becomeUser runs a script as a user. coreutils' chroot does that without su, sudo or PAM; busybox's cannot, and fails.
const becomeUser = `user=$1 group=$2 seconds=$3 script=$4 bytes=$5
if [ -z "$user" ] || [ "$user" = "$(id -un)" ] || [ "$user" = "$(id -u)" ]; then set --
elif [ "$(id -u)" = 0 ]; then set -- chroot --userspec="$user${group:+:$group}" --skip-chdir /
else exit 77; fi
{ printf %s "$script" | timeout -k 5 "$seconds" "$@" env -i /bin/sh 2>&1; printf ' %s' $?; } | tail -c "$bytes"`

// startMark begins the output of a program that was started. Without it, the tools that were to start it have failed, which those
// of busybox do with the code 1.
const startMark = "started:"

// startProgram is the script that starts a program. It sets the variables only once it runs as the user, since one such as
// LD_PRELOAD may come from a file of that user's.
const startProgram = `printf ` + startMark + `
umask 022
PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin USER=$(id -un 2>/dev/null)
case $USER in ''|*[!A-Za-z0-9_.-]*) ;; *) eval "HOME=~$USER" ;; esac
export PATH USER HOME LOGNAME="$USER" LC_ALL=C
if [ "$1" = '~' ]; then cd; else cd -- "$1"; fi || exit 125
shift
while [ "$1" != -- ]; do export "$1"; shift; done
shift
exec "$@"`

var assignment = lazy.Regexp(`^[A-Za-z_]\w*=`)

// runAs runs a program, and returns its exit code and the end of its output, which is not redacted. The error is fs.ErrPermission
// if it takes root to become the program's user.
func (a Actor) runAs(ctx context.Context, program Invocation) (output string, code int, _ error) {
	variables := pick.Where(program.Environment, assignment().MatchString)
	words := slices.Concat([]string{cmp.Or(program.Directory, "/")}, variables, []string{"--"}, program.Arguments)
	seconds := strconv.Itoa(max(1, int(math.Ceil(program.Timeout.Seconds()))))
	script := target.Script(startProgram, words...)
	keptBytes := strconv.Itoa(limit.ProgramOutputBytes)
	output, code, err := target.Shell(ctx, a.Files.Target, becomeUser, program.User, program.Group, seconds, script, keptBytes)
	if err != nil {
		return "", 0, unknownOutcome(err)
	}
	if code == exitOtherUser {
		return "", 0, fmt.Errorf("it takes root to run a program as %s: %w", program.User, fs.ErrPermission)
	}
	at := strings.LastIndexByte(output, ' ')
	code, err = strconv.Atoi(output[at+1:])
	if err != nil || at < 0 {
		return "", 0, errors.Join(errUnknown, errors.New("the program's exit code was lost"))
	}
	text, started := strings.CutPrefix(output[:at], startMark)
	if !started && len(output) < limit.ProgramOutputBytes && code != exitTimedOut {
		code = exitCannotRun
	}
	return text, code, nil
}
