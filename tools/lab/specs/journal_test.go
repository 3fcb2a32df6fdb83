package specs

import (
	"context"
	"encoding/base64"
	"fmt"
	"net"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/gen"
	. "guardian/internal/testkit"
	"guardian/tools/specgen/golden"
)

var _ = Describe("The journal", Label("lab"), Ordered, ContinueOnFailure, func() {
	query := func(g *guardian, arguments string) []string {
		GinkgoHelper()
		return messages(typed[gen.SystemdJournalQueryResult](g.call("systemd_journal_query", arguments)).Lines)
	}
	BeforeAll(func() {
		sh("mkfifo /run/talker")
		service("talker", "ExecStart=/bin/sh -c 'exec cat <>/run/talker'")
		sh(`(seq -f 'line %g' 30; echo '<3>a real error'; echo 'write: no space left on device'; echo "it's \$(quoted); -x") > /run/talker`)
		logged("(quoted)")
	})

	for _, user := range []string{root, member} {
		Context("as "+user, func() {
			var g *guardian
			BeforeEach(func() { g = start(user, "") })

			DescribeTable("gives the lines that journalctl gives",
				func(arguments, flags string) {
					Expect(query(g, arguments)).To(And(Not(BeEmpty()), Equal(lines("journalctl -o cat "+flags))))
				},
				Entry("systemd's own lines about the unit included", `{"unit": "talker"}`, "-u talker"),
				Entry(nil, `{"unit": ["talk*", "redis-server"], "limit": 5}`, "-u 'talk*' -u redis-server -n 5"),
				Entry(nil, `{"unit": "talker", "priority": "err"}`, "-u talker -p err"),
				Entry(nil, `{"unit": "talker", "grep": "LINE 2\\d", "since": "-1h"}`, "-u talker | grep 'line 2[0-9]'"),
				Entry("for a search that holds shell syntax", `{"grep": "'s \\$\\(quoted\\); -x"}`, "-u talker -n1"),
				Entry("for an alias, which journalctl does not know", `{"unit": "redis"}`, "-u redis-server"),
				Entry(nil, `{"unit": "talker", "since": "2020-01-01T00:00:00+02:00", "until": "2999-01-01"}`, "-u talker"),
			)

			It("gives no lines and no error when nothing matches", func() {
				for _, arguments := range []string{`{"grep": "--no-such-line"}`, `{"unit": "absent*"}`, `{"unit": "absent"}`,
					`{"until": "2020-01-01"}`} {
					Expect(query(g, arguments)).To(BeEmpty())
				}
			})

			It("gives the errors of this boot", func() {
				got := messages(typed[gen.SystemdBootLogResult](g.call("systemd_boot_log", `{"limit": 1000}`)).Lines)
				Expect(got).To(And(ContainElement("a real error"), HaveEach(Or(
					BeElementOf(lines("journalctl -b -p err -o cat --all")), ContainSubstring("[REDACTED]")))))
			})

			It("gives a unit's status and tail its last lines", func() {
				want := lines("journalctl -o cat -u talker -n 4")
				Expect(messages(typed[gen.SystemdUnitStatusResult](
					g.call("systemd_unit_status", `{"units": "talker", "logs": 4}`)).Units[0].RecentLogs)).To(Equal(want))
				Expect(messages(typed[gen.SystemdJournalTailResult](g.call("systemd_journal_tail", `{"unit": "talker", "lines": 4}`)).Lines)).
					To(Equal(want))
			})

			It("lets logs.explain find a fault that was logged at priority info", func() {
				Expect(sh("journalctl -p err -u talker")).NotTo(ContainSubstring("no space"))
				Expect(g.call(gen.LogsExplainName, `{}`)).
					To(And(golden.Have(`{"status": "EXPLAINED", "source": "journal"}`), golden.Say("explanations", "DISK_FULL")))
			})
		})
	}

	It("is never taken for empty by a user who may not read it", func() {
		g := start(plain, "")
		for range 3 {
			for _, tool := range []string{"systemd_journal_query", "systemd_journal_tail", "systemd_boot_log"} {
				Expect(g.failure(tool, everyTool("talker")[tool])).
					To(And(HaveField("Category", gen.FailureCategoryAuthFailed), golden.Say("hint", "systemd-journal group")))
			}
		}
		Expect(g.call(gen.LogsExplainName, `{}`)).
			To(And(golden.Have(`{"status": "UNAVAILABLE"}`), golden.Say("summary", "systemd-journal group")))
		Expect(g.text("systemd_unit_status", `{"units": "talker"}`)).
			To(And(ContainSubstring(`"status":"active"`), ContainSubstring("systemd-journal group")))
		doctor, _ := as(plain, "", "doctor").Output()
		Expect(string(doctor)).To(And(ContainSubstring("usermod -aG systemd-journal"), ContainSubstring("usermod -aG docker")))
		Expect(as(member, "", "doctor").Output()).To(MatchRegexp(`ok +journal`))
	})

	It("comes in pages that hold every line once, though many have the same time", func() {
		service("flood", `ExecStart=/bin/sh -c 'seq -f "`+strings.Repeat("word ", 60)+`%%g" 500; exec sleep 600'`)
		logged("word 500")
		g := start(root, "")
		var all []string
		for before := ""; ; {
			arguments := `{"unit": "flood", "since": "-1h", "limit": 1000` + before + `}`
			Expect(len(g.text("systemd_journal_query", arguments))).To(BeNumerically("<", 42_000))
			page := typed[gen.SystemdJournalQueryResult](g.call("systemd_journal_query", arguments))
			all = append(messages(page.Lines), all...)
			if page.Older == nil {
				break
			}
			before = `, "before": "` + *page.Older + `"`
		}
		Expect(len(all)).To(BeNumerically(">", 200))
		Expect(all).To(Equal(lines("journalctl -o cat -u flood")))
	})

	It("explains an argument that it cannot use", func() {
		g := start(root, "")
		for arguments, why := range map[string]string{`{"since": "soonish"}`: "soonish", `{"grep": "("}`: "missing closing )",
			`{"unit": "a b"}`: "cannot be the name"} {
			Expect(g.text("systemd_journal_query", arguments)).To(And(HavePrefix("invalid arguments"), ContainSubstring(why)))
		}
		Expect(g.text("systemd_journal_tail", `{"unit": "talker", "cursor": "x"}`)).To(HavePrefix("invalid arguments"))
	})

	It("is tailed from a cursor with no line lost or repeated, and followed", func(context.Context) {
		g := start(root, "")
		tail := func(more string) gen.SystemdJournalTailResult {
			return typed[gen.SystemdJournalTailResult](g.call("systemd_journal_tail", `{"unit": "talker", "lines": 4`+more+`}`))
		}
		after := func(r gen.SystemdJournalTailResult) string { return fmt.Sprintf(`, "cursor": %q`, *r.Cursor) }
		page := tail("")
		sh("seq -f 'new %g' 10 > /run/talker")
		logged("new 10")
		var got []string
		for range 4 {
			page = tail(after(page))
			got = append(got, messages(page.Lines)...)
		}
		Expect(got).To(Equal(lines("seq -f 'new %g' 10")))

		Expect(tail(after(page) + `, "follow": true, "wait_seconds": 1`)).To(And(HaveField("Lines", BeEmpty()), HaveField("Cursor", page.Cursor)))
		Expect(g.progress).NotTo(BeEmpty())
		time.AfterFunc(700*time.Millisecond, func() { Write("/run", Files{"talker": "at last\n"}) })
		Expect(messages(tail(after(page) + `, "follow": true, "wait_seconds": 50`).Lines)).To(Equal([]string{"at last"}))
	}, SpecTimeout(40*time.Second))

	It("reads stray bytes, colour, long messages and a field that occurs twice", func() {
		sh(`printf 'odd caf\xe9\nodd \033[31mred\033[0m\n' > /run/talker
			printf 'odd long %s\n' "$(printf 'word %.0s' $(seq 2000))" > /run/talker`)
		logged("odd long")
		journald := Must(net.Dial("unixgram", "/run/systemd/journal/socket"))
		Must(journald.Write([]byte("MESSAGE=odd one\nMESSAGE=two\nSYSLOG_IDENTIFIER=twice\n")))
		Expect(journald.Close()).To(Succeed())
		g := start(root, "")
		Eventually(func() []string { return query(g, `{"grep": "^odd"}`) }).Should(HaveExactElements(
			"odd caf\ufffd", "odd red", And(HavePrefix("odd long word word"), HaveSuffix("[cut]")), "odd one\n    two"))
	})
})

