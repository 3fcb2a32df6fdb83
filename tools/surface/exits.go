package main

import (
	"context"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing/fstest"
	"time"

	"guardian/internal/cli"
)

// An exitCase is a command line whose exit code is promised, and how its host differs from a healthy one.
type exitCase struct {
	name  string
	args  string
	files map[string]string
}

// healthyHost is all that a sealed Guardian reads.
var healthyHost = map[string]string{
	"config.yaml":                    "procfs: proc\nsysfs: sys\n",
	"proc/stat":                      "cpu  9 0 9 90 0 0 0 0 0 0\ncpu0 9 0 9 90 0 0 0 0 0 0\n",
	"proc/loadavg":                   "0.10 0.10 0.10 1/120 4242\n",
	"proc/uptime":                    "3600.00 3500.00\n",
	"proc/meminfo":                   "MemTotal: 1000000 kB\nMemAvailable: 600000 kB\n",
	"proc/sys/kernel/random/boot_id": "boot\n",
	"proc/self/cgroup":               "0::/\n",
	"sys/fs/cgroup/cgroup.procs":     "1\n",
}

var (
	fullMemory = map[string]string{"proc/meminfo": "MemTotal: 1000 kB\nMemAvailable: 1 kB\n"}
	badConfig  = map[string]string{"config.yaml": "no such key: 1\n"}
	brokenApp  = map[string]string{
		"config.yaml": healthyHost["config.yaml"] + "evidence: {releaseState: {file: release.json}}\n",
		"release.json": `{"applicationId": "shop", "observedAt": "2026-03-01T08:59:00Z", "source": "deploy", "currentReleaseId": "v2",
			"previousReleaseId": "v1", "deploymentStatus": "SUCCEEDED", "lastDeploymentFinishedAt": null, "applicationHealthy": false}`,
	}
)

var exitCases = []exitCase{
	{name: "of an unknown command", args: "chek"},
	{name: "of an unknown flag", args: "tools --no-such-flag"},
	{name: "of a bad config", args: "tools --sealed", files: badConfig},
	{name: "of --version", args: "--version"},
	{name: "of call with a good verdict", args: "call engineering.vps.health --sealed"},
	{name: "of call with a bad verdict", args: "call engineering.vps.health --sealed", files: fullMemory},
	{name: "of call with an unknown tool", args: "call no_such_tool --sealed"},
	{name: "of call with an unknown argument", args: `call engineering.vps.health {"no":1} --sealed`},
	{name: "of check when all is well", args: "check --sealed"},
	{name: "of check with a warning", args: "check --sealed", files: fullMemory},
	{name: "of check with an outage", args: "check --sealed", files: brokenApp},
	{name: "of check without evidence", args: "check --sealed", files: map[string]string{"proc/loadavg": ""}},
	{name: "of check with an unknown flag", args: "check --no-such-flag"},
	{name: "of check with a bad config", args: "check --sealed", files: badConfig},
	{name: "of doctor with a problem", args: "doctor --sealed", files: map[string]string{"proc/loadavg": ""}},
}

// exits runs each case, and records its exit code.
func (o *observer) exits() {
	for _, c := range exitCases {
		code, err := c.run()
		o.check(err)
		o.surface["exit "+c.name] = entry{Is: []string{fmt.Sprint("code ", code)}}
	}
}

func (c exitCase) run() (code int, _ error) {
	root, err := os.MkdirTemp("", "surface")
	if err != nil {
		return 0, err
	}
	defer func() { _ = os.RemoveAll(root) }()

	files := maps.Clone(healthyHost)
	maps.Copy(files, c.files)
	tree := fstest.MapFS{}
	for name, text := range files {
		tree[name] = &fstest.MapFile{Data: []byte(text)}
	}
	if err := os.CopyFS(root, tree); err != nil {
		return 0, err
	}
	environment := map[string]string{"GUARDIAN_CONFIG": filepath.Join(root, "config.yaml")}
	return cli.Run(context.Background(), strings.Fields(c.args), cli.Process{
		Stdin:  strings.NewReader(""),
		Stdout: io.Discard,
		Stderr: io.Discard,
		Getenv: func(name string) string { return environment[name] },
		Now:    func() time.Time { return time.Date(2026, time.March, 1, 9, 0, 0, 0, time.UTC) },
	}), nil
}
