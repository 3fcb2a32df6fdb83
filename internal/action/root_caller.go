package action

import (
	"context"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"os/user"
	"slices"
	"time"

	"guardian/internal/evidence/systemd"
	"guardian/internal/target"
)

// errNoHelper says that the root helper is not there for this user, and was asked nothing.
var errNoHelper = errors.New("this user may not start the root helper")

// HasHelper reports whether the root helper's unit is installed on the machine that Guardian runs on.
func (a Actor) HasHelper(ctx context.Context) bool {
	_, local := a.Files.Target.(target.Local)
	return local && a.Systemd != nil && slices.ContainsFunc(a.Systemd.UnitDirs, func(dir string) bool {
		return a.Files.Target.Exists(ctx, dir+"/"+helperUnit(""))
	})
}

func (a Actor) mayHaveHelper(ctx context.Context) bool { return os.Geteuid() != 0 && a.HasHelper(ctx) }

// ActsAsRoot reports whether operations run as root, directly or in the root helper. It changes nothing.
func (a Actor) ActsAsRoot(ctx context.Context) bool {
	if !a.mayHaveHelper(ctx) {
		return a.Files.Target.Login(ctx).UID == 0
	}
	instance, err := newInstance()
	if err != nil {
		return false
	}
	denied, err := a.DeniedVerbs(ctx, helperUnit(instance), []string{"start"})
	return err == nil && denied == nil
}

// newInstance returns a fresh instance name for the root helper's unit: this user's name and random digits.
func newInstance() (string, error) {
	me, err := user.Current()
	if err != nil {
		return "", errors.Join(errNoHelper, err)
	}
	random := make([]byte, 16)
	_, _ = rand.Read(random) // it never fails
	if instance := me.Username + "-" + hex.EncodeToString(random); helperInstance().MatchString(instance) {
		return instance, nil
	}
	return "", errNoHelper
}

// askHelper starts the root helper, waits for it to connect, and exchanges one request and one answer with it.
func (a Actor) askHelper(ctx context.Context, request helperRequest) (answer helperAnswer, _ error) {
	instance, err := newInstance()
	if err != nil {
		return answer, err
	}
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Net: "unix", Name: helperSocket(instance)})
	if err != nil {
		return answer, err
	}
	defer func() { _ = listener.Close() }()
	err = a.Systemd.Command(ctx, "StartUnit", helperUnit(instance), "fail")
	if errors.Is(err, fs.ErrPermission) {
		return answer, errNoHelper
	}
	if err != nil {
		return answer, fmt.Errorf("the root helper could not be started: %w", err)
	}
	conn, err := a.awaitHelper(ctx, listener, helperUnit(instance))
	if err != nil {
		return answer, err
	}
	defer func() { _ = conn.Close() }()
	stopWatching := context.AfterFunc(ctx, func() { _ = conn.Close() })
	defer stopWatching()
	if deadline, limited := ctx.Deadline(); limited {
		request.TimeoutMS = max(1, time.Until(deadline).Milliseconds())
	}
	// A helper that refuses at once does not read the request, and its answer says why.
	writeErr := writeMessage(conn, request)
	if err := readMessage(conn, &answer); err != nil {
		return answer, errors.Join(errUnknown, errors.New("the root helper did not answer. "+helperLog), writeErr, ctx.Err())
	}
	return answer, nil
}

const helperLog = "`journalctl -u 'guardian-root@*'` has its log"

// awaitHelper returns the first connection that is root's. Any user can connect to an abstract socket.
func (a Actor) awaitHelper(ctx context.Context, listener *net.UnixListener, unit string) (*net.UnixConn, error) {
	ended := false
	for ctx.Err() == nil {
		_ = listener.SetDeadline(time.Now().Add(helperPollInterval)) // it fails only for a listener that is closed
		conn, err := listener.AcceptUnix()
		switch {
		case err == nil:
			if uid, err := peerUID(conn); err == nil && uid == 0 {
				return conn, nil
			}
			_ = conn.Close()
		case !errors.Is(err, os.ErrDeadlineExceeded):
			return nil, err
		case ended:
			return nil, errors.New("the root helper ended before it was asked. " + helperLog)
		default:
			ended = a.hasEnded(ctx, unit)
		}
	}
	return nil, fmt.Errorf("the root helper did not start in time: %w", ctx.Err())
}

// hasEnded reports whether a unit is known to have no job and not to run.
func (a Actor) hasEnded(ctx context.Context, unit string) bool {
	if busy, err := a.hasJob(ctx, unit); busy || err != nil {
		return false
	}
	u, err := a.Systemd.Unit(ctx, unit, false)
	return errors.Is(err, systemd.ErrNoUnit) || err == nil && (u.ActiveState == "inactive" || u.ActiveState == "failed")
}
