//go:build !linux

package action

import (
	"context"
	"errors"
	"os"

	"guardian/internal/target"
)

// Only on Linux can Guardian be sure not to cross a mount.

func openDirectory(string) (*os.File, error) { return nil, errors.ErrUnsupported }

func pathsTo(*os.File, string) ([]string, error) { return nil, errors.ErrUnsupported }

func (*sweep) walk(context.Context, *os.File, int) error { return errors.ErrUnsupported }

func deleteLocal(context.Context, []target.File) (cleanResult, error) {
	return cleanResult{}, errors.ErrUnsupported
}

func truncateLocal(target.File) error { return errors.ErrUnsupported }

func relinkLocal(_, _, _, _ string) error { return errors.ErrUnsupported }
