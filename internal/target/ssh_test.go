//go:build linux

package target_test

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"os"
	"strings"
	"sync"
	"syscall"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/internal/document"
	"guardian/internal/target"
	. "guardian/internal/testkit"
)

// fakeSSH is a target whose ssh is a script. It notes its process and its arguments in the directory that is returned.
func fakeSSH(script string) (*target.SSH, string) {
	dir := Tree(Files{"ssh": "#!/bin/sh\necho $$ >>\"${0%/*}/pids\"; printf '%s\\n' \"$@\" >\"${0%/*}/args\"\n" + script + "\n"})
	Expect(os.Chmod(dir+"/ssh", 0o755)).To(Succeed())
	s := target.NewSSH(target.SSHOptions{Address: "far", Program: dir + "/ssh", ConnectWait: 2 * time.Second})
	DeferCleanup(s.Close)
	return s, dir
}

// noisyShell runs the remote script on this machine, after a profile that prints.
const noisyShell = `printf 'Welcome\n\0 1 end 0\0no line break'; echo warning >&2; exec `

func pids(dir string) (all []int) {
	for field := range strings.FieldsSeq(Read(dir + "/pids")) {
		var pid int
		Must(fmt.Sscan(field, &pid))
		all = append(all, pid)
	}
	return all
}

func gone(pid int) bool {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	return err != nil || strings.Contains(string(stat), ") Z ")
}

func output(ctx context.Context, t target.Target, command ...string) (text string, exit target.Exit, err error) {
	exit, err = t.Run(ctx, command, func(out io.Reader) error {
		all, err := io.ReadAll(out)
		text = string(all)
		if err == nil {
			err = io.EOF
		}
		return err
	})
	return text, exit, err
}

var awkward = []string{`it's`, `"a b"`, "$(echo x)", "`id`", "a;b", "line\nbreak",
	`back\slash`, "-rf", "é\x81\xff", " $HOME ", "a -> b", "#!&|<>"}

