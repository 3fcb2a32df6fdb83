package target

import (
	"bytes"
	"errors"
	"sync"

	"guardian/gen/limit"
)

// An inbox is a pipe whose writer never waits, so that one slow reader does not hold up a connection's others.
type inbox struct {
	mu      sync.Mutex
	changed sync.Cond
	data    bytes.Buffer
	err     error
	onEmpty func() // called once, when the reader has read all that there is
}

func newInbox() *inbox {
	in := &inbox{}
	in.changed.L = &in.mu
	return in
}

// update calls do with the lock held, and wakes the reader.
func (in *inbox) update(do func()) {
	in.mu.Lock()
	defer in.mu.Unlock()
	do()
	in.changed.Broadcast()
}

// put adds data for the reader. If too much is unread already, it ends the inbox with an error.
func (in *inbox) put(data []byte) {
	in.update(func() {
		if in.err == nil && in.data.Len() > limit.SSHAnswerBytes {
			in.err = errors.New("the host sends more than was asked for")
		} else if in.err == nil {
			in.data.Write(data)
		}
	})
}

// end gives the reader an error, after what has come so far. The first one counts.
func (in *inbox) end(err error) {
	in.update(func() {
		if in.err == nil {
			in.err = err
		}
	})
}

func (in *inbox) Read(p []byte) (int, error) {
	in.mu.Lock()
	defer in.mu.Unlock()
	for in.data.Len() == 0 {
		if in.err != nil {
			return 0, in.err
		}
		if in.onEmpty != nil {
			in.onEmpty()
			in.onEmpty = nil
		}
		in.changed.Wait()
	}
	return in.data.Read(p)
}
