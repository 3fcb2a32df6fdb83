package site_test

import (
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "guardian/internal/testkit"
)

// A page holds the links of one document, and the anchors that others can link to.
type page struct{ links, anchors []string }

// filesUnder returns the files with an extension, at any depth below a directory.
func filesUnder(dir, extension string) (paths []string) {
	GinkgoHelper()
	Expect(filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
		if filepath.Ext(path) == extension {
			paths = append(paths, path)
		}
		return err
	})).To(Succeed())
	return paths
}

// brokenLinks returns the links of the given documents that lead nowhere, each as "document: link".
func brokenLinks(root string, paths []string, read func(string) page) (broken []string) {
	pages := map[string]page{}
	for _, path := range paths {
		pages[path] = read(path)
	}
	for _, path := range paths {
		for _, link := range pages[path].links {
			if !linkWorks(root, pages, path, Must(url.Parse(link))) {
				broken = append(broken, Must(filepath.Rel(root, path))+": "+link)
			}
		}
	}
	return broken
}

// linkWorks reports whether a link is relative and leads to a file or anchor under root. A link to another site is not followed.
func linkWorks(root string, pages map[string]page, from string, link *url.URL) bool {
	if link.IsAbs() {
		return true
	}
	if filepath.IsAbs(link.Path) {
		return false
	}
	target := from
	if link.Path != "" {
		target = filepath.Join(filepath.Dir(from), link.Path)
	}
	if linked, isPage := pages[target]; isPage {
		return link.Fragment == "" || slices.Contains(linked.anchors, link.Fragment)
	}
	_, err := os.Stat(target)
	return err == nil && strings.HasPrefix(target, root)
}