var _ = DescribeTableSubtree("An SSH target", func(shell string) {
	var (
		s     *target.SSH
		dir   string
		local target.Local
	)
	BeforeEach(func() { s, dir = fakeSSH(noisyShell + shell) })

	It("starts nothing until it is used, and then one strict ssh", func(ctx context.Context) {
		Expect(dir + "/pids").NotTo(BeAnExistingFile())
		var all sync.WaitGroup
		for range 20 {
			all.Go(func() { s.Exists(ctx, "/") })
		}
		all.Wait()
		Expect(pids(dir)).To(HaveLen(1))
		Expect(Read(dir + "/args")).To(And(ContainSubstring("BatchMode=yes\n"),
			ContainSubstring("StrictHostKeyChecking=yes\n"), HaveSuffix("--\nfar\nexec /bin/sh\n")))
		Expect(s.Login(ctx).UID).To(Equal(os.Geteuid()))
	})

	It("reads files of any name and content as the local target does", func(ctx context.Context) {
		root := Tree(Files{"empty": "", "sub/big": strings.Repeat("0123456789\x00\x01\xff\n", 50_000)})
		for _, name := range awkward {
			Write(root, Files{name: name + "\n\n"})
			Expect(os.Symlink("../"+name, root+"/sub/to "+name)).To(Succeed())
		}
		paths := Must(local.Glob(ctx, root+"/*", root+"/[r-t]ub/b?g"))
		Expect(s.Glob(ctx, root+"/*", root+"/[r-t]ub/b?g", root+"/none*")).To(Equal(paths))
		for _, path := range paths {
			file := Must(s.Stat(ctx, path))
			Expect(file).To(Equal(Must(local.Stat(ctx, path))))
			if !file.IsDir {
				Expect(s.ReadFile(ctx, path, 1<<20)).To(Equal(Must(local.ReadFile(ctx, path, 1<<20))), path)
				Expect(s.Tail(ctx, path, 5)).To(Equal(Must(local.Tail(ctx, path, 5))), path)
			}
		}
		Expect(s.Links(ctx, []string{root + "/sub", "/absent"})).To(And(HaveLen(len(awkward)),
			Equal(Must(local.Links(ctx, []string{root + "/sub"})))))
		Expect(Must(s.Space(ctx, root)).Inodes).To(Equal(Must(local.Space(ctx, root)).Inodes))

		Write(root, Files{".hidden/..a": "x", "skipped/a": "x"})
		walk := func(t target.Target) (files []target.File) {
			Expect(t.Walk(ctx, root, func(path string) bool { return path == root+"/skipped" }, func(f target.File) bool {
				files = append(files, f)
				return true
			})).To(BeTrue())
			return files
		}
		Expect(walk(s)).To(ConsistOf(walk(local)))
	})

	It("tells why a file cannot be read", func(ctx context.Context) {
		root := Tree(Files{"file": "12345"})
		FIFO(root + "/fifo")
		for name, want := range map[string]error{"absent": fs.ErrNotExist, "file": document.ErrTooLarge,
			"fifo": document.ErrNotRegular, ".": document.ErrNotRegular, "file/a": syscall.ENOTDIR} {
			Expect(s.ReadFile(ctx, root+"/"+name, 4)).Error().To(MatchError(want), name)
		}
		Expect(s.ReadFile(ctx, "/proc/self/mem", 4)).Error().To(MatchError(ContainSubstring("Input/output error")))
		Expect([]bool{s.Exists(ctx, root+"/fifo"), s.Exists(ctx, root+"/absent")}).To(Equal([]bool{true, false}))
	})

	It("copies kernel files, without its own processes, and removes the copy", func(ctx context.Context) {
		self := fmt.Sprint(os.Getpid())
		snapshot := Must(s.Snapshot(ctx,
			target.Batch{Proc: []string{"absent", "[0-9]*/stat", self + "/cmdline"}, Links: []string{self + "/cwd", self + "/fd/*"}}))
		Expect(Read(snapshot.Procfs + "/" + self + "/cmdline")).To(Equal(Read("/proc/self/cmdline")))
		Expect(snapshot.Link(self + "/cwd")).To(Equal(Must(os.Getwd())))
		Expect(snapshot.List(self + "/fd")).To(ContainElements("0", "1", "2"))
		Expect(fmt.Sprint(snapshot.Procfs, "/", pids(dir)[0])).NotTo(BeAnExistingFile())
		snapshot.Release()
		Expect(snapshot.Procfs).NotTo(BeAnExistingFile())
	})

	It("leaves a private key on the host", func(ctx context.Context) {
		const certificate = "-----BEGIN CERTIFICATE-----\nQUJD\n-----END CERTIFICATE-----\n"
		const key = "-----BEGIN EC PRIVATE KEY-----\nc2VjcmV0\n-----END EC PRIVATE KEY-----\n"
		root := Tree(Files{"both": key + certificate + key, "der": "\x30\x82\x01\x00\x30\x82\x00", "der-key": "\x30\x82\x01\x00\x02\x01\x00"})
		Expect(s.Certificates(ctx, root+"/both")).To(BeEquivalentTo(certificate))
		Expect(s.Certificates(ctx, root+"/der")).To(BeEquivalentTo(Read(root + "/der")))
		Expect(s.Certificates(ctx, root+"/der-key")).To(BeEmpty())
	})

	It("passes a program its arguments as text, and gives its output, complaint and code", func(ctx context.Context) {
		text, _, err := output(ctx, s, append([]string{"printf", "[%s]"}, awkward...)...)
		Expect(text, err).To(Equal("[" + strings.Join(awkward, "][") + "]"))
		text, exit, err := output(ctx, s, "sh", "-c", "seq 200000; echo no luck >&2; exit 3")
		Expect(exit, err).To(Equal(target.Exit{Code: 3, Stderr: "no luck\n"}))
		Expect(strings.Fields(text)).To(HaveLen(200000))
		Expect(s.Run(ctx, []string{"no-such-program"}, target.Discard)).Error().To(MatchError(fs.ErrNotExist))
	})

	It("holds back a program that says more than is read, and ends it", func(ctx context.Context) {
		var pid int
		Expect(s.Run(ctx, []string{"sh", "-c", "echo $$; exec yes"}, func(out io.Reader) error {
			Must(fmt.Fscanln(bufio.NewReader(out), &pid))
			time.Sleep(300 * time.Millisecond)
			var written int
			_, counters, _ := strings.Cut(Read(fmt.Sprintf("/proc/%d/io", pid)), "wchar:")
			Must(fmt.Sscan(counters, &written))
			Expect(written).To(BeNumerically("<", 1<<20))
			return nil
		})).To(BeZero())
		Eventually(func() bool { return gone(pid) }).Should(BeTrue())
	})

	It("answers other calls while a program hangs, and ends that at its deadline", func(ctx context.Context) {
		soon, cancel := context.WithTimeout(ctx, time.Second)
		defer cancel()
		var pid int
		_, err := s.Run(soon, []string{"sh", "-c", "echo $$; exec sleep 600"}, func(out io.Reader) error {
			Must(fmt.Fscanln(out, &pid))
			Expect(s.Stat(soon, "/")).To(HaveField("IsDir", true))
			return target.Discard(out)
		})
		Expect(err).To(MatchError(context.DeadlineExceeded))
		Eventually(func() bool { return gone(pid) }).Should(BeTrue())
	})

	It("connects again after ssh is killed, and never after Close", func(ctx context.Context) {
		dropped := target.Dropped(ctx, s)
		Expect(dropped()).To(BeFalse())
		Expect(syscall.Kill(-pids(dir)[0], syscall.SIGKILL)).To(Succeed())
		Expect(s.Stat(ctx, "/")).To(HaveField("IsDir", true))
		Expect(dropped()).To(BeTrue())
		s.Close()
		Expect(s.Reach(ctx)).NotTo(Succeed())
		Expect(pids(dir)).To(And(HaveLen(2), HaveEach(Satisfy(gone))))
	})

	It("reaches a bus through a program, and no port, where ssh has no control socket", func(ctx context.Context) {
		root := Tree(Files{"systemd-stdio-bridge": "#!/bin/sh\nexec cat\n"})
		Expect(os.Chmod(root+"/systemd-stdio-bridge", 0o755)).To(Succeed())
		GinkgoT().Setenv("PATH", root+":"+os.Getenv("PATH"))
		Expect(s.Dial(ctx, "unix", root+"/bus")).Error().To(MatchError(fs.ErrNotExist))
		listener := Must(net.ListenUnix("unix", &net.UnixAddr{Name: root + "/bus"}))
		listener.SetUnlinkOnClose(false)

		conn := Must(s.Dial(ctx, "unix", root+"/bus"))
		Must(io.WriteString(conn, "\x00ping\n"))
		Expect(bufio.NewReader(conn).ReadString('\n')).To(Equal("\x00ping\n"))
		Expect(errors.Join(conn.Close(), listener.Close())).To(Succeed())
		Eventually(func() bool { return gone(pids(dir)[1]) }).Should(BeTrue())

		Expect(s.Dial(ctx, "unix", root+"/bus")).Error().To(MatchError(syscall.ECONNREFUSED))
		Expect(s.Dial(ctx, "tcp", "127.0.0.1:1")).Error().To(MatchError(target.ErrNotForwarded))
	})

	It("gives up a connection that has gone silent", func(ctx context.Context) {
		Expect(s.Reach(ctx)).To(Succeed())
		Expect(syscall.Kill(-pids(dir)[0], syscall.SIGSTOP)).To(Succeed())
		Eventually(func() error {
			soon, cancel := context.WithTimeout(ctx, 500*time.Millisecond)
			defer cancel()
			_, err := s.Stat(soon, "/")
			return err
		}, 10*time.Second).Should(Succeed())
		Expect(pids(dir)).To(HaveLen(2))
	})

	It("reads afresh in each look, though it asks ahead", func(ctx context.Context) {
		root := Tree(nil)
		for _, text := range []string{"first", "second"} {
			Write(root, Files{"file": text})
			look, end := target.BatchReads(ctx, s)
			Expect(s.ReadFile(look, root+"/file", 100)).To(BeEquivalentTo(text))
			Write(root, Files{"file": "changed"})
			Expect(s.ReadFile(look, root+"/file", 100)).To(BeEquivalentTo(text))
			Expect(s.ReadFile(target.Unbatched(look), root+"/file", 100)).To(BeEquivalentTo("changed"))
			end()
		}
	})
}, Entry("whose sh is this machine's", "/bin/sh"), Entry("whose sh is bash", "bash --posix"))

