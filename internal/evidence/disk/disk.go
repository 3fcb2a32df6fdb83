// Package disk reads the mounted file systems, and what takes their space.
package disk

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"

	"github.com/prometheus/procfs"

	"guardian/gen"
	"guardian/internal/evidence"
	"guardian/internal/lazy"
	"guardian/internal/redact"
	"guardian/internal/stamp"
	"guardian/internal/target"
)

// A Source is one machine's file systems.
type Source struct {
	files    *evidence.Files
	searches target.Lanes
}

// NewSource returns a Source that reads through files. It opens nothing yet.
func NewSource(files *evidence.Files) *Source { return &Source{files: files} }

// skippedTypes are the file systems that hold no one's files, or are images that are full by their nature.
var skippedTypes = strings.Fields(`autofs binfmt_misc bpf cgroup cgroup2 configfs debugfs devpts devtmpfs efivarfs fusectl hugetlbfs
	mqueue nfsd nsfs proc pstore ramfs rpc_pipefs securityfs selinuxfs sysfs tracefs fuse.lxcfs fuse.portal fuse.gvfsd-fuse
	squashfs iso9660 udf erofs cramfs fuse.squashfuse fuse.squashfuse_ll fuse.snapfuse`)

// skippedDirs are the directories whose mounts belong to the kernel or to one container.
var skippedDirs = []string{
	"/proc/", "/sys/", "/run/host/", "/run/credentials/", "/run/systemd/", "/run/docker/", "/run/containerd/",
	"/var/lib/containers/storage/", "/var/lib/kubelet/pods/",
}

// ofContainer finds a mount in a container's own directory, wherever its runtime keeps that.
var ofContainer = lazy.Regexp(`containers/[0-9a-f]{64}/`)

// HoldsFiles tells whether a mount is one that triage judges.
func HoldsFiles(path, fsType string) bool {
	return !slices.Contains(skippedTypes, fsType) && (fsType != "overlay" || path == "/") &&
		(!strings.Contains(path, "containers/") || !ofContainer().MatchString(path)) &&
		!slices.ContainsFunc(skippedDirs, func(dir string) bool { return strings.HasPrefix(path, dir) })
}

