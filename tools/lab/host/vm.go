package host

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"time"
)

// A VM is a lab with a kernel of its own: Debian 13 under qemu's software emulation, with cgroup v2 and no outside network.
// Its /dev/vdb is a blank disk of 64 MiB. VMs with different names run side by side, and each needs a free core.
type VM struct {
	Name string
}

// A vmImage is a VM that was saved while it ran, so that it resumes in seconds.
type vmImage struct {
	disk  string // has the kernel, the root file system and the key
	saved string // has the changes to both disks, and the memory
}

// buildVM returns the VM's image, and makes those of its parts that are not cached.
func buildVM() (image vmImage, err error) {
	err = withLock("vm-lock", func() error {
		debian, err := cached("vm-debian", vmPackages, installDebian("trixie", vmPackages))
		if err != nil {
			return err
		}
		if image.disk, err = cached("vm-disk", vmPackages+makeVMDisk, script(makeVMDisk, "debian="+debian)); err != nil {
			return err
		}
		image.saved, err = cached("vm-saved", vmPackages+makeVMDisk+prepareVM+machineFlags, image.save)
		return err
	})
	return image, err
}

func (v VM) stateDir() string { return Cache + "/vm-running" + v.Name }

// machineFlags describe the hardware, which must be the same when a saved VM resumes.
const machineFlags = "-accel tcg -cpu max -m 768 -drive file=root.qcow2,if=virtio -drive file=data.qcow2,if=virtio"

// start has qemu run in the background, and returns once sshd answers.
func (v VM) start(image vmImage, moreFlags ...string) error {
	const bootTime = 10 * time.Minute
	port, err := freePort()
	if err != nil {
		return err
	}
	login := fmt.Sprintf("Host vm\nHostName 127.0.0.1\nPort %d\nUser root\nIdentityFile %s/key\nControlPath %s/ssh\n", port, image.disk,
		v.stateDir()) +
		"ControlMaster auto\nControlPersist 1h\nConnectTimeout 30\nBatchMode yes\nLogLevel QUIET\n" +
		"StrictHostKeyChecking no\nUserKnownHostsFile /dev/null\n"
	if err := os.WriteFile(v.stateDir()+"/ssh_config", []byte(login), 0o644); err != nil {
		return err
	}
	qemu := exec.Command("qemu-system-x86_64", strings.Fields(machineFlags)...)
	qemu.Args = append(qemu.Args,
		"-display", "none", "-daemonize", "-pidfile", "pid", "-serial", "file:console", "-monitor", "unix:monitor,server,wait=off",
		"-kernel", image.disk+"/vmlinuz", "-initrd", image.disk+"/initrd.img",
		"-append", "root=/dev/vda rw console=ttyS0 quiet systemd.default_timeout_start_sec=600",
		"-nic", fmt.Sprintf("user,restrict=on,model=virtio,hostfwd=tcp:127.0.0.1:%d-:22", port))
	qemu.Args = append(qemu.Args, moreFlags...)
	qemu.Dir = v.stateDir()
	if err := quietly(qemu); err != nil {
		return err
	}
	for end := time.Now().Add(bootTime); v.Command("true").Run() != nil; time.Sleep(time.Second) {
		if _, runs := v.pid(); !runs || time.Now().After(end) {
			console, _ := os.ReadFile(v.stateDir() + "/console")
			return fmt.Errorf("the VM's sshd did not answer\n%s", console)
		}
	}
	return nil
}

func freePort() (int, error) {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		return 0, err
	}
	defer func() { _ = listener.Close() }()
	return listener.Addr().(*net.TCPAddr).Port, nil
}

// save boots a VM, prepares it, and moves its disks, with its memory in them, to a directory.
func (i vmImage) save(dir string) error {
	v := VM{Name: "-build"}
	const makeDisks = `qemu-img create -q -f qcow2 -F raw -b "$disk/root.img" root.qcow2; qemu-img create -q -f qcow2 data.qcow2 64M`
	steps := []func() error{
		v.Down, // one that an interrupted build left
		func() error { return os.Mkdir(v.stateDir(), 0o755) },
		func() error { return script(makeDisks, "disk="+i.disk)(v.stateDir()) },
		func() error { return v.start(i) },
		func() error { return quietly(v.Command("bash", "-ec", prepareVM)) },
		v.saveAndQuit,
		func() error { return script(`mv ./*.qcow2 "$saved"`, "saved="+dir)(v.stateDir()) },
	}
	for _, step := range steps {
		if err := step(); err != nil {
			return errors.Join(err, v.Down())
		}
	}
	return v.Down()
}

