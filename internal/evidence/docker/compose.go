package docker

import (
	"context"
	"errors"
	"fmt"
	"path"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"guardian/internal/document"
	"guardian/internal/evidence"
)

// A Condition is what a Compose service waits for in another.
type Condition string

// These are Compose's conditions. Any other is met once the service has started.
const (
	Started   Condition = "service_started"
	Healthy   Condition = "service_healthy"
	Completed Condition = "service_completed_successfully"
)

// Needs are the services that a service depends on.
type Needs map[string]Condition

// ProjectNeeds returns the needs of each service of one Compose project. Compose 2 writes them into a label. Compose 1 does not, so
// they are read from its files. After an error it returns what it has.
func ProjectNeeds(ctx context.Context, files *evidence.Files, project []Surveyed) (_ map[string]Needs, failed error) {
	needs := map[string]Needs{}
	read := map[string]bool{}
	for _, c := range project {
		if label, has := c.Labels["com.docker.compose.depends_on"]; has {
			needs[c.Service] = needsInLabel(label)
			continue
		}
		for name := range strings.SplitSeq(c.Labels["com.docker.compose.project.config_files"], ",") {
			if !path.IsAbs(name) {
				name = path.Join(c.Labels["com.docker.compose.project.working_dir"], name)
			}
			if read[name] {
				continue
			}
			read[name] = true
			content, err := files.Read(ctx, name)
			if err != nil {
				failed = fmt.Errorf("its Compose file %s", evidence.GapOf(err).Meaning())
			} else if err := addNeedsInFile(needs, content); err != nil {
				failed = invalidFile(err)
			}
		}
	}
	return needs, failed
}

// invalidFile returns an error that names only the line at fault, since the parser's own words may quote a secret.
func invalidFile(err error) error {
	if fault, ok := errors.AsType[*document.Error](err); ok && fault.Line > 0 {
		return fmt.Errorf("its Compose file is not valid at line %d", fault.Line)
	}
	return errors.New("its Compose file is not valid")
}

// needsInLabel reads a list such as db:service_healthy:false,cache:service_started:false.
func needsInLabel(label string) Needs {
	needs := Needs{}
	for entry := range strings.SplitSeq(label, ",") {
		if parts := append(strings.Split(entry, ":"), string(Started)); parts[0] != "" {
			needs[parts[0]] = Condition(parts[1])
		}
	}
	return needs
}

func addNeedsInFile(all map[string]Needs, content []byte) error {
	doc, err := document.ParseYAML(content)
	if err != nil {
		return err
	}
	var file struct {
		Services map[string]struct {
			DependsOn jsontext.Value `json:"depends_on"` // a list of names, or conditions by name
			Links     []string       `json:"links"`
		} `json:"services"`
	}
	if err := json.Unmarshal(doc.JSON, &file); err != nil {
		return err
	}
	for name, service := range file.Services {
		var (
			listed      []string
			conditional map[string]struct {
				Condition Condition `json:"condition"`
			}
		)
		switch service.DependsOn.Kind() {
		case '[':
			err = errors.Join(err, json.Unmarshal(service.DependsOn, &listed))
		case '{':
			err = errors.Join(err, json.Unmarshal(service.DependsOn, &conditional))
		default:
		}
		if all[name] == nil {
			all[name] = Needs{}
		}
		for _, entry := range append(listed, service.Links...) {
			other, _, _ := strings.Cut(entry, ":")
			all[name][other] = Started
		}
		for other, need := range conditional {
			all[name][other] = need.Condition
		}
	}
	return err
}
