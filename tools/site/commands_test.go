package site_test

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/google/shlex"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/spf13/cobra"

	"guardian/gen"
	"guardian/internal/cli"
	"guardian/internal/document"
	. "guardian/internal/testkit"
)

// shellWord matches one word of a shell command, which may have quoted parts and command substitutions.
const shellWord = `(?:'[^']*'|"(?:\\.|[^"\\])*"|\$\([^)]*\)|[^\s'"|&;<>()#])+`

var (
	// guardianCommand matches Guardian where a shell would run it, and captures its arguments.
	guardianCommand = regexp.MustCompile(`(?m)(?:^|^\$ |\$\(|[;&|] |sudo |ssh \w+ )(?:bin/|\./|go run \./cmd/)?guardian(?:ctl)?` +
		`((?: +` + shellWord + `)+)`)
	oneShellWord = regexp.MustCompile(shellWord)
	// clientArguments matches the arguments in an MCP client's settings.
	clientArguments = regexp.MustCompile(`"command": "[^"]*guardian", "args": (\[.*?\])`)
)

// commandsIn returns the arguments of each Guardian command in a shell script.
func commandsIn(script string) (commands [][]string) {
	for _, match := range guardianCommand.FindAllStringSubmatch(script, -1) {
		var arguments []string
		for _, word := range oneShellWord.FindAllString(match[1], -1) {
			unquoted := Must(shlex.Split(word)) // in several parts if it has a command substitution
			arguments = append(arguments, strings.Join(unquoted, " "))
		}
		commands = append(commands, arguments)
	}
	return commands
}

// findCommand returns the command that the arguments name, and the rest of them.
func findCommand(arguments []string) (*cobra.Command, []string, error) {
	command, rest, err := cli.Commands().Find(arguments)
	if err == nil && command.HasParent() && !command.Runnable() {
		err = fmt.Errorf("%s needs one of its subcommands", command.CommandPath())
	}
	return command, rest, err
}

// checkCommand parses a whole command line as Guardian would, without running it.
func checkCommand(arguments []string) error {
	command, rest, err := findCommand(arguments)
	if err != nil {
		return err
	}
	if err := command.ParseFlags(rest); err != nil {
		return err
	}
	positional := command.Flags().Args()
	if err := errors.Join(command.ValidateArgs(positional), command.ValidateFlagGroups()); err != nil {
		return err
	}
	if command.Name() == "call" {
		return checkCall(positional)
	}
	return nil
}

// checkMention checks the names in a command that a sentence mentions, where arguments and values may be left out.
func checkMention(arguments []string) error {
	command, rest, err := findCommand(arguments)
	if err != nil {
		return err
	}
	for _, word := range rest {
		if word == "--" {
			break
		}
		flag, isFlag := strings.CutPrefix(word, "--")
		name, _, _ := strings.Cut(flag, "=")
		if isFlag && command.Flag(name) == nil {
			return fmt.Errorf("unknown flag: --%s", name)
		}
	}
	return nil
}

// checkCall checks the tool's name and the optional JSON that follow guardian call.
func checkCall(positional []string) error {
	name, input := positional[0], "{}"
	if len(positional) > 1 {
		input = positional[1]
	}
	i := slices.IndexFunc(gen.Tools, func(t gen.Tool) bool { return name == t.Name || name == strings.ReplaceAll(t.Name, ".", "_") })
	if i < 0 {
		return fmt.Errorf("unknown tool %q", name)
	}
	parsed, err := document.ParseJSON([]byte(input))
	if err != nil {
		return err
	}
	schema := document.LazySchema(gen.Schemas, gen.Tools[i].AcceptedSchema)
	return parsed.Decode(schema(), new(any))
}

// exampleTools are those that the contributing guide adds. The generator's workflow test runs their calls.
var exampleTools = []string{"engineering_vps_fits", "file_touch"}

// checkCommands checks every Guardian command on a page of Markdown, and returns how many there are.
func checkCommands(text string) (count int, faults error) {
	check := func(checker func([]string) error, commands ...[]string) {
		for _, arguments := range commands {
			if slices.ContainsFunc(arguments, func(word string) bool { return slices.Contains(exampleTools, word) }) {
				continue
			}
			count++
			if err := checker(arguments); err != nil {
				faults = errors.Join(faults, fmt.Errorf("guardian %s: %w", strings.Join(arguments, " "), err))
			}
		}
	}
	for _, block := range fenced.FindAllStringSubmatch(text, -1) {
		if language := block[1]; language == "sh" || language == "console" {
			check(checkCommand, commandsIn(block[2])...)
		}
	}
	for _, settings := range clientArguments.FindAllStringSubmatch(text, -1) {
		var arguments []string
		Expect(json.Unmarshal([]byte(settings[1]), &arguments)).To(Succeed())
		check(checkCommand, arguments)
	}
	for _, code := range inlineCode.FindAllString(fenced.ReplaceAllString(text, ""), -1) {
		check(checkMention, commandsIn(strings.Trim(code, "`"))...)
	}
	return count, faults
}

var _ = Describe("The manual's commands", func() {
	It("have only commands, flags, tools and arguments that Guardian takes", func() {
		total := 0
		for _, path := range markdownPages() {
			count, err := checkCommands(Read(path))
			Expect(err).NotTo(HaveOccurred(), path)
			total += count
		}
		Expect(total).To(BeNumerically(">=", 150))
	})

	DescribeTable("would show a fault", func(text, fault string) {
		_, err := checkCommands(text)
		Expect(err).To(MatchError(ContainSubstring(fault)))
	},
		Entry("an unknown command", "```sh\nsudo guardianctl chek\n```", `unknown command "chek"`),
		Entry("an unknown subcommand", "```sh\necho \"$(guardian token make a)\"\n```", "subcommands"),
		Entry("an unknown flag after another command", "```sh\n./deploy && guardian release --helthy\n```", "--helthy"),
		Entry("a missing argument", "```console\n$ guardian approve # it\n```", "accepts 1 arg"),
		Entry("an unknown tool", "```sh\nbin/guardian call host_port\n```", `unknown tool "host_port"`),
		Entry("an argument that its tool lacks", "```sh\nguardian call host_ports '{\"prot\": 80}' | jq .\n```", "prot"),
		Entry("an unknown flag in a sentence", "Run `guardian doctor --new-stor`.", "--new-stor"),
		Entry("an unknown flag in a client's settings", `{"command": "guardian", "args": ["mcp", "--toolset", "core"]}`, "--toolset"),
	)

	DescribeTable("connect an assistant as the install page does, whose commands run in the lab", func(name string) {
		connecting := regexp.MustCompile(`(?m)^\(umask .*\nguardian setup .*\n`).FindString(Read(InRepository("docs/install.md")))
		Expect(connecting).NotTo(BeEmpty())
		Expect(Read(InRepository(name))).To(ContainSubstring(connecting))
	},
		Entry(nil, "README.md"),
		Entry(nil, "docs/connect.md"),
	)
})
