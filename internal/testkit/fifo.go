package testkit

import (
	"os/exec"

	"github.com/onsi/ginkgo/v2"
	"github.com/onsi/gomega"
)

// FIFO makes a named pipe that nothing writes to. A plain read of it blocks, as one on a dead mount does.
func FIFO(path string) {
	ginkgo.GinkgoHelper()
	gomega.Expect(exec.Command(Program("mkfifo"), path).Run()).To(gomega.Succeed())
}
