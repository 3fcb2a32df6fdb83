// Command guardian lets an AI assistant look after a Linux server without being handed a shell.
package main

import (
	"context"
	"os"
	"runtime/debug"
	"time"

	"guardian/internal/cli"
)

func main() {
	// Little of the heap is live, so Go's usual floor of 4 MB would be most of it. This halves that, for about a fifth more time in a small call.
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(50)
	}
	os.Exit(cli.Run(context.Background(), os.Args[1:], cli.Process{
		Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr, Getenv: os.Getenv, Now: time.Now,
	}))
}
