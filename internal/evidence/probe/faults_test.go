package probe_test

import (
	"context"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/evidence/probe/probetest"
)

var _ = Describe("A probe of a server that has stopped", func() {
	for name, ask := range probes {
		It("is refused: "+name, func(ctx context.Context) {
			Expect(ask(ctx, probetest.Stopped()).Outcome).To(Equal(gen.ReplyOutcomeRefused))
		})
	}
})

var _ = DescribeTable("Half an answer is no answer", func(ctx context.Context, name, start string) {
	Expect(probes[name](probetest.Soon(), probetest.Stalling(start)).Outcome).To(Equal(gen.ReplyOutcomeSilent))
	Expect(probes[name](ctx, probetest.Saying(start)).Outcome).To(Equal(gen.ReplyOutcomeClosed))
},
	Entry("in MySQL's header", "mysql", "\x05\x00"),
	Entry("in MySQL's greeting", "mysql", "\x05\x00\x00\x00\x0a8"),
	Entry("in Redis's PONG", "redis", "+PO"),
	Entry("in FastCGI's header", "fastcgi", "\x01\x0a\x00"),
	Entry("in HTTP's version", "web", "HTT"),
	Entry("in HTTP's headers", "web", "HTTP/1.1 200 OK\r\nServer: x\r\n"),
)

var _ = DescribeTable("An answer that only starts like the protocol is garbled", func(ctx context.Context, name, answer string) {
	Expect(probes[name](ctx, probetest.Saying(answer)).Outcome).To(Equal(gen.ReplyOutcomeGarbled))
},
	Entry("PostgreSQL's N with more behind it", "postgres", "NOTICE"),
	Entry("PostgreSQL's E with no end", "postgres", "ERROR\r\n"),
	Entry("a packet of MySQL's that is too short", "mysql", "\x01\x00\x00\x00\x0a"),
	Entry("a packet of MySQL's that is not the first", "mysql", "\x05\x00\x00\x07\x0a8.0\x00"),
	Entry("a packet of MySQL's that is no greeting", "mysql", "\x05\x00\x00\x00\x078.0\x00"),
	Entry("a POP3 server's greeting to Redis's probe", "redis", "+OK ready\r\n"),
	Entry("a word that memcached does not say", "memcached", "STATUS fine\r\n"),
	Entry("a FastCGI record of another type", "fastcgi", "\x01\x06\x00\x00\x00\x00\x00\x00"),
	Entry("a status that is no number", "web", "HTTP/1.1 fine\r\n\r\n"),
)

var _ = DescribeTable("A server that stalls after it has answered", func(name, start string, want gen.Reply) {
	Expect(probes[name](probetest.Soon(), probetest.Stalling(start))).To(Equal(want))
},
	Entry("keeps PostgreSQL's offer of TLS", "postgres", "S", answered),
	Entry("keeps PostgreSQL's error", "postgres", "Ecould not fork\x00", refusing("", "could not fork")),
	Entry("keeps Redis's PONG, and no figure that was cut", "redis", "+PONG\r\n$99\r\nmaxclients:9\r\nconnected_clients:1",
		gen.Reply{Outcome: gen.ReplyOutcomeAnswered, MaxClients: 9}),
	Entry("keeps memcached's first figure", "memcached", "STAT curr_connections 2\r\n",
		gen.Reply{Outcome: gen.ReplyOutcomeAnswered, Clients: 2}),
	Entry("keeps FastCGI's header", "fastcgi", "\x01\x0a\x00\x00\x00\x10\x00\x00", answered),
)

var _ = DescribeTable("A server that never stops talking", func(name, start, repeated string) {
	ctx, cancel := context.WithTimeout(context.Background(), 30*time.Second)
	defer cancel()
	reply := probes[name](ctx, probetest.Flooding(start, repeated))
	Expect(ctx.Err()).NotTo(HaveOccurred(), "the probe stops reading before its deadline")
	Expect(reply.Outcome).To(Equal(gen.ReplyOutcomeAnswered))
	Expect(len(reply.Said)).To(BeNumerically("<=", limit.ProbeQuoteBytes))
},
	Entry("is left by PostgreSQL's probe", "postgres", "E\x00\x00\x10\x00M", "x"),
	Entry("is left by Redis's in an error", "redis", "-ERR ", "x"),
	Entry("is left by Redis's in INFO", "redis", "+PONG\r\n$999999999\r\n", "a:1\r\n"),
	Entry("is left by memcached's", "memcached", "", "STAT a 1\r\n"),
	Entry("is left by the web's", "web", "HTTP/1.1 500 x\r\n\r\n", "oops "),
)

var _ = DescribeTable("A server's error", func(ctx context.Context, name, answer string, want gen.Reply) {
	Expect(probes[name](ctx, probetest.Saying(answer))).To(Equal(want))
},
	Entry("shows a full PgBouncer", "postgres", "E\x00\x00\x00\x2aC08P01\x00Mno more connections allowed\x00\x00",
		refusing(gen.ReplyRefusalFull, "no more connections allowed")),
	Entry("shows a replica without its primary", "redis", "-MASTERDOWN x\r\n", refusing(gen.ReplyRefusalReplica, "MASTERDOWN x")),
	Entry("is an answer if memcached wants a password", "memcached", "CLIENT_ERROR unauthenticated\r\n",
		refusing("", "CLIENT_ERROR unauthenticated")),
	Entry("is an answer if FastCGI does not know the question", "fastcgi", "\x01\x0b\x00\x00\x00\x00\x00\x00", answered),
	Entry("loses its control characters and invalid bytes", "redis", "-ERR a\x1b\x00b\xff\r\n", refusing("", "ERR a b")),
	Entry("is cut short", "redis", "-"+strings.Repeat("x", 300)+"\r\n", refusing("", strings.Repeat("x", 197)+"…")),
)
