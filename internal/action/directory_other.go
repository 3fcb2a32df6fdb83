//go:build !linux

package action

import (
	"context"
	"errors"
	"os"
)

// Only on Linux can Guardian be sure not to cross a mount.

func openDirectory(string) (*os.File, error) { return nil, errors.ErrUnsupported }

func pathsTo(*os.File, string) ([]string, error) { return nil, errors.ErrUnsupported }

func (*sweep) through(context.Context, *os.File, int) error { return errors.ErrUnsupported }
