package release_test

import (
	"os"
	"strconv"
	"sync"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/gen"
	"guardian/internal/evidence/statefile"
	"guardian/internal/release"
	. "guardian/internal/testkit"
	"guardian/tools/specgen/golden"
)

func TestRelease(t *testing.T) { Run(t, "Release") }

var _ = Describe("Recording a release", func() {
	var (
		root, path string
		now        time.Time
	)
	record := func(update release.Update) *gen.ReleaseState {
		GinkgoHelper()
		now = now.Add(time.Minute)
		Expect(release.Record(path, update, now)).To(Succeed())
		return Must(statefile.Release.Parse([]byte(Read(path))))
	}
	BeforeEach(func() {
		root, now = Tree(nil), time.Date(2026, 3, 1, 10, 0, 0, 0, time.FixedZone("", 3600))
		path = root + "/state/release.json"
		record(release.Update{Application: "shop", Release: "v1", Status: gen.DeploymentStateSucceeded, Healthy: new(true)})
	})

	It("writes every key, for readers that need them all", func() {
		Expect(Read(path)).To(MatchJSON(`{"applicationId": "shop", "observedAt": "2026-03-01T09:01:00.000Z", "source": "guardian-release",
			"currentReleaseId": "v1", "previousReleaseId": null, "deploymentStatus": "SUCCEEDED",
			"lastDeploymentFinishedAt": "2026-03-01T09:01:00.000Z", "applicationHealthy": true}`))
	})

	It("follows a deployment from start to end, and never carries health over", func() {
		Expect(record(release.Update{Release: "v2", Status: gen.DeploymentStateInProgress})).To(golden.Have(
			`{"currentReleaseId": "v2", "previousReleaseId": "v1", "lastDeploymentFinishedAt": "2026-03-01T09:01:00.000Z",
				"applicationHealthy": null}`))
		Expect(record(release.Update{Release: "v2", Status: gen.DeploymentStateSucceeded})).To(golden.Have(
			`{"previousReleaseId": "v1", "lastDeploymentFinishedAt": "2026-03-01T09:03:00.000Z"}`))
		Expect(record(release.Update{Healthy: new(false)})).To(golden.Have(
			`{"deploymentStatus": "SUCCEEDED", "lastDeploymentFinishedAt": "2026-03-01T09:03:00.000Z", "applicationHealthy": false}`))
	})

	It("does not give a new release the old one's status", func() {
		Expect(record(release.Update{Release: "v2"}).DeploymentStatus).To(BeNil())
	})

	It("keeps the last live release as the previous one across a failure", func() {
		record(release.Update{Release: "v2", Status: gen.DeploymentStateFailed})
		Expect(record(release.Update{Release: "v3", Status: gen.DeploymentStateFailed})).To(golden.Have(`{"previousReleaseId": "v1"}`))
		Expect(record(release.Update{Release: "v1", Status: gen.DeploymentStateSucceeded})).To(golden.Have(`{"previousReleaseId": "v3"}`))
	})

	It("still works after the clock is set back", func() {
		now = now.Add(-time.Hour)
		Expect(record(release.Update{Healthy: new(true)})).To(golden.Have(`{"lastDeploymentFinishedAt": "2026-03-01T08:02:00.000Z"}`))
	})

	DescribeTable("leaves the file as it was",
		func(content string, update release.Update, why string) {
			if content != "" {
				Write(root, Files{"state/release.json": content})
			}
			before := Read(path)
			Expect(release.Record(path, update, now)).To(MatchError(ContainSubstring(why)))
			Expect(Read(path)).To(Equal(before))
			Expect(os.ReadDir(root + "/state")).To(HaveLen(1))
		},
		Entry("for a value that readers would refuse", "", release.Update{Release: "v2\n"}, "currentReleaseId: must be text"),
		Entry("for another application", "", release.Update{Application: "blog"}, `describes "shop"`),
		Entry("when it holds something else", `{"name": "package"}`, release.Update{Application: "shop"}, "--replace"),
	)

	It("starts afresh when told to", func() {
		Expect(record(release.Update{Application: "blog", Replace: true})).To(golden.Have(`{"applicationId": "blog", "currentReleaseId": null}`))
		Expect(release.Record(root, release.Update{Application: "blog", Replace: true}, now)).
			To(MatchError(ContainSubstring("not a regular file")))
	})

	It("writes through a link and keeps the file's mode", func() {
		Expect(os.Chmod(path, 0o640)).To(Succeed())
		Expect(os.Symlink("state/release.json", root+"/link")).To(Succeed())
		Expect(release.Record(root+"/link", release.Update{Release: "v2"}, now)).To(Succeed())
		Expect(Read(path)).To(ContainSubstring("v2"))
		Expect(Must(os.Stat(path)).Mode()).To(BeEquivalentTo(0o640))
	})

	It("never shows a reader a part of the file", func() {
		var writers sync.WaitGroup
		defer writers.Wait()
		for w := range 4 {
			writers.Go(func() {
				defer GinkgoRecover()
				for i := range 20 {
					Expect(release.Record(path, release.Update{Release: strconv.Itoa(w*100 + i)}, now)).To(Succeed())
				}
			})
		}
		for range 500 {
			Expect(statefile.Release.Parse([]byte(Read(path)))).Error().NotTo(HaveOccurred())
		}
	})
})
