package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/go-json-experiment/json"
	"github.com/spf13/cobra"

	"guardian/gen"
	"guardian/internal/catalog"
	"guardian/internal/document"
	"guardian/internal/gate"
	"guardian/internal/hint"
	"guardian/internal/printable"
	"guardian/internal/remote"
	"guardian/internal/triage"
)

// A silencer lists, makes and ends silences, here or on a server.
type silencer interface {
	fmt.Stringer
	Silences(ctx context.Context) ([]gen.Silence, error)
	MakeSilence(ctx context.Context, order gen.SilenceOrder) (gen.Silence, error)
	EndSilence(ctx context.Context, id string) (gen.Silence, error)
}

type silenceFlags struct {
	length, reason, kind, end string
	asJSON                    bool
}

func (a *app) silenceCommand() *cobra.Command {
	var f silenceFlags
	command := a.withConnectFlags(&cobra.Command{
		Use:   "silence [SUBJECT]",
		Short: "Mute alerts and the agent for a while, or list or end silences",
		Long:  "Mute alerts and the agent for a finding's subject, or with '*' for the whole host. Without a subject, list the silences.",
		Example: "  guardian silence nginx --for 1h --reason 'upgrading it'\n  guardian silence '*' --for 30m --reason reboot\n" +
			"  guardian silence --end ID",
		Args: cobra.MaximumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error { return a.silence(command, args, f) },
	})
	connect := command.PreRunE
	command.PreRunE = func(command *cobra.Command, args []string) error {
		command.Flags().Lookup("host").Changed = false // here it goes with --connect too, and names one of the server's hosts
		return connect(command, args)
	}
	flags := command.Flags()
	flags.StringVar(&f.length, "for", "", "mute for this `duration`, such as 30m; at most 7d")
	flags.StringVar(&f.reason, "reason", "", "say why, in this `text`")
	flags.StringVar(&f.kind, "kind", "", "mute only findings of this `kind`, such as DISK_NEARLY_FULL")
	flags.StringVar(&f.end, "end", "", "end the silence with this `id` now")
	flags.BoolVar(&f.asJSON, "json", false, "print JSON")
	_ = command.RegisterFlagCompletionFunc("kind", oneOf(enumStrings(gen.FindingKindValues))) // the flag exists
	return command
}

// silence makes, ends or lists silences, as the arguments say.
func (a *app) silence(command *cobra.Command, args []string, f silenceFlags) error {
	ctx := command.Context()
	given := command.Flags().Changed
	makes := len(args) == 1
	switch {
	case makes && given("end"):
		return usageError(errors.New("--end takes an id, and no subject"))
	case makes && (f.length == "" || f.reason == ""):
		return usageError(errors.New("a silence needs --for and --reason"))
	case !makes && (given("for") || given("reason") || given("kind")):
		return usageError(errors.New("name a finding's subject, or '*' for the whole host"))
	case given("end") && f.end == "":
		return usageError(errors.New("--end is empty"))
	}
	keeper, err := a.silencer()
	if err != nil {
		return err
	}
	if service := hint.ServiceCommand("silence"); service != "" && a.remote == nil {
		fmt.Fprintf(a.Stderr, "guardian: this is %s, which the service does not read. For its alerts, run `%s`.\n", keeper, service)
	}
	var s gen.Silence
	said := "Alerts and the agent are muted"
	switch {
	case given("end"):
		s, err = keeper.EndSilence(ctx, f.end)
	case len(args) == 1:
		order := gen.SilenceOrder{Subject: args[0], For: f.length, Reason: f.reason}
		if given("kind") {
			order.Kind = &f.kind
		}
		if a.flags.Host != "" {
			order.Host = &a.flags.Host
		}
		s, err = keeper.MakeSilence(ctx, order)
	default:
		return a.listSilences(ctx, keeper, f.asJSON)
	}
	switch {
	case errors.Is(err, gate.ErrBadSilence), errors.Is(err, catalog.ErrArguments):
		return usageError(err)
	case err != nil:
		return err
	case f.asJSON:
		return printJSON(a.Stdout, s)
	case given("end"):
		said = "It has ended. Alerts and the agent were muted"
	}
	_, err = fmt.Fprintln(a.Stdout, printable.Line(s.ID+"  "+said+" "+triage.SilenceInWords(s)+"."))
	return err
}

func (a *app) listSilences(ctx context.Context, keeper silencer, asJSON bool) error {
	silences, err := keeper.Silences(ctx)
	switch {
	case err != nil:
		return err
	case asJSON:
		return printJSON(a.Stdout, silences)
	case len(silences) == 0:
		_, err = fmt.Fprintf(a.Stdout, "No silence is in force in %s.\n", keeper)
		return err
	}
	rows := [][]string{{"ID", "HOST", "COVERS", "UNTIL", "ASKED BY", "REASON"}}
	for _, s := range printable.Of(silences) {
		host := gate.HostOf(gen.AuditRecord{Host: s.Host})
		rows = append(rows, []string{s.ID, host, triage.SilenceScope(s), s.Until.String(), s.Who, s.Reason})
	}
	return printTable(a.Stdout, rows)
}

func (a *app) silencer() (silencer, error) {
	if a.remote != nil {
		return remoteGate{a.remote}, nil
	}
	g, err := a.gate()
	return localGate{g, a.person()}, err
}

// MakeSilence makes a silence, after checking the order against the same schema as the server does.
func (d localGate) MakeSilence(ctx context.Context, order gen.SilenceOrder) (gen.Silence, error) {
	text, err := json.Marshal(order)
	var doc *document.Document
	if err == nil {
		doc, err = document.ParseJSON(text)
	}
	if err == nil {
		err = doc.Decode(document.LazySchema(gen.HTTPSchemas, gen.SilenceRoute.InputSchema)(), &order)
	}
	if fault, isFault := errors.AsType[*document.Error](err); isFault {
		err = errors.New(fault.Fault())
	}
	if err != nil {
		return gen.Silence{}, fmt.Errorf("%w: %w", gate.ErrBadSilence, err)
	}
	return d.Silence(ctx, d.person, order)
}

func (d localGate) EndSilence(ctx context.Context, id string) (gen.Silence, error) {
	return d.Gate.EndSilence(ctx, d.person, id)
}

func (d remoteGate) Silences(ctx context.Context) ([]gen.Silence, error) {
	list, err := remote.Get[gen.Silences](ctx, d.Client, gen.SilencesRoute, "", nil)
	return list.Silences, err
}

func (d remoteGate) MakeSilence(ctx context.Context, order gen.SilenceOrder) (gen.Silence, error) {
	return remote.Get[gen.Silence](ctx, d.Client, gen.SilenceRoute, "", order)
}

func (d remoteGate) EndSilence(ctx context.Context, id string) (gen.Silence, error) {
	return remote.Get[gen.Silence](ctx, d.Client, gen.EndSilenceRoute, id, nil)
}
