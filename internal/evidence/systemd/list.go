package systemd

import (
	"context"
	"slices"
	"strings"

	"github.com/godbus/dbus/v5"

	"guardian/gen"
	"guardian/internal/guard"
)

// list calls one of the manager's ListUnits methods, and sorts the units by name.
func (b *bus) list(ctx context.Context, method string, arguments ...any) ([]gen.ListedUnit, error) {
	var listed []struct {
		Name, Description, Load, Active, Sub, Following string
		Path                                            dbus.ObjectPath
		JobID                                           uint32
		JobType                                         string
		JobPath                                         dbus.ObjectPath
	}
	err := b.conn.Object(service, managerPath).CallWithContext(ctx, service+".Manager."+method, 0, arguments...).Store(&listed)
	units := make([]gen.ListedUnit, 0, len(listed))
	for _, u := range listed {
		if u.Following == "" { // a device's other names, which systemctl leaves out too
			units = append(units, gen.ListedUnit{Unit: u.Name, Load: u.Load, Active: u.Active, Sub: u.Sub, Description: u.Description})
		}
	}
	slices.SortFunc(units, func(a, b gen.ListedUnit) int { return strings.Compare(a.Unit, b.Unit) })
	return units, err
}

// List gives the units in memory that are in any of the states and match any of the patterns, by name. None of either
// means all. Descriptions are not yet redacted: a caller that shows some of thousands redacts those.
func (s *Source) List(ctx context.Context, states, patterns []string) ([]gen.ListedUnit, error) {
	return read(ctx, s, guard.Query, func(ctx context.Context, b *bus) ([]gen.ListedUnit, error) {
		return b.list(ctx, "ListUnitsByPatterns", states, patterns)
	})
}
