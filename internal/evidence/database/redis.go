package database

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"strconv"
	"strings"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/evidence"
	"guardian/internal/evidence/probe/redis"
)

// A redisConn is a login to Redis or Valkey. It sends AUTH, PING, INFO and CLIENT LIST, and nothing else.
type redisConn struct {
	conn net.Conn
	in   *bufio.Reader
	user string
}

// A redisError is an error line from the server.
type redisError string

func (e redisError) Error() string { return string(e) }

// OpenRedis connects, and logs in if there is a password.
func OpenRedis(ctx context.Context, login Login) (Conn, error) {
	conn, err := login.dial(ctx)
	if err != nil {
		return nil, err
	}
	r := &redisConn{conn: conn, in: bufio.NewReader(conn), user: cmp.Or(login.User, "default")}
	switch {
	case login.Password == "":
		r.user = "default"
	case login.User == "":
		_, err = r.call("AUTH", login.Password)
	default:
		_, err = r.call("AUTH", login.User, login.Password)
	}
	if err == nil {
		return r, nil
	}
	r.Close()
	if said, fromServer := errors.AsType[redisError](err); fromServer {
		// Its words are left out: a server that does not know AUTH repeats the arguments.
		return nil, &Rejection{Refusal: redisRejection(said).Refusal, Said: "it did not take the password"}
	}
	return nil, err
}

func redisRejection(said redisError) *Rejection {
	refusal := redis.RefusalOf(string(said))
	if refusal == gen.ReplyRefusalProtected { // which may be meant, and says nothing of its own clients
		return &Rejection{Said: "it is in protected mode"}
	}
	return &Rejection{Refusal: refusal, Said: string(said)}
}

// call sends a command whose answer is one string.
func (r *redisConn) call(words ...string) (string, error) {
	request := fmt.Sprintf("*%d\r\n", len(words))
	for _, word := range words {
		request += fmt.Sprintf("$%d\r\n%s\r\n", len(word), word)
	}
	_, _ = io.WriteString(r.conn, request) // a full server may have answered and hung up already
	line, err := r.in.ReadString('\n')
	if err != nil {
		return "", err
	}
	switch text := strings.TrimSpace(line[1:]); line[0] {
	case '+':
		return text, nil
	case '-':
		return "", redisError(text)
	case '$':
		size, err := strconv.ParseUint(text, 10, 31)
		if err != nil || size > limit.DatabaseReplyBytes {
			return "", ErrUnexpected
		}
		var bulk strings.Builder
		_, err = io.CopyN(&bulk, r.in, int64(size)+int64(len("\r\n")))
		return bulk.String(), err
	}
	return "", ErrUnexpected
}

func (r *redisConn) Read(ctx context.Context) (gen.DatabaseReport, gen.Reply, error) {
	reply := answered
	_, err := r.call("PING")
	if said, fromServer := errors.AsType[redisError](err); fromServer {
		rejection := redisRejection(said)
		if !redis.AnswersInfo("-" + string(said)) {
			return gen.DatabaseReport{}, reply, rejection
		}
		reply.Refusal, reply.Said = rejection.Refusal, rejection.Said
	} else if err != nil {
		return gen.DatabaseReport{}, reply, cmp.Or(ctx.Err(), err)
	}
	info, err := r.call("INFO")
	if said, fromServer := errors.AsType[redisError](err); fromServer {
		return gen.DatabaseReport{}, reply, &Rejection{Refusal: reply.Refusal, Said: cmp.Or(reply.Said, string(said))}
	} else if err != nil {
		return gen.DatabaseReport{}, reply, cmp.Or(ctx.Err(), err)
	}
	fields := pairs(info, "\n", ":")
	if fields["connected_clients"] == "" {
		return gen.DatabaseReport{}, reply, ErrUnexpected
	}
	if fields["loading"] == "1" {
		reply.Refusal = gen.ReplyRefusalLoading
	}
	report := redisReport(fields)
	report.User = r.user
	return report, reply, nil
}

// AddDetails lists the clients, unless there are so many that the server would be busy with the list.
func (r *redisConn) AddDetails(ctx context.Context, report *gen.DatabaseReport) {
	if report.Connections > limit.RedisClientsListed {
		noteUnseen(report, gen.DatabaseReportUnseenPartClients, gen.GapTooLarge)
		return
	}
	list, err := r.call("CLIENT", "LIST")
	if _, fromServer := errors.AsType[redisError](err); fromServer {
		noteUnseen(report, gen.DatabaseReportUnseenPartClients, gen.GapDenied)
	} else if err != nil {
		noteUnseen(report, gen.DatabaseReportUnseenPartClients, evidence.GapOf(cmp.Or(ctx.Err(), err)))
	} else {
		report.Sessions = redisClients(list)
	}
}

func (r *redisConn) Close() { _ = r.conn.Close() }
