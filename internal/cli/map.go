package cli

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"guardian/gen"
	"guardian/internal/pick"
)

func (a *app) mapCommand() *cobra.Command {
	var asJSON bool
	command := &cobra.Command{
		Use:   "map [site]",
		Short: "Print what runs here and how it hangs together",
		Long:  "Print the sites, and what is behind each, as a tree. The exit code is 0, or 3 if the map is incomplete.",
		Args:  cobra.MaximumNArgs(1),
		RunE: func(command *cobra.Command, site []string) error {
			var in gen.HostMapInput
			if len(site) > 0 {
				in.Site = &site[0]
			}
			r, err := runTool[gen.HostMapResult](command.Context(), a, gen.HostMapName, in, "map needs the toolset host")
			if err != nil {
				return err
			}
			if asJSON {
				err = printJSON(a.Stdout, r)
			} else {
				a.printer().hostMap(r)
			}
			if r.Status == gen.StatusUnknown {
				return exitError{levelUnknown.exitCode(), err}
			}
			return err
		},
	}
	command.Flags().BoolVar(&asJSON, "json", false, "print the map as JSON")
	return command
}

// A branch is one line of a tree, and the lines below it.
type branch struct {
	text  string
	below []branch
}

// A mapTree turns a map into branches. It shows what a workload connects to only where the workload first comes.
type mapTree struct {
	workloads []gen.HostMapWorkloads
	shown     map[string]bool
}

func (p printer) hostMap(r gen.HostMapResult) {
	fmt.Fprintln(p, r.Summary)
	tree := mapTree{r.Workloads, map[string]bool{}}
	for _, site := range r.Sites {
		heading := p.paint(bold, site.Name) + "  " + strings.Join(site.Listens, ", ")
		if site.Server != nil {
			heading += "  on " + *site.Server
		}
		fmt.Fprintf(p, "\n%s\n", heading)
		p.branches(pick.Each(site.Routes, tree.route), "")
	}
	var others []branch
	for _, w := range r.Workloads {
		if !tree.shown[w.Name] {
			others = append(others, tree.workload(w))
		}
	}
	if others != nil {
		fmt.Fprintf(p, "\n%s\n", p.paint(bold, "Other workloads"))
		p.branches(others, "")
	}
	p.leftOut(gen.HostTriageResult{NotChecked: r.NotChecked})
	if r.Omitted > 0 {
		fmt.Fprintf(p, "\nLeft out for their number: %d. Name a site to see it.\n", r.Omitted)
	}
}

func (p printer) branches(branches []branch, indent string) {
	for i, b := range branches {
		fork, stem := "├─ ", "│  "
		if i == len(branches)-1 {
			fork, stem = "└─ ", "   "
		}
		fmt.Fprintln(p, indent+fork+b.text)
		p.branches(b.below, indent+stem)
	}
}

func (t mapTree) route(route gen.HostMapSitesRoutes) branch {
	b := branch{text: route.Path, below: pick.Each(route.To, t.link)}
	if route.Root != nil {
		b.text += "  files in " + *route.Root
	} else if route.Fixed != nil {
		b.text += "  answered by the config"
	}
	return b
}

func (t mapTree) link(l gen.MapLink) branch {
	notes := []string{string(l.Basis)}
	if l.Source != nil {
		notes = append(notes, *l.Source)
	}
	if l.Backup != nil {
		notes = append(notes, "backup")
	}
	if l.Reach == gen.MapLinkReachClosed || l.Reach == gen.MapLinkReachUnresolved {
		notes = append(notes, string(l.Reach))
	}
	text := l.Address + " (" + strings.Join(notes, ", ") + ")"
	if l.Workload == nil {
		return branch{text: text}
	}
	owner := branch{text: *l.Workload}
	if w := pick.First(t.workloads, func(w gen.HostMapWorkloads) bool { return w.Name == *l.Workload }); w.Name != "" {
		owner = t.workload(w)
	}
	return branch{text + " → " + owner.text, owner.below}
}

func (t mapTree) workload(w gen.HostMapWorkloads) branch {
	b := branch{text: w.Name + ", " + string(w.State)}
	if t.shown[w.Name] {
		return b
	}
	t.shown[w.Name] = true
	if w.Listens != nil {
		b.text += ", on " + strings.Join(w.Listens, " ")
	}
	if w.Publishes != nil {
		b.text += ", publishes " + strings.Join(pick.Each(w.Publishes, func(port int64) string { return strconv.FormatInt(port, 10) }), " ")
	}
	b.below = pick.Each(w.Connects, t.link)
	return b
}
