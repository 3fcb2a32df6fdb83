package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"guardian/gen"
	"guardian/internal/classify"
	"guardian/internal/config"
	"guardian/internal/evidence/statefile"
	"guardian/internal/guard"
	"guardian/internal/next"
	"guardian/internal/toolset"
)

// A diagnosis is one line of doctor's report. Unlike a tool's result it is for the operator, so it shows paths.
type diagnosis struct {
	state, name, detail, fix string
}

const (
	stateOK      = "ok"
	stateOff     = "off"
	stateWarning = "WARNING" // which leaves the exit code alone
	stateProblem = "PROBLEM"
)

func (a *app) doctorCommand() *cobra.Command {
	var (
		polkitUser string
		newStore   bool
	)
	doctor := &cobra.Command{
		Use:   "doctor",
		Short: "Show which evidence can be read here, and how to fix each gap",
		Long:  "Show which evidence can be read here, and how to fix each gap. The exit code is 1 if there is a problem.",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			if command.Flags().Changed("polkit") {
				return a.printPolkitRule(command.Context(), polkitUser)
			}
			if newStore {
				return a.renewStore(command.Context())
			}
			var rows [][]string
			code := 0
			for _, d := range a.diagnose(command.Context()) {
				rows = append(rows, []string{d.state, d.name, strings.ReplaceAll(d.detail, "\n", "\n\t\t")})
				if d.fix != "" {
					rows = append(rows, []string{"", "", "fix: " + d.fix})
				}
				if d.state == stateProblem {
					code = exitFailure
				}
			}
			if err := printTable(a.Stdout, rows); err != nil {
				return err
			}
			a.printPrivileges(command.Context())
			return exitError{code: code}
		},
	}
	doctor.Flags().StringVar(&polkitUser, "polkit", "", "print only the polkit rule that lets this `user` do what the policy allows")
	doctor.Flags().BoolVar(&newStore, "new-store", false, "set a lost or damaged store aside, and start a new one with an empty audit log")
	doctor.MarkFlagsMutuallyExclusive("polkit", "new-store")
	return doctor
}

// diagnose returns every line of doctor's report. If the host cannot be reached, the report ends after saying so.
func (a *app) diagnose(ctx context.Context) []diagnosis {
	settings, err := a.settings()
	if err != nil {
		return []diagnosis{{stateProblem, "config", err.Error(), "correct it; no other command runs until then"}}
	}
	sources := a.sourcesFor(settings)
	ssh, reached := diagnoseSSH(ctx, sources, settings.Host)
	if settings.Host.Remote() && reached {
		ssh[0].detail += "; the paths and fixes below are for that host"
	}
	if ssh != nil && strings.TrimSpace(a.Getenv(config.HostVariable)) != "" {
		ssh[0].detail += "\nthe host is set by the variable " + config.HostVariable + ", which wins over ssh.hosts"
	}
	first := append([]diagnosis{{stateOK, "config", cmp.Or(settings.File, "no file, so the defaults apply"), ""}}, ssh...)
	first = append(first, diagnoseOthers(ctx, sources, settings)...)
	if !reached {
		return first
	}
	live, livePresent := diagnoseLive(ctx, sources, settings)
	const writeRelease = "guardian release --app NAME --release ID --status succeeded --healthy"
	return slices.Concat(first, []diagnosis{
		diagnoseHost(ctx, sources),
		diagnoseFile(ctx, sources, sources.Release, settings.Release, writeRelease),
		diagnoseFile(ctx, sources, sources.Docker, settings.Docker, "have your monitor write it"),
		diagnoseFile(ctx, sources, sources.Logs, settings.Logs, "have your log shipper write it"),
	}, live, diagnoseDatabases(ctx, sources), diagnosePrometheus(ctx, sources), diagnoseGate(ctx, sources, settings, livePresent))
}

// sourceContext returns a context with a tool's deadline, so that doctor gives up on a source when a tool would.
func sourceContext(ctx context.Context, sources toolset.Sources) (context.Context, context.CancelFunc) {
	return context.WithTimeout(ctx, sources.Guards.Deadline(guard.Status))
}

func diagnoseHost(ctx context.Context, sources toolset.Sources) diagnosis {
	ctx, cancel := sourceContext(ctx, sources)
	defer cancel()
	host, err := sources.Host.Read(ctx)
	if errors.Is(err, errors.ErrUnsupported) {
		return diagnosis{stateProblem, "host", err.Error(), "add a Linux server to the config: ssh: {hosts: [{name: SERVER}]}"}
	}
	if err != nil {
		return diagnosis{stateProblem, "host", err.Error(), "point --procfs and --sysfs at mounts that this user can read"}
	}
	const mebibyte = 1 << 20
	detail := fmt.Sprintf("%d CPUs, %d MiB of memory", *host.CPUCount, *host.MemoryTotalBytes/mebibyte)
	if host.CgroupMemory != nil {
		detail += fmt.Sprintf(", cgroup memory limit %d MiB", *host.CgroupMemory.LimitBytes/mebibyte)
	}
	if host.CPUQuota != nil {
		detail += fmt.Sprintf(", cgroup CPU quota %g", *host.CPUQuota)
	}
	return diagnosis{stateOK, "host", detail, ""}
}

// diagnoseFile reads one evidence file. The text write tells the operator how to create it.
func diagnoseFile[T any](
	ctx context.Context, sources toolset.Sources, source *statefile.Source[T], file config.Evidence, write string,
) diagnosis {
	ctx, cancel := sourceContext(ctx, sources)
	defer cancel()
	reading, _, err := source.Read(ctx)
	if err == nil {
		if stale := classify.Staleness(reading.Age); stale != "" {
			return diagnosis{stateProblem, file.Name, file.Path + ": " + stale, ""}
		}
		return diagnosis{stateOK, file.Name, fmt.Sprintf("%s, observed %d seconds ago", file.Path, *reading.EvidenceAgeSeconds), ""}
	}

	var pathErr *os.PathError
	if errors.As(err, &pathErr) {
		err = pathErr.Err
	}
	d := diagnosis{stateProblem, file.Name, file.Path + ": " + err.Error(), "check the path, and the disk or mount that holds it"}
	switch *reading.Gap {
	case gen.GapNotConfigured:
		return diagnosis{stateOff, file.Name, "not configured", "set " + file.Key + " in the config to its path"}
	case gen.GapMissing:
		d.fix = "correct the path, or create the file: " + write
	case gen.GapDenied:
		d.fix = fmt.Sprintf("sudo setfacl -m u:%d:r %s, and make sure that this user can enter its directory",
			sources.UID(ctx), next.ShellWord(file.Path))
	case gen.GapNotAFile:
		d.fix = "give the path of a regular JSON file"
	case gen.GapTooLarge:
		d.fix = "write less to it"
	case gen.GapInvalid:
		d.fix = "correct what writes it; write to a temporary file and rename that, so that it is never seen half-written"
	default: // the advice above fits any other gap
	}
	d.detail += "\nthe path is set by " + file.SetBy
	return d
}
