package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"guardian/internal/config"
	"guardian/internal/evidence"
	"guardian/internal/redact"
	"guardian/internal/target"
	"guardian/internal/toolset"
)

// diagnoseSSH logs in to a host, and reports whether it was reached. For this machine it returns no line.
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
	}
	if err != nil {
		return []diagnosis{{stateProblem, "ssh", name + ": " + err.Error(), ""}}, false
	}
	return []diagnosis{{stateOK, "ssh", fmt.Sprintf("%s, as uid %d", name, sources.UID(ctx)), ""}}, true
}

// diagnoseOthers logs in to each host besides the default one, and checks nothing else there.
func diagnoseOthers(ctx context.Context, sources toolset.Sources, settings config.Settings) []diagnosis {
	others := slices.DeleteFunc(slices.Clone(settings.Hosts), func(h config.Host) bool { return h.Name == settings.Host.Name })
	if len(others) == 0 || sources.Live == nil {
		return nil
	}
	each, err := evidence.Each(ctx, others, int(settings.Fleet.Parallel), func(ctx context.Context, h config.Host) ([]diagnosis, error) {
		on, err := sources.On(h.Name)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", h.Name, err)
		}
		found, _ := diagnoseSSH(ctx, on, h)
		return found, nil
	})
	if err != nil {
		return []diagnosis{{stateProblem, "hosts", err.Error(), "correct the config"}}
	}
	note := "the rest is about " + settings.Host.Key() + "; --host picks another"
	return append(slices.Concat(each...), diagnosis{stateOK, "hosts", note, ""})
}
