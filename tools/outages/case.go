package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"regexp"
	"strings"
	"time"
)

const (
	// libraryDir is the one subdirectory that holds no cases. A case finds its scripts in sharedDir, and starts with its helpers.sh.
	libraryDir = "lib"

	// caseConfig keeps other labs' use of the CPUs from being a finding.
	caseConfig = "thresholds: {loadPerCpu: 1000, cpuHogPercent: 100}\n"

	// vmConfig makes up for the emulated CPU, which is many times slower than a real one.
	vmConfig = "neverhang: {status_timeout_ms: 30000, query_timeout_ms: 60000}\n"

	caseTimeLimit = 4 * time.Minute
)

// An outageCase is a script that sets up one outage, or one healthy host. Its first paragraph has headers such as "# truth: ...", each
// of which sets the field of that name. A script that begins with #! judges itself: it calls Guardian, and exits 0 if that was right.
type outageCase struct {
	id      string // group/name, from its path
	script  string
	invalid error // what is wrong with its headers

	truth   string         // what has really happened
	healthy bool           // nothing should be found
	subject *regexp.Regexp // for the name of the first finding's subject
	cause   *regexp.Regexp // for that finding's own text
	chain   chain          // optional
	works   string         // optional: a shell condition that holds once the outage is over
	kernel  bool           // it is played in the VM
	needs   []string       // programs that a lab may have been built without
	known   string         // why a wrong answer does not fail the run
}

// loadCases returns the cases for the VM, or else those for the container.
func loadCases(dir string, only *regexp.Regexp, inVM bool) ([]outageCase, error) {
	var cases []outageCase
	files := os.DirFS(dir)
	err := fs.WalkDir(files, ".", func(file string, _ fs.DirEntry, err error) error {
		id, isScript := strings.CutSuffix(file, ".sh")
		group := path.Dir(id)
		if err != nil || !isScript || group == "." || group == libraryDir || !only.MatchString(id) {
			return err
		}
		script, err := fs.ReadFile(files, file)
		c := parseCase(id, string(script))
		if c.kernel == inVM {
			cases = append(cases, c)
		}
		return err
	})
	return cases, err
}

var headerLine = regexp.MustCompile(`(?m)^# (\w+): (.*)$`)

func parseCase(id, script string) outageCase {
	paragraph, _, _ := strings.Cut(script, "\n\n")
	headers := map[string]string{}
	for _, match := range headerLine.FindAllStringSubmatch(paragraph, -1) {
		headers[match[1]] = match[2]
	}
	c := outageCase{
		id:      id,
		script:  script,
		truth:   headers["truth"],
		healthy: headers["healthy"] == "true",
		kernel:  headers["kernel"] == "true",
		needs:   strings.Fields(strings.ReplaceAll(headers["needs"], ",", " ")),
		known:   headers["known"],
		works:   headers["works"],
	}
	if c.judgesItself() {
		_, afterShebang, _ := strings.Cut(script, "\n")
		comment, _, _ := strings.Cut(afterShebang, "\n")
		c.truth = strings.TrimPrefix(comment, "# ")
		return c
	}
	if c.healthy {
		return c
	}
	var subjectErr, causeErr, chainErr error
	c.subject, subjectErr = headerPattern(headers, "subject")
	c.cause, causeErr = headerPattern(headers, "cause")
	if text, found := headers["chain"]; found {
		c.chain, chainErr = parseChain(text)
	}
	c.invalid = errors.Join(subjectErr, causeErr, chainErr)
	return c
}

// headerPattern compiles a header as a regular expression that ignores case.
func headerPattern(headers map[string]string, name string) (*regexp.Regexp, error) {
	if headers[name] == "" {
		return nil, fmt.Errorf("an outage needs the header '# %s:'", name)
	}
	pattern, err := regexp.Compile("(?i)" + headers[name])
	if err != nil {
		return nil, fmt.Errorf("the header '# %s:': %w", name, err)
	}
	return pattern, nil
}

func (c outageCase) judgesItself() bool { return strings.HasPrefix(c.script, "#!") }

// result returns the case's result before it has a mark.
func (c outageCase) result() result {
	r := result{id: c.id, healthy: c.healthy, known: c.known, truth: c.truth}
	if c.chain != nil {
		r.truth += "\nchain: " + c.chain.String()
	}
	return r
}

// play runs the case in a lab that was booted for it.
func (c outageCase) play(lab machine) result {
	r := c.result()
	if c.judgesItself() {
		r.mark = markRight
		if err := runScript(lab, caseTimeLimit, sharedDir+"/case.sh"); err != nil {
			r.mark = markWrong
			r.detail = err.Error()
		}
		return r
	}
	const setUp = "cd; . " + sharedDir + "/helpers.sh; . " + sharedDir + "/case.sh; journalctl --sync"
	if err := runScript(lab, caseTimeLimit, "-ec", setUp); err != nil {
		return r.broken(err)
	}
	var err error
	r.answer, err = ask(lab.Command("guardian", "mcp", "--config", sharedDir+"/config.yaml"), 1)
	if err != nil {
		r.mark = markWrong
		r.detail = err.Error()
		return r
	}
	r.mark = c.mark(r.answer)
	if c.works == "" {
		return r
	}
	if r.fixResult, err = c.mend(lab, r.answer); err != nil {
		return r.broken(err)
	}
	return r
}
