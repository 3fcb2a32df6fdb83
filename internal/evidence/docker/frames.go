package docker

import (
	"encoding/binary"
	"io"
)

// frames is a reader that takes off the 8-byte header before each piece of a log: its stream, three zeros and its length.
type frames struct {
	from io.Reader
	left uint32
}

func (f *frames) Read(p []byte) (int, error) {
	for f.left == 0 {
		var header [8]byte
		if _, err := io.ReadFull(f.from, header[:]); err != nil {
			return 0, err
		}
		f.left = binary.BigEndian.Uint32(header[4:])
	}
	n, err := f.from.Read(p[:min(uint64(len(p)), uint64(f.left))])
	f.left -= uint32(n)
	return n, err
}
