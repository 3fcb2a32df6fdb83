package setup

import (
	"slices"

	"guardian/gen"
)

// A ConfigTest is the command with which a server's program checks its own config.
type ConfigTest struct {
	Program     string // as people call it
	Command     []string
	Environment []string
	Directory   string
}

// ConfigTestOf returns the test for the binary, arguments and variables that a workload is started with. It returns false for a
// program that has no such test.
func ConfigTestOf(l Launch) (ConfigTest, bool) {
	for _, c := range slices.Backward(commandCalls(l)) { // in a script, the server comes last
		if program, command := c.configTest(); command != nil {
			return ConfigTest{Program: program, Command: command, Environment: c.variables.list(), Directory: c.directory}, true
		}
	}
	return ConfigTest{}, false
}

// configTest returns the program's usual name and the command that tests its config. The command is nil if there is none.
func (c call) configTest() (program string, command []string) {
	with := func(flag string) []string { return slices.Concat([]string{c.path, flag}, c.arguments) }
	if c.program == "sshd" && !c.has("-t -T -i") {
		return "sshd", with("-t")
	}
	switch c.engine() {
	case gen.EngineNginx:
		return "nginx", with("-t")
	case gen.EngineHaproxy:
		return "HAProxy", with("-c")
	case gen.EnginePHPFPM:
		return "PHP-FPM", with("-t")
	case gen.EngineApache:
		return "Apache", c.apacheTest()
	case gen.EngineCaddy:
		return "Caddy", c.caddyTest()
	default:
		return "", nil
	}
}

func (c call) apacheTest() []string {
	program := c.path
	switch c.program { // the scripts that start the official images
	case "apache2-foreground":
		program = "apache2ctl"
	case "httpd-foreground":
		program = "httpd"
	}
	isVerb := func(word string) bool { return isOneOf(word, "-k start restart") }
	return append([]string{program, "-t"}, slices.DeleteFunc(slices.Clone(c.arguments), isVerb)...)
}

// caddyTest returns the command that validates Caddy's config. It returns nil for a Caddy that is set up by its flags, or that
// resumes the config which its API was last given.
func (c call) caddyTest() []string {
	if !c.has("run start") || c.has("--resume -r") {
		return nil
	}
	command := []string{c.path, "validate"}
	for _, flag := range []struct{ name, spellings string }{
		{"--config", "--config -config -c"}, {"--adapter", "--adapter -adapter -a"}, {"--envfile", "--envfile -envfile"},
	} {
		for _, given := range c.flags(flag.spellings) {
			command = append(command, flag.name, given.value)
		}
	}
	if !slices.Contains(command, "--config") {
		return nil
	}
	return command
}
