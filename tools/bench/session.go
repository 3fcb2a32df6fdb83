package main

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"time"

	"github.com/prometheus/procfs"
)

// A server is an MCP server, and the call that it is measured with.
type server struct {
	name, tool  string
	command     []string
	arguments   string // {} if empty
	want        string // text that every result must hold; if empty, that it has structured content
	keepReplies bool   // those of the warm calls
}

// A session speaks bare JSON-RPC to a server, so that no client library's time is counted.
type session struct {
	in     io.Writer
	out    *bufio.Reader
	lastID int
	reply  []byte // the last one
	err    error
}

// ask sends a request and waits for an answer that contains want. After an error it does nothing.
func (s *session) ask(method, params, want string) {
	if s.err != nil {
		return
	}
	s.lastID++
	_, s.err = fmt.Fprintf(s.in, `{"jsonrpc":"2.0","id":%d,"method":%q,"params":%s}`+"\n", s.lastID, method, params)
	if s.err != nil {
		return
	}
	s.reply, s.err = s.out.ReadBytes('\n')
	if s.err == nil && !bytes.Contains(s.reply, []byte(want)) {
		s.err = fmt.Errorf("%s answered %s", method, s.reply)
	}
}

// callNumber, in a server's arguments, is another number in each call.
const callNumber = "$N"

// A run is the measurements of one process.
type run struct {
	start        time.Duration // from its start to its first result
	first        time.Duration // that call alone
	firstReply   []byte
	calls        []time.Duration // the warm ones
	laterReplies [][]byte        // theirs, if the server's keepReplies is set
	peakBytes    uint64
}

var errNoSuchTool = errors.New("the server has no such tool")

// measure starts a server and does what a client does: initialize, list, call. Then it makes more calls, one at a time.
func measure(srv server, warmCalls int) (r run, err error) {
	command := exec.Command(srv.command[0], srv.command[1:]...)
	command.Stderr = os.Stderr
	in, inErr := command.StdinPipe()
	out, outErr := command.StdoutPipe()
	began := time.Now()
	if err := errors.Join(inErr, outErr, command.Start()); err != nil {
		return r, err
	}
	defer func() { err = errors.Join(err, in.Close(), command.Wait()) }()

	s := &session{in: in, out: bufio.NewReaderSize(out, 1<<20)}
	call := func() {
		arguments := strings.ReplaceAll(cmp.Or(srv.arguments, "{}"), callNumber, strconv.Itoa(s.lastID))
		s.ask("tools/call", `{"name":"`+srv.tool+`","arguments":`+arguments+`}`, cmp.Or(srv.want, `"structuredContent"`))
	}
	s.ask("initialize", `{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"bench","version":"1"}}`, `"serverInfo"`)
	fmt.Fprintln(in, `{"jsonrpc":"2.0","method":"notifications/initialized"}`)
	s.ask("tools/list", `{}`, `"tools"`)
	if s.err == nil && !bytes.Contains(s.reply, []byte(srv.tool)) {
		return r, fmt.Errorf("%s: %w", srv.tool, errNoSuchTool)
	}
	called := time.Now()
	call()
	r.start = time.Since(began)
	r.first = time.Since(called)
	r.firstReply = s.reply

	for range warmCalls {
		began = time.Now()
		call()
		r.calls = append(r.calls, time.Since(began))
		if srv.keepReplies {
			r.laterReplies = append(r.laterReplies, s.reply)
		}
	}
	if s.err != nil {
		return r, s.err
	}
	process, err := procfs.NewProc(command.Process.Pid)
	if err != nil {
		return r, err
	}
	status, err := process.NewStatus()
	r.peakBytes = status.VmHWM
	return r, err
}
