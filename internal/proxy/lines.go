package proxy

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"sync"

	"guardian/gen/limit"
)

func eachLine(in io.Reader, handle func(line []byte)) error {
	reader := bufio.NewReaderSize(in, 64<<10)
	var line []byte
	for {
		chunk, err := reader.ReadSlice('\n')
		line = append(line, chunk...)
		if len(line) > limit.MCPProxyMessageBytes {
			return fmt.Errorf("a message is longer than the limit of %d bytes", limit.MCPProxyMessageBytes)
		} else if errors.Is(err, bufio.ErrBufferFull) {
			continue
		}
		if len(line) > 0 {
			handle(line)
		}
		line = nil
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
}

type lineWriter struct {
	mu sync.Mutex
	w  io.Writer
}

// write sends one line. It ignores errors: a side that has gone is noticed by its reader.
func (l *lineWriter) write(line []byte) {
	if line[len(line)-1] != '\n' {
		line = append(line, '\n')
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	_, _ = l.w.Write(line)
}
