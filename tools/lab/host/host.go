// Package host builds, boots and stops labs. A lab is a throwaway Debian host in a container, with real systemd, Docker, web
// servers and databases, and no outside network. It needs Linux, root, mmdebstrap and systemd-nspawn.
package host

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// Cache is the directory that holds the image, and each running lab's changes and state.
const Cache = "/var/cache/guardian-lab"

// marker is a file that exists only in a lab.
const marker = "/run/guardian-lab"

// Inside reports whether this process runs in a lab.
func Inside() bool {
	_, err := os.Stat(marker)
	return err == nil
}

// A Machine is a Lab or a VM.
type Machine interface {
	// Build makes the image, unless it is cached.
	Build() error
	// Boot builds the image and starts a fresh host from it, with the files of sharedDir in /opt/guardian.
	Boot(sharedDir string) error
	Command(args ...string) *exec.Cmd
	CommandLine(verb string) string
	Down() error
}

// A Lab is one host, which may or may not be up. Labs with different names run side by side.
type Lab struct {
	Name string
}

func (l Lab) stateDir() string    { return Cache + "/running" + l.Name }
func (l Lab) cgroupsFile() string { return l.stateDir() + "/cgroups" }
func (l Lab) initFile() string    { return l.stateDir() + "/init" }
func (l Lab) logFile() string     { return l.stateDir() + "/log" }

// changesDir holds what the lab has written over its image.
func (l Lab) changesDir() string { return l.stateDir() + "/upper" }

// boot runs in a mount namespace of its own, so its mounts end with it. nspawn's own files go to a private /run. Changes go to an
// overlay, which is volatile so that nothing waits for the disk.
const boot = `
layers=$1 seed=$2 shared=$3 init=$4; shift 4
for cgroup; do echo $$ > "$cgroup/cgroup.procs"; done
mkdir upper work root
[ -z "$seed" ] || cp -a "$seed/." upper
mount -t tmpfs tmpfs /run
mount -t overlay overlay -o "lowerdir=$layers,upperdir=upper,workdir=work,volatile" root
exec systemd-nspawn -q -D root --register=no --keep-unit --private-network --console=passive --link-journal=no -M lab \
  --capability=CAP_NET_ADMIN --system-call-filter='add_key keyctl bpf' --bind=/dev/fuse --bind-ro="$shared:/opt/guardian" \
  /bin/sh -ec "$init"
`

// firstProcess becomes the lab's systemd. nspawn mounts v1 controllers read-only, and limits and Docker need to write to them.
const firstProcess = `
for controller in cpu cpuacct cpuset memory pids blkio devices freezer; do
  if mountpoint -q /sys/fs/cgroup/$controller; then mount -o remount,bind,rw /sys/fs/cgroup/$controller; fi
done
touch ` + marker + `
exec /lib/systemd/systemd
`

// awaitBoot runs in the lab, and fails unless every unit has started.
const awaitBoot = `systemctl is-system-running --wait || { systemctl --failed; exit 1; }`

// Build makes the lab's image, unless it is cached.
func (Lab) Build() error {
	_, err := Build()
	return err
}

// Boot is Up, with the cached image.
func (l Lab) Boot(sharedDir string) error {
	image, err := Build()
	if err != nil {
		return err
	}
	return l.Up(image, sharedDir)
}

// Up boots a fresh host from the image, with sharedDir read-only at /opt/guardian. It returns once the host's services run.
func (l Lab) Up(image Image, sharedDir string) error {
	if err := os.Mkdir(l.stateDir(), 0o755); errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("a lab is up, or was not stopped; run: %s", l.CommandLine("down"))
	} else if err != nil {
		return err
	}
	if err := l.start(image, sharedDir); err != nil {
		log, _ := os.ReadFile(l.logFile())
		return errors.Join(fmt.Errorf("%w\n%s", err, log), l.Down())
	}
	return nil
}

// CommandLine is what a person types to apply a verb of the lab command, such as enter, to this lab.
func (l Lab) CommandLine(verb string) string {
	line := "go run ./tools/lab " + verb
	if l.Name == "" {
		return line
	}
	return "GUARDIAN_LAB=" + l.Name + " " + line
}

