package main

import (
	"os"
	"os/exec"
	"regexp"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "guardian/internal/testkit"
	"guardian/tools/specgen/emit"
)

// quickBuild leaves out optimising, debug information and vet. Libraries keep the Makefile's flags, so they come from the
// cache that its other targets fill.
const quickBuild = "GOFLAGS=-buildvcs=false -trimpath '-gcflags=guardian/...=-N -l -dwarf=false' '-ldflags=-s -w' -vet=off"

// copyRepository returns the directory of a fresh copy of the source.
func copyRepository() string {
	root := Tree(nil)
	Write(root, readTree(InRepository(""), "go.mod", "go.sum", "Makefile", "cmd", "docs", "gen", "internal", "spec", "testdata", "tools"))
	return root
}

// The sections of docs/contributing.md that add something, and the words that start their steps.
const (
	toolSection    = "Add a tool"
	findingSection = "Add a finding"
	actionSection  = "Add an action"

	create   = "Create"
	appendTo = "Append to"
	addRule  = "Add"
	tryIt    = "Try it"
)

// A guideStep is one instruction of the contributing guide: a change to a file, or commands to run.
type guideStep struct{ section, verb, path, text string }

func (s guideStep) isSpec() bool { return strings.HasSuffix(s.path, ".yaml") }
func (s guideStep) isCode() bool { return strings.HasSuffix(s.path, ".go") }

// apply makes the step's change to its file.
func (s guideStep) apply(root string) {
	GinkgoHelper()
	const listOfRules = "var All = []Rule{\n"
	text := s.text
	switch s.verb {
	case create:
		Expect(root + "/" + s.path).NotTo(BeAnExistingFile())
	case appendTo:
		text = Read(root+"/"+s.path) + "\n" + s.text
	case addRule:
		old := Read(root + "/" + s.path)
		Expect(old).To(ContainSubstring(listOfRules))
		text = strings.Replace(old, listOfRules, listOfRules+"\t"+s.text+",\n", 1)
	}
	Write(root, Files{s.path: text})
}

var (
	stepWithBlock = regexp.MustCompile("(?ms)^(" + create + "|" + appendTo + "|" + tryIt + ")(?: `([^`]+)`)?:\n\n```\\w+\n(.*?)```")
	stepWithRule  = regexp.MustCompile("(?m)^" + addRule + " `(\\w+)` to the list `All` in\\s\\[`([^`]+)`")
)

// guideSteps returns the steps of the contributing guide, section by section.
func guideSteps(root string) (steps []guideStep) {
	for section := range strings.SplitSeq(Read(root+"/docs/contributing.md"), "\n## ") {
		heading, text, _ := strings.Cut(section, "\n")
		for _, match := range stepWithBlock.FindAllStringSubmatch(text, -1) {
			steps = append(steps, guideStep{section: heading, verb: match[1], path: match[2], text: match[3]})
		}
		for _, match := range stepWithRule.FindAllStringSubmatch(text, -1) {
			steps = append(steps, guideStep{section: heading, verb: addRule, path: match[2], text: match[1]})
		}
	}
	return steps
}

// filesChangedBy returns the files that one section of the guide has its reader write.
func filesChangedBy(root, section string) (paths []string) {
	for _, step := range guideSteps(root) {
		if step.section == section && step.path != "" {
			paths = append(paths, step.path)
		}
	}
	return paths
}

