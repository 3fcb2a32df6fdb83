package managed

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"guardian/internal/evidence/setup"
	"guardian/internal/lazy"
)

// A pm2App is an entry of dump.pm2. A process has the same in its environment.
type pm2App struct {
	Name        string          `json:"name"`
	Script      string          `json:"pm_exec_path"`
	Interpreter string          `json:"exec_interpreter"`
	Arguments   words           `json:"args"`
	Directory   string          `json:"pm_cwd"`
	ErrorLog    string          `json:"pm_err_log_path"`
	OutputLog   string          `json:"pm_out_log_path"`
	Status      string          `json:"status"`
	Autorestart text            `json:"autorestart"`
	Variables   map[string]text `json:"env"`
}

// A text is a string, a number or a boolean. Anything else is empty.
type text string

// UnmarshalJSON reads any JSON value, and keeps it if it is a scalar.
func (t *text) UnmarshalJSON(raw []byte) error {
	switch jsontext.Value(raw).Kind() {
	case jsontext.KindString:
		return json.Unmarshal(raw, (*string)(t), jsontext.AllowInvalidUTF8(true))
	case jsontext.KindNumber, jsontext.KindTrue, jsontext.KindFalse:
		*t = text(raw)
	default: // a list or an object is no text
	}
	return nil
}

// words are a list of arguments, or one string that holds them all.
type words []string

// UnmarshalJSON reads a list, or splits a string at its spaces.
func (w *words) UnmarshalJSON(raw []byte) error {
	if jsontext.Value(raw).Kind() != jsontext.KindBeginArray {
		var all text
		err := all.UnmarshalJSON(raw)
		*w = strings.Fields(string(all))
		return err
	}
	var list []text
	err := parseJSON(string(raw), &list)
	for _, word := range list {
		*w = append(*w, string(word))
	}
	return err
}

// parseJSON decodes JSON that may hold invalid UTF-8 and repeated names.
func parseJSON(content string, into any) error {
	return json.Unmarshal([]byte(content), into, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
}

// appOfProcess reads what PM2 tells a process of itself: as JSON in cluster mode, and else as variables.
func appOfProcess(environment []string) (app pm2App) {
	if err := parseJSON(variable(environment, "pm2_env"), &app); err == nil {
		return app
	}
	get := func(name string) string { return variable(environment, name) }
	if get("pm_exec_path") == "" {
		return pm2App{}
	}
	app = pm2App{
		Name: get("name"), Script: get("pm_exec_path"), Interpreter: get("exec_interpreter"), Directory: get("pm_cwd"),
		ErrorLog: get("pm_err_log_path"), OutputLog: get("pm_out_log_path"), Autorestart: text(get("autorestart")),
		Arguments: strings.FieldsFunc(get("args"), func(r rune) bool { return r == ',' }), Variables: map[string]text{},
	}
	for _, assignment := range environment {
		// PM2's own settings are in lower case. They are no secrets, and must not be hidden as if they were.
		if name, value, _ := strings.Cut(assignment, "="); name != strings.ToLower(name) {
			app.Variables[name] = text(value)
		}
	}
	return app
}

// launch returns how the app is started.
func (a pm2App) launch() setup.Launch {
	launch := setup.Launch{Name: a.Name, Directory: a.Directory}
	if a.Interpreter != "" && a.Interpreter != "none" {
		launch.Command = []string{a.Interpreter}
	}
	if a.Script != "" {
		launch.Command = slices.Concat(launch.Command, []string{a.Script}, a.Arguments)
	}
	for _, name := range slices.Sorted(maps.Keys(a.Variables)) {
		if value := a.Variables[name]; value != "" {
			launch.Environment = append(launch.Environment, name+"="+string(value))
		}
	}
	return launch
}

// logFiles returns the app's own logs, or the patterns of those that PM2 makes by default.
func (a pm2App) logFiles(home string) []string {
	start := path.Join(home, "logs", fileName(a.Name))
	return []string{cmp.Or(a.ErrorLog, start+"-error*.log"), cmp.Or(a.OutputLog, start+"-out*.log")}
}

// fileName returns an app's name as PM2 writes it in the names of its files.
func fileName(name string) string { return oddCharacter().ReplaceAllString(name, "-") }

var oddCharacter = lazy.Regexp(`[^a-zA-Z0-9.-]`)
