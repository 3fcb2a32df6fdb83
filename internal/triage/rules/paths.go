package rules

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/pick"
	"guardian/internal/topology"
)

// What the owner, mode and links of a path add to an error about it.

// errorFacts returns the facts about the paths that an error names, and the rest of what the error says.
func errorFacts(g *topology.Graph, w *topology.Workload, c *topology.Complaint) (facts []Fact) {
	for _, name := range w.NamedPaths(c) {
		seen := g.Inspection(w, name)
		switch {
		case c.Kind != gen.FindingKindPathMissing && c.Kind != gen.FindingKindPermissionDenied && c.Kind != gen.FindingKindMountReadOnly:
			facts = append(facts, Fact{Text: directoryFact(w, seen)})
		case confinement(g, w, c, name) != "":
			facts = append(facts, Fact{Text: confinement(g, w, c, name), From: w.Subject})
		case c.Kind == gen.FindingKindPermissionDenied:
			facts = append(facts, Fact{Text: permissionFact(w, seen)})
		case c.Kind == gen.FindingKindPathMissing:
			facts = append(facts, Fact{Text: absenceFact(seen)})
		}
	}
	facts = pick.AtMost(pick.Where(facts, func(f Fact) bool { return f.Text != "" }), limit.FindingPathFacts)
	detail := pick.First(strings.Split(c.Entry.Detail, "\n"), func(line string) bool {
		return strings.HasPrefix(line, "DETAIL:") || strings.HasPrefix(line, "PHP Warning")
	})
	facts = append(facts, Fact{Text: cmp.Or(c.Reason, detail), From: w.Subject})
	if topology.PasswordInHost(c.Entry.Message) {
		facts = append(facts, Fact{Text: "The host's name has an @ in it. In a URL, an @ of the password must be escaped as %40"})
	}
	before, after := w.AdjacentErrors(c)
	if before.Message != "" {
		facts = append(facts, Fact{Text: "Just before, it logged: " + before.Message, From: w.Subject})
	}
	if after.Message != "" {
		facts = append(facts, Fact{Text: "Just after, it logged: " + after.Message, From: w.Subject})
	}
	return facts
}

// directoryFact explains a file that is a directory: Docker makes one for a bind mount whose source does not exist.
func directoryFact(w *topology.Workload, seen *gen.Inspection) string {
	if seen == nil || seen.Gap != nil || !pick.Last(seen.Steps).Directory || w.MountAt(seen.Path).Destination != seen.Path {
		return ""
	}
	source := w.HostPath(seen.Path)
	return seen.Path + " is a directory: Docker makes one when the source of a bind mount, here " + source + ", does not exist"
}

// absenceFact says which part of a path is not there, unless it is simply the last.
func absenceFact(seen *gen.Inspection) string {
	if seen == nil || pick.OrZero(seen.Gap) != gen.GapMissing {
		return ""
	}
	if seen.LeadsTo != "" && topology.SocketPath(seen.Path) != seen.LeadsTo {
		return seen.Path + " leads by a symlink to " + seen.LeadsTo + ", which does not exist"
	}
	existing := strings.TrimSuffix(pick.Last(seen.Steps).Path, "/")
	step, rest, _ := strings.Cut(strings.TrimPrefix(seen.Path, existing+"/"), "/")
	if rest == "" {
		return ""
	}
	return existing + "/" + step + " does not exist"
}

// The permission bits of one class of user.
const (
	mayEnter = 1
	mayWrite = 2
	mayRead  = 4
)

// permitted returns the permission bits that a user has on a file or directory.
func permitted(step gen.PathStep, user gen.InspectionUser) int64 {
	switch {
	case step.UID == user.UID:
		return step.Mode >> 6 & 7
	case slices.Contains(user.Groups, step.GID):
		return step.Mode >> 3 & 7
	}
	return step.Mode & 7
}

