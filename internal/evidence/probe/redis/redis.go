// Package redis asks Redis or Valkey how it is. It never logs in and never writes.
package redis

import (
	"bufio"
	"cmp"
	"context"
	"io"
	"net"
	"strconv"
	"strings"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/classify"
	"guardian/internal/evidence/probe"
)

// The only commands that are sent.
const (
	pingCommand = "*1\r\n$4\r\nPING\r\n"
	infoCommand = "*1\r\n$4\r\nINFO\r\n"
)

// Ask sends PING, and then INFO if that needs no password. A demand for a password is an answer too.
func Ask(ctx context.Context, dial probe.Dial) gen.Reply {
	return probe.Exchange(ctx, dial, func(conn net.Conn) (gen.Reply, error) {
		_, _ = io.WriteString(conn, pingCommand) // a full server may have answered and hung up already
		in := bufio.NewReader(io.LimitReader(conn, limit.RedisProbeReplyBytes))
		start, err := in.Peek(1)
		if err != nil {
			return gen.Reply{}, err
		}
		if start[0] != '+' && start[0] != '-' {
			return gen.Reply{Outcome: gen.ReplyOutcomeGarbled}, nil
		}
		line, err := in.ReadString('\n')
		reply := gen.Reply{Outcome: gen.ReplyOutcomeAnswered}
		problem, failed := strings.CutPrefix(line, "-")
		switch {
		case failed:
			reply.Said = probe.OneLine(problem)
			reply.Refusal = RefusalOf(problem)
		case err != nil:
			return gen.Reply{}, err
		case line != "+PONG\r\n":
			return gen.Reply{Outcome: gen.ReplyOutcomeGarbled}, nil
		}
		if AnswersInfo(line) {
			readInfo(conn, in).addTo(&reply)
		}
		return reply, nil
	})
}

// RefusalOf returns the kind of refusal that one of Redis's error lines stands for, or "" for any other error.
func RefusalOf(problem string) gen.ReplyRefusal {
	if strings.HasPrefix(problem, "ERR max number of clients") {
		return gen.ReplyRefusalFull
	}
	switch code, _, _ := strings.Cut(problem, " "); code {
	case "MISCONF":
		return gen.ReplyRefusalUnsaved
	case "LOADING":
		return gen.ReplyRefusalLoading
	case "BUSY":
		return gen.ReplyRefusalBusy
	case "DENIED":
		return gen.ReplyRefusalProtected
	case "MASTERDOWN":
		return gen.ReplyRefusalReplica
	}
	return ""
}

// AnswersInfo reports whether a server that gave this answer to PING will take INFO.
func AnswersInfo(line string) bool {
	code, _, _ := strings.Cut(strings.TrimSpace(line), " ")
	return code == "+PONG" || code == "-MISCONF" || code == "-LOADING" || code == "-MASTERDOWN"
}

// info is the answer to INFO, by the names of its fields.
type info map[string]string

// readInfo sends INFO and returns its fields. It returns nil if the command is renamed or forbidden.
func readInfo(out io.Writer, in *bufio.Reader) info {
	_, _ = io.WriteString(out, infoCommand) // if this fails, so does the read
	header, _ := in.ReadString('\n')
	size, err := strconv.ParseInt(strings.TrimSpace(strings.TrimPrefix(header, "$")), 10, 32)
	if err != nil || size < 0 {
		return nil
	}
	text, _ := io.ReadAll(io.LimitReader(in, size+int64(len("\r\n"))))
	fields := info{}
	for line := range strings.Lines(string(text)) {
		name, value, found := strings.Cut(line, ":")
		if found && strings.HasSuffix(value, "\n") {
			fields[name] = strings.TrimSpace(value)
		}
	}
	return fields
}

func (i info) count(name string) int64 {
	value, _ := strconv.ParseUint(i[name], 10, 63) // a field that is absent counts as 0
	return int64(value)
}

// addTo fills in a reply. A refusal that PING met is kept.
func (i info) addTo(reply *gen.Reply) {
	reply.Clients = i.count("connected_clients")
	reply.MaxClients = i.count("maxclients")
	reply.UsedBytes = i.count("used_memory")
	reply.MaxBytes = i.count("maxmemory")
	if i["role"] == "slave" {
		reply.Primary = probe.OneLine(net.JoinHostPort(i["master_host"], i["master_port"]))
		reply.PrimaryUp = i["master_link_status"] == "up"
	}
	reply.Refusal = cmp.Or(reply.Refusal, i.refusal())
}

// refusal returns why a server that answers PING would turn a write away, or "".
func (i info) refusal() gen.ReplyRefusal {
	switch {
	case i["loading"] == "1":
		return gen.ReplyRefusalLoading
	case i["role"] == "slave" && cmp.Or(i["slave_read_only"], i["replica_read_only"]) != "0":
		return gen.ReplyRefusalReplica
	case classify.RedisMemoryIsFull(i["maxmemory_policy"], i.count("used_memory"), i.count("maxmemory")):
		return gen.ReplyRefusalMemory
	}
	return ""
}
