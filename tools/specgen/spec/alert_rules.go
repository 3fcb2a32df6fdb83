package spec

import (
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
)

func (c *Catalog) addAlertRules(s *Shared, at place) {
	for _, r := range s.AlertRules {
		r.Value.at = at.in("alertRules", r.Name)
		if c.claim("alert rule", r.Name, r.Value.at) {
			c.AlertRules = append(c.AlertRules, r)
		}
	}
}

// resolveAlertRules writes each threshold into its rule, and adds the boundary cases to the rule's examples.
func (c *Catalog) resolveAlertRules() {
	for _, e := range c.AlertRules {
		r := e.Value
		for i, example := range r.Examples {
			if slices.ContainsFunc(example.Series, func(series string) bool { return !strings.Contains(series, " ") }) {
				c.failf(r.at.in("examples", i, "series"), "each is a series, a space and a value")
			}
		}
		switch {
		case (r.Threshold != "") != strings.Contains(r.Expr, "$threshold"):
			c.failf(r.at.in("expr"), "holds $threshold if, and only if, the rule names a threshold")
		case r.Threshold != "" && c.known("threshold", r.Threshold, c.Thresholds.Names(), r.at.in("threshold")):
			c.applyThreshold(r)
		case !slices.ContainsFunc(r.Examples, func(example *AlertExample) bool { return example.Fires > 0 }):
			c.failf(r.at, "no example makes this rule fire")
		}
	}
}

// nodeEvidence is the part of a probe that node_exporter has series for.
type nodeEvidence struct {
	Host struct {
		CPUs  int     `json:"cpuCount"`
		Load  float64 `json:"loadAverage1m"`
		Total float64 `json:"memoryTotalBytes"`
		Free  float64 `json:"memoryFreeBytes"`
	} `json:"host"`
	Disks struct {
		Mounts []struct {
			Path       string  `json:"path"`
			Used       float64 `json:"usedBytes"`
			Free       float64 `json:"freeBytes"`
			Inodes     float64 `json:"inodes"`
			FreeInodes float64 `json:"freeInodes"`
		} `json:"mounts"`
	} `json:"disks"`
}

func (n nodeEvidence) series() (all []string) {
	add := func(series string, value float64) { all = append(all, "node_"+series+" "+Number(value)) }
	if n.Host.Total > 0 {
		add("memory_MemTotal_bytes", n.Host.Total)
		add("memory_MemAvailable_bytes", n.Host.Free)
	}
	if n.Host.CPUs > 0 {
		add("load1", n.Host.Load)
	}
	for cpu := range n.Host.CPUs {
		add(fmt.Sprintf(`cpu_seconds_total{cpu="%d", mode="idle"}`, cpu), 1)
		add(fmt.Sprintf(`cpu_seconds_total{cpu="%d", mode="user"}`, cpu), 1)
	}
	for _, m := range n.Disks.Mounts {
		of := fmt.Sprintf("{mountpoint=%q}", m.Path)
		add("filesystem_size_bytes"+of, m.Used+m.Free)
		add("filesystem_free_bytes"+of, m.Free)
		add("filesystem_avail_bytes"+of, m.Free)
		add("filesystem_files"+of, m.Inodes)
		add("filesystem_files_free"+of, m.FreeInodes)
		add("filesystem_readonly"+of, 0)
	}
	return all
}

// applyThreshold writes a rule's threshold into its expression, and adds the examples just under, at and just over it.
func (c *Catalog) applyThreshold(r *AlertRule) {
	def, _ := c.Thresholds.Get(r.Threshold)
	value := Number(def.Value)
	r.Expr = strings.ReplaceAll(r.Expr, "$threshold", value)
	for _, side := range def.sides() {
		var given nodeEvidence
		err := json.Unmarshal(substitute(def.Probe, side.x, c.typicalNow()), &given)
		if err != nil || given.series() == nil {
			c.failf(r.at.in("threshold"), "its probe gives nothing that node_exporter measures")
			return
		}
		example := &AlertExample{It: "is quiet " + side.where + " " + value, Series: given.series()}
		if side.crossed {
			example.It, example.Fires = "fires "+side.where+" "+value, 1
		}
		r.Examples = append(r.Examples, example)
	}
}
