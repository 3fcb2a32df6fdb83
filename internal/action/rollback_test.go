package action

import (
	"path"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/internal/evidence/docker"
	"guardian/internal/pick"
	"guardian/internal/target"
)

// releasesIn are written in the order given. One that ends in = has the time of the one before it.
func releasesIn(home, names string) (releases []target.File) {
	at := time.Unix(0, 0)
	for name := range strings.FieldsSeq(names) {
		name, tied := strings.CutSuffix(name, "=")
		if !tied {
			at = at.Add(time.Hour)
		}
		releases = append(releases, target.File{Path: path.Join(home, name), Modified: at})
	}
	return releases
}

var _ = DescribeTable("The release before",
	func(home, names, current, want string) {
		all := releasesIn(home, names)
		found, err := releaseBefore(pick.First(all, func(f target.File) bool { return path.Base(f.Path) == current }), all)
		if why, refused := strings.CutPrefix(want, "refused: "); refused {
			Expect(err).To(MatchError(ContainSubstring(why)))
		} else {
			Expect(path.Base(found.Path), err).To(Equal(want))
		}
	},
	Entry("goes by numbers, whatever the times say", "/a/releases", "11 10 9 8", "10", "9"),
	Entry("reads timestamps", "/a/releases", "20260301120000 20260101120000 20260201120000", "20260301120000", "20260201120000"),
	Entry("reads versions of any length", "/a/releases", "v1.10 v1.9.3 v1.9 v2", "v1.10", "v1.9.3"),
	Entry("reads the date before a hash", "/a/releases", "2026-03-01-0a1b2c3 2026-02-01-ffe4d21", "2026-03-01-0a1b2c3", "2026-02-01-ffe4d21"),
	Entry("passes over a directory that is no release", "/a/releases", "3 2 tmp 1", "3", "2"),
	Entry("goes by time among hashes", "/a/releases", "ffe4d21 0a1b2c3 9c1d2e3 aaaaaa1", "9c1d2e3", "0a1b2c3"),
	Entry("does so even if a hash has only digits", "/a/releases", "ffe4d21 1234567 9c1d2e3", "9c1d2e3", "1234567"),
	Entry("does so among words", "/a/releases", "blue green", "green", "blue"),
	Entry("takes only its like outside a directory of releases", "/a", "app-1 backup-7 shared app-2", "app-2", "app-1"),
	Entry("is never such a neighbour", "/a", "shared logs live", "live", "refused: no release before"),
	Entry("is none for the first", "/a/releases", "1 2", "1", "refused: no release before"),
	Entry("is not guessed from equal times", "/a/releases", "ffe4d21 0a1b2c3= 9c1d2e3", "9c1d2e3", "refused: neither names nor times"),
)

func FuzzReleaseBefore(f *testing.F) {
	f.Add("v1.2 v1.10= 0a1b2c3 tmp")
	f.Fuzz(func(t *testing.T, names string) {
		all := releasesIn("/a/releases", names)
		for _, current := range pick.AtMost(all, 3) {
			if found, err := releaseBefore(current, all); err == nil && found.Path == current.Path {
				t.Fatal("a release comes before itself")
			}
		}
	})
}

var _ = DescribeTable("The previous image",
	func(events, record, rolledBack, want string) {
		images := func(ids string) []docker.EarlierImage {
			return pick.Each(strings.Fields(ids), func(id string) docker.EarlierImage { return docker.EarlierImage{ID: strings.Trim(id, "?")} })
		}
		past := docker.ImageHistory{Current: docker.Image{ID: "now"}, Earlier: images(events), RolledBackFrom: strings.Fields(rolledBack)}
		found, err := previousImage(past, images(record))
		Expect([]any{found.ID, err == nil}).To(Equal([]any{want, want != ""}))
	},
	Entry("is the last other one in the events", "now b a", "now a", "", "b"),
	Entry("is never one that was rolled back", "bad now a", "", "bad", "a"),
	Entry("is not one from before a container whose image is unknown", "? a", "", "", ""),
	Entry("comes from the record where the events do not say", "?", "now b a", "", "b"),
	Entry("does not come from a record that has missed deploys", "", "b a", "", ""),
)
