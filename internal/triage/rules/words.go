package rules

import (
	"cmp"
	"fmt"
	"strings"

	"guardian/gen"
	"guardian/internal/classify"
	"guardian/internal/next"
	"guardian/internal/pick"
	"guardian/internal/topology"
)

// How findings name their subjects and next steps.

var named = classify.Named

func subject(of gen.SubjectType, name string) gen.Subject { return gen.Subject{Type: of, Name: name} }

func ownerInWords(o gen.Owner) string {
	words := fmt.Sprintf("%s (pid %d)", o.Process, o.PID)
	if o.Container != nil {
		return words + " of container " + *o.Container
	} else if o.Unit != nil {
		return words + " of " + *o.Unit
	}
	return words
}

// PlaceInWords names a port or a socket in a sentence.
func PlaceInWords(address gen.Subject) string {
	if address.Name != "" && '0' <= address.Name[0] && address.Name[0] <= '9' {
		return "port " + address.Name
	}
	return address.Name
}

func processesBy(sort gen.HostProcessesInputSort) gen.NextStep {
	return next.Call(gen.HostProcessesName, gen.NextStepArguments{Sort: new(string(sort))})
}

func showMap() gen.NextStep { return next.Tool(gen.HostMapName) }

// showLog is the step that shows the log which a record came from. Without a record there is no point in a log.
func showLog(w *topology.Workload, e gen.JournalEntry) gen.NextStep {
	switch {
	case e.Message == "":
		return showState(w.Subject)
	case e.Request != nil && e.Request.Relayed && e.File == "":
		return showMap()
	case e.File != "" && e.Request != nil && e.Request.Relayed: // the file is the proxy's
		return next.Call(gen.HostReadName, gen.NextStepArguments{Path: &e.File})
	case e.File != "":
		return showFile(w, e.File)
	case w.Within != nil:
		return next.Call(gen.HostReadName, gen.NextStepArguments{Container: &w.Within.Name})
	case w.Service != nil:
		return next.Call(gen.HostReadName, gen.NextStepArguments{Unit: &w.Name})
	case w.Program != nil && w.Program.Manager == gen.ManagedProgramManagerUser:
		return next.Command("sudo journalctl -n 50", "_SYSTEMD_USER_UNIT="+w.Name)
	}
	return showState(w.Subject)
}

// showState is the call that shows how a subject is.
func showState(s gen.Subject) gen.NextStep {
	switch s.Type {
	case gen.SubjectTypeUnit:
		return next.Call(gen.SystemdUnitStatusName, gen.NextStepArguments{Units: []string{s.Name}})
	case gen.SubjectTypeContainer:
		return next.Tool(gen.DockerContainersName)
	case gen.SubjectTypePort:
		return next.Tool(gen.HostPortsName)
	case gen.SubjectTypeProcess:
		return processesBy(gen.HostProcessesInputSortCPU)
	default:
		return showMap()
	}
}

// onContainer is how a person applies a verb, such as start, to a container.
func onContainer(c *gen.Container, verb string) gen.NextStep {
	return next.Command(cmp.Or(c.Runtime, "docker")+" "+verb, c.Name)
}

// restart is how a person restarts a subject, or else a look at it.
func restart(s gen.Subject, container *gen.Container) gen.NextStep {
	c := pick.OrZero(container)
	c.Name = s.Name
	switch {
	case s.Type == gen.SubjectTypeUnit:
		return next.Command("sudo systemctl restart", s.Name)
	case s.Type == gen.SubjectTypeContainer && c.Unit != "":
		return next.Command("systemctl restart", c.Unit)
	case s.Type == gen.SubjectTypeContainer:
		return onContainer(&c, "restart")
	default:
		return showState(s)
	}
}

// reload is how a person has a proxy read its config again.
func reload(w *topology.Workload) gen.NextStep {
	if w.Service != nil {
		return next.Command("sudo systemctl reload", w.Name)
	}
	return restart(w.Subject, w.Container)
}

// answerInWords goes on from the name of what was asked.
func answerInWords(r gen.Reply) string {
	switch {
	case r.Outcome == gen.ReplyOutcomeAnswered && r.Page == gen.ReplyPagePHPError:
		return "answers with a fatal error of PHP"
	case r.Outcome == gen.ReplyOutcomeAnswered && r.Page == gen.ReplyPagePHPSource:
		return "answers with the source of a PHP script, which nothing has run"
	case r.Page == gen.ReplyPagePHPBlank:
		return "answers 200 with a blank page"
	case r.Page == gen.ReplyPageInternalRedirect:
		return "redirects visitors to " + origin(pick.Last(r.Urls)) + ", which only this host can reach"
	}
	return cmp.Or(map[gen.ReplyOutcome]string{
		gen.ReplyOutcomeRefused:   "refuses connections",
		gen.ReplyOutcomeSilent:    "does not answer in time",
		gen.ReplyOutcomeClosed:    "hangs up without an answer",
		gen.ReplyOutcomeGarbled:   "answers in another protocol",
		gen.ReplyOutcomeHandshake: "fails the TLS handshake",
		gen.ReplyOutcomeLoop:      "redirects in a loop",
	}[r.Outcome], fmt.Sprint("answers ", r.Status))
}

// origin is a URL without its path.
func origin(location string) string {
	const schemeAndHost = 3 // "http:", "" and the host
	return strings.Join(pick.AtMost(strings.Split(location, "/"), schemeAndHost), "/")
}