func (l Lab) start(image Image, sharedDir string) error {
	sharedDir, err := filepath.Abs(sharedDir)
	if err != nil {
		return err
	}
	cgroups, err := l.makeCgroups()
	if err != nil {
		return err
	}
	log, err := os.Create(l.logFile())
	if err != nil {
		return err
	}
	defer log.Close()

	// setsid keeps the lab out of reach of the terminal's signals.
	args := []string{"unshare", "--mount", "sh", "-ec", boot, "boot", strings.Join(image.layers, ":"), image.seed, sharedDir, firstProcess}
	nspawn := exec.Command("setsid", append(args, cgroups...)...)
	nspawn.Dir = l.stateDir()
	nspawn.Stdout, nspawn.Stderr = log, log
	if err := nspawn.Start(); err != nil {
		return err
	}
	go func() { _ = nspawn.Wait() }()

	if err := eventually(func() error { return l.recordInit(nspawn.Process.Pid) }); err != nil {
		return err
	}
	return l.run(awaitBoot)
}

// makeCgroups records the cgroups before it makes them, so that Down finds them whatever fails.
func (l Lab) makeCgroups() ([]string, error) {
	cgroups, err := labCgroups(l.Name)
	if err != nil {
		return nil, err
	}
	err = os.WriteFile(l.cgroupsFile(), []byte(strings.Join(cgroups, "\n")), 0o644)
	for _, dir := range cgroups {
		err = errors.Join(err, makeCgroup(dir))
	}
	return cgroups, err
}

// recordInit saves the process id of the lab's systemd. It fails until that takes commands.
func (l Lab) recordInit(nspawnPID int) error {
	children, _ := os.ReadFile(fmt.Sprintf("/proc/%d/task/%[1]d/children", nspawnPID))
	for child := range strings.FieldsSeq(string(children)) {
		if _, err := os.Stat("/proc/" + child + "/root/run/systemd/private"); err == nil && isLabInit(child) {
			return os.WriteFile(l.initFile(), []byte(child), 0o644)
		}
	}
	return errors.New("systemd did not start")
}

// isLabInit tells a lab's init from nspawn's helpers, and from whatever took its process id after a crash.
func isLabInit(pid string) bool {
	cgroups, _ := os.ReadFile("/proc/" + pid + "/cgroup")
	name, _ := os.ReadFile("/proc/" + pid + "/comm")
	return strings.Contains(string(cgroups), "/"+cgroupPrefix) && string(name) == "systemd\n"
}

// Command returns a command that runs as root in the lab. If the lab is not up, starting the command fails.
func (l Lab) Command(args ...string) *exec.Cmd {
	pid, err := os.ReadFile(l.initFile())
	command := exec.Command("nsenter", append([]string{"--target", string(pid), "--all", "--"}, args...)...)
	command.Env = []string{"PATH=/opt/guardian:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin", "HOME=/root", "TERM=" + os.Getenv("TERM")}
	if err != nil || !isLabInit(string(pid)) {
		command.Err = errors.New("no lab is up")
	}
	return command
}

func (l Lab) run(script string) error {
	return quietly(l.Command("timeout", "180", "bash", "-ec", script))
}

// Down stops the lab and deletes its changes. It succeeds only when the lab's cgroups are gone: the kernel removes none that holds a
// process, the lab's init takes all in its namespace with it, and the mounts go with the last process.
func (l Lab) Down() error {
	cgroups, err := os.ReadFile(l.cgroupsFile())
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
	return os.RemoveAll(l.stateDir())
}

func eventually(try func() error) (err error) {
	for end := time.Now().Add(time.Minute); time.Now().Before(end); time.Sleep(20 * time.Millisecond) {
		if err = try(); err == nil {
			break
		}
	}
	return err
}

// quietly shows a command's output only if it fails.
func quietly(command *exec.Cmd) error {
	if output, err := command.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", command, err, output)
	}
	return nil
}
