package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"guardian/gen"
	"guardian/internal/pick"
	"guardian/internal/spelling"
	"guardian/internal/stamp"
	"guardian/internal/store"
)

// tokenCommand returns the command that manages tokens. They are made only here, by someone who can write the store: no token can
// make another.
func (a *app) tokenCommand() *cobra.Command {
	var role string
	create := &cobra.Command{
		Use:     "create NAME",
		Short:   "Make a token, and print its secret, once",
		Example: "  guardian token create claude --role agent",
		Args:    cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			named, known := spelling.OneOf(role, gen.RoleValues)
			if !validName(args[0]) {
				return usageError(errName)
			}
			if !known {
				return usageError(errors.New("--role is viewer, agent or supervisor"))
			}
			var secret string
			err := a.changeTokens(command.Context(), func(l store.Tx) (err error) {
				secret, err = l.AddToken(args[0], named, stamp.At(a.Now()))
				return err
			})
			if err == nil {
				_, err = fmt.Fprintln(a.Stdout, secret)
			}
			return err
		},
	}
	create.Flags().StringVar(&role, "role", string(gen.RoleViewer),
		"viewer reads; agent also asks for changes; supervisor also approves them")
	_ = create.RegisterFlagCompletionFunc("role", oneOf(enumStrings(gen.RoleValues))) // the flag exists

	command := &cobra.Command{Use: "token", Short: "Make, list and revoke the tokens of guardian serve"}
	command.AddCommand(create, a.listTokensCommand(), &cobra.Command{
		Use:   "revoke NAME",
		Short: "End a token at once, on a running server too",
		Args:  cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			return a.changeTokens(command.Context(), func(l store.Tx) error { return l.RevokeToken(args[0], stamp.At(a.Now())) })
		},
	})
	return command
}

// enumStrings converts the values of an enum to strings.
func enumStrings[T ~string](values []T) (all []string) {
	for _, value := range values {
		all = append(all, string(value))
	}
	return all
}

func (a *app) changeTokens(ctx context.Context, change func(store.Tx) error) error {
	g, err := a.gate()
	if err != nil {
		return err
	}
	if err := g.Audit.Write(ctx, store.Asking, change); err != nil {
		return fmt.Errorf("%s: %w", g.Audit.Path, err)
	}
	return nil
}

func (a *app) listTokensCommand() *cobra.Command {
	var asJSON bool
	command := &cobra.Command{
		Use:   "list",
		Short: "List the tokens, without their secrets",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			g, err := a.gate()
			if err != nil {
				return err
			}
			var tokens []gen.Token
			rows := [][]string{{"NAME", "ROLE", "CREATED", "REVOKED"}}
			err = g.Audit.Read(command.Context(), func(l store.Tx) error {
				all, err := l.Tokens()
				for _, t := range all {
					tokens = append(tokens, t.Token)
					rows = append(rows, []string{t.Name, string(t.Role), t.CreatedAt.String(), pick.OrZero(t.RevokedAt).String()})
				}
				return err
			})
			if err != nil {
				return err
			}
			if asJSON {
				return printJSON(a.Stdout, tokens)
			}
			return printTable(a.Stdout, rows)
		},
	}
	command.Flags().BoolVar(&asJSON, "json", false, "print them as JSON")
	return command
}

// firstToken makes a supervisor's token if there has never been one. Its secret is empty otherwise.
func (a *app) firstToken(ctx context.Context) (secret string, _ error) {
	err := a.sources.Gate.Audit.Write(ctx, store.Routine, func(l store.Tx) error {
		all, err := l.Tokens()
		secret = ""
		isTaken := func(c store.Credential) bool { return c.Role == gen.RoleSupervisor || c.Name == "owner" }
		if err != nil || slices.ContainsFunc(all, isTaken) {
			return err
		}
		secret, err = l.AddToken("owner", gen.RoleSupervisor, stamp.At(a.Now()))
		return err
	})
	if err != nil {
		return "", err
	}
	return secret, nil
}
