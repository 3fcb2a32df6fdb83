// Package testkit holds what the specs of several packages share. It is not linked into Guardian.
package testkit

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/onsi/ginkgo/v2"
	"github.com/onsi/gomega"

	"guardian/internal/stamp"
)

// Run runs a package's specs. Property tests get a fixed seed, unless -rapid.seed gives another.
func Run(t *testing.T, name string) {
	if seed := flag.Lookup("rapid.seed"); seed != nil && seed.Value.String() == "0" {
		_ = seed.Value.Set("1")
	}
	gomega.RegisterFailHandler(ginkgo.Fail)
	ginkgo.RunSpecs(t, name)
}

// Must is the value of a call that has to succeed.
func Must[T any](value T, err error) T {
	ginkgo.GinkgoHelper()
	gomega.Expect(err).NotTo(gomega.HaveOccurred())
	return value
}

// InRepository is the absolute path of a file in the repository.
func InRepository(name string) string {
	dir, _ := os.Getwd()
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			break
		}
	}
	return filepath.Join(dir, name)
}

// Read is the text of a file that has to exist.
func Read(path string) string {
	ginkgo.GinkgoHelper()
	return string(Must(os.ReadFile(path)))
}

// Lacking skips a spec that needs something this machine lacks. In CI, which installs everything, it fails instead.
func Lacking(what string) {
	ginkgo.GinkgoHelper()
	if os.Getenv("GUARDIAN_TEST_NO_SKIP") != "" {
		ginkgo.Fail("this spec needs " + what)
	}
	ginkgo.Skip("this spec needs " + what)
}

// Program finds a program that a spec needs.
func Program(name string) string {
	ginkgo.GinkgoHelper()
	path, err := exec.LookPath(name)
	if err != nil {
		Lacking(name)
	}
	return path
}

// Files maps relative paths to their text. Absent stands for a file that is not there.
type Files map[string]string

// Absent removes a file from a tree.
const Absent = "\x00absent"

// Tree writes files to a directory that lasts for one spec.
func Tree(files Files) string {
	ginkgo.GinkgoHelper()
	root := ginkgo.GinkgoT().TempDir()
	Write(root, files)
	return root
}

// Write adds files to a directory, or changes them.
func Write(root string, files Files) {
	ginkgo.GinkgoHelper()
	for name, text := range files {
		path := filepath.Join(root, name)
		gomega.Expect(os.MkdirAll(filepath.Dir(path), 0o755)).To(gomega.Succeed())
		if text == Absent {
			gomega.Expect(os.RemoveAll(path)).To(gomega.Succeed())
		} else {
			gomega.Expect(os.WriteFile(path, []byte(text), 0o644)).To(gomega.Succeed())
		}
	}
}

// Machine writes proc/ and sys/ of a calm machine with 2 CPUs and 40% of its 1,000,000 KiB in use, and then the changes.
func Machine(changes Files) string {
	ginkgo.GinkgoHelper()
	files := Files{
		"proc/stat":                      "cpu  9 0 9 90 0 0 0 0 0 0\ncpu0 4 0 4 45 0 0 0 0 0 0\ncpu1 5 0 5 45 0 0 0 0 0 0\nintr 7 0 7\n",
		"proc/loadavg":                   "0.50 0.40 0.30 1/120 4242\n",
		"proc/uptime":                    "3600.25 7000.00\n",
		"proc/meminfo":                   "MemTotal: 1000000 kB\nMemFree: 20000 kB\nMemAvailable: 600000 kB\n",
		"proc/sys/kernel/random/boot_id": "first-boot\n",
		"proc/self/cgroup":               "0::/\n",
		"sys/fs/cgroup/cgroup.procs":     "1\n",
	}
	maps.Copy(files, changes)
	return Tree(files)
}

// TimeAt reads a time in RFC 3339, and panics if it is not one.
func TimeAt(text string) stamp.Time {
	at, err := stamp.Parse(text)
	if err != nil {
		panic(fmt.Errorf("%s %w", text, err))
	}
	return at
}
