package action

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/evidence"
	"guardian/internal/evidence/docker"
	"guardian/internal/evidence/setup"
	"guardian/internal/evidence/systemd"
	"guardian/internal/hint"
	"guardian/internal/pick"
	"guardian/internal/redact"
	"guardian/internal/target"
	"guardian/internal/unitname"
)

// A ConfigTest has the program of one unit or one container check its own config.
type ConfigTest struct {
	Unit      string `json:"unit,omitzero"`
	Container string `json:"container,omitzero"` // its id or name
}

// A TestVerdict is what a config test came to.
type TestVerdict string

// The verdicts of a config test.
const (
	TestPassed TestVerdict = "passed"
	TestFailed TestVerdict = "failed"
	TestNone   TestVerdict = "none"   // the program has no test that Guardian knows
	TestUnsure TestVerdict = "unsure" // the test could not be run as the program runs
)

// A ConfigTestResult is the result of a config test. It is redacted, and so safe to show.
type ConfigTestResult struct {
	Verdict TestVerdict
	Program string // such as nginx
	Output  string // the program's error, or why the verdict is TestUnsure
}

// TestConfig runs a config test, in the root helper if it can. A container's test needs no rights but those to its runtime.
func (a Actor) TestConfig(ctx context.Context, test ConfigTest) ConfigTestResult {
	ctx, cancel := context.WithTimeout(ctx, limit.ConfigTestTime+limit.RootHelperRequestTime)
	defer cancel()
	var (
		result ConfigTestResult
		err    error
	)
	if test.Container == "" && a.HasConfigTest(ctx, test.Unit) {
		result, err = Perform(ctx, a, test)
	} else {
		result, err = test.Do(ctx, a)
	}
	if err != nil {
		result.Verdict = TestUnsure
		result.Output = redact.Line(strings.ReplaceAll(err.Error(), "\n", "; "))
	}
	return result
}

// HasConfigTest reports whether a unit is known to run a program that has a config test.
func (a Actor) HasConfigTest(ctx context.Context, unit string) bool {
	test, _, _, err := a.unitTest(ctx, unit)
	return err == nil && test.Command != nil
}

// Name implements Operation.
func (ConfigTest) Name() string { return "test-config" }

// String describes the operation in the root helper's log.
func (t ConfigTest) String() string { return t.Unit }

// Permit lets a unit be tested if an action may bring it up. The command comes from systemd, never from the caller.
func (t ConfigTest) Permit(_ context.Context, _ Actor, g Grant) error {
	if t.Container != "" || !unitname.Valid(t.Unit, false) || !g.MayTestUnit(t.Unit) {
		return errors.New("its policy does not let that unit be started, restarted or reloaded")
	}
	return nil
}

// Do runs the test as the program's own user, so that a log or pid file which it creates is the one that a start would create.
func (t ConfigTest) Do(ctx context.Context, a Actor) (ConfigTestResult, error) {
	if t.Container != "" {
		return a.testContainer(ctx, t.Container)
	}
	test, account, secrets, err := a.unitTest(ctx, t.Unit)
	if err != nil {
		return ConfigTestResult{}, errors.New("systemd " + evidence.GapOf(err).Meaning())
	}
	if test.Command == nil {
		return ConfigTestResult{Verdict: TestNone}, nil
	}
	result := ConfigTestResult{Program: test.Program}
	if account.OwnRoot {
		return result, errors.New("its unit runs it in a root directory of its own")
	}
	program := Invocation{Directory: test.Directory, Environment: test.Environment, Arguments: test.Command, Timeout: limit.ConfigTestTime}
	isRoot := a.Files.Target.Login(ctx).UID == 0
	if isRoot {
		program.User, program.Group = account.User, account.Group
	}
	output, code, err := a.runAs(ctx, program)
	if err != nil {
		return result, err
	}
	result = judgeTest(test.Program, output, code, secrets)
	denied := containsAny(result.Output, lackOfRights)
	switch {
	case result.Verdict != TestFailed:
	case denied && !isRoot:
		return result, errors.New("this user lacks the rights for the test. " + hint.Quoted("doctor") + " shows what it takes")
	case account.Extras && (denied || containsAny(result.Output, []string{"no such file", "/run/credentials"})):
		return result, errors.New("the test lacks a file or a group that its unit may give it: " + result.Output)
	}
	return result, nil
}

