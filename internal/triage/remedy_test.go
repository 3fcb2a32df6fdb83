package triage_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/gen"
	"guardian/internal/topology"
	"guardian/internal/triage"
	"guardian/tools/specgen/golden"
)

// The specs' examples show which fix a kind gets. These show where it must get none.

func firstRoot(given string) gen.Root {
	GinkgoHelper()
	scene := golden.Given[topology.Scene](`{"Clock": {"now": "2026-03-01T09:00:00.000Z"}, "Release": {"gap": "NOT_CONFIGURED"}}`, given)
	scene.Thresholds = gen.DefaultThresholds()
	roots := triage.JudgeScene(scene).Findings
	Expect(roots).NotTo(BeEmpty())
	return roots[0]
}

func failedUnit(more string) string {
	return `{"Services": {"units": [{"name": "a.service", "loadState": "loaded", "activeState": "failed", ` + more + `}]}}`
}

func fullDisk(largest string) string {
	return `{"Disks": {"mounts": [{"path": "/", "usedBytes": 1000, "freeBytes": 0, "largest": {` + largest + `}}]},
		"Services": {"units": [{"name": "db.service", "loadState": "loaded", "activeState": "active", "engine": "mysql", "paths": ["/srv/db"]}]}}`
}

func fileFills(path string) string {
	return fullDisk(`"files": [{"path": "` + path + `", "bytes": 900}]`)
}

func oldFilesFill(path string) string {
	return fullDisk(`"directories": [{"path": "` + path + `", "bytes": 900, "oldBytes": 900}]`)
}

func wrongPort(listeners string) string {
	return `{"Services": {"units": [{"name": "shop.service", "loadState": "loaded", "activeState": "active", "own": true},
		{"name": "nginx.service", "loadState": "loaded", "activeState": "active", "engine": "nginx", "proxy": {"sites": [{
			"names": ["shop.example"], "listens": [{"port": 80, "wire": "http"}],
			"routes": [{"path": "/", "backends": [{"host": "127.0.0.1", "port": 8000, "wire": "http", "source": "/etc/nginx/shop:7"}]}]}]}}]},
		"Ports": {"listeners": [{"protocol": "tcp", "port": 80, "owner": {"pid": 5, "unit": "nginx.service"}}, ` + listeners + `]}}`
}

const (
	ranASecond = `"attemptedAt": "2026-03-01T08:00:00.000Z", "changedAt": "2026-03-01T08:00:01.000Z"`
	ofTheShop  = `"protocol": "tcp", "owner": {"pid": 6, "unit": "shop.service"}`
)

var _ = Describe("A root's fix", func() {
	DescribeTable("is absent, and so is its command",
		func(kind gen.FindingKind, given string) {
			root := firstRoot(given)
			Expect(root.Kind).To(Equal(kind))
			Expect(root.Fix).To(BeNil())
			Expect(root.Next.Command).To(BeNil())
		},
		Entry("for a unit that exits at its start", gen.FindingKindUnitFailed, failedUnit(`"exitCode": 1, `+ranASecond)),
		Entry("for one that crashes at its start", gen.FindingKindUnitFailed, failedUnit(`"signal": 11, `+ranASecond)),
		Entry("for one that its memory limit kills at once", gen.FindingKindOomKilled,
			failedUnit(`"result": "oom-kill", "signal": 9, `+ranASecond)),
		Entry("for one that binds an address which the host lacks", gen.FindingKindUnitFailed, failedUnit(`"exitCode": 1,
			"log": [{"message": "[emerg] bind() to 192.0.2.10:80 failed (99: Cannot assign requested address)"}]`)),
		Entry("for a health check that cannot run", gen.FindingKindContainerUnhealthy,
			`{"Containers": {"containers": [{"name": "a", "state": "running", "health": "unhealthy", "healthOutput": "curl: not found"}]}}`),
		Entry("for a full database with no client to blame", gen.FindingKindConnectionLimit, `{
			"Services": {"units": [{"name": "redis.service", "loadState": "loaded", "activeState": "active", "engine": "redis"}]},
			"Ports": {"listeners": [{"protocol": "tcp", "port": 6379, "wire": "redis", "owner": {"pid": 7, "unit": "redis.service"}}]},
			"Stack": {"probes": [{"wire": "redis", "address": "127.0.0.1:6379", "outcome": "answered", "refusal": "full"}]}}`),
		Entry("where two listeners fit", gen.FindingKindWrongAddress, wrongPort(`{"port": 8080, `+ofTheShop+`}, {"port": 9090, `+ofTheShop+`}`)),
		Entry("where the client could not reach the one listener", gen.FindingKindWrongAddress,
			wrongPort(`{"port": 8080, "addresses": ["10.0.0.1"], `+ofTheShop+`}`)),
		Entry("for a binary log", gen.FindingKindDiskFull, fileFills("/var/log/mysql/mysql-bin.000001")),
		Entry("for a write-ahead log", gen.FindingKindDiskFull, fileFills("/srv/queue/000123.log")),
		Entry("for a log among a database's files", gen.FindingKindDiskFull, fileFills("/srv/db/tc.log")),
		Entry("for the audit daemon's log", gen.FindingKindDiskFull, fileFills("/var/log/audit/audit.log")),
		Entry("for a log that would free little", gen.FindingKindDiskFull, fullDisk(`"files": [{"path": "/var/log/a.log", "bytes": 50}]`)),
		Entry("for old uploads", gen.FindingKindDiskFull, oldFilesFill("/srv/shop/uploads")),
		Entry("for all of /tmp", gen.FindingKindDiskFull, oldFilesFill("/tmp")),
		Entry("for a database's own tmp", gen.FindingKindDiskFull, oldFilesFill("/srv/db/tmp")),
		Entry("for a cache whose files are new", gen.FindingKindDiskFull, fullDisk(`"directories": [{"path": "/srv/cache", "bytes": 900}]`)),
		Entry("for a directory named logs that holds data", gen.FindingKindDiskFull,
			fullDisk(`"files": [{"path": "/srv/logs/0001.seg", "bytes": 90}],
			"directories": [{"path": "/srv/logs", "bytes": 900, "oldBytes": 900}]`)),
	)

	It("is there for their nearest neighbours", func() {
		for _, given := range []string{
			failedUnit(`"signal": 9, ` + ranASecond), wrongPort(`{"port": 8080, ` + ofTheShop + `}`),
			failedUnit(`"exitCode": 1, "log": [{"message": "[emerg] bind() to 0.0.0.0:80 failed (98: Address already in use)"}]`),
			fileFills("/srv/shop/app.log"), oldFilesFill("/srv/logs"),
		} {
			Expect(firstRoot(given).Fix).NotTo(BeNil(), given)
		}
	})

	DescribeTable("is a rollback only if a release came just before what a release can break",
		func(given string, change gen.ChangeKind, wanted bool) {
			root := firstRoot(given)
			root.Change = &gen.Change{Kind: change, Of: root.Subject}
			Expect(triage.Rollback(root) != nil).To(Equal(wanted))
		},
		Entry("a release that does not start", failedUnit(`"exitCode": 1, `+ranASecond), gen.ChangeKindRelease, true),
		Entry("a config that was written", failedUnit(`"exitCode": 1, `+ranASecond), gen.ChangeKindConfig, false),
		Entry("a release that somebody killed", failedUnit(`"signal": 9, `+ranASecond), gen.ChangeKindRelease, false),
		Entry("a new container that is paused",
			`{"Containers": {"containers": [{"name": "a", "state": "paused"}]}}`, gen.ChangeKindContainer, false),
	)
})
