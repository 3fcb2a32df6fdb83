package config

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"guardian/internal/target"
)

// LoadRootOwned loads the root helper's settings, which are for this machine and have no store. If the file has a fault, or anyone
// but root could change it, the policy is Broken and says why.
func LoadRootOwned(file string, getenv func(string) string) (Settings, error) {
	var settings Settings
	fault := checkRootOwned(file)
	if fault == nil {
		settings, fault = Load(Flags{Config: file, Host: LocalHost}, getenv)
	}
	if fault != nil {
		var err error
		settings, err = Load(Flags{Config: os.DevNull}, func(string) string { return "" })
		if err != nil {
			return settings, err
		}
		settings.Policy.Broken = fault.Error()
	}
	settings.Store = ""
	return settings, nil
}

// checkRootOwned fails unless only root can write a file and each directory above it, both as it is named and where its links
// lead.
func checkRootOwned(file string) error {
	resolved, err := filepath.EvalSymlinks(file)
	if err != nil {
		return err
	}
	if !filepath.IsAbs(file) {
		return fmt.Errorf("%s is not an absolute path", file)
	}
	const othersWrite = 0o022
	for _, path := range []string{file, resolved} {
		for ; path != filepath.Dir(path); path = filepath.Dir(path) {
			found, err := target.Local{}.Stat(context.Background(), path)
			if err != nil {
				return err
			}
			if found.UID != 0 || found.Permissions&othersWrite != 0 {
				return fmt.Errorf("%s must belong to root, and be writable by root alone", path)
			}
		}
	}
	return nil
}