var _ = Describe("Secrets", Label("lab"), Ordered, ContinueOnFailure, func() {
	planted := []string{"plainvalue-e1", "hunter-two-e2", "filed-away-e3", "continued-e4", "onthecommand-c1", "inanurl-c2",
		"transient-c3", "inthelog-l1", "abcdefgh-l2",
		"AKIAIOSFODNN7EXAMPLE", base64.StdEncoding.EncodeToString([]byte("forty-eight bytes of a key, one line of its body"))}
	BeforeAll(func() {
		Write("/etc/leaky", Files{"env": "API_TOKEN=filed-away-e3\n", "run": strings.Join([]string{
			`echo "connecting with $DB_PASSWORD and $API_TOKEN as $2"`, `echo "<3>args: $*"`, `echo 'login password=inthelog-l1'`,
			`echo 'Authorization: Bearer abcdefgh-l2 for ` + planted[9] + `'`,
			`printf -- '-----BEGIN PRIVATE KEY-----\n` + planted[10] + `\n-----END PRIVATE KEY-----\n'`,
			`echo "last words $DB_PASSWORD"; sleep 0.2; exit 1`,
		}, "\n")})
		service("leaky", "Environment=MODE=plainvalue-e1 \"DB_PASSWORD=hunter-two-e2\" \\\n  MORE=continued-e4\nEnvironmentFile=/etc/leaky/env\n"+
			"ExecStart=/bin/sh /etc/leaky/run --password \\\n  onthecommand-c1 postgres://app:inanurl-c2@db/shop")
		sh("systemd-run --unit=passing sh -c 'exit 1' --token=transient-c3")
		DeferCleanup(sh, "systemctl reset-failed passing")
		logged("leaky.service: Failed with result")
	})

	It("in a unit's environment, command line and log appear in no result", func() {
		for _, secret := range planted {
			Expect(sh("systemctl cat leaky passing; journalctl -u leaky")).To(ContainSubstring(secret))
		}
		g, all := start(root, ""), ""
		for _, unit := range []string{"leaky", "passing"} {
			for tool, arguments := range everyTool(unit) {
				all += string(g.call(tool, arguments))
			}
		}
		all += g.text("systemd_journal_query", `{"unit": "leaky", "output": "json"}`)
		Expect(all).To(And(ContainSubstring("last words [REDACTED]"), ContainSubstring("DB_PASSWORD=[REDACTED]")))
		for _, secret := range planted {
			Expect(all).NotTo(ContainSubstring(secret))
		}
	})

	It("cannot be found out by searching", func() {
		g := start(root, "")
		Expect(g.text("systemd_journal_query", `{"grep": "password=inthe"}`)).
			To(Equal(g.text("systemd_journal_query", `{"grep": "password=wrong"}`)))
	})

	It("of a unit on the deny list stay behind it under any name, while its state shows", func() {
		sh("ln -s /lib/systemd/system/ssh.service /etc/systemd/system/door.service; systemctl daemon-reload")
		DeferCleanup(sh, "rm /etc/systemd/system/door.service; systemctl daemon-reload")
		Expect(sh("journalctl -u ssh")).To(ContainSubstring("Server listening"))
		g := start(root, "")
		for _, name := range []string{"ssh", "sshd.service", "door", "dbus-org.freedesktop.login1.service"} {
			for _, tool := range []string{"systemd_cat_unit", "systemd_journal_tail", "systemd_journal_query"} {
				Expect(g.failure(tool, `{"unit": "`+name+`"}`).Category).To(Equal(gen.FailureCategoryPermissionDenied), name)
			}
			Expect(g.call("systemd_unit_status", `{"units": "`+name+`"}`)).To(golden.Have(`{"units": [{"status": "active", "recent_logs": []}]}`))
			Expect(g.call("systemd_diagnose", `{"unit": "`+name+`"}`)).To(golden.Have(`{"logs": "", "finding": {"kind": "RUNNING"}}`))
		}
		for _, arguments := range []string{`{"unit": "ss*"}`, `{"grep": "listening on"}`, `{"limit": 1000}`} {
			Expect(g.text("systemd_journal_query", arguments)).NotTo(ContainSubstring("Server listening"))
		}

		By("giving way to a list in the config")
		g = start(root, "permissions: {blacklist: [redis]}")
		Expect(g.text("systemd_journal_tail", `{"unit": "sshd"}`)).To(ContainSubstring("Server listening"))
		Expect(g.failure("systemd_cat_unit", `{"unit": "redis-server"}`).Category).To(Equal(gen.FailureCategoryPermissionDenied))
	})
})
