package database

import (
	"cmp"
	"maps"
	"net"
	"slices"
	"strings"

	"guardian/gen"
	"guardian/internal/lazy"
)

// pairs reads a list of names and values, such as "keys=3,expires=0".
func pairs(text, between, within string) record {
	fields := record{}
	for pair := range strings.SplitSeq(text, between) {
		if name, value, found := strings.Cut(pair, within); found {
			fields[name] = strings.TrimSpace(value)
		}
	}
	return fields
}

var (
	keyspaceField = lazy.Regexp(`^db\d+$`)
	replicaField  = lazy.Regexp(`^slave\d+$`)
)

// redisReport reads the answer to INFO.
func redisReport(info record) gen.DatabaseReport {
	isReplica := info["role"] == "slave"
	report := gen.DatabaseReport{
		Version:     cmp.Or(info["valkey_version"], info["redis_version"]),
		Connections: max(0, info.number("connected_clients")-1), MaxConnections: max(0, info.number("maxclients")),
		ReadOnly:    isReplica && cmp.Or(info["slave_read_only"], info["replica_read_only"]) != "0",
		Memory:      &gen.DatabaseMemory{UsedBytes: new(info.number("used_memory") - info.number("mem_not_counted_for_evict"))},
		Persistence: redisPersistence(info), Replication: redisLinks(info),
	}
	var expiring int64
	for _, name := range slices.Sorted(maps.Keys(info)) {
		if keyspaceField().MatchString(name) {
			keyspace := pairs(info[name], ",", "=")
			expiring += keyspace.number("expires")
			report.Sizes = append(report.Sizes, gen.DatabaseSize{Name: name, Keys: new(keyspace.number("keys"))})
		}
	}
	if most := info.number("maxmemory"); most > 0 && !isReplica { // a replica ignores its limit
		policy := info["maxmemory_policy"]
		m := report.Memory
		m.LimitBytes = &most
		m.Policy = &policy
		m.EvictedKeys = new(info.number("evicted_keys"))
		m.CanEvict = new(strings.HasPrefix(policy, "allkeys-") || (strings.HasPrefix(policy, "volatile-") && expiring > 0))
	}
	return report
}

func redisPersistence(info record) *gen.DatabasePersistence {
	p := &gen.DatabasePersistence{Settings: "appendonly no", UnsavedChanges: new(info.number("rdb_changes_since_last_save"))}
	if now := info.number("server_time_usec") / 1e6; now > 0 {
		p.SavedSecondsAgo = new(max(0, now-info.number("rdb_last_save_time")))
	}
	if info["rdb_last_bgsave_status"] == "err" {
		p.Failing = new(gen.DatabasePersistenceFailingSnapshot)
	}
	if info["aof_enabled"] == "1" {
		p.Settings = "appendonly yes"
		if info["aof_last_write_status"] == "err" || info["aof_last_bgrewrite_status"] == "err" {
			p.Failing = new(gen.DatabasePersistenceFailingAppend)
		}
	}
	return p
}

func redisLinks(info record) (links []gen.ReplicationLink) {
	if info["role"] == "slave" {
		peer := net.JoinHostPort(info["master_host"], info["master_port"])
		links = append(links, gen.ReplicationLink{Role: gen.ReplicationLinkRolePrimary, Peer: peer, Up: info["master_link_status"] == "up"})
	} else if info["min_slaves_good_slaves"] == "0" {
		links = append(links, gen.ReplicationLink{Role: gen.ReplicationLinkRoleRequired, Peer: "min-replicas-to-write"})
	}
	for _, name := range slices.Sorted(maps.Keys(info)) {
		if !replicaField().MatchString(name) {
			continue
		}
		replica := pairs(info[name], ",", "=")
		link := gen.ReplicationLink{
			Role: gen.ReplicationLinkRoleReplica, Peer: net.JoinHostPort(replica["ip"], replica["port"]), Up: replica["state"] == "online",
		}
		if link.Up {
			link.LagSeconds = new(float64(replica.number("lag")))
			link.LagBytes = new(max(0, info.number("master_repl_offset")-replica.number("offset")))
		}
		links = append(links, link)
	}
	return links
}

// redisClients reads the answer to CLIENT LIST. It leaves out replicas, and the client that is asking.
func redisClients(list string) (sessions []gen.DatabaseSession) {
	for line := range strings.Lines(list) {
		client := pairs(line, " ", "=")
		isAsking := (client["cmd"] == "client" || client["cmd"] == "client|list") && client["idle"] == "0"
		if client["id"] == "" || isAsking || strings.Contains(client["flags"], "S") {
			continue
		}
		s := gen.DatabaseSession{ID: client.number("id"), User: client["user"], State: gen.SessionStateIdle}
		if !strings.Contains(client["flags"], "U") {
			s.Client, _, _ = net.SplitHostPort(client["addr"])
		}
		sessions = append(sessions, s)
	}
	return sessions
}
