//go:build !linux

package target

import (
	"context"
	"errors"
)

// ReadExact returns errors.ErrUnsupported: it works only on Linux.
func (Local) ReadExact(context.Context, string, string, Window) (Part, error) {
	return Part{}, errors.ErrUnsupported
}
