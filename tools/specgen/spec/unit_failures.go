package spec

// A UnitFailure is one way in which a unit can fail, with what each tool calls it.
type UnitFailure struct {
	// What systemd has recorded, for the docs.
	When string `json:"when"`
	// The unit's Result, if that tells this failure.
	Result string `json:"result,omitempty"`
	// The exit statuses of systemd's own that tell it.
	Statuses []int64 `json:"statuses,omitempty"`
	// Its kind in systemd_diagnose: a value of UnitFinding's kind.
	Diagnosis  string `json:"diagnosis"`
	Confidence string `json:"confidence" jsonschema:"enum=high,enum=medium,enum=low"`
	// Its kind in triage. Without one, the unit's log decides.
	Finding string `json:"finding,omitempty"`
	// What follows the unit's name. {detail} is the status, signal or the like.
	Words string `json:"words"`
	// The same for a job in host_jobs.
	JobWords string `json:"jobWords,omitempty"`

	at place
}

func (c *Catalog) addUnitFailures(s *Shared, at place) {
	for _, f := range s.UnitFailures {
		f.Value.at = at.in("unitFailures", f.Name)
		if c.claim("unit failure", f.Name, f.Value.at) {
			c.UnitFailures = append(c.UnitFailures, f)
		}
	}
}

// resolveUnitFailures checks the names in the table, and that a diagnosis means the same kind of finding in every row.
func (c *Catalog) resolveUnitFailures() {
	findingOf := map[string]string{}
	for _, entry := range c.UnitFailures {
		f := entry.Value
		diagnoses, found := c.named("UnitFinding", f.at).Fields.Get("kind")
		if !found {
			c.failf(f.at, "needs the type UnitFinding, with the field kind")
			return
		}
		c.known("diagnosis", f.Diagnosis, diagnoses.Values.Names(), f.at.in("diagnosis"))
		if f.Finding != "" {
			c.known("kind", f.Finding, c.named("FindingKind", f.at).Values.Names(), f.at.in("finding"))
		}
		if earlier, seen := findingOf[f.Diagnosis]; seen && earlier != f.Finding {
			c.failf(f.at.in("diagnosis"), "an earlier row gives %s another finding", f.Diagnosis)
		}
		findingOf[f.Diagnosis] = f.Finding
	}
}
