package action

import (
	"context"
	"errors"
	"io/fs"

	"guardian/internal/evidence/systemd"
)

// jobMethods are systemd's methods, by the verb that polkit is asked about.
var jobMethods = map[string]string{
	"start": "StartUnit", "stop": "StopUnit", "restart": "RestartUnit", "try-restart": "TryRestartUnit", "reload": "ReloadUnit",
}

// DeniedVerbs returns those of polkit's verbs that this user may not use on a unit. It changes nothing.
//
// polkit answers a question about one unit only to root. So systemd is asked for the job in the mode "isolate", which it
// refuses for any unit without AllowIsolate=, and for any verb but start. It asks polkit first, and the two refusals differ.
// A unit with AllowIsolate= is not asked about at all.
func (a Actor) DeniedVerbs(ctx context.Context, unit string, verbs []string) (denied []string, _ error) {
	mayIsolate, err := a.Systemd.AllowsIsolate(ctx, unit)
	if errors.Is(err, systemd.ErrNoUnit) || mayIsolate {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	for _, verb := range verbs {
		method, isJob := jobMethods[verb]
		if !isJob {
			continue
		}
		switch err := a.Systemd.Command(ctx, method, unit, "isolate"); {
		case errors.Is(err, fs.ErrPermission):
			denied = append(denied, verb)
		case errors.Is(err, fs.ErrNotExist) || !systemd.Refused(err):
			return nil, errors.Join(errors.New("systemd did not say whether "+unit+" may be changed"), err)
		}
	}
	return denied, nil
}
