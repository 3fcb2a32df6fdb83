package journal

import (
	"regexp"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/internal/redact"
	. "guardian/internal/testkit"
)

var _ = DescribeTable("A search of the journal gives the same answer whatever a line's secret is",
	func(grep string, found bool) {
		for _, secret := range []string{"apple-pie-42", "quince-jam-42"} {
			raw := "Login failed with password=" + secret + " for shop"
			passesJournalctl := regexp.MustCompile("(?i)" + neededWords(grep)).MatchString(raw)
			Expect(passesJournalctl && Must(newSearch(grep)).finds(redact.Text(raw))).To(Equal(found), secret)
		}
	},
	Entry(nil, `login FAILED.*shop$`, true),
	Entry(nil, `timeout|failed`, true),
	Entry(nil, `\w+=`, true),
	Entry(nil, `password=(a|\[)`, true),
	Entry(nil, `password=a|REDACTED`, false),
	Entry(nil, `apple`, false),
)
