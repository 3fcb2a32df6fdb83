package site_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"go.yaml.in/yaml/v4"
	"golang.org/x/net/html"

	. "guardian/internal/testkit"
)

func TestSite(t *testing.T) { Run(t, "The doc site") }

// buildSite runs Hugo in a repository as make site does, and returns the site's directory and Hugo's output.
func buildSite(repository string) (site, output string, _ error) {
	site = GinkgoT().TempDir()
	hugo := exec.Command(Program("hugo"), "--config", "tools/site/hugo.toml", "--destination", site)
	hugo.Dir = repository
	out, err := hugo.CombinedOutput()
	return site, string(out), err
}

// readHTML returns the links and anchors of a built page, which must load nothing from the network.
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

var _ = Describe("The site", Ordered, ContinueOnFailure, func() {
	var site string
	BeforeAll(func() {
		built, output, err := buildSite(InRepository(""))
		Expect(err).NotTo(HaveOccurred(), output)
		site = built
	})

	It("has no broken link or anchor, and loads nothing from the network", func() {
		Expect(brokenLinks(site, filesUnder(site, ".html"), readHTML)).To(BeEmpty())
	})

	It("reaches every page from the first, and loses no text that looks like HTML", func() {
		links := readHTML(site + "/index.html").links
		docs := InRepository("docs")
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

	describeInChromium(&site)
})

var _ = Describe("A new page", func() {
	repositoryWith := func(text string) string {
		root := Tree(Files{
			"docs/README.md":              "# Home\n",
			"docs/deep/new.md":            text,
			"code/a.go":                   "package a // <b>\n",
			"internal/web/pages/icon.svg": "<svg/>",
		})
		Expect(os.CopyFS(root+"/tools/site", os.DirFS("."))).To(Succeed())
		return root
	}

	It("is listed though the navigation does not name it, and brings the source that it links to", func() {
		const text = "# Brand new\n\n[home](../README.md#home), [code](../../code), [gone](gone.md), [nowhere](#nowhere)\n"
		site, output, err := buildSite(repositoryWith(text))
		Expect(err).NotTo(HaveOccurred(), output)
		Expect(Read(site + "/index.html")).To(MatchRegexp(`(?s)More.*href="deep/new.html">Brand new<`))
		Expect(Read(site + "/source/code/a.go.html")).To(ContainSubstring("// &lt;b&gt;"))
		broken := brokenLinks(site, filesUnder(site, ".html"), readHTML)
		Expect(broken).To(ConsistOf("deep/new.html: ../deep/gone.html", "deep/new.html: #nowhere"))
	})

	It("fails the build if it links to source that is gone", func() {
		_, output, err := buildSite(repositoryWith("# New\n\n[code](../../code/b.go)\n"))
		Expect(err).To(HaveOccurred())
		Expect(output).To(ContainSubstring("code/b.go, which does not exist"))
	})
})
