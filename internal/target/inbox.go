package target

import (
	"bytes"
	"errors"
	"sync"
)

// An inbox is a pipe whose writer never waits, so that one slow reader does not hold up a connection's others.
type inbox struct {
	mu     sync.Mutex
	news   sync.Cond
	data   bytes.Buffer
	err    error
	hunger func() // called once, when the reader has used all up
}

func newInbox() *inbox {
	in := &inbox{}
	in.news.L = &in.mu
	return in
}

func (in *inbox) change(do func()) {
	in.mu.Lock()
	defer in.mu.Unlock()
	do()
	in.news.Broadcast()
}

func (in *inbox) put(data []byte) {
	in.change(func() {
		if in.err == nil && in.data.Len() > mostBytes {
			in.err = errors.New("the host sends more than was asked for")
		} else if in.err == nil {
			in.data.Write(data)
		}
	})
}

// end gives the reader an error, after what has come so far. The first one counts.
func (in *inbox) end(err error) {
	in.change(func() {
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
		if in.hunger != nil {
			in.hunger()
			in.hunger = nil
		}
		in.news.Wait()
	}
	return in.data.Read(p)
}
