package gatetest

import (
	"os"
	"path/filepath"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"guardian/gen"
	"guardian/internal/config"
	"guardian/internal/gate"
)

// Decide returns "DECISION RULE" for a call under a config, which it writes in dir. The step says how each target differs from the
// tool's own verb on the name that was asked for. All but the tool are JSON, and the config and the step may be empty.
func Decide(dir, settings, tool, arguments, step string) (string, error) {
	file := filepath.Join(dir, "config.yaml")
	if err := os.WriteFile(file, []byte(settings), 0o600); err != nil {
		return "", err
	}
	loaded, err := config.Load(config.Flags{Config: file}, func(string) string { return "" })
	if err != nil {
		return "", err
	}
	request, err := gate.NewRequest(tool, jsontext.Value(arguments))
	if err != nil {
		return "", err
	}
	steps := gate.Unresolved(request)
	for i := 0; i < len(steps) && step != ""; i++ {
		if err := json.Unmarshal([]byte(step), &steps[i]); err != nil {
			return "", err
		}
	}
	decision, rule := (&gate.Gate{Policy: loaded.Policy}).Rejudge(gen.AuditRecord{Request: request, Steps: steps})
	return string(decision) + " " + rule, nil
}
