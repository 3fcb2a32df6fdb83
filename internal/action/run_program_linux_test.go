package action

import (
	"context"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/internal/evidence"
	"guardian/internal/target"
)

var _ = DescribeTable("A program that is run on the host",
	func(ctx context.Context, program Invocation, wantOutput string, wantCode int) {
		program.Timeout = time.Minute
		output, code, err := Actor{Files: &evidence.Files{Target: target.Local{}}}.runAs(ctx, program)
		Expect(err).NotTo(HaveOccurred())
		Expect(output).To(MatchRegexp(wantOutput))
		Expect(code).To(Equal(wantCode))
	},
	Entry("gets its words as they are", Invocation{Arguments: []string{"printf", "%s|", "it's", "$(id)", "a\nb", "*"}},
		`^it's\|\$\(id\)\|a\nb\|\*\|$`, 0),
	Entry("gets its variables and its directory",
		Invocation{Directory: "/proc", Environment: []string{"A=b c", "no name"}, Arguments: []string{"sh", "-c", "echo $A $PWD >&2; exit 3"}},
		"^b c /proc\n$", 3),
	Entry("may not be there", Invocation{Arguments: []string{"/no/such"}}, "/no/such", exitNotFound),
	Entry("does not run without its directory", Invocation{Directory: "/no/such", Arguments: []string{"true"}}, "/no/such", exitCannotRun),
)
