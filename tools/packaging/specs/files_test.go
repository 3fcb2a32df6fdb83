package specs

import (
	"debug/elf"
	"os/exec"
	"regexp"
	"runtime"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"guardian/internal/cli"
	. "guardian/internal/testkit"
)

var _ = Describe("Outside the checkout", func() {
	var dir string
	BeforeEach(func() {
		dir = GinkgoT().TempDir()
		GinkgoT().Setenv("XDG_STATE_HOME", GinkgoT().TempDir())
		GinkgoT().Setenv("GUARDIAN_CONFIG", "/dev/null")
	})

	// works expects the commands to print a verdict and exit with its code, whichever it is, and the binary to serve MCP.
	works := func(commands, binary string) {
		GinkgoHelper()
		output, code := try(dir, commands)
		Expect(code).To(BeNumerically("<=", 2))
		Expect(output).To(MatchRegexp("(?m)^" + []string{"OK", "WARNING", "CRITICAL"}[code] + ": "))
		server := exec.Command(dir+"/"+binary, "mcp")
		server.Dir = dir
		Expect(callTool(server, "engineering_vps_health")).To(MatchRegexp(`"status":"(HEALTHY|DEGRADED)"`))
	}

	It("the archive's binary is static, knows its version, checks and serves MCP", func() {
		shIn(dir, "cp "+packages(older)+"/*.tar.gz .")
		works(strings.ReplaceAll(manual("From an archive")[0], "amd64", runtime.GOARCH), "guardian")
		Expect(shIn(dir, "./guardian --version")).To(Equal("guardian v" + older))
		binary := Must(elf.Open(dir + "/guardian"))
		DeferCleanup(binary.Close)
		Expect(binary.Progs).NotTo(ContainElement(HaveField("Type", elf.PT_INTERP)))
	})

	It("a binary built from a clone checks and serves MCP", func() {
		shIn(dir, "git clone -q 'file://"+InRepository(".")+"' .")
		works(manual("From source")[0], "bin/guardian")
	})

	It("the entry for the MCP registry has the repository and the version, and a description that is short enough", func() {
		Expect(Read(packages(older) + "/server.json")).To(And(
			ContainSubstring(`"name": "io.github.example/guardian"`), ContainSubstring(`"version": "`+older+`"`),
			MatchRegexp(`"description": "[^"]{1,100}"`), Not(ContainSubstring("@"))))
	})

	It("the man page is valid, and has every command and flag", func() {
		shIn(dir, "tar -xzf "+packages(older)+"/*.tar.gz")
		Expect(shIn(dir, "zcat man/guardian.1.gz | "+Program("groff")+" -man -ww -z 2>&1")).To(BeEmpty())
		page := shIn(dir, "zcat man/guardian.1.gz | groff -man -Tascii -P-cbou")
		var visit func(*cobra.Command)
		visit = func(c *cobra.Command) {
			Expect(page).To(ContainSubstring(c.CommandPath()))
			c.LocalFlags().VisitAll(func(f *pflag.Flag) { Expect(f.Hidden || strings.Contains(page, "--"+f.Name)).To(BeTrue(), f.Name) })
			for _, child := range c.Commands() {
				if !child.Hidden {
					visit(child)
				}
			}
		}
		visit(cli.Commands())
	})

	It("the config's examples are valid", func() {
		config := regexp.MustCompile(`(?m)^#(\w|  \S)`).ReplaceAllString(Read(InRepository("tools/packaging/files/config.yaml")), "$1")
		Write(dir, Files{"config.yaml": config})
		Expect(shIn(dir, "tar -xzf "+packages(older)+"/*.tar.gz; ./guardian --config config.yaml tools")).To(
			ContainSubstring("execute_environment_fix"))
	})

	It("the .rpm has its files, keeps an edited config, and runs the scripts", func() {
		query := Program("rpm") + " --dbpath " + dir + " -qp " + packages(older) + "/*.rpm "
		Expect(sh(query + `--qf '%{NAME} %{VERSION} %{LICENSE}'`)).To(Equal("guardian " + older + " MIT"))
		files := sh(query + `--qf '[%{FILEMODES:perms} %{FILEUSERNAME} %{FILENAMES} (%{FILEFLAGS:fflags})\n]'`)
		Expect(strings.Split(files, "\n")).To(ContainElements(
			"-rwxr-xr-x root /usr/bin/guardian ()",
			"-rwxr-xr-x root /usr/bin/guardianctl ()",
			"-rw-r--r-- root /etc/guardian/config.yaml (cn)",
			"-rw------- root /etc/guardian/environment (cn)",
			"-rw-r--r-- root /usr/lib/systemd/system/guardian.service ()",
			"-rw-r--r-- root /usr/lib/systemd/system/guardian-root@.service ()",
			"-rw-r--r-- root /usr/lib/sysusers.d/guardian.conf ()",
			"-rw-r--r-- root /usr/share/man/man1/guardian.1.gz ()",
			"-rw-r--r-- root /usr/share/bash-completion/completions/guardian ()",
			"-rw-r--r-- root /usr/share/zsh/site-functions/_guardian ()",
			"-rw-r--r-- root /usr/share/fish/vendor_completions.d/guardian.fish ()",
			"-rw-r--r-- root /usr/share/licenses/guardian/LICENSE (l)",
		))
		for tag, script := range map[string]string{"POSTIN": "postinstall", "PREUN": "preremove", "POSTUN": "postremove"} {
			Expect(sh(query + "--qf '%{" + tag + "}'")).To(Equal(strings.TrimSpace(Read(InRepository("tools/packaging/scripts/" + script)))))
		}
	})
})
