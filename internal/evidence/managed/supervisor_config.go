package managed

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/google/shlex"
	"gopkg.in/ini.v1"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/evidence"
	"guardian/internal/evidence/setup"
	"guardian/internal/lazy"
)

// A section is one [section] of supervisord's config.
type section struct {
	name, source string
	options      map[string]string
}

// A supervisorConfig is the main file of supervisord with what it includes.
type supervisorConfig struct {
	manager  setup.Launch
	sections []section
}

// A supervisedProcess is one process that the config defines.
type supervisedProcess struct {
	Program
	processName string // as the log has it
	autorestart string
}

// configPlaces returns the file that supervisord's command names, or else those that it tries.
func configPlaces(manager setup.Launch) []string {
	for _, line := range append(slices.Clone(manager.Titles), strings.Join(manager.Command, " ")) {
		if match := configFlag().FindStringSubmatch(line); match != nil {
			return []string{within(manager.Directory, match[1])}
		}
	}
	return []string{
		within(manager.Directory, "supervisord.conf"), within(manager.Directory, "etc/supervisord.conf"),
		"/etc/supervisord.conf", "/etc/supervisor/supervisord.conf",
	}
}

var configFlag = lazy.Regexp(`supervisord\b[^;&|]*? (?:-n?c ?|--conf\w*[= ])["']?([^\s"';&|$]+)`)

// within resolves a path against a directory.
func within(directory, name string) string {
	if path.IsAbs(name) {
		return name
	}
	return path.Join("/", directory, name)
}

// readSupervisorConfig reads the first main config that exists, and the files that it includes.
func (f *Found) readSupervisorConfig(ctx context.Context, view evidence.View, manager setup.Launch) (config supervisorConfig) {
	config.manager = manager
	for _, name := range slices.Compact(configPlaces(manager)) {
		text, err := view.Text(ctx, name)
		if !evidence.IsAbsent(err) {
			f.omit(name, err)
			f.addSections(&config, file{path: name, text: text})
			break
		}
	}
	include := config.section("include")
	var names []string
	for pattern := range strings.FieldsSeq(config.option(include, "files", nil)) {
		pattern = within(path.Dir(include.source), pattern)
		matches, err := view.Glob(ctx, pattern)
		f.omit(pattern, err)
		names = append(names, matches...)
	}
	if len(names) > limit.ProgramsPerManager {
		f.addOmission(names[limit.ProgramsPerManager]+" and later files", gen.GapTooLarge)
		names = names[:limit.ProgramsPerManager]
	}
	for _, included := range f.readAll(ctx, view, names) {
		f.addSections(&config, included)
	}
	return config
}

// addSections merges a file into the config. A section that comes again changes the earlier one.
func (f *Found) addSections(config *supervisorConfig, from file) {
	parsed, err := ini.LoadSources(ini.LoadOptions{
		InsensitiveKeys: true, IgnoreContinuation: true, IgnoreInlineComment: true, PreserveSurroundedQuote: true,
	}, []byte(joinContinuedLines(from.text)))
	if err != nil {
		f.addOmission(from.path, gen.GapInvalid)
		return
	}
	for _, read := range parsed.Sections() {
		if earlier := config.section(read.Name()); earlier.options != nil {
			maps.Copy(earlier.options, read.KeysHash())
		} else {
			config.sections = append(config.sections, section{read.Name(), from.path, read.KeysHash()})
		}
	}
}

// joinContinuedLines drops comments and joins the lines of each value. As in Python, a line goes on with a value only if it is
// indented deeper than the value's first; the INI library takes any indented line for that.
func joinContinuedLines(text string) string {
	var unfolded strings.Builder
	optionIndent := -1
	for line := range strings.Lines(text) {
		indent := len(line) - len(strings.TrimLeft(line, " \t"))
		line = strings.TrimSpace(comment().ReplaceAllString(line, ""))
		switch {
		case line == "":
		case optionIndent >= 0 && indent > optionIndent:
			unfolded.WriteString(" " + line)
		case line[0] == '[':
			optionIndent = -1
			unfolded.WriteString("\n" + line)
		default:
			optionIndent = indent
			unfolded.WriteString("\n" + line)
		}
	}
	return unfolded.String()
}

var comment = lazy.Regexp(`(?:^|\s)[;#].*`)

func (c supervisorConfig) section(name string) section {
	if i := slices.IndexFunc(c.sections, func(s section) bool { return s.name == name }); i >= 0 {
		return c.sections[i]
	}
	return section{}
}

