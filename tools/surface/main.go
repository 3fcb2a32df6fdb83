// Command surface adds what is new in Guardian's public surface to the record in testdata/surface/. It keeps the entry
// of anything that was removed or narrowed, and fails.
package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

const recordDir = "testdata/surface"

func main() {
	if len(os.Args) != 2 {
		fmt.Fprintln(os.Stderr, "usage: surface REPOSITORY")
		os.Exit(2)
	}
	now, err := observe(os.Args[1])
	if err == nil {
		err = snapshot(filepath.Join(os.Args[1], recordDir), now)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func snapshot(dir string, now surface) error {
	recorded, err := read(dir)
	if err != nil {
		return err
	}
	c := compare(recorded, now)
	if err := write(dir, c.next); err != nil {
		return err
	}
	if len(c.broken) > 0 {
		return fmt.Errorf("these break what %s promises:\n%s", recordDir, strings.Join(c.broken, "\n"))
	}
	return nil
}
