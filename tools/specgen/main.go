// Command specgen turns spec/ into gen/ and docs/reference/.
//
// Package spec loads and checks the YAML, package emit renders it as files in memory, and this command puts them on
// disk. Nothing here imports gen, so it runs when gen/ is empty.
package main

//go:generate go run . ../..

// The page of flags needs Guardian compiled, so it comes second.
//go:generate go run ../site/flags ../../docs/reference/flags.md

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"guardian/tools/specgen/emit"
	"guardian/tools/specgen/spec"
)

// flagsPage is the one page of the reference that another program writes.
const flagsPage = "docs/reference/flags.md"

func main() {
	if len(os.Args) != 2 {
		fmt.Fprintln(os.Stderr, "usage: specgen REPOSITORY")
		os.Exit(2)
	}
	if err := generate(os.Args[1]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func generate(root string) error {
	catalog, err := spec.Load(os.DirFS(root))
	if err != nil {
		return err
	}
	files, err := emit.All(catalog)
	if err != nil {
		return err
	}
	for name, content := range files {
		if err := write(filepath.Join(root, name), content); err != nil {
			return err
		}
	}
	return removeStale(root, files)
}

// write leaves an unchanged file alone, so that editors and make see no change.
func write(path string, content []byte) error {
	if old, err := os.ReadFile(path); err == nil && bytes.Equal(old, content) {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return os.WriteFile(path, content, 0o644)
}

func removeStale(root string, files emit.Files) error {
	for _, dir := range emit.Directories {
		err := fs.WalkDir(os.DirFS(root), dir, func(name string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() || files[name] != nil || name == flagsPage {
				return err
			}
			return os.Remove(filepath.Join(root, name))
		})
		if err != nil {
			return err
		}
	}
	return nil
}
