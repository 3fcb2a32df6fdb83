package gate

import (
	"strings"

	"guardian/gen"
	"guardian/internal/unitname"
)

// hazards are the units that are protected whatever the lists say, because the operator's own deny list replaces the default one.
var hazards = []struct{ what, patterns string }{
	{"powers off, reboots or isolates the host", `poweroff.target reboot.target halt.target kexec.target soft-reboot.target shutdown.target
		final.target exit.target umount.target ctrl-alt-del.target factory-reset*.target sleep.target suspend*.target hibernate.target
		hybrid-sleep.target rescue* emergency* system-update* initrd* storage-target-mode.target systemd-poweroff systemd-reboot systemd-halt
		systemd-kexec systemd-soft-reboot systemd-exit systemd-suspend* systemd-hibernate* systemd-hybrid-sleep`},
	{"opens a root shell", `debug-shell systemd-debug-shell* breakpoint-*`},
	{"is a way in to the host", `ssh sshd ssh.socket sshd.socket sshd-*.socket dropbear dropbear.socket tailscaled wg-quick openvpn* getty
		serial-getty console-getty systemd-logind systemd-user-sessions user user-runtime-dir polkit *.scope *.slice`},
	{"is a part of the network", `networking network NetworkManager systemd-networkd systemd-networkd.socket systemd-resolved ifup dhcpcd
		wicked* ufw firewalld nftables iptables ip6tables netfilter-persistent`},
	{"the whole system rests on", `dbus dbus.socket dbus-broker sysinit.target basic.target local-fs.target -.mount systemd-journald*
		systemd-udevd*`},
	{"is Guardian itself", `guardian guardian.socket guardian-root`},
}

// hazardOf returns why a touch is dangerous, as a clause that follows "which". It is empty for one that is harmless by its name
// and its nature.
func hazardOf(target gen.TargetType, t gen.Touch) string {
	if t.Hazard != nil {
		return *t.Hazard
	}
	// Every instance of a template brings its slice with it.
	if target != gen.TargetTypeUnit || (t.Through != nil && t.Verb == gen.VerbStart && unitname.Type(t.Name) == "slice") {
		return ""
	}
	for _, h := range hazards {
		if unitname.DenyList(strings.Fields(h.patterns)).Covers(nil, append([]string{t.Name}, t.Aliases...)...) {
			return h.what
		}
	}
	return ""
}
