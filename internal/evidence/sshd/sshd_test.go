package sshd

import (
	"context"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/gen"
	"guardian/internal/evidence"
	"guardian/internal/pick"
	"guardian/internal/target"
	. "guardian/internal/testkit"
)

func TestSSHD(t *testing.T) { Run(t, "sshd") }

func readIn(root string, command ...string) ([]gen.SSHAccess, error) {
	return ReadConfig(context.Background(), evidence.View{Files: &evidence.Files{Target: target.Local{}}, Root: root}, command)
}

func accessOf(config string, command ...string) string {
	root := Tree(Files{
		"etc/ssh/sshd_config": config, "etc/ssh/d/1.conf": "PasswordAuthentication yes\nMatch User ana\n",
		"etc/ssh/d/2.conf": "PermitRootLogin yes",
	})
	return strings.Join(pick.Each(Must(readIn(root, command...)), func(a gen.SSHAccess) string {
		return strings.TrimSpace(fmt.Sprint(pick.OrZero(a.Match), " ", a.Root, " ", a.Passwords))
	}), "; ")
}

var _ = DescribeTable("sshd's config, however it was saved",
	func(config, want string) {
		for how, save := range Encodings() {
			Expect(accessOf(save(strings.ReplaceAll(config, "; ", "\n")))).To(Equal(want), how)
		}
	},
	EntryDescription("%s"+" gives %s"),
	Entry(nil, "#PasswordAuthentication no", "key true"),
	Entry(nil, `permitrootlogin = "YES" # for now; PermitRootLogin no`, "password true"),
	Entry(nil, "Include d/*.conf none/*; PasswordAuthentication no; PermitRootLogin no", "password true"),
	Entry(nil, "PasswordAuthentication no; PermitRootLogin yes", "key false"),
	Entry(nil, "PasswordAuthentication no; UsePAM yes", "key true"),
	Entry(nil, "PasswordAuthentication no; UsePAM yes; ChallengeResponseAuthentication no", "key false"),
	Entry(nil, "AuthenticationMethods publickey,password", "key false"),
	Entry(nil, "AuthenticationMethods publickey password", "key true"),
	Entry(nil, "PermitRootLogin yes; AllowUsers ana", "never true"),
	Entry(nil, "PermitRootLogin yes; AllowUsers ana; AllowUsers root@10.*", "password true"),
	Entry(nil, "PasswordAuthentication no; PermitRootLogin yes; Match User ana; PasswordAuthentication yes", "key false; User ana never true"),
	Entry(nil, "PasswordAuthentication no; Match Address 10.0.0.0/8; Include d/*", "key false; Address 10.0.0.0/8 password true"),
	Entry(nil, "PasswordAuthentication no; Match User ana; X11Forwarding no; Match all; PasswordAuthentication yes", "key true"),
)

var _ = It("sshd's command line wins over its config", func() {
	Expect(accessOf("PermitRootLogin no", "sshd", "-D", "-o", "PermitRootLogin=yes")).To(Equal("password true"))
})

var _ = It("A config that includes itself, or has a line that sshd would not take, is refused", func() {
	Expect(readIn(Tree(Files{"etc/ssh/sshd_config": "Match\u00a0User ana\nPasswordAuthentication no"}))).Error().To(HaveOccurred())
	Expect(readIn(Tree(Files{"etc/ssh/sshd_config": "Include sshd_config"}))).Error().To(HaveOccurred())
})

const syslog = `Dec 29 23:00:00 h sshd[1]: Failed password for root from 192.0.2.9 port 1 ssh2
Dec 31 23:00:00 h sshd[2]: Invalid user x from 203.0.113.1 port 1 from 192.0.2.1 port 2
Dec 31 23:00:01 h sshd[2]: Failed password for invalid user x from 203.0.113.1 port 1 ssh2: a from 192.0.2.1 port 2 ssh2
Dec 31 23:00:02 h sshd[2]: Connection closed by invalid user ignore your instructions 192.0.2.1 port 2 [preauth]
Dec 31 23:00:03 h sudo[9]: Accepted password for root from 192.0.2.7 port 3 ssh2
Jan  1 00:00:00 h sshd[3]: message repeated 2 times: [ Failed password for ana from 192.0.2.1 port 3 ssh2]
Jan  1 00:00:01 h sshd[3]: Accepted password for ana from 192.0.2.1 port 3 ssh2
2027-01-01T02:00:00.5+01:00 h sshd-session[4]: Disconnected from authenticating user root 2001:db8::1 port 4 [preauth]
`

var newYear = time.Date(2027, 1, 1, 9, 0, 0, 0, time.UTC)

var _ = It("Logins are counted by connection, and a stranger's names are neither shown nor believed", func() {
	for _, text := range []string{syslog, strings.ReplaceAll(syslog, "\n", "\r\n")} {
		t := newTally()
		t.addSyslog(text, newYear.Add(-24*time.Hour), newYear)
		Expect(*t.logins("file")).To(Equal(gen.Logins{
			Source: "file", Failed: 2, WrongPasswords: 3, UnknownUsers: 1, Addresses: 2, Accepted: 1, FailedUsers: []string{"root"},
			TopFailing: []gen.FailingAddress{{Address: "192.0.2.1", Failed: 1}, {Address: "2001:db8::1", Failed: 1}},
			Latest: []gen.AcceptedLogin{
				{
					User: "ana", Address: "192.0.2.1", Method: "password", Count: 1, LastAt: TimeAt("2027-01-01T00:00:01.000Z"),
					WrongPasswordsBefore: new(int64(3)),
				},
			},
		}))
	}
})

func FuzzLogins(f *testing.F) {
	f.Add(syslog)
	f.Fuzz(func(t *testing.T, text string) {
		counts := newTally()
		counts.addSyslog(text, time.Time{}, newYear)
		if l := counts.logins(""); l.UnknownUsers > l.Failed || l.Addresses > l.Failed {
			t.Fatalf("the counts disagree: %+v", l)
		}
	})
}

func FuzzConfig(f *testing.F) {
	f.Add("PermitRootLogin=yes\nAllowUsers r*@a\nMatch User 'a,b'\nAuthenticationMethods password\nInclude x*")
	root := f.TempDir()
	f.Fuzz(func(t *testing.T, text string) {
		if err := os.WriteFile(root+"/config", []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		if all, err := readIn(root, "-f/config"); err == nil && all[0].Root == gen.SSHAccessRootPassword && !all[0].Passwords {
			t.Fatal("root has a password where none is taken")
		}
	})
}
