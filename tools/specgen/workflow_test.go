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

// These do what a maintainer does, with the real go tool, in a copy of the repository.
var _ = Describe("In a copy of the repository", func() {
	var root string
	BeforeEach(func() {
		root = Tree(readTree(InRepository(""), "go.mod", "go.sum", "Makefile", "cmd", "docs", "gen", "internal", "spec", "testdata", "tools"))
	})
	sh := func(script string) (string, error) {
		command := exec.Command(Program("sh"), "-ec", script)
		// -trimpath lets every copy share one build cache.
		command.Dir, command.Env = root, append(os.Environ(), "GOFLAGS=-trimpath -buildvcs=false", "GINKGO_NO_COLOR=TRUE", "GUARDIAN_CONFIG="+os.DevNull)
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

	It("go generate restores what was deleted byte for byte, and deletes what no spec produces", func() {
		before := readTree(root, emit.Directories...)
		succeed("rm -rf gen; touch docs/reference/tools/stale.md; go generate ./...")
		after := readTree(root, emit.Directories...)
		Expect(after).To(HaveLen(len(before)))
		for name, text := range before {
			Expect(after[name]).To(Equal(text), name+" is not what the specs generate; run go generate ./...")
		}
	})

	It("a threshold changed in one YAML file changes the verdict, the docs and the boundary specs", func() {
		machine := Machine(Files{"proc/meminfo": "MemTotal: 1000 kB\nMemAvailable: 130 kB\n"})
		for _, c := range []struct{ threshold, status string }{{"88", "HEALTHY"}, {"85", "DEGRADED"}} {
			edit("spec/vps/health.yaml", `(percent of the total.\n +above:) \S+`, "$1 "+c.threshold)
			Expect(succeed("go generate ./...; go run ./cmd/guardian call engineering_vps_health --procfs " + machine + "/proc --sysfs " + machine + "/sys")).
				To(ContainSubstring(`"status": "` + c.status))
		}
		Expect(Read(root + "/docs/reference/tools/engineering_vps_health.md")).To(ContainSubstring("above 85 "))
		Expect(Read(root + "/gen/engineering_vps_health_test.go")).To(ContainSubstring("is DEGRADED just over 85"))
		succeed("go test ./gen")
	})

	It("a comparison changed from > to >= fails a generated spec", func() {
		edit("internal/classify/resources.go", ` > threshold`, " >= threshold")
		edit("internal/classify/vps_what_changed.go", ` > t\.`, " >= t.")
		output := fail("go test ./gen")
		for _, threshold := range []string{"memoryUsedPercent", "loadPerCpu", "memoryChangePercent", "loadPerCpuChange"} {
			Expect(output).To(MatchRegexp(`\[FAIL\] \S+ when ` + threshold + ` is near its threshold \[It\] is \w+ at `))
		}
	})

	It("the walk-through adds a working tool", func() {
		steps := regexp.MustCompile("(?s)(?:(Create|Append to) `([^`]+)`:\n\n)?```\\w+\n(.*?)```").FindAllStringSubmatch(Read(root+"/docs/adding-a-tool.md"), -1)
		Expect(steps).To(HaveLen(4))
		Program("make")
		for _, step := range steps {
			switch verb, name, text := step[1], step[2], step[3]; verb {
			case "Create":
				Write(root, Files{name: text})
				if strings.HasSuffix(name, ".yaml") {
					Expect(fail("go generate ./...; go build ./...")).To(ContainSubstring("missing method VPSFits"))
				}
			case "Append to":
				Write(root, Files{name: Read(root+"/"+name) + "\n" + text})
			default:
				Expect(succeed(text)).To(ContainSubstring(`"spareMebibytes": 64`))
			}
		}
		Expect(Read(root + "/testdata/tools-list.json")).To(ContainSubstring("engineering_vps_fits"))
		Expect(Read(root + "/docs/reference/files/config.md")).To(ContainSubstring("thresholds.spareMebibytes"))
	})
})
