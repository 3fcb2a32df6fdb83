package statefile_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/gen"
	"guardian/internal/evidence/statefile"
	"guardian/internal/target"
	. "guardian/internal/testkit"
)

func TestStateFile(t *testing.T) { Run(t, "Evidence files") }

func now() time.Time { return time.Date(2026, 3, 1, 9, 0, 0, 250e6, time.UTC) }

func sample(file gen.File) string {
	return Read(InRepository("testdata/evidence/" + file.Name + ".json"))
}

// outcome is a read of any of the three files.
type outcome struct {
	gen.Reading
	state any
	err   error
}

func readAs[T any](format statefile.Format[T], path string) outcome {
	reading, state, err := statefile.NewSource(format, target.Local{}, path, nil, now).Read(context.Background())
	return outcome{reading, state, err}
}

func readPath(file gen.File, path string) outcome {
	switch file {
	case gen.ReleaseStateFile:
		return readAs(statefile.Release, path)
	case gen.DockerHealthFile:
		return readAs(statefile.Docker, path)
	}
	return readAs(statefile.Logs, path)
}

func read(file gen.File, text string) outcome {
	return readPath(file, filepath.Join(Tree(Files{"evidence": text}), "evidence"))
}

func edited(file gen.File, old, replacement string) outcome {
	GinkgoHelper()
	Expect(sample(file)).To(ContainSubstring(old))
	return read(file, strings.Replace(sample(file), old, replacement, 1))
}

func expectGap(o outcome, gap gen.Gap, detail string) {
	GinkgoHelper()
	Expect(o.Reading).To(Equal(gen.Reading{Gap: &gap}))
	Expect(o.state).To(BeNil())
	Expect(o.err).To(MatchError(ContainSubstring(detail)))
}

var release, docker, logs = gen.ReleaseStateFile, gen.DockerHealthFile, gen.LogEvidenceFile