// These do what a maintainer does, with the real go tool. Each change to gen/ compiles all of Guardian again, so they share
// one copy, and the changes to the specs are made together.
var _ = Describe("In a copy of the repository", Ordered, func() {
	var root, scratch string
	BeforeAll(func() {
		root = copyRepository()
		scratch = Tree(nil) // for what the guide's commands make with mktemp
	})
	sh := func(script string) (string, error) {
		command := exec.Command(Program("sh"), "-ec", script)
		command.Dir = root
		command.Env = append(os.Environ(), quickBuild, "CGO_ENABLED=0",
			"GINKGO_NO_COLOR=TRUE", "GUARDIAN_CONFIG="+os.DevNull, "TMPDIR="+scratch)
		output, err := command.CombinedOutput()
		return string(output), err
	}
	succeed := func(script string) string {
		GinkgoHelper()
		output, err := sh(script)
		Expect(err).NotTo(HaveOccurred(), output)
		return output
	}
	fail := func(script string) string {
		GinkgoHelper()
		output, err := sh(script)
		Expect(err).To(HaveOccurred(), output)
		return output
	}
	edit := func(name, pattern, replacement string) {
		GinkgoHelper()
		text := Read(root + "/" + name)
		Expect(text).To(MatchRegexp(pattern))
		Write(root, Files{name: regexp.MustCompile(pattern).ReplaceAllString(text, replacement)})
	}
	healthAt87Percent := func() string {
		GinkgoHelper()
		machine := Machine(Files{"proc/meminfo": "MemTotal: 1000 kB\nMemAvailable: 130 kB\n"})
		return succeed("go run ./cmd/guardian call engineering_vps_health --procfs " + machine + "/proc --sysfs " + machine + "/sys")
	}

	It("go generate restores what was deleted byte for byte, and deletes what no spec produces", func() {
		before := readTree(root, emit.Directories...)
		succeed("rm -rf gen; touch docs/reference/tools/stale.md; go generate ./...")
		after := readTree(root, emit.Directories...)
		Expect(after).To(HaveLen(len(before)))
		for name, text := range before {
			Expect(after[name]).To(Equal(text), name+" is not what the specs generate; run go generate ./...")
		}
	})

	When("a threshold is changed in one YAML file, and the contributing guide is followed", func() {
		var healthBefore string
		printed := map[string]string{} // by the heading of the guide's section
		BeforeAll(func() {
			Program("make")
			healthBefore = healthAt87Percent()
			edit("spec/vps/health.yaml", `(percent of the total.\n +above:) \S+`, "$1 85")
			// A changed default breaks the public surface. The guide says to accept that by deleting its line.
			edit("testdata/surface/file.txt", `(?m)^config\.thresholds\.memoryUsedPercent\b.*\n`, "")

			// The three examples are added together, so that Guardian is compiled once for all of them.
			steps := guideSteps(root)
			follow := func(wanted func(guideStep) bool) {
				for _, step := range steps {
					if wanted(step) {
						step.apply(root)
					}
				}
			}
			follow(guideStep.isSpec)
			Expect(fail("go generate ./...")).To(ContainSubstring("missing method FileTouch"))
			follow(func(s guideStep) bool { return s.isCode() && s.section == actionSection })
			Expect(fail("go build ./internal/toolset")).To(ContainSubstring("missing method VPSFits"))
			follow(func(s guideStep) bool { return s.isCode() && s.section != actionSection })
			for _, step := range steps {
				if step.verb == tryIt {
					printed[step.section] = succeed(step.text)
				}
			}
		})

		It("the threshold changes the verdict, the docs and the boundary specs, which pass", func() {
			Expect(healthBefore).To(ContainSubstring(`"status": "HEALTHY`))
			Expect(healthAt87Percent()).To(ContainSubstring(`"status": "DEGRADED`))
			Expect(Read(root + "/docs/reference/tools/engineering_vps_health.md")).To(ContainSubstring("above 85 "))
			Expect(Read(root + "/gen/engineering_vps_health_test.go")).To(ContainSubstring("is DEGRADED just over 85"))
			Expect(printed[toolSection]).To(MatchRegexp(`ok\s+guardian/gen\s`))
		})

		It("the new tool works", func() {
			Expect(printed[toolSection]).To(ContainSubstring(`"spareMebibytes": 64`))
			Expect(Read(root + "/testdata/tools-list.json")).To(ContainSubstring("engineering_vps_fits"))
			Expect(Read(root + "/docs/reference/files/config.md")).To(ContainSubstring("thresholds.spareMebibytes"))
		})

		It("the new finding takes one spec and one rule, and triage reports it", func() {
			Expect(filesChangedBy(root, findingSection)).To(HaveExactElements(
				HavePrefix("spec/findings/"), HavePrefix("internal/triage/rules/"), HavePrefix("internal/triage/rules/")))
			Expect(printed[findingSection]).To(And(ContainSubstring("names the primary"), MatchRegexp(`SUCCESS! -- [1-9]\d* Passed`)))
			Expect(Read(root + "/docs/reference/findings/REPLICA_WRITABLE.md")).To(ContainSubstring("accepts writes"))
		})

		It("the new action takes one spec and one file, and passes the gate", func() {
			Expect(filesChangedBy(root, actionSection)).To(HaveExactElements(HavePrefix("spec/"), HavePrefix("internal/action/")))
			Expect(printed[actionSection]).To(And(ContainSubstring(`"status": "DONE"`), ContainSubstring("last written at")))
			Expect(printed[actionSection]).NotTo(ContainSubstring("last written at 2020-"))
			Expect(Read(root + "/docs/reference/files/config.md")).To(ContainSubstring("permissions.touch"))
		})
	})

	It("a comparison changed from > to >= fails a generated spec", func() {
		edit("internal/classify/resources.go", ` > threshold`, " >= threshold")
		edit("internal/classify/vps_what_changed.go", ` > t\.`, " >= t.")
		output := fail("go test ./gen -ginkgo.focus='is near its threshold'")
		for _, threshold := range []string{"memoryUsedPercent", "loadPerCpu", "memoryChangePercent", "loadPerCpuChange"} {
			Expect(output).To(MatchRegexp(`\[FAIL\] \S+ when ` + threshold + ` is near its threshold \[It\] is \w+ at `))
		}
	})
})
