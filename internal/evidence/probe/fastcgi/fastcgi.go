// Package fastcgi asks whether a FastCGI server such as PHP-FPM has a worker free, without running a script.
package fastcgi

import (
	"context"
	"encoding/binary"
	"io"
	"net"

	"guardian/gen"
	"guardian/internal/evidence/probe"
)

// The protocol's version, and the types of record that are used here.
const (
	version         = 1
	getValues       = 9
	getValuesResult = 10
	unknownType     = 11
)

const headerBytes = 8

// Ask sends FCGI_GET_VALUES. In PHP-FPM it is a worker that answers, so a pool whose workers are all busy is silent.
func Ask(ctx context.Context, dial probe.Dial) gen.Reply {
	return probe.Exchange(ctx, dial, func(conn net.Conn) (gen.Reply, error) {
		if _, err := conn.Write(getValuesRecord()); err != nil {
			return gen.Reply{}, err
		}
		header := make([]byte, headerBytes)
		n, err := io.ReadFull(conn, header)
		if n > 0 && header[0] != version {
			return gen.Reply{Outcome: gen.ReplyOutcomeGarbled}, nil
		}
		if err != nil {
			return gen.Reply{}, err
		}
		if header[1] != getValuesResult && header[1] != unknownType {
			return gen.Reply{Outcome: gen.ReplyOutcomeGarbled}, nil
		}
		// To hang up with bytes unread would reset the connection.
		contentBytes := int64(binary.BigEndian.Uint16(header[4:]))
		paddingBytes := int64(header[6])
		_, _ = io.CopyN(io.Discard, conn, contentBytes+paddingBytes)
		return gen.Reply{Outcome: gen.ReplyOutcomeAnswered}, nil
	})
}

// getValuesRecord returns an FCGI_GET_VALUES record that asks for one variable.
func getValuesRecord() []byte {
	const name = "FCGI_MPXS_CONNS"
	content := append([]byte{byte(len(name)), 0}, name...)
	header := []byte{version, getValues, 0, 0, 0, byte(len(content)), 0, 0}
	return append(header, content...)
}