var _ = Describe("An evidence file", func() {
	for _, file := range []gen.File{release, docker, logs} {
		Context("of "+file.Name, func() {
			for encoding, save := range Encodings() {
				It("reads the same with "+encoding, func() {
					clean := read(file, sample(file))
					Expect(clean.err).NotTo(HaveOccurred())
					Expect(read(file, save(sample(file)))).To(Equal(clean))
				})
			}

			It("may take 64 KiB and no more", func() {
				full := fmt.Sprintf("%s%*s", sample(file), 65536-len(sample(file)), "")
				Expect(read(file, full).err).NotTo(HaveOccurred())
				expectGap(read(file, full+" "), gen.GapTooLarge, "65536")
			})

			It("gives nothing when it is cut short at any point", func() {
				text, root := strings.TrimSpace(sample(file)), Tree(nil)
				for end := range len(text) {
					Write(root, Files{"half": text[:end]})
					Expect(readPath(file, root+"/half").Gap).To(HaveValue(Equal(gen.GapInvalid)))
				}
			})

			It("gives nothing for a duplicate or unknown key", func() {
				expectGap(edited(file, `"source"`, `"source": "a", "source"`), gen.GapInvalid, "source: duplicate key")
				expectGap(edited(file, `"source"`, `"extra": null, "source"`), gen.GapInvalid, "extra: unknown key")
			})
		})
	}

	It("is not waited for when it is no regular file", func() {
		root := Tree(nil)
		FIFO(root + "/fifo")
		expectGap(readPath(release, root+"/fifo"), gen.GapNotAFile, "FIFO")
		expectGap(readPath(release, root), gen.GapNotAFile, "directory")
		expectGap(readPath(release, "/dev/zero"), gen.GapNotAFile, "device")
		expectGap(readPath(release, root+"/absent"), gen.GapMissing, "absent")
		expectGap(readPath(release, ""), gen.GapNotConfigured, "not configured")
	})

	DescribeTable("is void with one bad value",
		func(file gen.File, old, replacement, detail string) {
			expectGap(edited(file, old, replacement), gen.GapInvalid, detail)
		},
		Entry(nil, release, `"applicationId": "shop",`, ``, "applicationId: is required"),
		Entry(nil, release, `"shop"`, `null`, "line 2, column 3: applicationId: must be text"),
		Entry(nil, release, `"shop"`, `""`, "applicationId"),
		Entry(nil, release, `"shop"`, `"a\u0085b"`, "applicationId"),
		Entry(nil, release, `"shop"`, `"shop\n"`, "applicationId"),
		Entry(nil, release, `"v42"`, `"`+strings.Repeat("v", 201)+`"`, "currentReleaseId"),
		Entry(nil, release, `"deploy-script"`, `"`+strings.Repeat("s", 101)+`"`, "source"),
		Entry(nil, release, `"SUCCEEDED"`, `"succeeded"`, "deploymentStatus: must be one of SUCCEEDED, IN_PROGRESS, QUEUED, FAILED, or null"),
		Entry(nil, release, `true`, `"true"`, "applicationHealthy"),
		Entry(nil, release, `08:59:00Z`, `08:59:00`, "observedAt: must be a time"),
		Entry(nil, release, `08:59:00Z`, `08:59:00.1234567890Z`, "observedAt: must be a time"),
		Entry(nil, release, `2026-03-01T08:58`, `2026-02-30T08:58`, "lastDeploymentFinishedAt: is not a date and time that exists"),
		Entry(nil, release, `08:58:30Z`, `08:59:00.000000001Z`, "line 8, column 3: lastDeploymentFinishedAt: must not be after observedAt"),
		Entry(nil, docker, `"total": 3`, `"total": -1`, "containers.total: must be an integer (0 or more)"),
		Entry(nil, docker, `"total": 3`, `"total": 2.5`, "containers.total"),
		Entry(nil, docker, `"total": 3`, `"total": 3, "paused": 0`, "containers.paused: unknown key"),
		Entry(nil, logs, `"WARNING"`, `"WARN"`, "line 6, column 25: entries[1].severity: must be one of DEBUG"),
		Entry(nil, logs, `"ECONNREFUSED"`, `"  "`, "entries[0].code"),
		Entry(nil, logs, `café`, `\u001b[31m`, "entries[1].message"),
		Entry(nil, logs, `"message": null`, `"message": "`+strings.Repeat("m", 4097)+`"`, "entries[0].message"),
		Entry(nil, logs, `08:57:02Z`, `25:57:02Z`, "entries[0].timestamp"),
		Entry(nil, logs, `[`, `[`+strings.Repeat(`{"severity": "INFO"},`, 99), "entries: must be a list of at most 100 items"),
	)

	DescribeTable("means the same in a looser spelling",
		func(file gen.File, old, replacement string) {
			Expect(edited(file, old, replacement)).To(Equal(read(file, sample(file))))
		},
		Entry("a time with an offset", release, `08:59:00Z`, `10:29:00+01:30`),
		Entry("a count written as a float", docker, `"total": 3`, `"total": 3.0`),
		Entry("a null left out", logs, `"timestamp": null, `, ``),
		Entry("a severity in another case", logs, `"WARNING"`, `"Warning"`),
	)

	DescribeTable("is valid at the edge of a limit",
		func(file gen.File, old, replacement string) {
			Expect(edited(file, old, replacement).err).NotTo(HaveOccurred())
		},
		Entry("200 characters that take more bytes", release, `"v42"`, `"`+strings.Repeat("é", 200)+`"`),
		Entry("a deployment that ends as it is observed", release, `08:58:30Z`, `08:59:00.000Z`),
		Entry("a long fraction", docker, `:30Z`, `:30.123456789012Z`),
		Entry("4,096 characters with tabs and line breaks", logs, `"message": null`, `"message": "`+strings.Repeat(`a\t\r\n`, 1024)+`"`),
		Entry("100 entries", logs, `[`, `[`+strings.Repeat(`{"severity": "INFO"},`, 98)),
	)

	DescribeTable("has an age in whole seconds, rounded down",
		func(observedAt string, age int) {
			Expect(edited(docker, "2026-03-01T08:59:30Z", observedAt).EvidenceAgeSeconds).To(HaveValue(BeEquivalentTo(age)))
		},
		Entry(nil, "2026-03-01T08:59:30Z", 30),
		Entry(nil, "2026-03-01T08:59:30.5Z", 29),
		Entry(nil, "2026-03-01T09:00:00.5Z", -1),
		Entry(nil, "1626-03-01T09:00:00Z", 146097*86400),
	)
})

func FuzzFormats(f *testing.F) {
	for _, file := range []gen.File{release, docker, logs} {
		text, err := os.ReadFile(InRepository("testdata/evidence/" + file.Name + ".json"))
		if err != nil {
			f.Fatal(err)
		}
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		r, releaseErr := statefile.Release.Parse(text)
		d, dockerErr := statefile.Docker.Parse(text)
		l, logsErr := statefile.Logs.Parse(text)
		if (r == nil) == (releaseErr == nil) || (d == nil) == (dockerErr == nil) || (l == nil) == (logsErr == nil) {
			t.Fatal("a file gives evidence or an error, never both or neither")
		}
		if r != nil && !strings.HasSuffix(r.ObservedAt.String(), "Z") {
			t.Fatalf("observedAt %q is not in UTC", r.ObservedAt)
		}
	})
}
