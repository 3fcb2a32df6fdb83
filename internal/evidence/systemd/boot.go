package systemd

import (
	"cmp"
	"context"
	"slices"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/evidence"
	"guardian/internal/guard"
)

// Boot reads the timing of the current boot and, if withUnits, of each unit. progress hears of each unit that is read.
func (s *Source) Boot(ctx context.Context, withUnits bool, progress func(total int)) (gen.Boot, error) {
	return read(ctx, s, guard.Heavy, func(ctx context.Context, b *bus) (boot gen.Boot, err error) {
		var firmware, loader, initrd, userspace, finish, kernelAt uint64
		if err := b.get(ctx, managerPath,
			property{"Manager", "FirmwareTimestampMonotonic", &firmware}, property{"Manager", "LoaderTimestampMonotonic", &loader},
			property{"Manager", "KernelTimestamp", &kernelAt}, property{"Manager", "InitRDTimestampMonotonic", &initrd},
			property{"Manager", "UserspaceTimestampMonotonic", &userspace}, property{"Manager", "FinishTimestampMonotonic", &finish},
		); err != nil {
			return boot, err
		}
		phase := func(name string, from, to uint64) {
			if to > from {
				boot.Phases = append(boot.Phases, gen.BootPhases{Name: name, Took: int64(to - from)})
			}
		}
		// The first two count back from the kernel's start. In a container there is no such start: the clock is the host's.
		phase("firmware", loader, firmware)
		phase("loader", 0, loader)
		if kernelAt > 0 {
			phase("kernel", 0, cmp.Or(initrd, userspace))
			phase("initrd", cmp.Or(initrd, userspace), userspace)
		}
		phase("userspace", userspace, finish)
		if finish > 0 {
			boot.Finished = new(int64(finish - userspace))
		}
		if withUnits {
			err = b.activations(ctx, &boot, userspace, progress)
		}
		return boot, err
	})
}

// activations adds when each unit started and became active, counted from start.
func (b *bus) activations(ctx context.Context, boot *gen.Boot, start uint64, progress func(int)) (err error) {
	boot.Target, _, err = b.getUnit(ctx, "default.target")
	if err != nil {
		return err
	}
	units, err := b.list(ctx, "ListUnits")
	if err != nil {
		return err
	}
	boot.Units, err = evidence.Each(ctx, units, limit.UnitsAtOnce, func(ctx context.Context, u gen.ListedUnit) (a gen.Activation, err error) {
		defer progress(len(units))
		var began, activated, ended uint64
		_, _, err = b.getUnit(ctx, u.Unit, property{"Unit", "InactiveExitTimestampMonotonic", &began},
			property{"Unit", "ActiveEnterTimestampMonotonic", &activated}, property{"Unit", "InactiveEnterTimestampMonotonic", &ended},
			property{"Unit", "After", &a.After})
		if err != nil || began == 0 {
			return gen.Activation{}, err
		}
		a.Unit = u.Unit
		a.Began = int64(began) - int64(start)
		if activated >= began {
			a.Activated = new(int64(activated) - int64(start))
			a.Took = int64(activated - began)
		} else if ended >= began { // a oneshot never becomes active
			a.Took = int64(ended - began)
		}
		return a, nil
	})
	boot.Units = slices.DeleteFunc(boot.Units, func(a gen.Activation) bool { return a.Unit == "" })
	return err
}