// unitTest returns the config test of a unit's program, the account that it runs under, and its secrets. The test has no command
// if the program has none.
func (a Actor) unitTest(ctx context.Context, unit string) (_ setup.ConfigTest, _ systemd.Account, secrets []string, _ error) {
	if unitname.Type(unit) != "service" {
		return setup.ConfigTest{}, systemd.Account{}, nil, nil
	}
	launch, account, err := a.Systemd.LaunchAs(ctx, unit)
	test, _ := setup.ConfigTestOf(setup.Launch{Command: launch.Command, Environment: launch.Environment, Directory: launch.Directory})
	return test, account, launch.Secrets(), err
}

// testContainer runs the config test of a container's program inside that container.
func (a Actor) testContainer(ctx context.Context, name string) (ConfigTestResult, error) {
	c, err := a.Runtime.Examine(ctx, name)
	if errors.Is(err, docker.ErrNoContainer) {
		return ConfigTestResult{}, err
	}
	if err != nil {
		return ConfigTestResult{}, errors.New("its runtime " + evidence.GapOf(err).Meaning())
	}
	test, has := setup.ConfigTestOf(setup.Launch{Command: c.Command, Environment: c.Environment, Directory: c.Directory})
	if !has {
		return ConfigTestResult{Verdict: TestNone}, nil
	}
	if c.State != "running" {
		return ConfigTestResult{Program: test.Program}, errors.New("a config can be tested only in a container that runs")
	}
	if stale := a.replacedMount(ctx, c.Container); stale != "" {
		return ConfigTestResult{Program: test.Program}, errors.New(redact.Line(stale) +
			" has been replaced on the host. The container sees the new file only after a restart, so a test would judge the old one")
	}
	output, code, err := a.Runtime.Exec(ctx, c.ID, test.Command)
	if err != nil {
		return ConfigTestResult{Program: test.Program}, errors.New("the test could not be run in the container: " + err.Error())
	}
	return judgeTest(test.Program, output, code, redact.Secrets(c.Environment, c.Command)), nil
}

// replacedMount names a file that a container mounts on its own, and that is no longer the one at that path of the host, as
// after sed -i or git pull. It names none for a container that has no stat to tell.
func (a Actor) replacedMount(ctx context.Context, c gen.Container) string {
	for _, mount := range c.Mounts {
		onHost, err := a.Files.Stat(target.Unbatched(ctx), mount.Source)
		if err != nil || onHost.IsDir {
			continue
		}
		inside, code, err := a.Runtime.Exec(ctx, c.ID, []string{"stat", "-L", "-c", "%i", "--", mount.Destination})
		if err == nil && code == 0 && strings.TrimSpace(inside) != strconv.FormatUint(onHost.Inode, 10) {
			return mount.Source
		}
	}
	return ""
}

var (
	// lackOfRights is how the programs word a file that they may not read.
	lackOfRights = []string{"permission denied", "operation not permitted", "does not exist or is empty", "no hostkeys available"}
	// leftToSystemd is how they word the lack of what systemd makes at a start: their runtime directory.
	leftToSystemd = []string{"missing privilege separation directory", "defaultruntimedir must be a valid directory"}
	// harmlessLines marks the lines that are no error.
	harmlessLines = []string{"[warn]", "[warning]", "[notice]", "notice:", `"level":"info"`, `"level":"warn"`, "\tinfo\t", "\twarn\t",
		"ah00558",
		"could not open error log file", "syntax is ok", "test failed", "action '-t", "the apache error log may have"}
)

func containsAny(text string, parts []string) bool {
	text = strings.ToLower(text)
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}

// judgeTest turns a test's output and exit code into a result. It tells a bad config from a test that could not do its work.
func judgeTest(program, output string, code int, secrets []string) ConfigTestResult {
	if code == 0 {
		return ConfigTestResult{Verdict: TestPassed, Program: program}
	}
	lines := pick.Each(strings.Split(redact.Text(output, secrets...), "\n"), strings.TrimSpace)
	errorLines := pick.Where(lines, func(line string) bool { return line != "" && !containsAny(line, harmlessLines) })
	text := redact.Shorten(strings.Join(pick.AtMost(errorLines, limit.ConfigTestErrorLines), "; "), limit.ConfigTestErrorCharacters)
	result := ConfigTestResult{Verdict: TestFailed, Program: program, Output: cmp.Or(text, "it gave no reason")}
	// nginx binds its ports in a test, and a unit may give a plain user the right to a low one.
	mayNotBind := strings.Contains(text, "bind() to") && containsAny(text, lackOfRights)
	switch {
	case code == exitTimedOut:
		result.Verdict = TestUnsure
		result.Output = "the test took more than " + limit.ConfigTestTime.String()
	case code >= exitCannotRun && code <= exitNotFound, mayNotBind, containsAny(text, leftToSystemd):
		result.Verdict = TestUnsure
		result.Output = "the test could not run: " + text
	}
	return result
}
