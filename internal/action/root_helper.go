package action

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os/user"
	"strconv"
	"time"

	"guardian/gen/limit"
	"guardian/internal/crash"
	"guardian/internal/pick"
	"guardian/internal/redact"
)

// ServeRoot is the root helper: it does one operation for the caller that an instance names, and writes one line to the log.
// The operation goes on if the caller dies.
func (a Actor) ServeRoot(ctx context.Context, instance string, g Grant, log io.Writer) error {
	conn, caller, err := dialCaller(instance)
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close() }()
	var request helperRequest
	_ = conn.SetDeadline(time.Now().Add(limit.RootHelperRequestTime)) // it fails only for a connection that is closed
	if err := readMessage(conn, &request); err != nil {
		return errors.New(caller + " sent no request that can be read") // the error may quote it
	}
	timeout := limit.RootHelperOperationTime
	if request.TimeoutMS > 0 && request.TimeoutMS < timeout.Milliseconds() {
		timeout = time.Duration(request.TimeoutMS) * time.Millisecond
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	result, err := crash.Value("the operation", func() (any, error) { return a.serve(ctx, g, request) })
	if errors.Is(err, crash.ErrPanic) {
		err = errors.Join(errUnknown, err)
	}
	answer := answerOf(result, err)
	asked := request.Operation
	if o, known := findHelperOperation(asked); known {
		asked += o.detail(request.Arguments)
	}
	fmt.Fprintf(log, "%s asked for %q: %q\n", caller, redact.Line(asked), redact.Line(cmp.Or(answer.Error, "done")))
	_ = conn.SetDeadline(time.Now().Add(limit.RootHelperRequestTime))
	return writeMessage(conn, answer)
}

// dialCaller connects to the instance's socket, which must be that of the user in its name: polkit has let only that user start it.
func dialCaller(instance string) (_ *net.UnixConn, name string, _ error) {
	match := helperInstance().FindStringSubmatch(instance)
	if match == nil {
		return nil, "", errors.New("the instance is not a user's name, a hyphen and 32 hex digits")
	}
	caller, err := user.Lookup(match[1])
	if err != nil {
		return nil, "", err
	}
	conn, err := net.DialUnix("unix", nil, &net.UnixAddr{Net: "unix", Name: helperSocket(instance)})
	if err != nil {
		return nil, "", err
	}
	if uid, err := peerUID(conn); err != nil || strconv.Itoa(uid) != caller.Uid {
		return nil, "", errors.Join(errors.New("the socket is not that of "+caller.Username), err, conn.Close())
	}
	return conn, caller.Username, nil
}

// serve does the operation that a request names, if the grant covers it.
func (a Actor) serve(ctx context.Context, g Grant, request helperRequest) (any, error) {
	o, known := findHelperOperation(request.Operation)
	switch {
	case g.Policy.Broken != "":
		return nil, outsidePolicy(errors.New(g.Policy.Broken))
	case !known:
		return nil, outsidePolicy(errors.New("it has no such operation"))
	}
	return o.serve(ctx, a, g, request.Arguments)
}

// findHelperOperation finds the operation with a name.
func findHelperOperation(name string) (_ helperOperation, known bool) {
	o := pick.First(helperOperations(), func(o helperOperation) bool { return o.name == name })
	return o, o.serve != nil
}
