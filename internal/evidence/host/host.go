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

// NewSource returns a Source for a target. It opens nothing until it is read.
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

// addFault notes why a figure stays null.
func (s *sample) addFault(figure string, err error) {
	s.faults = append(s.faults, fmt.Errorf("%s: %w", figure, err))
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
	read.readCPUCount(proc.Procfs)
	read.readLoad(fs)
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
	if err != nil {
		s.addFault("uptime", err)
		return
	}
	first, _, _ := strings.Cut(text, " ")
	seconds, err := strconv.ParseFloat(first, 64)
	if err == nil {
		err = checkPossible(seconds)
	}
	if err != nil {
		s.addFault("uptime", err)
		return
	}
	s.UptimeSeconds = &seconds
}

// readCPUCount counts the cpuN lines of stat, which has one for each online CPU besides its line of totals. procfs would
// also parse a counter for every interrupt, which takes longer than the rest of the sample.
func (s *sample) readCPUCount(root string) {
	stat, err := evidence.KernelText(root, "stat")
	if err != nil {
		s.addFault("CPU count", err)
		return
	}
	cpus := int64(strings.Count("\n"+stat, "\ncpu") - strings.Count("\n"+stat, "\ncpu "))
	if cpus <= 0 {
		s.addFault("CPU count", errors.New("stat lists no CPU"))
		return
	}
	s.CPUCount = &cpus
}

func (s *sample) readLoad(fs procfs.FS) {
	load, err := fs.LoadAvg()
	if err == nil {
		err = checkPossible(load.Load1)
	}
	if err != nil {
		s.addFault("load", err)
		return
	}
	s.LoadAverage1m = &load.Load1
}

// checkPossible returns an error for what ParseFloat accepts and no kernel writes: NaN, infinities and other absurd numbers.
func checkPossible(n float64) error {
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
