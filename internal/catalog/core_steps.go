package catalog

import (
	"bytes"
	"cmp"
	"errors"
	"io"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"guardian/gen"
	"guardian/internal/hint"
	"guardian/internal/pick"
)

// withListedSteps rewrites each `next` and `fix` of a result that names a tool which is not listed, since an MCP client
// lets its model call no other.
func (c *Catalog) withListedSteps(result jsontext.Value) (jsontext.Value, error) {
	var out bytes.Buffer
	reader, writer := jsontext.NewDecoder(bytes.NewReader(result)), jsontext.NewEncoder(&out)
	for {
		token, err := reader.ReadToken()
		if errors.Is(err, io.EOF) {
			return bytes.TrimSpace(out.Bytes()), nil
		} else if err != nil {
			return nil, err
		}
		within, position := reader.StackIndex(reader.StackDepth())
		isName := token.Kind() == jsontext.KindString && within == jsontext.KindBeginObject && position%2 == 1
		namesStep := isName && (token.String() == "next" || token.String() == "fix")
		if err := writer.WriteToken(token); err != nil {
			return nil, err
		}
		if namesStep && reader.PeekKind() == jsontext.KindBeginObject {
			if err := c.copyStep(reader, writer); err != nil {
				return nil, err
			}
		}
	}
}

// copyStep copies one step, and replaces it if it names a tool that is not listed.
func (c *Catalog) copyStep(reader *jsontext.Decoder, writer *jsontext.Encoder) error {
	var step struct {
		gen.NextStep
		Rest jsontext.Value `json:",embed"`
	}
	if err := json.UnmarshalDecode(reader, &step); err != nil {
		return err
	}
	if step.Tool != nil && !c.Lists(*step.Tool) {
		step.NextStep = c.coreStep(step.NextStep)
	}
	return json.MarshalEncode(writer, step)
}

// coreStep returns the step that does the same with a core tool. It is a command for a person where no core tool can.
func (c *Catalog) coreStep(step gen.NextStep) gen.NextStep {
	given := pick.OrZero(step.Arguments)
	tool, arguments := "", gen.NextStepArguments{Host: given.Host}
	switch *step.Tool {
	case gen.SystemdDiagnoseName, gen.SystemdJournalTailName, gen.SystemdUnitStatusName:
		tool, arguments.Unit = gen.HostReadName, cmp.Or(given.Unit, new(pick.Last(given.Units)))
	case gen.DockerLogsName:
		tool, arguments.Container = gen.HostReadName, given.Container
	case gen.SystemdCatUnitName:
		tool = gen.HostReadName // which lists the unit's files
	case gen.SystemdTimersName:
		tool = gen.HostJobsName
	case gen.DockerContainersName, gen.HostPortsName:
		tool = gen.HostMapName
	case gen.HostHistoryName:
		tool = gen.HostProcessesName
		if subject := pick.OrZero(given.Subject); len(subject) > 0 && subject[0] == '/' {
			tool, arguments.Largest = gen.HostDisksName, given.Subject
		}
	case gen.SystemdStartName:
		tool, arguments.Units = gen.SystemdRestartName, given.Units
	case gen.SystemdBootLogName:
		return gen.NextStep{Command: cmp.Or(step.Command, new("sudo journalctl --dmesg --priority warning"))}
	case gen.SystemdHealthName:
		return gen.NextStep{Command: cmp.Or(step.Command, new(hint.Command("doctor")))}
	default:
		return step
	}
	step.Tool, step.Arguments = &tool, &arguments
	return step
}
