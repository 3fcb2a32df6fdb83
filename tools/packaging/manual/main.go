// Command manual writes the man page and the shell completions from Guardian's own commands.
package main

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"os"

	"guardian/internal/cli"
)

func main() {
	if len(os.Args) != 3 {
		fmt.Fprintln(os.Stderr, "usage: manual DIRECTORY VERSION")
		os.Exit(2)
	}
	if err := write(os.Args[1], os.Args[2]); err != nil {
		fmt.Fprintln(os.Stderr, "manual:", err)
		os.Exit(1)
	}
}

// write puts the compressed man page, and a completion script for each shell, into a directory.
func write(dir, version string) error {
	root := cli.Commands()
	var packed bytes.Buffer
	zip := gzip.NewWriter(&packed)
	fmt.Fprint(zip, manPage(root, version))
	return errors.Join(
		zip.Close(),
		os.MkdirAll(dir+"/completions", 0o755),
		os.WriteFile(dir+"/guardian.1.gz", packed.Bytes(), 0o644),
		root.GenBashCompletionFileV2(dir+"/completions/guardian.bash", true),
		root.GenZshCompletionFile(dir+"/completions/guardian.zsh"),
		root.GenFishCompletionFile(dir+"/completions/guardian.fish", true),
		root.GenPowerShellCompletionFileWithDesc(dir+"/completions/guardian.ps1"),
	)
}
