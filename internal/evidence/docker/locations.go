package docker

import (
	"context"
	"path"
	"slices"
	"strconv"
	"strings"

	"guardian/gen/limit"
	"guardian/internal/evidence"
	"guardian/internal/pick"
)

// A location is where one runtime may be: at a socket, behind Podman's command, or both.
type location struct {
	socket string
	podman *podman
	user   string // the id of the user whose runtime it is, if that is not Guardian's
}

func (p location) id() string { return p.socket + " " + strings.Join(pick.OrZero(p.podman).as, " ") }

// command returns what a person types to reach the runtime, as far as its location says.
func (p location) command() string {
	if p.podman != nil || strings.HasSuffix(p.socket, userPodmanSocket) {
		return commandOf("podman", p.user)
	}
	return commandOf("docker", p.user)
}

const (
	systemPodmanSocket = "/run/podman/podman.sock"
	// Podman has a directory here for each container, whatever its storage driver.
	systemPodmanContainers = "/var/lib/containers/storage/*-containers/*/userdata"

	packagedPodman, localPodman = "/usr/bin/podman", "/usr/local/bin/podman"

	userDirs = "/run/user/"
	// These are below a user's runtime directory.
	userDockerSocket    = "docker.sock"
	userPodmanSocket    = "podman/podman.sock"
	userPodmanPauseFile = "libpod/tmp/pause.pid" // a rootless Podman has it once it has run, so asking that one starts nothing
)

// locations lists the known sockets that exist, and then the runtimes that are discovered.
func (s *Source) locations(ctx context.Context) (locations []location) {
	discovered := evidence.Start(ctx, s.discovered)
	existing, _ := evidence.Each(ctx, s.sockets, limit.RuntimeRequestsAtOnce, func(ctx context.Context, socket string) (bool, error) {
		return s.target.Exists(ctx, socket), nil
	})
	for i, exists := range existing {
		if exists {
			locations = append(locations, location{socket: s.sockets[i]})
		}
	}
	for _, found := range discovered() {
		i := slices.IndexFunc(locations, func(p location) bool { return p.socket != "" && p.socket == found.socket })
		if i < 0 {
			locations = append(locations, found)
		} else {
			locations[i].podman = found.podman
		}
	}
	// To connect starts Podman's service, which is not worth it for one that has no container and stands beside another runtime.
	if len(locations) > 1 && s.target.Login(ctx).UID == 0 {
		locations = slices.DeleteFunc(locations, func(p location) bool { return p.socket == systemPodmanSocket && p.podman == nil })
	}
	return locations
}

// discovered finds the system's Podman, and the rootless runtimes. A user other than root sees only its own.
func (s *Source) discovered(ctx context.Context) (locations []location) {
	if !s.discover {
		return nil
	}
	// A directory that may not be read holds nothing that this user could use.
	files, _ := s.target.Glob(ctx, systemPodmanSocket, systemPodmanContainers, packagedPodman, localPodman,
		userDirs+"*/"+userDockerSocket, userDirs+"*/"+userPodmanSocket, userDirs+"*/"+userPodmanPauseFile)
	ifFound := func(file string) string { return pick.First(files, func(found string) bool { return found == file }) }
	self := strconv.Itoa(s.target.Login(ctx).UID)
	installed := slices.Contains(files, packagedPodman) || slices.Contains(files, localPodman) // its storage outlasts its removal
	ids := systemContainersIn(files)
	if self == "0" && ids != nil && installed {
		system := &podman{target: s.target, as: []string{"env", "PATH=" + usualPath}, stored: ids}
		locations = append(locations, location{socket: ifFound(systemPodmanSocket), podman: system})
	}
	for _, user := range usersIn(files) {
		other := user
		if user == self {
			other = ""
		} else if self != "0" {
			continue
		}
		dir := userDirs + user + "/"
		if socket := ifFound(dir + userDockerSocket); socket != "" {
			locations = append(locations, location{socket: socket, user: other})
		}
		p := location{socket: ifFound(dir + userPodmanSocket), user: other}
		if ifFound(dir+userPodmanPauseFile) != "" && installed {
			p.podman = s.rootlessPodman(ctx, user, other)
		}
		if p.socket != "" || p.podman != nil {
			locations = append(locations, p)
		}
	}
	return locations
}

// systemContainersIn returns the ids of the system's Podman's containers. With none, it is not worth running.
func systemContainersIn(files []string) (ids []string) {
	for _, file := range files {
		if matches, _ := path.Match(systemPodmanContainers, file); matches {
			ids = append(ids, path.Base(path.Dir(file)))
		}
	}
	return ids
}

// usersIn returns the ids of the users in whose runtime directories some files are.
func usersIn(files []string) (users []string) {
	for _, file := range files {
		below, isUsers := strings.CutPrefix(file, userDirs)
		user, _, _ := strings.Cut(below, "/")
		if _, err := strconv.ParseUint(user, 10, 32); isUsers && err == nil {
			users = append(users, user)
		}
	}
	return pick.Distinct(users)
}

// rootlessPodman returns a Podman that runs as the containers' user. That user's config chooses what Podman starts, so it gets
// a session of its own, and no way to root's terminal.
func (s *Source) rootlessPodman(ctx context.Context, user, other string) *podman {
	p := &podman{target: s.target, user: other, as: []string{"env", "-C", "/", "XDG_RUNTIME_DIR=" + userDirs + user, "PATH=" + usualPath}}
	if other == "" {
		return p
	}
	dir, err := s.target.Stat(ctx, userDirs+user)
	if err != nil { // the user has just logged out
		return nil
	}
	group := strconv.FormatInt(dir.GID, 10)
	become := []string{"setsid", "--wait", "setpriv", "--reset-env", "--init-groups", "--reuid=" + user, "--regid=" + group}
	p.as = append(become, p.as...)
	return p
}

// usualPath lets Podman find its helpers, since a program that Guardian starts has no environment.
const usualPath = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
