// Package host reads uptime, load, memory and cgroup limits from procfs and sysfs.
package host

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/prometheus/procfs"

	"guardian/gen"
	"guardian/internal/evidence"
	"guardian/internal/target"
)

// A Source samples one machine.
type Source struct {
	target target.Target
	lane   target.Lane
}

// NewSource opens nothing until it is read.
func NewSource(t target.Target) *Source { return &Source{target: t} }

// Read takes a sample. The sample is usable whatever the error, which tells a person why figures in it are null.
func (s *Source) Read(ctx context.Context) (gen.HostSample, error) {
	read, err := target.Within(ctx, &s.lane, func() (*sample, error) { return s.sample(ctx) })
	if err != nil {
		return gen.HostSample{Gap: new(evidence.GapOf(err))}, err
	}
	return read.HostSample, errors.Join(read.faults...)
}

type sample struct {
	gen.HostSample
	faults []error
}

// ok notes why a figure stays null.
func (s *sample) ok(figure string, err error) bool {
	if err != nil {
		s.faults = append(s.faults, fmt.Errorf("%s: %w", figure, err))
	}
	return err == nil
}

const (
	uptimeFile = "uptime"
	bootIDFile = "sys/kernel/random/boot_id"
)

var procFiles = []string{"stat", "loadavg", "meminfo", uptimeFile, bootIDFile, arcFile, membershipFile}

func (s *Source) sample(ctx context.Context) (*sample, error) {
	proc, err := s.target.Snapshot(ctx, target.Batch{Proc: procFiles})
	if err != nil {
		return nil, err
	}
	defer proc.Release()
	fs, err := procfs.NewFS(proc.Procfs)
	if err != nil {
		return nil, err
	}
	read := &sample{}
	read.readBoot(proc.Procfs)
	read.readCPU(fs, proc.Procfs)
	read.readMemory(fs, proc.Procfs)

	// Which cgroup files to ask for is known only now.
	groups := readMembership(proc.Procfs)
	sys, err := s.target.Snapshot(ctx, target.Batch{Sys: groups.files()})
	if err != nil {
		return nil, err
	}
	defer sys.Release()
	read.readCgroupMemory(groups.memory, sys.Sysfs)
	read.readCPUQuota(groups.cpu, sys.Sysfs)
	return read, nil
}

func (s *sample) readBoot(root string) {
	if id, err := evidence.KernelText(root, bootIDFile); err == nil && id != "" {
		s.BootID = &id
	}
	text, err := evidence.KernelText(root, uptimeFile)
	if !s.ok("uptime", err) {
		return
	}
	first, _, _ := strings.Cut(text, " ")
	if seconds, err := strconv.ParseFloat(first, 64); s.ok("uptime", err) && s.ok("uptime", possible(seconds)) {
		s.UptimeSeconds = &seconds
	}
}

func (s *sample) readCPU(fs procfs.FS, root string) {
	// Besides its line of totals, stat has a cpuN line for each online CPU. fs.Stat would also parse a counter for every
	// interrupt, which takes longer than the rest of the sample.
	if stat, err := evidence.KernelText(root, "stat"); s.ok("CPU count", err) {
		if cpus := int64(strings.Count("\n"+stat, "\ncpu") - strings.Count("\n"+stat, "\ncpu ")); cpus > 0 {
			s.CPUCount = &cpus
		} else {
			s.ok("CPU count", errors.New("stat lists no CPU"))
		}
	}
	if load, err := fs.LoadAvg(); s.ok("load", err) && s.ok("load", possible(load.Load1)) {
		s.LoadAverage1m = &load.Load1
	}
}

// possible keeps out what ParseFloat accepts and no kernel writes: NaN, infinities and other absurd numbers.
func possible(n float64) error {
	if n >= 0 && n < math.MaxInt64 {
		return nil
	}
	return fmt.Errorf("%v is not a possible value", n)
}

// field finds the last number on the line that starts with a name, as in memory.stat and arcstats.
func field(text, name string) (value int64, found bool) {
	for line := range strings.Lines(text) {
		if rest, ok := strings.CutPrefix(line, name+" "); ok {
			rest = strings.TrimSpace(rest)
			value, err := parseAmount(rest[strings.LastIndexByte(rest, ' ')+1:])
			return value, err == nil
		}
	}
	return 0, false
}

// parseAmount reads a kernel's unsigned number. Old kernels write "no limit" as 2^64-1, which becomes the largest int64.
func parseAmount(text string) (int64, error) {
	n, err := strconv.ParseUint(text, 10, 64)
	return int64(min(n, math.MaxInt64)), err
}
