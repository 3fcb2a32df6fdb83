//go:build !linux

package action

import (
	"errors"
	"net"
)

func peerUID(*net.UnixConn) (int, error) { return -1, errors.ErrUnsupported }
