package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"guardian/gen"
	"guardian/internal/catalog"
	"guardian/internal/config"
	"guardian/internal/gate"
	"guardian/internal/remote"
	"guardian/internal/toolset"
)

func (a *app) catalog() (*catalog.Catalog, error) {
	settings, err := a.settings()
	if err != nil {
		return nil, err
	}
	return a.catalogFor(settings)
}

// runTool calls a tool here, or on the server that --connect names. If the tool is left out, the error starts with needs.
func runTool[Result any](ctx context.Context, a *app, name string, input any, needs string) (r Result, _ error) {
	arguments, _ := json.Marshal(input, jsontext.AllowInvalidUTF8(true)) // the specs' types always can be
	if a.remote != nil {
		return remote.Get[Result](ctx, a.remote, gen.CallRoute, name, arguments)
	}
	tools, err := a.catalog()
	if err != nil {
		return r, err
	}
	tool, err := tools.Find(name)
	if err != nil {
		return r, errors.New(needs + ", which --sealed or --toolsets leaves out")
	}
	result, err := tool.Run(ctx, arguments)
	if err == nil {
		err = json.Unmarshal(result, &r)
	}
	return r, err
}

// everyHost returns the settings of each configured host, the default one first.
func (a *app) everyHost(settings config.Settings) ([]config.Settings, error) {
	all := []config.Settings{settings}
	for _, h := range settings.Hosts {
		if h.Key() == settings.Host.Key() || a.options.Sealed {
			continue
		}
		other, err := settings.For(h.Name)
		if err != nil {
			return nil, usageError(err)
		}
		all = append(all, other)
	}
	return all, nil
}

// catalogFor builds the catalog of tools. It lists an action if any host's policy could allow it; the policy of the host that a
// call names then decides.
func (a *app) catalogFor(settings config.Settings) (*catalog.Catalog, error) {
	hosts, err := a.everyHost(settings)
	if err != nil {
		return nil, err
	}
	anyPolicy := func(fits func(config.Policy) bool) bool {
		return slices.ContainsFunc(hosts, func(s config.Settings) bool { return fits(s.Policy) })
	}
	sources := a.sourcesFor(settings)
	a.options.Deadline = sources.Guards.Deadline
	a.options.VerdictsOnly = !anyPolicy(func(p config.Policy) bool { return p.Read })
	a.mayAct = anyPolicy(gate.AllowsAnything)
	if sources.Gate != nil {
		a.options.CouldAllow = func(tool string) bool {
			return anyPolicy(func(p config.Policy) bool { return gate.CouldAllow(p, tool) })
		}
		if anyPolicy(func(p config.Policy) bool { return p.Bypass }) {
			fmt.Fprintln(a.Stderr, "guardian: WARNING:", gate.BypassWarning)
		}
	}
	a.options.Hosts = catalogHosts(sources, hosts)
	all, err := a.catalogTools()
	if err != nil {
		return nil, usageError(err)
	}
	tools, err := catalog.New(all, toolset.New(sources), a.options)
	if err != nil {
		return nil, usageError(err)
	}
	return tools, nil
}

// catalogHosts makes a host's tools at its first call, and keeps them, since they hold its baseline of changes.
func catalogHosts(sources toolset.Sources, hosts []config.Settings) catalog.Hosts {
	names := []string{}
	openers := map[string]func() (catalog.HostTools, error){}
	for _, h := range hosts {
		name := h.Host.Key()
		names = append(names, name)
		openers[name] = sync.OnceValues(func() (catalog.HostTools, error) {
			on, err := sources.On(name)
			if err != nil {
				return catalog.HostTools{}, err
			}
			return catalog.HostTools{Toolsets: toolset.New(on), Deadline: on.Guards.Deadline, VerdictsOnly: !on.Gate.Policy.Read}, nil
		})
	}
	return catalog.Hosts{Names: names, Open: func(name string) (catalog.HostTools, error) { return openers[name]() }}
}
