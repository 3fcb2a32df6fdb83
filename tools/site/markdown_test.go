package site_test

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/internal/config"
	. "guardian/internal/testkit"
)

// otherFormats matches the start of each kind of example that is not Guardian's config.
var otherFormats = regexp.MustCompile(`^\s*(` + strings.Join([]string{
	`# yaml-language-server: \S+/schemas/spec/`, // a spec
	`scrape_configs:`,                      // Prometheus
	`\{\s*"(mcpServers|servers|command)":`, // an MCP client
	`\{\s*"(status|summary|kind|tool)":`,   // a result
	`\{\s*"(observedAt|applicationId)":`,   // an evidence file
}, "|") + `)`)

var (
	fenced     = regexp.MustCompile("(?ms)^ *```(\\w*)[^\n]*\n(.*?)^ *```")
	heredoc    = regexp.MustCompile(`(?ms)^(?:[^\n]*config\.yaml[^\n]*<<[^\n]*|[^\n]*<<[^\n]*config\.yaml[^\n]*)\n(.*?)^ *[A-Z]+$`)
	inlineCode = regexp.MustCompile("`[^`\n]*`")
	link       = regexp.MustCompile(`\]\(([^)\s]+)|(?m)^\[[^\]]+\]: +(\S+)`)
	heading    = regexp.MustCompile(`(?m)^#+ +(.+)`)
	notInSlug  = regexp.MustCompile(`\]\([^)]*\)|[^\pL\pN _-]`)
)

// markdownPages returns the paths of the README, the manual and the reference.
func markdownPages() []string {
	return append(filesUnder(InRepository("docs"), ".md"), InRepository("README.md"))
}

// readMarkdown returns a page's links, and the anchors that a git host makes of its headings.
func readMarkdown(path string) (p page) {
	text := fenced.ReplaceAllString(Read(path), "")
	seen := map[string]int{}
	for _, match := range heading.FindAllStringSubmatch(text, -1) {
		slug := strings.ReplaceAll(notInSlug.ReplaceAllString(strings.ToLower(match[1]), ""), " ", "-")
		seen[slug]++
		if seen[slug] > 1 {
			slug = fmt.Sprint(slug, "-", seen[slug]-1)
		}
		p.anchors = append(p.anchors, slug)
	}
	for _, match := range link.FindAllStringSubmatch(inlineCode.ReplaceAllString(text, ""), -1) {
		p.links = append(p.links, match[1]+match[2])
	}
	return p
}

// loadExamples loads each YAML or JSON block that is of no other format, and each config that a script writes.
func loadExamples(text string) (loaded int, faults error) {
	load := func(name, example string) {
		dir := Tree(Files{name: example})
		settings, err := config.Load(config.Flags{Config: dir + "/" + name}, func(string) string { return "" })
		if err == nil && settings.Policy.Broken != "" {
			err = errors.New(settings.Policy.Broken)
		}
		loaded++
		if err != nil {
			faults = errors.Join(faults, fmt.Errorf("%w, in:\n%s", err, example))
		}
	}
	for _, block := range fenced.FindAllStringSubmatch(text, -1) {
		switch language, body := block[1], block[2]; language {
		case "yaml", "yml", "json":
			if !otherFormats.MatchString(body) {
				load("config."+language, body)
			}
		default:
			for _, written := range heredoc.FindAllStringSubmatch(body, -1) {
				load("config.yaml", written[1])
			}
		}
	}
	return loaded, faults
}

var _ = Describe("The Markdown", func() {
	It("has no broken link or anchor", func() {
		Expect(brokenLinks(InRepository(""), markdownPages(), readMarkdown)).To(BeEmpty())
	})

	It("would show a missing file, a missing anchor and a link from the root", func() {
		root := Tree(Files{
			"a.md": "# A\n[1](b.md#the---x-flag) [2](b.md#the---x-flag-1) [3](b.md#code) ![4](c.png)\n" +
				"[5](/b.md) `[6](no.md)` [7](https://example.com)\n",
			"b.md": "## The `--x` flag\n## The `--x` flag\n```sh\n# code\n```\n",
		})
		Expect(brokenLinks(root, filesUnder(root, ".md"), readMarkdown)).To(ConsistOf("a.md: b.md#code", "a.md: c.png", "a.md: /b.md"))
	})

	It("has only config examples that Guardian loads", func() {
		total := 0
		for _, path := range markdownPages() {
			loaded, err := loadExamples(Read(path))
			Expect(err).NotTo(HaveOccurred(), path+": correct the example or, if it is no config, add its start to otherFormats")
			total += loaded
		}
		Expect(total).To(BeNumerically(">=", 10))
	})

	DescribeTable("would show a faulty example", func(text, fault string) {
		_, err := loadExamples(text)
		Expect(err).To(MatchError(ContainSubstring(fault)))
	},
		Entry("a mistyped top-level key", "```yaml\npermissionz: {restart: allow}\n```", `"permissions"`),
		Entry("a bad value in a list's item", "1. Add:\n   ```yaml\n   watch: {keep: 1h}\n   ```", "at least 1d"),
		Entry("JSON", "```json\n{\"permissionz\": {}}\n```", `"permissions"`),
		Entry("a script", "```sh\nsudo tee /etc/guardian/config.yaml <<'EOF'\npermissionz: {}\nEOF\n```", `"permissions"`),
	)
})
