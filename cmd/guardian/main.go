// Command guardian lets an AI assistant look after a Linux server without being handed a shell.
package main

import (
	"context"
	"os"
	"time"

	"guardian/internal/cli"
)

func main() {
	os.Exit(cli.Run(context.Background(), os.Args[1:], cli.Process{
		Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr, Getenv: os.Getenv, Now: time.Now,
	}))
}
