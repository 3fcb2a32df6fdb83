package triage_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/gen"
	"guardian/internal/topology"
	"guardian/internal/triage"
	"guardian/tools/specgen/golden"
)

var _ = DescribeTable("A scraped host",
	func(scraped, want string) {
		scene := topology.Scene{Thresholds: gen.DefaultThresholds(), Quiet: golden.Given[gen.Quiet](`{"ignore": [{"subject": "/scratch"}]}`)}
		const calm = `{"node": {"host": {"uptimeSeconds": 9, "cpuCount": 2, "loadAverage1m": 1, "memoryTotalBytes": 100, "memoryFreeBytes": 50},
			"mounts": [{"path": "/", "usedBytes": 1, "freeBytes": 9}]}}`
		Expect(triage.ScrapedHost(scene, golden.Given[gen.ScrapedHost](calm, scraped))).To(golden.Have(want))
	},
	Entry("says that node_exporter shows no services", `{}`, `{"status": "HEALTHY", "notChecked": [{"what": "services"}]}`),
	Entry("is judged by the rules for memory and load", `{"node": {"host": {"memoryFreeBytes": 9, "loadAverage1m": 5}}}`,
		`{"status": "WARNING", "findings": [{"kind": "MEMORY_LOW"}, {"kind": "HIGH_LOAD"}]}`),
	Entry("heeds the ignore list", `{"node": {"mounts": [{"path": "/scratch", "usedBytes": 1}]}}`, `{"status": "HEALTHY"}`),
	Entry("is unknown without its memory", `{"node": {"host": {"memoryFreeBytes": null}}}`,
		`{"status": "UNKNOWN", "notChecked": [{}, {"what": "host"}]}`),
	Entry("is unknown without any disk", `{"node": {"mounts": [{"path": "/", "gap": "UNREADABLE"}]}}`,
		`{"status": "UNKNOWN", "findings": [], "notChecked": [{}, {"what": "disks"}, {"what": "mount /"}]}`),
	Entry("hangs a Guardian's effects under their root, even if their names make a circle", `{"guardian": {"status": "CRITICAL", "findings": [
		{"kind": "DISK_FULL", "severity": "critical", "subjectType": "mount", "subject": "/"},
		{"kind": "UNIT_FAILED", "severity": "critical", "subjectType": "unit", "subject": "a", "causedBy": "b"},
		{"kind": "UNIT_FAILED", "severity": "critical", "subjectType": "unit", "subject": "b", "causedBy": "/"},
		{"kind": "CRASH_LOOP", "severity": "critical", "subjectType": "unit", "subject": "b", "causedBy": "b"}]}}`,
		`{"findings": [{"kind": "DISK_FULL", "effects": [{"causedBy": "/"}, {"causedBy": "b"}, {"causedBy": "b"}]}]}`),
	Entry("keeps the verdict of a later Guardian whose finding it does not know",
		`{"guardian": {"status": "CRITICAL", "findings": [{"kind": "ON_FIRE"}]}}`,
		`{"status": "CRITICAL", "findings": [], "notChecked": [{"what": "some findings"}]}`),
	Entry("does not make a warning of a Guardian's missing evidence", `{"guardian": {"status": "UNKNOWN", "unchecked": ["host"],
		"findings": [{"kind": "EVIDENCE_MISSING", "severity": "warning", "subjectType": "source", "subject": "host"}]}}`,
		`{"status": "UNKNOWN", "findings": [], "notChecked": [{"what": "host"}]}`),
	Entry("is unknown when a Guardian's verdict is none", `{"guardian": {"status": "FINE"}}`, `{"status": "UNKNOWN"}`),
)
