package docker

import (
	"bytes"
	"encoding/binary"
	"io"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/gen/limit"
	. "guardian/internal/testkit"
)

func TestDocker(t *testing.T) { Run(t, "Docker") }

func framed(pieces ...string) (stream []byte) {
	for _, piece := range pieces {
		stream = append(binary.BigEndian.AppendUint32(append(stream, 1, 0, 0, 0), uint32(len(piece))), piece...)
	}
	return stream
}

var _ = Describe("A container's log", func() {
	const at = "2026-03-01T09:00:00.5Z "

	It("is whole lines wherever the frames end", func() {
		stream := iotest.OneByteReader(bytes.NewReader(framed(at+"one ", "", "line\n"+at, "known-value\n")))
		Expect(readLines(&frames{from: stream}, strings.ToUpper, limit.ContainerTriageLogBytes)).
			To(HaveExactElements(HaveField("Message", "ONE LINE"), HaveField("Message", "KNOWN-VALUE")))
	})

	It("keeps the newest lines that fit, each cut", func() {
		log := strings.Repeat(at+strings.Repeat("x ", 20000)+"\n", 200) + at + "last"
		entries := Must(readLines(strings.NewReader(log), strings.TrimSpace, limit.ContainerTriageLogBytes))
		Expect(len(entries)).To(BeNumerically("~", limit.ContainerTriageLogBytes/limit.ContainerLogLineBytes, 2))
		Expect(entries[0].Message).To(HaveSuffix("[cut]"))
		Expect(entries[len(entries)-1].Message).To(Equal("last"))
	})
})

var _ = Describe("A container's log in pages", func() {
	It("has every line once, though many have the same time", func() {
		var all, got []Line
		for i := range 1000 {
			all = append(all, Line{time.Unix(int64(i/300), 0), strconv.Itoa(i) + strings.Repeat("x", 300)})
		}
		pages := 0
		for before := new(""); before != nil; pages++ {
			page, older, err := Page(all, *before)
			Expect(err).NotTo(HaveOccurred())
			got, before = append(slices.Clone(page), got...), older
		}
		Expect(got).To(Equal(all))
		Expect(pages).To(Equal(9))
	})

	It("refuses a mark that it did not make", func() {
		Expect(Page(nil, "yesterday")).Error().To(MatchError(ContainSubstring("before")))
	})
})

var _ = DescribeTable("Where a container's data is",
	func(description string, paths ...string) {
		var seen inspected
		Expect(decode(&seen)(strings.NewReader(description))).To(Succeed())
		Expect(seen.storage()).To(Equal(paths))
	},
	Entry("with a data-root",
		`{"HostnamePath": "/data/containers/a/hostname", "GraphDriver": {"Data": {"UpperDir": "/data/overlay2/b/diff"}}}`,
		"/data/containers/a", "/data/overlay2/b/diff"),
	Entry("with containerd's store", `{"HostnamePath": "/data/containers/a/hostname", "Driver": "overlayfs", "GraphDriver": null}`,
		"/data/containers/a", "/var/lib/containerd"),
)

func FuzzFrames(f *testing.F) {
	f.Add("a", "bc")
	f.Fuzz(func(t *testing.T, a, b string) {
		if got, err := io.ReadAll(&frames{from: bytes.NewReader(framed(a, b))}); err != nil || string(got) != a+b {
			t.Fatalf("got %q, %v", got, err)
		}
		_, _ = readLines(&frames{from: strings.NewReader(a + b)}, strings.TrimSpace, limit.ContainerTriageLogBytes) // not framed at all
	})
}