// option returns a value with %(name)s replaced. A name that is not known stays as it is.
func (c supervisorConfig) option(s section, option string, names map[string]string) string {
	return placeholder().ReplaceAllStringFunc(s.options[option], func(text string) string {
		if text == "%%" {
			return "%"
		}
		match := placeholder().FindStringSubmatch(text)
		value := names[match[1]]
		if name, found := strings.CutPrefix(match[1], "ENV_"); found {
			value = variable(c.manager.Environment, name)
		} else if match[1] == "here" {
			value = path.Dir(s.source)
		}
		if number, err := strconv.Atoi(value); err == nil && match[3] == "d" {
			return fmt.Sprintf("%"+match[2]+"d", number)
		}
		return cmp.Or(value, text)
	})
}

var placeholder = lazy.Regexp(`%%|%\((\w+)\)(\d{0,2})([sd])`)

// environment reads KEY="value",OTHER=value.
func (c supervisorConfig) environment(s section, names map[string]string) (assignments []string) {
	for _, match := range assignment().FindAllStringSubmatch(c.option(s, "environment", names), -1) {
		assignments = append(assignments, match[1]+"="+match[2]+match[3]+match[4])
	}
	return assignments
}

var assignment = lazy.Regexp(`(\w+)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^,\s]*))`)

// groupOf returns the [group:x] that a program is in, or else its own name.
func (c supervisorConfig) groupOf(program string) string {
	for _, s := range c.sections {
		if group, found := strings.CutPrefix(s.name, "group:"); found {
			if slices.Contains(strings.Fields(strings.ReplaceAll(s.options["programs"], ",", " ")), program) {
				return group
			}
		}
	}
	return program
}

// processes returns every process of every program, up to one more than the limit.
func (c supervisorConfig) processes() (all []supervisedProcess) {
	for _, s := range c.sections {
		kind, program, _ := strings.Cut(s.name, ":")
		if kind != "program" && kind != "fcgi-program" {
			continue
		}
		count, err := strconv.Atoi(c.option(s, "numprocs", nil))
		if err != nil {
			count = 1
		}
		first, _ := strconv.Atoi(c.option(s, "numprocs_start", nil))
		for i := 0; i < count && len(all) <= limit.ProgramsPerManager; i++ {
			all = append(all, c.process(s, map[string]string{
				"program_name": program,
				"group_name":   c.groupOf(program),
				"process_num":  strconv.Itoa(first + i),
				"numprocs":     strconv.Itoa(count),
			}))
		}
	}
	return all
}

// process returns one process of a section. The names are the values of its placeholders, such as process_num.
func (c supervisorConfig) process(s section, names map[string]string) supervisedProcess {
	option := func(name string) string { return c.option(s, name, names) }
	global := c.section("supervisord")
	p := supervisedProcess{processName: cmp.Or(option("process_name"), names["program_name"]), autorestart: option("autorestart")}
	p.Name = p.processName
	if names["group_name"] != p.processName {
		p.Name = names["group_name"] + ":" + p.processName
	}
	p.Manager = gen.ManagedProgramManagerSupervisor
	p.Source = s.source
	p.Wanted = !isOff(option("autostart"))
	p.Launch = setup.Launch{
		Name:        p.Name,
		Directory:   cmp.Or(option("directory"), c.option(global, "directory", nil), c.manager.Directory),
		Environment: slices.Concat(c.manager.Environment, c.environment(global, nil), c.environment(s, names)),
	}
	command, err := shlex.Split(option("command"))
	if err != nil {
		command = strings.Fields(option("command"))
	}
	p.Launch.Command = command
	for _, stream := range []string{"stderr", "stdout"} {
		switch name := option(stream + "_logfile"); {
		case stream == "stderr" && isOn(option("redirect_stderr")), slices.Contains([]string{"none", "off", "syslog"}, strings.ToLower(name)):
		case name == "" || strings.EqualFold(name, "auto"):
			p.addLog(path.Join(cmp.Or(c.option(global, "childlogdir", nil), "/tmp"), p.processName+"-"+stream+"---*.log"))
		default:
			p.addLog(within(c.manager.Directory, name))
		}
	}
	return p
}

// logFile returns the path of supervisord's own log.
func (c supervisorConfig) logFile() string {
	return within(c.manager.Directory, cmp.Or(c.option(c.section("supervisord"), "logfile", nil), "supervisord.log"))
}

func isOn(value string) bool {
	return slices.Contains([]string{"true", "yes", "on", "1"}, strings.ToLower(value))
}

func isOff(value string) bool {
	return slices.Contains([]string{"false", "no", "off", "0"}, strings.ToLower(value))
}
