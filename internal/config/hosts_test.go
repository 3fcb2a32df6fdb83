package config_test

import (
	"os"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/gen"
	"guardian/internal/config"
	. "guardian/internal/testkit"
)

var _ = Describe("Hosts", func() {
	const fleet = `
permissions: {restart: true}
checks: [{unit: nginx}]
evidence: {releaseState: {file: ~/release.json}, logEvidence: {file: /run/logs.json}}
ssh:
  config: ssh_config
  hosts:
    - {name: web, address: admin@192.0.2.7, groups: [front]}
    - {name: db, permissions: {start_stop: ask}, checks: [], fixes: [{name: tidy, directory: cache}]}
    - {name: local}
`
	var dir string
	BeforeEach(func() { dir = Tree(Files{"c.yaml": fleet}) })
	settings := func(host string, variables env) config.Settings {
		return Must(load(config.Flags{Config: dir + "/c.yaml", Host: host}, variables))
	}

	It("are none by default, which leaves this machine", func() {
		for _, text := range []string{"", "ssh: {enabled: false, host: far}", "ssh: {host: far}", "ssh: {enabled: false, hosts: [{name: far}]}"} {
			s := Must(loadText("c.yaml", text))
			Expect(s.Hosts).To(BeEmpty())
			Expect(Must(s.For("local")).Host.Remote()).To(BeFalse())
			Expect(s.For("far")).Error().To(MatchError(config.ErrNoHost))
		}
	})

	It("are the one that systemd-mcp's config or variable names", func() {
		for _, s := range []config.Settings{
			Must(loadText("c.json", `{"ssh": {"enabled": true, "host": "me@far"}}`)),
			Must(load(config.Flags{Config: os.DevNull}, env{config.HostVariable: "me@far"})),
			settings("", env{config.HostVariable: "me@far"}),
		} {
			Expect(s.Hosts).To(Equal([]config.Host{{Name: "me@far", Address: "me@far"}}))
			Expect(s.Host).To(Equal(s.Hosts[0]))
			Expect(s.Policy.Broken).To(BeEmpty())
		}
		Expect(load(config.Flags{Config: os.DevNull}, env{config.HostVariable: "-oProxyCommand=true"})).Error().
			To(MatchError(ContainSubstring("must be a destination")))
	})

	It("default to the first, and each has its own sections in place of the top-level ones", func() {
		web := settings("", nil)
		Expect(web.Host).To(Equal(config.Host{Name: "web", Address: "admin@192.0.2.7", Groups: []string{"front"}}))
		Expect(web.Policy.Restart).To(Equal(gen.DecisionAllow))
		Expect(web.Checks).To(HaveLen(1))
		for _, db := range []config.Settings{Must(web.For("db")), settings("db", nil), settings("", env{config.HostVariable: "db"})} {
			Expect([]gen.Decision{db.Policy.Restart, db.Policy.StartStop}).To(Equal([]gen.Decision{gen.DecisionDeny, gen.DecisionAsk}))
			Expect(db.Policy.Blacklist).To(ContainElement("sshd.service"))
			Expect(db.Checks).To(BeEmpty())
			Expect(web.PolicyOf(db.Policy.Origin).StartStop).To(Equal(gen.DecisionAsk))
		}
		Expect(web.For("webb")).Error().To(MatchError(ContainSubstring(`"web"`)))
	})

	It("keep their own sections when the variable has their address", func() {
		Expect(settings("", env{config.HostVariable: "admin@192.0.2.7"}).Host.Name).To(Equal("web"))
	})

	It("keep their paths apart from this machine's", func() {
		db := settings("db", env{"HOME": "/home/me", "XDG_RUNTIME_DIR": "/run/user/7", "DOCKER_HOST": "unix:///my.sock"})
		Expect([]string{db.Release.Path, db.Logs.Path, *db.Policy.Fixes[0].Directory, db.UserBus, db.DockerSockets[0], db.SSHConfig,
			db.Store}).To(Equal([]string{
			"~/release.json", "/run/logs.json", "~/cache", "%t/bus", "/var/run/docker.sock", dir + "/ssh_config",
			"/home/me/.local/state/guardian/guardian.db",
		}))
		Expect(Must(db.For("local")).Release.Path).To(Equal("/home/me/release.json"))
	})

	It("allow nothing for a request whose host has moved", func() {
		web := settings("", nil)
		Write(dir, Files{"c.yaml": "ssh: {config: ssh_config, hosts: [{name: web, address: other}]}"})
		Expect(web.PolicyOf(web.Policy.Origin).Broken).To(ContainSubstring("address has changed"))
	})

	DescribeTable("name what cannot be meant",
		func(text, want string) {
			Expect(loadText("c.yaml", "ssh: "+text)).Error().To(MatchError(ContainSubstring(want)))
		},
		Entry(nil, "{enabled: true}", "needs host or hosts"),
		Entry(nil, "{enabled: true, host: -V}", "must be a destination"),
		Entry(nil, "{host: a, hosts: [{name: b}]}", "does not go with hosts"),
		Entry(nil, "{hosts: [{name: a, address: 'a b'}]}", "a destination"),
		Entry(nil, "{hosts: [{name: a}, {name: a}]}", "ssh.hosts[1]: has the name of an earlier host"),
		Entry(nil, "{hosts: [{name: local, address: a}]}", "is this machine"),
		Entry(nil, "{hosts: [{name: a, fixes: [{name: x}]}]}", "ssh.hosts[0].fixes[0]: needs exactly one"),
	)
})
