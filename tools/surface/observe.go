package main

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"regexp"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"guardian/gen"
	"guardian/internal/cli"
	"guardian/internal/config"
	"guardian/internal/web"
)

// observe returns the surface as it is compiled. Variables have no list, so they come from the source.
func observe(repository string) (surface, error) {
	o := &observer{surface: surface{}}
	o.tools()
	o.files()
	o.routes()
	o.command(cli.Commands())
	o.exits()
	o.variables(os.DirFS(repository))
	for _, name := range web.MetricNames() {
		o.surface["metric "+name] = entry{}
	}
	return o.surface, errors.Join(o.faults...)
}

func decode[T any](o *observer, files fs.FS, name string) *T {
	value := new(T)
	text, err := fs.ReadFile(files, name)
	if err == nil {
		err = json.Unmarshal(text, value)
	}
	o.check(err)
	return value
}

func (o *observer) tools() {
	for _, tool := range gen.Tools {
		name, traits := "tool "+tool.Name, []string{"toolset " + tool.Toolset, "effect " + tool.Effect}
		if tool.Sealed {
			traits = append(traits, "sealed")
		}
		o.surface[name] = entry{Is: append(traits, "text ."+tool.Text)}
		o.value(name+" in", decode[schema](o, gen.Schemas, tool.AcceptedSchema), false)
		o.value(name+" out", decode[schema](o, gen.Schemas, tool.ResultSchema), false)
	}
}

func (o *observer) files() {
	paths, err := fs.Glob(gen.Schemas, "schemas/files/*.json")
	o.check(err)
	for _, file := range paths {
		o.value("file "+strings.TrimSuffix(path.Base(file), ".json"), decode[schema](o, gen.Schemas, file), false)
	}
}

type openAPI struct {
	Paths      map[string]map[string]operation `json:"paths"`
	Webhooks   map[string]map[string]operation `json:"webhooks"`
	Components struct {
		Schemas map[string]*schema `json:"schemas"`
	} `json:"components"`
}

type operation struct {
	Role       string            `json:"x-role"`
	Events     map[string]string `json:"x-events"`
	Parameters []struct {
		Name     string  `json:"name"`
		Required bool    `json:"required"`
		Schema   *schema `json:"schema"`
	} `json:"parameters"`
	Request   payload            `json:"requestBody"`
	Responses map[string]payload `json:"responses"`
}

type payload struct {
	Content map[string]struct {
		Schema *schema `json:"schema"`
	} `json:"content"`
}

func (p payload) schema() *schema { return p.Content["application/json"].Schema }

func (o *observer) routes() {
	api := decode[openAPI](o, gen.HTTPSchemas, gen.OpenAPIFile)
	o.components = api.Components.Schemas
	o.value("route error out", o.components["Problem"], false)
	for hook, methods := range api.Webhooks {
		o.value("route webhook "+hook+" out", methods["post"].Request.schema(), false)
	}
	for _, route := range gen.Routes { // OpenAPI leaves out a pattern that it lists tool by tool
		o.surface["route "+route.Method+" "+route.Path] = entry{Role: string(route.Role)}
	}
	for address, methods := range api.Paths {
		for method, op := range methods {
			name := "route " + strings.ToUpper(method) + " " + address
			o.surface[name] = entry{Role: op.Role}
			if !strings.HasPrefix(address, "/api/tools/") { // whose payloads are the tools' own
				o.payloads(name, op)
			}
		}
	}
}

func (o *observer) payloads(route string, op operation) {
	for _, p := range op.Parameters {
		o.value(route+" ?"+p.Name, p.Schema, p.Required)
	}
	// No body is as good as an empty one, so a first required key is seen to be new.
	o.surface[route+" in"] = entry{Type: []string{"object"}, Closed: true}
	o.value(route+" in", op.Request.schema(), false)
	o.value(route+" out", op.Responses["200"].schema(), false)
	for event, ref := range op.Events {
		o.value(route+" "+event+" out", &schema{Ref: ref}, false)
	}
}

func (o *observer) command(command *cobra.Command) {
	name := "command " + command.CommandPath()
	o.surface[name] = entry{}
	command.LocalFlags().VisitAll(func(flag *pflag.Flag) {
		e := entry{Type: []string{flag.Value.Type()}, Required: flag.Annotations[cobra.BashCompOneRequiredFlag] != nil}
		e.Default = flag.DefValue
		if flag.Shorthand != "" {
			e.Is = append(e.Is, "-"+flag.Shorthand)
		}
		if command.PersistentFlags().Lookup(flag.Name) != nil {
			e.Is = append(e.Is, "inherited")
		}
		o.surface[name+" --"+flag.Name] = e
	})
	for _, choice := range command.ValidArgs {
		o.surface[name+" "+choice] = entry{}
	}
	for _, inner := range command.Commands() {
		o.command(inner)
	}
}

var (
	variableName = regexp.MustCompile(`(?:[gG]etenv|LookupEnv)\("(\w+)"\)|` +
		`"((?:GUARDIAN|SYSTEMD_MCP|MEMORYOS|AGENTOPS|OTEL)_\w*[A-Z]|[A-Z]+_API_KEY)"`)
	otlpOption = regexp.MustCompile(`\.option\("(\w+)"\)`)
)

func (o *observer) variables(repository fs.FS) {
	_, err := config.Load(config.Flags{}, func(name string) string {
		o.surface["variable "+name] = entry{}
		if name == gen.ConfigFile.Variable {
			return os.DevNull
		}
		return ""
	})
	o.check(err)
	o.scan(repository, "internal", "variable ", variableName)
	o.scan(repository, "internal/otlp", "variable OTEL_EXPORTER_OTLP_", otlpOption)
}

// scan adds a name for each match in the code that is shipped.
func (o *observer) scan(repository fs.FS, dir, prefix string, pattern *regexp.Regexp) {
	o.check(fs.WalkDir(repository, dir, func(name string, _ fs.DirEntry, err error) error {
		if err != nil || path.Ext(name) != ".go" || forTests.MatchString(name) {
			return err
		}
		text, err := fs.ReadFile(repository, name)
		for _, match := range pattern.FindAllStringSubmatch(string(text), -1) {
			o.surface[prefix+strings.Join(match[1:], "")] = entry{}
		}
		return err
	}))
}

var forTests = regexp.MustCompile(`_test\.go$|test(kit)?/`)
