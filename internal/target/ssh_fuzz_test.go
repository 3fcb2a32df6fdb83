//go:build linux

package target

import (
	"bufio"
	"bytes"
	"io/fs"
	"os/exec"
	"strings"
	"testing"
	"time"
)

func FuzzQuote(f *testing.F) {
	for _, seed := range []string{"", `'`, "a\nb", "$(echo x);`echo y`", `\'"`, "[$(echo x)]", "[^a-z]*?", "~"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		word, pattern := quote(text), quotePattern(text)
		if strings.ContainsAny(word+pattern, "\n\x00") {
			t.Fatalf("%q is not one line", text)
		}
		shell := exec.Command("/bin/sh")
		shell.Dir, shell.Env = t.TempDir(), []string{"NL=\n", "PATH=/nowhere"}
		shell.Stdin = strings.NewReader("set -f; printf '%s\\0' " + word + " " + pattern)
		output, err := shell.Output()
		want := strings.ReplaceAll(text, "\x00", "\x7f") + "\x00"
		negation := strings.NewReplacer("[^", "[!")
		if err != nil || !strings.HasPrefix(string(output), want) || negation.Replace(string(output)) != negation.Replace(want+want) {
			t.Fatalf("%q came out as %q: %v", text, output, err)
		}
	})
}

func FuzzShellOutput(f *testing.F) {
	for _, seed := range []string{
		"noise M 1 end text 0\x00", "1\n0 root\n/root\n\n5.25 1700000000.5\n+0100\n", "==> /./proc/1/stat <==\n1 (a) S\n==> /./../x <==\n",
		"12 8 81a4 2049 7 1 1700000000 2023-11-14 22:13:20.5 +0000", "aM'a' -> 'b'\n", "0: 2 0 00010000 1 1 9 /run/a\n",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		_, _, _, _ = readFrame(bufio.NewReaderSize(strings.NewReader(text), 16), "M")
		_, _, _ = parseHello(text, time.Now())
		_, _ = parseStat("", text)
		_, _, _, _ = parseLinks(strings.Split(text, "M")), listens(text, "/run/a"), parseSSHFailure(text, 255), parsePathError("", text)
		if output, code := cutCode(text + " 7"); output != text || code != 7 {
			t.Fatalf("%q became %q and %d", text, output, code)
		}
		for name := range parseContents(text, "/./") {
			if !fs.ValidPath(name) {
				t.Fatalf("%q leads out of the snapshot", name)
			}
		}
	})
}

func FuzzTunnel(f *testing.F) {
	opened := "\x00\x00\x00\x12\x00\x5b\x00\x00\x00\x01\x00\x00\x00\x02\x00\x00\x10\x00\x00\x00\x10\x00"
	f.Add([]byte(opened + opened + "\x00\x00\x00\x0b\x00\x5e\x00\x00\x00\x01\x00\x00\x00\x09a\x00\x00\x00\x06\x00\x61\x00\x00\x00\x01"))
	f.Fuzz(func(_ *testing.T, packets []byte) {
		c := &channel{in: newInbox(), opened: make(chan struct{}), ended: make(chan struct{})}
		for t, in := (&tunnel{channels: map[uint32]*channel{1: c}}), bytes.NewReader(packets); t.receive(in) == nil; {
			continue
		}
	})
}
