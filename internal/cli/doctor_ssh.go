package cli

import (
	"context"
	"errors"
	"fmt"

	"guardian/internal/config"
	"guardian/internal/redact"
	"guardian/internal/target"
	"guardian/internal/toolset"
)

// diagnoseSSH has nothing to say of this machine.
func diagnoseSSH(ctx context.Context, sources toolset.Sources, host config.Host) (_ []diagnosis, reached bool) {
	if !host.Remote() {
		return nil, true
	}
	name := host.Name
	if host.Address != name {
		name += " (" + host.Address + ")"
	}
	err := sources.Reach(ctx)
	if unreachable, is := errors.AsType[*target.Unreachable](err); is {
		return []diagnosis{{stateProblem, "ssh", name + ": " + redact.Line(err.Error()), unreachable.Hint()}}, false
	} else if err != nil {
		return []diagnosis{{stateProblem, "ssh", name + ": " + err.Error(), ""}}, false
	}
	return []diagnosis{{stateOK, "ssh", fmt.Sprintf("%s, as uid %d; the paths and fixes below are for that host", name, sources.UID(ctx)), ""}}, true
}
