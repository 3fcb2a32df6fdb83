package config

import (
	"cmp"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"guardian/gen"
)

// Machine is where this user finds things on the host, and the store on this machine. On a remote host, ~ and %t at the
// start of a path stand for the home and the runtime directory there.
type Machine struct {
	SystemBus, UserBus string
	RuntimeDir         string
	UserUnitDir        string
	DockerSockets      []string
	DockerNamed        bool   // by the operator, and not discovered
	DockerSetBy        string // the key or variable that named it
	Store              string // empty without a home
}

func (l *loader) machine(stored gen.Config) Machine {
	m := Machine{}
	// MCP clients pass on little of the environment, so each variable has its usual value to fall back on.
	m.RuntimeDir = cmp.Or(l.getenv("XDG_RUNTIME_DIR"), "/run/user/"+strconv.Itoa(os.Geteuid()))
	m.UserUnitDir = l.baseDir("XDG_CONFIG_HOME", ".config", "systemd/user")
	if l.remote {
		m.RuntimeDir, m.UserUnitDir = "%t", "~/.config/systemd/user"
	}
	m.SystemBus = "/run/dbus/system_bus_socket"
	m.UserBus = m.RuntimeDir + "/bus"
	m.Store = l.baseDir("XDG_STATE_HOME", ".local/state", "guardian/guardian.db")

	// A tcp:// or ssh:// address is another machine's runtime.
	fromEnvironment, isSocket := strings.CutPrefix(l.getenv("DOCKER_HOST"), "unix://")
	if !isSocket || l.remote {
		fromEnvironment = ""
	}
	m.DockerSockets = []string{
		"/var/run/docker.sock", m.RuntimeDir + "/docker.sock", "/run/podman/podman.sock", m.RuntimeDir + "/podman/podman.sock",
	}
	if named := l.path("DOCKER_HOST", fromEnvironment, stored.Docker.Socket); named != "" {
		m.DockerSockets = []string{named}
		m.DockerNamed = true
		m.DockerSetBy = l.setBy("docker.socket", "DOCKER_HOST", fromEnvironment)
	}
	return m
}

// baseDir returns a path under an XDG base directory. It is empty if there is neither that nor a home.
func (l *loader) baseDir(variable, underHome, name string) string {
	if dir := l.getenv(variable); dir != "" {
		return filepath.Join(dir, name)
	}
	if l.home() != "" {
		return filepath.Join(l.home(), underHome, name)
	}
	return ""
}
