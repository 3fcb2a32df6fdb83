//go:build linux

package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"
)

// GUARDIAN_LAB names a second lab, for another checkout on the same machine.
var (
	labName     = os.Getenv("GUARDIAN_LAB")
	running     = home + "/running" + labName
	cgroupsFile = running + "/cgroups"
	initFile    = running + "/init"
)

// boot runs in a mount namespace of its own, so its mounts end with it. Changes go to an overlay, and nspawn's own
// files to a private /run. Its arguments are the root, the directory of programs, and the cgroups.
const boot = `
root=$1 bin=$2; shift 2
for cgroup; do echo $$ > "$cgroup/cgroup.procs"; done
mkdir upper work root
mount -t tmpfs tmpfs /run
mount -t overlay overlay -o "lowerdir=$root,upperdir=upper,workdir=work" root
exec systemd-nspawn -q -D root -b --register=no --keep-unit --private-network --console=passive --link-journal=no -M lab \
  --capability=CAP_NET_ADMIN --system-call-filter='add_key keyctl bpf' --bind=/dev/fuse --bind-ro="$bin:/opt/guardian"
`

// prepare runs in the booted host. nspawn mounts v1 controllers read-only, and limits and Docker need to write to them.
// There is no image registry, so the one image is made from busybox.
const prepare = `
systemctl is-system-running --wait || true
for controller in cpu cpuacct cpuset memory pids blkio devices freezer; do
  if mountpoint -q /sys/fs/cgroup/$controller; then mount -o remount,bind,rw /sys/fs/cgroup/$controller; fi
done
systemctl daemon-reexec
systemctl reset-failed
systemctl restart docker
mkdir -p /tmp/image/bin
cp /bin/busybox /tmp/image/bin/
chroot /tmp/image /bin/busybox --install -s /bin
tar -C /tmp/image -c . | docker import - busybox
touch /run/guardian-lab
systemctl is-system-running
`

func up() error {
	root, err := build()
	if err != nil {
		return err
	}
	if err := os.Mkdir(running, 0o755); errors.Is(err, fs.ErrExist) {
		return errors.New("a lab is up, or was not stopped; run: go run ./tools/lab down")
	} else if err != nil {
		return err
	}
	if err := start(root); err != nil {
		log, _ := os.ReadFile(running + "/log")
		return errors.Join(fmt.Errorf("%w\n%s", err, log), down())
	}
	return nil
}

func start(root string) error {
	cgroups, err := labCgroups()
	bin, binErr := filepath.Abs("bin")
	log, logErr := os.Create(running + "/log")
	err = errors.Join(err, binErr, logErr, os.MkdirAll(bin, 0o755), os.WriteFile(cgroupsFile, []byte(strings.Join(cgroups, "\n")), 0o644))
	for _, dir := range cgroups {
		err = errors.Join(err, makeCgroup(dir))
	}
	if err != nil {
		return err
	}
	nspawn := exec.Command("unshare", append([]string{"--mount", "sh", "-ec", boot, "boot", root, bin}, cgroups...)...)
	nspawn.Dir, nspawn.Stdout, nspawn.Stderr, nspawn.SysProcAttr = running, log, log, &syscall.SysProcAttr{Setsid: true}
	if err := nspawn.Start(); err != nil {
		return err
	}
	go func() { _ = nspawn.Wait() }()

	if err := eventually(func() error {
		children, _ := os.ReadFile(fmt.Sprintf("/proc/%d/task/%[1]d/children", nspawn.Process.Pid))
		for child := range strings.FieldsSeq(string(children)) {
			if _, err := os.Stat("/proc/" + child + "/root/run/systemd/private"); err == nil && inLab(child) {
				return os.WriteFile(initFile, []byte(child), 0o644)
			}
		}
		return errors.New("systemd did not start")
	}); err != nil {
		return err
	}
	command, err := inside("timeout", "120", "sh", "-ec", prepare)
	if err != nil {
		return err
	}
	return quietly(command)
}

// inLab tells the lab's init from nspawn's helpers, and from whatever took its process id after a crash.
func inLab(pid string) bool {
	cgroups, _ := os.ReadFile("/proc/" + pid + "/cgroup")
	name, _ := os.ReadFile("/proc/" + pid + "/comm")
	return strings.Contains(string(cgroups), "/guardian-lab") && string(name) == "systemd\n"
}

func inside(args ...string) (*exec.Cmd, error) {
	pid, err := os.ReadFile(initFile)
	if err != nil || !inLab(string(pid)) {
		return nil, errors.New("no lab is up")
	}
	command := exec.Command("nsenter", append([]string{"--target", string(pid), "--all", "--"}, args...)...)
	command.Env = []string{"PATH=/opt/guardian:/usr/sbin:/usr/bin:/sbin:/bin", "HOME=/root", "TERM=" + os.Getenv("TERM")}
	return command, nil
}

func enter(args ...string) error {
	if len(args) == 0 {
		args = []string{"bash"}
	}
	command, err := inside(args...)
	if err != nil {
		return err
	}
	command.Stdin, command.Stdout, command.Stderr = os.Stdin, os.Stdout, os.Stderr
	return command.Run()
}

// down succeeds only when the lab's cgroups are gone. The kernel removes none that holds a process, the lab's init takes
// all in its namespace with it, and the mounts go with the last process.
func down() error {
	cgroups, err := os.ReadFile(cgroupsFile)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := eventually(func() (err error) {
		for dir := range strings.Lines(string(cgroups)) {
			err = errors.Join(err, removeCgroup(strings.TrimSpace(dir)))
		}
		return err
	}); err != nil {
		return fmt.Errorf("the lab left something behind: %w", err)
	}
	return os.RemoveAll(running)
}

func eventually(try func() error) (err error) {
	for end := time.Now().Add(30 * time.Second); time.Now().Before(end); time.Sleep(100 * time.Millisecond) {
		if err = try(); err == nil {
			break
		}
	}
	return err
}