var _ = DescribeTable("A host that cannot be reached says why, once, and has nothing missing",
	func(ctx context.Context, script, reason string) {
		s, dir := fakeSSH(script)
		unreachable, _ := errors.AsType[*target.Unreachable](s.Reach(ctx))
		Expect(unreachable).To(HaveField("Reason", reason))
		Expect(s.Exists(ctx, "/absent")).To(BeTrue())
		Expect(s.Links(ctx, []string{"/"})).Error().To(MatchError(unreachable))
		Expect(s.Dial(ctx, "tcp", "127.0.0.1:1")).Error().To(MatchError(unreachable))
		Expect(pids(dir)).To(HaveLen(1))
	},
	Entry(nil, "echo 'ssh: Could not resolve hostname far: Name or service not known' >&2; exit 255", target.ReasonName),
	Entry(nil, "echo 'ssh: connect to host far port 22: Permission denied' >&2; exit 255", target.ReasonRoute),
	Entry(nil, "exec sleep 600", target.ReasonRoute),
	Entry(nil, "echo 'Host key verification failed.' >&2; exit 255", target.ReasonHostKey),
	Entry(nil, "echo 'me@far: Permission denied (publickey).' >&2; exit 255", target.ReasonLogin),
	Entry(nil, "echo This account is currently not available.; exit 1", target.ReasonLogin),
)
