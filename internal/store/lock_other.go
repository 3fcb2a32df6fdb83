//go:build !unix

package store

import "os"

func tryLock(*os.File) bool { return true }
