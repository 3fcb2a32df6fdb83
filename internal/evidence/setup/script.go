package setup

import (
	"path"
	"strings"

	"github.com/go-json-experiment/json"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/lazy"
)

func (c call) isScript() bool {
	return isOneOf(path.Ext(c.program), ".js .mjs .cjs .ts .py .rb .sh") && !c.isPackageRunner()
}

func (c call) isShellScript() bool { return path.Ext(c.program) == ".sh" }

func (c call) isPackageRunner() bool {
	return isOneOf(c.program, "npm npm-cli.js yarn yarn.js pnpm pnpm.cjs")
}

// openScript reads a script, unless it is larger than [limit.WorkloadScriptBytes].
func (r *reader) openScript(directory, name string) (_ file, found bool) {
	name = within(directory, name)
	if name == "" || strings.Contains(name, unknown) {
		return file{}, false
	}
	if described, err := r.view.Stat(r.ctx, name); err != nil || described.Size > limit.WorkloadScriptBytes {
		r.omit(name, err)
		return file{}, false
	}
	if files := r.open(name); files != nil {
		return files[0], true
	}
	return file{}, false
}

// wrappedCalls returns what a shell script, or a script of package.json, runs.
func (r *reader) wrappedCalls(c call) []call {
	c.depth = 0
	if c.isShellScript() {
		script, _ := r.openScript(c.directory, c.path)
		here := path.Dir(script.path)
		return scriptCalls(ownDirectory().ReplaceAllLiteralString(script.text, here), c)
	}
	if !c.isPackageRunner() {
		return nil
	}
	c.directory = c.projectDirectory()
	manifest, found := r.openScript(c.directory, "package.json")
	if !found {
		return nil
	}
	var content struct {
		Scripts map[string]string `json:"scripts"`
	}
	if err := json.Unmarshal([]byte(manifest.text), &content); err != nil {
		r.setup.Omissions = append(r.setup.Omissions, gen.Omission{What: manifest.path, Gap: gen.GapInvalid})
		return nil
	}
	for i, word := range c.arguments {
		if script := content.Scripts[word]; script != "" {
			return scriptCalls(script+" "+strings.TrimPrefix(strings.Join(c.arguments[i+1:], " "), "-- "), c)
		}
	}
	if c.has("start") {
		return scriptCalls("node server.js", c) // npm's default
	}
	return nil
}

// ownDirectory matches the usual ways in which a shell script names its own directory.
var ownDirectory = lazy.Regexp(`\$\(dirname "?\$\{?(?:0|BASH_SOURCE(?:\[0\])?)\}?"?\)`)