func (v VM) saveAndQuit() error {
	const logoutTime = 5 * time.Second
	if err := quietly(exec.Command("ssh", "-F", v.stateDir()+"/ssh_config", "-O", "exit", "vm")); err != nil {
		return err
	}
	time.Sleep(logoutTime)
	monitor, err := net.Dial("unix", v.stateDir()+"/monitor")
	if err != nil {
		return err
	}
	defer func() { _ = monitor.Close() }()
	if _, err := io.WriteString(monitor, "savevm up\nquit\n"); err != nil {
		return err
	}
	_, _ = io.Copy(io.Discard, monitor) // it ends when qemu does
	return v.awaitEnd()
}

// Build makes the VM's image, unless it is cached.
func (VM) Build() error {
	_, err := buildVM()
	return err
}

// Boot resumes a fresh copy of the saved VM, sets its clock, and copies sharedDir to /opt/guardian.
func (v VM) Boot(sharedDir string) error {
	image, err := buildVM()
	if err != nil {
		return err
	}
	if err := os.Mkdir(v.stateDir(), 0o755); errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("a VM is up, or was not stopped; run: %s", v.CommandLine("down"))
	} else if err != nil {
		return err
	}
	err = script(`cp "$saved"/*.qcow2 .`, "saved="+image.saved)(v.stateDir())
	if err == nil {
		err = v.start(image, "-loadvm", "up")
	}
	if err == nil {
		err = quietly(v.Command("date", "-s", fmt.Sprint("@", time.Now().Unix())))
	}
	if err == nil {
		const copyFiles = `tar -c . | ssh -F "$config" vm tar -C /opt/guardian -mx`
		err = script("set -o pipefail; "+copyFiles, "config="+v.stateDir()+"/ssh_config")(sharedDir)
	}
	if err != nil {
		return errors.Join(err, v.Down())
	}
	return nil
}

// Command returns a command that runs as root in the VM.
func (v VM) Command(args ...string) *exec.Cmd {
	line := "PATH=/opt/guardian:$PATH exec"
	for _, arg := range args {
		line += " '" + strings.ReplaceAll(arg, "'", `'\''`) + "'"
	}
	command := exec.Command("ssh", "-F", v.stateDir()+"/ssh_config", "vm", line)
	if _, runs := v.pid(); !runs {
		command.Err = errors.New("no VM is up")
	}
	return command
}

// CommandLine is what a person types to apply a verb of the lab command, such as enter, to this VM.
func (v VM) CommandLine(verb string) string { return Lab(v).CommandLine("vm " + verb) }

// pid is that of the VM's qemu. A process that took the id after a crash does not have the VM's disk open.
func (v VM) pid() (pid int, runs bool) {
	text, _ := os.ReadFile(v.stateDir() + "/pid")
	pid, _ = strconv.Atoi(strings.TrimSpace(string(text)))
	descriptors := fmt.Sprintf("/proc/%d/fd/", pid)
	open, _ := os.ReadDir(descriptors)
	for _, descriptor := range open {
		if file, _ := os.Readlink(descriptors + descriptor.Name()); file == v.stateDir()+"/root.qcow2" {
			return pid, true
		}
	}
	return pid, false
}

func (v VM) awaitEnd() error {
	return eventually(func() error {
		if pid, runs := v.pid(); runs {
			return fmt.Errorf("qemu still runs, as process %d", pid)
		}
		return nil
	})
}

// Down stops the VM and deletes its changes. Its SSH connection ends with it.
func (v VM) Down() error {
	if pid, runs := v.pid(); runs {
		qemu, _ := os.FindProcess(pid) // it cannot fail on Linux
		if err := errors.Join(qemu.Kill(), v.awaitEnd()); err != nil {
			return err
		}
	}
	return os.RemoveAll(v.stateDir())
}
