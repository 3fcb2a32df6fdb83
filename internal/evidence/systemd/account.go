package systemd

import (
	"context"
	"slices"

	"guardian/gen"
)

// An Account is whom a service runs as, and with what.
type Account struct {
	User, Group string // empty for root, and for the user's own group
	OwnRoot     bool   // it runs in a root directory or an image of its own
	Extras      bool   // it has files, groups or a user that only systemd can give to a process
}

// LaunchAs returns how a service is started, and the account that it runs as.
func (s *Source) LaunchAs(ctx context.Context, name string) (Launch, Account, error) {
	var (
		account         Account
		root, image     string
		dynamic         bool
		groups          []string
		binds, readOnly []struct {
			Source, Destination string
			Optional            bool
			Flags               uint64
		}
		credentials []struct{ Name, Path string }
	)
	launch, err := s.launch(ctx, name,
		property{"Service", "User", &account.User}, property{"Service", "Group", &account.Group},
		property{"Service", "RootDirectory", &root}, property{"Service", "RootImage", &image},
		property{"Service", "DynamicUser", &dynamic}, property{"Service", "SupplementaryGroups", &groups},
		property{"Service", "BindPaths", &binds}, property{"Service", "BindReadOnlyPaths", &readOnly},
		property{"Service", "LoadCredential", &credentials})
	account.OwnRoot = root != "" || image != ""
	account.Extras = dynamic || len(groups)+len(binds)+len(readOnly)+len(credentials) > 0
	return launch, account, err
}

// CanReload tells whether a unit has a way to read its config again without a restart.
func (s *Source) CanReload(ctx context.Context, name string) (can bool, _ error) {
	_, err := s.readLoaded(ctx, name, property{"Unit", "CanReload", &can})
	return can, err
}

// Sandbox reads the settings of a service that hide paths from it or make them read-only.
func (s *Source) Sandbox(ctx context.Context, name string) (box gen.Sandbox, err error) {
	var calls, families struct {
		Allows bool
		Names  []string
	}
	box.Unit, err = s.readLoaded(ctx, name,
		property{"Service", "ProtectSystem", &box.ProtectSystem}, property{"Service", "ProtectHome", &box.ProtectHome},
		property{"Service", "PrivateTmp", &box.PrivateTmp}, property{"Service", "ReadWritePaths", &box.Writable},
		property{"Service", "ReadOnlyPaths", &box.ReadOnly}, property{"Service", "InaccessiblePaths", &box.Inaccessible},
		property{"Service", "PrivateNetwork", &box.PrivateNetwork}, property{"Service", "MemoryDenyWriteExecute", &box.NoWritableCode},
		property{"Service", "SystemCallFilter", &calls}, property{"Service", "RestrictAddressFamilies", &families})
	box.FiltersCalls = len(calls.Names) > 0
	box.LimitsFamilies = len(families.Names) > 0
	box.ForbidsInet = box.LimitsFamilies && families.Allows != slices.Contains(families.Names, "AF_INET")
	return box, err
}