// Unescape undoes how mountinfo and fstab write the characters that would end a field.
var Unescape = strings.NewReplacer(`\040`, " ", `\011`, "\t", `\012`, "\n", `\134`, `\`).Replace

// Read returns the mounts with their use. It measures all at once, so that one that hangs costs one timeout and only its own
// figures.
func (s *Source) Read(ctx context.Context) (disks gen.Disks) {
	devices := evidence.Start(ctx, s.readDevices)
	table, err := s.table(ctx)
	disks.Gap = evidence.GapIf(err)
	if err != nil {
		return disks
	}
	fstab, _ := s.files.Text(ctx, "/etc/fstab") // a container has none
	writable := writableIn(fstab)
	first := map[string]string{} // the first mount of each device
	for i, m := range table {
		hidden := slices.ContainsFunc(table[i+1:], func(later *procfs.MountInfo) bool { return later.MountPoint == m.MountPoint })
		if !HoldsFiles(m.MountPoint, m.FSType) || hidden {
			continue
		}
		_, here := m.Options["ro"]
		_, everywhere := m.SuperOptions["ro"]
		device := devices()[m.MajorMinorVer]
		everywhere = everywhere || device.stopsWrites(m)
		mount := gen.Mount{Path: Unescape(m.MountPoint), Type: m.FSType, ReadOnly: here || everywhere}
		mount.Device = device.name
		mount.Errors = device.errors
		mount.LastErrorAt = stamp.IfSet(device.lastError)
		mount.TurnedReadOnly = everywhere && (!here || slices.Contains(writable, mount.Path))
		if path, repeated := first[m.MajorMinorVer]; repeated {
			mount.SameAs = &path
		} else if !here || everywhere { // a read-only view must not stand for a disk that is written elsewhere
			first[m.MajorMinorVer] = mount.Path
		}
		disks.Mounts = append(disks.Mounts, mount)
	}
	disks.Unmounted = slices.DeleteFunc(mountedAtBoot(fstab), func(path string) bool { return s.isMounted(ctx, table, path) })
	disks.Mounts, err = evidence.Each(ctx, disks.Mounts, max(1, len(disks.Mounts)), s.measure)
	disks.Gap = evidence.GapIf(err)
	return disks
}

func (s *Source) table(ctx context.Context) ([]*procfs.MountInfo, error) {
	return evidence.FromProcfs(ctx, s.files.Target, []string{"self/mountinfo"}, procfs.FS.GetMounts)
}

func (s *Source) measure(ctx context.Context, m gen.Mount) (gen.Mount, error) {
	if m.SameAs == nil {
		space, err := s.files.Space(ctx, m.Path)
		m.Gap = evidence.GapIf(err)
		m.UsedBytes, m.FreeBytes = space.Used, space.Free
		m.Inodes, m.FreeInodes = space.Inodes, space.FreeInodes
	}
	return m, ctx.Err()
}

// writableIn lists the mount points that an fstab does not make read-only.
func writableIn(fstab string) (paths []string) {
	for line := range strings.Lines(fstab) {
		fields := append(strings.Fields(line), "defaults")
		if len(fields) >= 4 && !strings.HasPrefix(fields[0], "#") && !slices.Contains(strings.Split(fields[3], ","), "ro") {
			paths = append(paths, "/"+strings.Trim(Unescape(fields[1]), "/"))
		}
	}
	return paths
}

// mountedAtBoot lists the mount points of an fstab that hold files and lack the option noauto.
func mountedAtBoot(fstab string) (paths []string) {
	for line := range strings.Lines(fstab) {
		fields := append(strings.Fields(line), "defaults")
		if len(fields) < 4 || strings.HasPrefix(fields[0], "#") || !strings.HasPrefix(fields[1], "/") || fields[2] == "swap" {
			continue
		}
		options := strings.Split(fields[3], ",")
		if path := "/" + strings.Trim(Unescape(fields[1]), "/"); HoldsFiles(path, fields[2]) && !slices.Contains(options, "noauto") {
			paths = append(paths, path)
		}
	}
	return paths
}

// isMounted reports whether a path is a mount point. It also follows links, since fstab may name a mount point by one.
func (s *Source) isMounted(ctx context.Context, table []*procfs.MountInfo, path string) bool {
	isAt := func(m *procfs.MountInfo) bool { return Unescape(m.MountPoint) == path }
	if slices.ContainsFunc(table, isAt) {
		return true
	}
	path, err := evidence.View{Files: s.files}.Resolve(ctx, path)
	return err != nil || slices.ContainsFunc(table, isAt)
}

// An Open is a deleted file that a process holds. Link leads to it.
type Open struct {
	Path, Link string
	Owner      gen.Owner
}

// Deleted measures deleted files, each once. It touches none on a mount that did not answer.
func (s *Source) Deleted(ctx context.Context, mounts []gen.Mount, open []Open) (deleted []gen.DeletedFile) {
	byDevice := map[uint64]string{}
	seen := map[[2]uint64]bool{}
	for _, m := range mounts {
		if m.Gap != nil {
			open = slices.DeleteFunc(slices.Clone(open), func(o Open) bool { return strings.HasPrefix(o.Path, m.Path+"/") })
		} else if m.SameAs == nil && !m.ReadOnly && len(open) > 0 {
			if root, err := s.files.Stat(ctx, m.Path); err == nil {
				byDevice[root.Device] = m.Path
			}
		}
	}
	var links []string
	for _, o := range open {
		links = append(links, o.Link)
	}
	for i, found := range s.files.StatEach(ctx, links) {
		o := open[i]
		file, err := found.File, found.Err
		if errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission) {
			continue
		} else if err != nil {
			break
		}
		// By device and not by path, since a container's paths are its own.
		id := [2]uint64{file.Device, file.Inode}
		if byDevice[file.Device] != "" && file.OnDisk > 0 && !seen[id] {
			seen[id] = true
			deleted = append(deleted, gen.DeletedFile{Path: redact.Line(o.Path), Mount: byDevice[file.Device], Bytes: file.OnDisk, Owner: o.Owner})
		}
	}
	slices.SortStableFunc(deleted, func(a, b gen.DeletedFile) int { return largerFirst(a.Bytes, b.Bytes) })
	return deleted
}
