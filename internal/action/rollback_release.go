package action

import (
	"cmp"
	"errors"
	"path"
	"slices"
	"strings"

	"guardian/internal/lazy"
	"guardian/internal/pick"
	"guardian/internal/target"
)

var (
	// nameParts finds a commit's hash, or else a number or a dotted version.
	nameParts = lazy.Regexp(`\b[0-9a-f]{7,64}\b|\d+(\.\d+)*`)
	// releaseHomes hold nothing but releases, whatever those are called.
	releaseHomes = []string{"releases", "release", "versions", "builds", "deploys", "deployments"}
)

// A releaseName is a directory's name, taken apart.
type releaseName struct {
	shape   string   // with # for each number, and @ for each hash
	numbers []string // without leading zeros
}

func parseReleaseName(name string) (parsed releaseName) {
	parsed.shape = nameParts().ReplaceAllStringFunc(name, func(part string) string {
		if strings.ContainsAny(part, "abcdef") {
			return "@"
		}
		for number := range strings.SplitSeq(part, ".") {
			parsed.numbers = append(parsed.numbers, strings.TrimLeft(number, "0"))
		}
		return "#"
	})
	return parsed
}

// compareNumbers compares two numbers of any length, written without leading zeros.
func compareNumbers(a, b string) int { return cmp.Or(cmp.Compare(len(a), len(b)), cmp.Compare(a, b)) }

// releaseBefore picks, of the directories beside a release, the one that came before it. Names that differ only in their
// numbers are ordered by those, and any others by when their directories were last written.
func releaseBefore(current target.File, beside []target.File) (target.File, error) {
	nameOf := func(release target.File) releaseName { return parseReleaseName(path.Base(release.Path)) }
	alike := func(release target.File) bool { return nameOf(release).shape == nameOf(current).shape }
	beside = pick.Where(beside, func(release target.File) bool { return release.Path != current.Path })
	if !slices.Contains(releaseHomes, path.Base(path.Dir(current.Path))) { // shared, logs and their like may lie beside it
		beside = pick.Where(beside, alike)
	}
	// A directory without a number, such as tmp, does not keep numbered releases from being ordered by name.
	numbered := pick.Where(beside, func(release target.File) bool { return strings.ContainsAny(nameOf(release).shape, "#@") })
	if len(nameOf(current).numbers) > 0 {
		beside = numbered
	}
	byName := len(pick.Where(beside, alike)) == len(beside)
	order := func(a, b target.File) int {
		if byName {
			return cmp.Or(slices.CompareFunc(nameOf(a).numbers, nameOf(b).numbers, compareNumbers), a.Modified.Compare(b.Modified))
		}
		return a.Modified.Compare(b.Modified)
	}
	earlier := pick.Where(beside, func(release target.File) bool { return order(release, current) <= 0 })
	if len(earlier) == 0 {
		return target.File{}, errors.New("there is no release before " + current.Path)
	}
	before := slices.MaxFunc(earlier, order)
	ties := pick.Where(earlier, func(release target.File) bool { return order(release, before) == 0 })
	if len(ties) > 1 || order(before, current) == 0 {
		return target.File{}, errors.New("neither names nor times tell which release came before " + current.Path)
	}
	return before, nil
}
