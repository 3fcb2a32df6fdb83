package rules

import (
	"strconv"
	"strings"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/lazy"
	"guardian/internal/pick"
	"guardian/internal/topology"
)

// The remedies for a Redis that refuses writes. Both restart it, so both need it to keep its data.

// mayRestartRedis reports whether a client fails on a Redis whose settings are all known, and say that it saves its data.
func mayRestartRedis(g *topology.Graph, w *topology.Workload) bool {
	savePoints := strings.Trim(optionOf(w, "save").Value, `"' `)
	persists := savePoints != "" || strings.EqualFold(optionOf(w, "appendonly").Value, "yes")
	inCluster := strings.EqualFold(optionOf(w, "cluster-enabled").Value, "yes")
	return w.Engine == gen.EngineRedis && len(w.Omissions) == 0 && persists && !inCluster && anyClientCannotWrite(g, w)
}

// isStrayReplica reports whether a command has made a Redis the replica of a primary that it does not reach. Its settings name no
// primary, so a restart undoes that. One whose link is up may have been demoted in a failover, and must not take writes again.
func isStrayReplica(g *topology.Graph, w *topology.Workload) bool {
	reply := w.Reply()
	configured := optionOf(w, "replicaof").Name != "" || optionOf(w, "slaveof").Name != ""
	return reply.Refusal == gen.ReplyRefusalReplica && reply.Primary != "" && !reply.PrimaryUp && !configured && mayRestartRedis(g, w)
}

// redisSize splits a size in Redis's config into its number and its unit.
var redisSize = lazy.Regexp(`^(\d{1,15})([a-zA-Z]*)$`)

var redisUnits = map[string]int64{"": 1, "b": 1, "k": 1e3, "kb": 1 << 10, "m": 1e6, "mb": 1 << 20, "g": 1e9, "gb": 1 << 30}

// maxMemoryEdit doubles the maxmemory of a Redis that is full, where there is ample room for that. It never turns eviction on,
// which would delete keys that may be the only copy of sessions or jobs.
func maxMemoryEdit(g *topology.Graph, w *topology.Workload) Remedy {
	reply := w.Reply()
	option := optionOf(w, "maxmemory")
	size := redisSize().FindStringSubmatch(option.Value)
	if reply.Refusal != gen.ReplyRefusalMemory || size == nil || !mayRestartRedis(g, w) {
		return Remedy{}
	}
	number, _ := strconv.ParseInt(size[1], 10, 64) // the pattern lets only a number through
	unit := size[2]
	inForce := number*redisUnits[strings.ToLower(unit)] == reply.MaxBytes // CONFIG SET may have changed it
	if !inForce || memoryRoom(g, w) < limit.RedisMemoryRoom*reply.MaxBytes {
		return Remedy{}
	}
	return configEdit(w, option.Source, option.Value, strconv.FormatInt(2*number, 10)+unit)
}

// memoryRoom returns the host's free memory, or a workload's own limit if that is lower. It is 0 if the host's is not known.
func memoryRoom(g *topology.Graph, w *topology.Workload) int64 {
	room := pick.OrZero(g.Host.MemoryFreeBytes)
	if free := pick.OrZero(g.Host.CgroupMemory).FreeBytes; free != nil {
		room = min(room, *free)
	}
	if own := memoryLimitOf(w); own > 0 {
		room = min(room, own)
	}
	return room
}
