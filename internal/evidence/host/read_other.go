//go:build !linux

package host

import "os"

func readFile(path string) ([]byte, error) { return os.ReadFile(path) }
