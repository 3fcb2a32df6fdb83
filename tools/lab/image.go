//go:build linux

package main

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

const packages = "systemd,systemd-sysv,dbus,dbus-user-session,libpam-systemd,polkitd,openssh-server,openssh-client," +
	"nginx-light,redis-server,docker.io,busybox-static,iproute2,procps,openssl,curl,postgresql,squashfs-tools,squashfuse," +
	"chromium,fonts-inter,fonts-dejavu-core,prometheus,prometheus-node-exporter"

// Docker gets no bridge and the simplest storage, since the lab has no network and already sits on an overlay. The
// journal drops nothing, so that a benchmark can fill it. PostgreSQL and Prometheus run only when a spec starts them.
const customise = `
echo lab > etc/hostname
printf '127.0.0.1 localhost lab\n' > etc/hosts
mkdir -p etc/docker etc/systemd/journald.conf.d
echo '{"iptables":false,"bridge":"none","storage-driver":"vfs"}' > etc/docker/daemon.json
printf '[Journal]\nStorage=persistent\nRateLimitBurst=0\n' > etc/systemd/journald.conf.d/lab.conf
rm etc/systemd/system/multi-user.target.wants/postgresql.service etc/systemd/system/multi-user.target.wants/prometheus*
`

// build returns the root file system, whose name changes with its recipe.
func build() (string, error) {
	root := fmt.Sprintf("%s/root-%.4x", home, sha256.Sum256([]byte(packages+customise)))
	if _, err := os.Stat(root); err == nil {
		return root, nil
	}
	fmt.Fprintln(os.Stderr, "lab: building the root file system")
	partial := root + ".partial"
	if err := errors.Join(os.RemoveAll(partial), os.MkdirAll(home, 0o755)); err != nil {
		return "", err
	}
	// In its own mount namespace, mmdebstrap can leave no mount behind even if it is killed.
	args := []string{"--mount", "mmdebstrap", "--variant=minbase", "--include=" + packages, "bookworm", partial}
	if release, _ := os.ReadFile("/etc/os-release"); strings.Contains(string(release), "bookworm") {
		sources, _ := filepath.Glob("/etc/apt/sources.list.d/debian.sources") // this machine's own mirror
		args = append(args, sources...)
	}
	if err := quietly(exec.Command("unshare", args...)); err != nil {
		return "", err
	}
	script := exec.Command("sh", "-ec", customise)
	script.Dir = partial
	if err := quietly(script); err != nil {
		return "", err
	}
	return root, os.Rename(partial, root)
}

// quietly shows a command's output only if it fails.
func quietly(command *exec.Cmd) error {
	if output, err := command.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", command, err, output)
	}
	return nil
}
