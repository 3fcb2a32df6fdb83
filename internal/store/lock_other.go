//go:build !unix

package store

import "os"

func held(*os.File) bool { return false }