// permissionFact names the first step of a path whose owner and mode stop the workload's user, or returns "".
func permissionFact(w *topology.Workload, seen *gen.Inspection) string {
	if seen == nil || seen.User == nil || seen.User.UID == 0 || len(seen.Steps) == 0 {
		return ""
	}
	user := *seen.User
	stop := pick.First(seen.Steps, func(step gen.PathStep) bool { return step.Directory && permitted(step, user)&mayEnter == 0 })
	if last := pick.Last(seen.Steps); stop.Path == "" && permitted(last, user)&(mayRead|mayWrite) != mayRead|mayWrite {
		stop = last
	}
	if stop.Path == "" {
		return ""
	}
	return fmt.Sprintf("%s is owned by %s, with mode %04o; %s runs as %s", stop.Path, stop.Owner, stop.Mode, w.Name, user.Name)
}

// confinement names the setting of its unit or container that keeps a workload from a path, or returns "".
func confinement(g *topology.Graph, w *topology.Workload, c *topology.Complaint, name string) string {
	readOnly := c.Kind == gen.FindingKindMountReadOnly
	if mount := w.MountAt(name); w.Within != nil && readOnly && mount.ReadOnly {
		return mount.Destination + " is mounted read-only (:ro) in the container"
	} else if w.Within != nil && readOnly && mount.Source == "" && w.Within.ReadOnlyRoot {
		return "The container has read_only set, and " + name + " is on none of its volumes"
	}
	box := g.Sandbox(w)
	under := func(dirs ...string) bool {
		return slices.ContainsFunc(dirs, func(dir string) bool { return topology.IsUnder(name, strings.TrimLeft(dir, "-+")) })
	}
	protectsHome := box.ProtectHome != "no" && box.ProtectHome != "" && (readOnly || box.ProtectHome != "read-only")
	switch {
	case box.Unit == "" || under(box.Writable...):
	case under(box.Inaccessible...):
		return "InaccessiblePaths= in its unit hides " + name
	case under("/home", "/root", "/run/user") && protectsHome:
		return "ProtectHome=" + box.ProtectHome + " in its unit keeps it from " + name
	case topology.InTmp(name) && box.PrivateTmp && c.Kind == gen.FindingKindPathMissing:
		return "PrivateTmp=yes in its unit gives it a /tmp of its own"
	case readOnly && under(box.ReadOnly...):
		return "ReadOnlyPaths= in its unit covers " + name
	case readOnly && under(protectedBy[box.ProtectSystem]...):
		return "ProtectSystem=" + box.ProtectSystem + " in its unit makes " + name + " read-only, and ReadWritePaths= does not list it"
	}
	return ""
}

// protectedBy are the directories that each value of ProtectSystem makes read-only.
var protectedBy = map[string][]string{"yes": {"/usr", "/boot"}, "full": {"/usr", "/boot", "/etc"}, "strict": {"/"}}

// programFacts returns the facts that say why a program cannot be run.
func programFacts(g *topology.Graph, w *topology.Workload) []Fact {
	const anyoneMayRun = 0o111
	seen := g.Inspection(w, g.UnrunnableProgram(w))
	wrongFormat := strings.Contains(strings.ToLower(pick.OrZero(w.CurrentComplaint()).Entry.Message), "exec format error")
	if wrongFormat && (seen == nil || seen.Gap != nil) {
		return []Fact{{Text: "The program is built for another processor architecture, or is a script with no #! line"}}
	}
	if seen == nil {
		return nil
	}
	var why string
	switch file := pick.Last(seen.Steps); {
	case seen.Gap != nil:
		return []Fact{{Text: absenceFact(seen)}}
	case seen.CRLF:
		why = "has Windows line endings (CRLF), so its first line names no interpreter that exists"
	case seen.Foreign:
		why = "is built for another processor architecture"
	case seen.InterpreterMissing:
		why = "needs the interpreter " + seen.Interpreter + ", which does not exist"
	case file.Mode&anyoneMayRun == 0:
		why = fmt.Sprintf("is not executable: its mode is %04o", file.Mode)
	case seen.NoFormat:
		why = "has no #! line that names its interpreter"
	default:
		hidden := &topology.Complaint{}
		hidden.Kind = gen.FindingKindPathMissing
		return []Fact{{Text: confinement(g, w, hidden, path.Clean(seen.Path)), From: w.Subject}}
	}
	return []Fact{{Text: seen.Path + " " + why}}
}
