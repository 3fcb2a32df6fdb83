package action

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = DescribeTable("The verdict of a config test",
	func(output string, code int, verdict TestVerdict, shown string) {
		Expect(judgeTest("nginx", output, code, []string{"hunter2abc"})).To(Equal(ConfigTestResult{verdict, "nginx", shown}))
	},
	Entry("passes in spite of a warning", "nginx: [warn] duplicate MIME type", 0, TestPassed, ""),
	Entry("fails with the error alone, redacted",
		"nginx: [warn] x\nnginx: [emerg] unknown directive \"hunter2abc\"\nnginx: file a test failed\n", 1,
		TestFailed, `nginx: [emerg] unknown directive "[REDACTED]"`),
	Entry("fails without a word", "", 1, TestFailed, "it gave no reason"),
	Entry("is unsure after the time has run out", "", 124, TestUnsure, "the test took more than 20s"),
	Entry("is unsure without the program", "sh: nginx: not found", 127, TestUnsure, "the test could not run: sh: nginx: not found"),
	Entry("is unsure without the directory that systemd makes", "Missing privilege separation directory: /run/sshd", 255,
		TestUnsure, "the test could not run: Missing privilege separation directory: /run/sshd"),
)
