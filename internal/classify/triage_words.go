package classify

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"guardian/gen"
	"guardian/internal/unitname"
)

// How findings name their subjects and next steps.

func subject(of gen.SubjectType, name string) gen.Subject { return gen.Subject{Type: of, Name: name} }

func unitSubject(name string) gen.Subject { return subject(gen.SubjectTypeUnit, name) }

func portSubject(port int64) gen.Subject {
	return subject(gen.SubjectTypePort, strconv.FormatInt(port, 10))
}

var hostSubject = subject(gen.SubjectTypeHost, "host")

// ownerSubject is what a person would act on. A login's processes are their own subjects.
func ownerSubject(o gen.Owner) gen.Subject {
	switch {
	case o.Container != nil:
		return subject(gen.SubjectTypeContainer, *o.Container)
	case o.Unit != nil && unitname.Type(*o.Unit) == "service" && !unitname.Fleeting(*o.Unit):
		return unitSubject(*o.Unit)
	}
	return subject(gen.SubjectTypeProcess, o.Process)
}

func listenerSubject(l gen.Listener) gen.Subject {
	if l.Owner == nil {
		return portSubject(l.Port)
	}
	return ownerSubject(*l.Owner)
}

// named starts a sentence.
func named(s gen.Subject) string {
	if s.Type == gen.SubjectTypeUnit {
		return s.Name
	}
	return strings.ToUpper(string(s.Type[:1])) + string(s.Type[1:]) + " " + s.Name
}

func ownerInWords(o gen.Owner) string {
	words := fmt.Sprintf("%s (pid %d)", o.Process, o.PID)
	if o.Container != nil {
		return words + " of container " + *o.Container
	} else if o.Unit != nil {
		return words + " of " + *o.Unit
	}
	return words
}

func call(tool string, arguments gen.NextStepArguments) gen.NextStep {
	return gen.NextStep{Tool: &tool, Arguments: &arguments}
}

func callPlain(tool string) gen.NextStep { return gen.NextStep{Tool: &tool} }

// remedy is the action that could fix a root finding, whether or not the policy allows it.
func remedy(f *finding) *gen.RootFix {
	of, tool := cmp.Or(f.culprit, f.Subject), gen.SystemdRestartName
	if f.down != nil {
		tool = gen.SystemdStartName
	}
	switch way := findingRule(f.Kind).Remedy; {
	case way == "space":
		return &gen.RootFix{NextStep: callPlain(gen.ExecuteEnvironmentFixName)}
	case way == "cache":
		return &gen.RootFix{NextStep: call(gen.ExecuteEnvironmentFixName, gen.NextStepArguments{Action: new(CacheFix)})}
	case way == "restart" && of.Type == gen.SubjectTypeUnit:
		return &gen.RootFix{NextStep: call(tool, gen.NextStepArguments{Units: []string{of.Name}})}
	case way == "restart" && of.Type == gen.SubjectTypeContainer:
		return &gen.RootFix{NextStep: call(gen.DockerRestartName, gen.NextStepArguments{Container: &of.Name})}
	}
	return nil
}

func processesBy(sort gen.HostProcessesInputSort) gen.NextStep {
	return call(gen.HostProcessesName, gen.NextStepArguments{Sort: new(string(sort))})
}

// command quotes its operands, which are names from the host.
func command(fixed string, operands ...string) gen.NextStep {
	for _, operand := range operands {
		if strings.HasPrefix(operand, "-") {
			fixed += " --"
		}
		fixed += " " + ShellWord(operand)
	}
	return gen.NextStep{Command: &fixed}
}

// inspect is the call that shows more of a subject.
func inspect(s gen.Subject) gen.NextStep {
	switch s.Type {
	case gen.SubjectTypeUnit:
		return call(gen.SystemdJournalTailName, gen.NextStepArguments{Unit: &s.Name})
	case gen.SubjectTypeContainer:
		return call(gen.DockerLogsName, gen.NextStepArguments{Container: &s.Name})
	case gen.SubjectTypePort:
		return callPlain(gen.HostPortsName)
	}
	return processesBy(gen.HostProcessesInputSortCPU)
}

// restart is how a person restarts a subject, or else a look at it.
func restart(s gen.Subject) gen.NextStep {
	switch s.Type {
	case gen.SubjectTypeUnit:
		return command("sudo systemctl restart", s.Name)
	case gen.SubjectTypeContainer:
		return command("docker restart", s.Name)
	}
	return inspect(s)
}

// ShellWord quotes text so that a POSIX shell reads it as one word.
func ShellWord(text string) string {
	if text != "" && strings.Trim(strings.ToLower(text), "abcdefghijklmnopqrstuvwxyz0123456789_@%+=:,./-") == "" {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
