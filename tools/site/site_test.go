package site_test

import (
	"io/fs"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"go.yaml.in/yaml/v4"
	"golang.org/x/net/html"

	. "guardian/internal/testkit"
)

func TestSite(t *testing.T) { Run(t, "The doc site") }

// build runs Hugo as make site does, in a repository.
func build(repository string) (site, output string, _ error) {
	site = GinkgoT().TempDir()
	hugo := exec.Command(Program("hugo"), "--config", "tools/site/hugo.toml", "--destination", site)
	hugo.Dir = repository
	out, err := hugo.CombinedOutput()
	return site, string(out), err
}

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

// A page is what it links to, and what can be linked to in it.
type page struct{ links, anchors []string }

func readHTML(path string) (p page) {
	for node := range Must(html.Parse(strings.NewReader(Read(path)))).Descendants() {
		for _, a := range node.Attr {
			switch {
			case a.Key == "id":
				p.anchors = append(p.anchors, a.Val)
			case a.Key == "href" && node.Data == "a":
				p.links = append(p.links, a.Val)
			case a.Key == "href" || a.Key == "src":
				Expect(a.Val).NotTo(ContainSubstring("//"), path+" needs the network")
				p.links = append(p.links, a.Val)
			}
		}
	}
	return p
}

// brokenLinks follows each link that stays on the machine. It must be relative, and stay under root.
func brokenLinks(root string, paths []string, read func(string) page) (broken []string) {
	pages := map[string]page{}
	for _, path := range paths {
		pages[path] = read(path)
	}
	for _, path := range paths {
		for _, link := range pages[path].links {
			to, target := Must(url.Parse(link)), path
			if to.Path != "" {
				target = filepath.Join(filepath.Dir(path), to.Path)
			}
			linked, isPage := pages[target]
			exists := isPage
			if !isPage {
				_, err := os.Stat(target)
				exists = err == nil && strings.HasPrefix(target, root)
			}
			if !to.IsAbs() && (!exists || filepath.IsAbs(to.Path) || isPage && to.Fragment != "" && !slices.Contains(linked.anchors, to.Fragment)) {
				broken = append(broken, Must(filepath.Rel(root, path))+": "+link)
			}
		}
	}
	return broken
}

var _ = Describe("The site", Ordered, ContinueOnFailure, func() {
	var site string
	BeforeAll(func() {
		built, output, err := build(InRepository(""))
		Expect(err).NotTo(HaveOccurred(), output)
		site = built
	})

	It("has no broken link or anchor, and loads nothing from the network", func() {
		Expect(brokenLinks(site, filesUnder(site, ".html"), readHTML)).To(BeEmpty())
	})

	It("reaches every page from the first, and loses no text that looks like HTML", func() {
		links, docs := readHTML(site+"/index.html").links, InRepository("docs")
		for _, path := range filesUnder(docs, ".md") {
			name := strings.TrimSuffix(Must(filepath.Rel(docs, path)), ".md") + ".html"
			if name == "README.html" {
				name = "index.html"
			}
			Expect(links).To(ContainElement(name))
			Expect(strings.Count(Read(site+"/"+name), "raw HTML omitted")).To(BeNumerically("<=", strings.Count(Read(path), "<!--")), name)
		}
	})

	It("names only pages that exist in its navigation", func() {
		var groups []struct{ Pages []string }
		Expect(yaml.Unmarshal([]byte(Read("data/navigation.yaml")), &groups)).To(Succeed())
		Expect(groups).NotTo(BeEmpty())
		for _, group := range groups {
			for _, name := range group.Pages {
				Expect(InRepository("docs/" + name + ".md")).To(BeARegularFile())
			}
		}
	})

	inChromium(&site)
})

var _ = Describe("A new page", func() {
	with := func(text string) string {
		root := Tree(Files{"docs/README.md": "# Home\n", "docs/deep/new.md": text, "code/a.go": "package a // <b>\n", "internal/web/pages/icon.svg": "<svg/>"})
		Expect(os.CopyFS(root+"/tools/site", os.DirFS("."))).To(Succeed())
		return root
	}

	It("is listed though the navigation does not name it, and brings the source that it links to", func() {
		site, output, err := build(with("# Brand new\n\n[home](../README.md#home), [code](../../code), [gone](gone.md), [nowhere](#nowhere)\n"))
		Expect(err).NotTo(HaveOccurred(), output)
		Expect(Read(site + "/index.html")).To(MatchRegexp(`(?s)More.*href="deep/new.html">Brand new<`))
		Expect(Read(site + "/source/code/a.go.html")).To(ContainSubstring("// &lt;b&gt;"))
		Expect(brokenLinks(site, filesUnder(site, ".html"), readHTML)).To(ConsistOf("deep/new.html: ../deep/gone.html", "deep/new.html: #nowhere"))
	})

	It("fails the build if it links to source that is gone", func() {
		_, output, err := build(with("# New\n\n[code](../../code/b.go)\n"))
		Expect(err).To(HaveOccurred())
		Expect(output).To(ContainSubstring("code/b.go, which does not exist"))
	})
})
