package setup

import (
	"maps"
	"slices"

	"guardian/gen"
)

// keepMySQLOptions records where each option is set. It keeps no value, since one may be a password.
func (r *reader) keepMySQLOptions(config settings) {
	for _, name := range slices.Sorted(maps.Keys(config)) {
		r.setup.Options = append(r.setup.Options, gen.ServerOption{Name: name, Source: config[name].source})
	}
}

// keepRedisOptions records the options that say what a restart would do to Redis's data and role.
// It records none if neither the command nor a config was seen, since the defaults would then be a guess.
func (r *reader) keepRedisOptions(c call, config settings) {
	if c.program == "" && len(c.arguments) == 0 && len(r.texts) == 0 {
		return
	}
	config["save"] = config.or("save", "3600 1")
	for _, name := range []string{"appendonly", "cluster-enabled", "maxmemory", "replicaof", "save", "slaveof"} {
		if option, isSet := config[name]; isSet {
			r.setup.Options = append(r.setup.Options, gen.ServerOption{Name: name, Value: option.value, Source: option.source})
		}
	}
}
