package collect

import (
	"context"
	"path"
	"slices"
	"strings"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/evidence"
	"guardian/internal/evidence/systemd"
	"guardian/internal/pick"
	"guardian/internal/topology"
)

// systemd forgets a unit that is disabled and stopped, though a site may still need it. These are the files of those that
// can own an address.
var (
	serverFiles = []string{
		"/etc/systemd/system/*.service", "/etc/systemd/system/*.socket", "/etc/postgresql/*/*/postgresql.conf",
		"/lib/systemd/system/php*-fpm.service", "/lib/systemd/system/php-fpm.service", "/lib/systemd/system/mariadb.service",
		"/lib/systemd/system/mysql.service", "/lib/systemd/system/mysqld.service", "/lib/systemd/system/redis-server.service",
		"/lib/systemd/system/redis.service", "/lib/systemd/system/valkey*.service", "/lib/systemd/system/memcached.service",
		"/lib/systemd/system/supervisor.service",
	}
	proxyFiles = []string{
		"/lib/systemd/system/nginx.service", "/lib/systemd/system/apache2.service", "/lib/systemd/system/httpd.service",
		"/lib/systemd/system/caddy.service", "/lib/systemd/system/haproxy.service",
	}
)

// addDormant looks for units that are disabled and stopped, when an address has no owner or when applications run and no proxy
// does. It returns the map with those that it found.
func (l *loader) addDormant(ctx context.Context, g *topology.Graph) *topology.Graph {
	var patterns []string
	if topology.HasOwnerlessAddress(g) {
		patterns = serverFiles
	}
	if lacksProxy(g) {
		patterns = slices.Concat(patterns, proxyFiles)
	}
	if patterns == nil || l.scene.Services.Gap != nil {
		return g
	}
	files, _ := l.Files.Glob(ctx, patterns...) // the address keeps its own finding if no owner is found
	names := pick.Where(pick.Distinct(pick.Each(files, unitOf)), func(name string) bool {
		return !strings.Contains(name, "@.") && l.workload(topology.UnitSubject(name)) == nil
	})
	units, _ := evidence.Each(ctx, pick.AtMost(names, limit.DormantUnits), limit.UnitsExaminedAtOnce, l.System.ExamineOne)
	var added []*mappedWorkload
	for i, u := range units {
		if u.Name == names[i] && isDormant(u) { // an alias has another name
			added = append(added, l.unitWorkload(u))
		}
	}
	if added == nil {
		return g
	}
	eachWorkload(ctx, added, gen.StackOmissionsKindConfig, l.describe)
	for _, m := range added {
		m.omissions = nil // nothing needs most of them
	}
	known := len(l.workloads)
	l.workloads = append(l.workloads, added...)
	for _, m := range added {
		l.addProgramsOf(ctx, m)
	}
	l.inspectSockets(ctx, l.workloads[known:])
	return l.graph()
}

func isDormant(u systemd.Surveyed) bool {
	return u.ActiveState == "inactive" && u.Type != "oneshot" && (u.LoadState == "loaded" || u.LoadState == "masked")
}

func lacksProxy(g *topology.Graph) bool {
	return !slices.ContainsFunc(g.Workloads, func(w *topology.Workload) bool { return w.Proxy != nil }) &&
		slices.ContainsFunc(g.Listeners, func(l *topology.Listener) bool {
			return l.Loopback && l.Workload != nil && (l.Workload.Own() || l.Wire == gen.WireFastcgi)
		})
}

// unitOf names the unit of a file. Debian makes one for each cluster of PostgreSQL.
func unitOf(file string) string {
	if cluster, isCluster := strings.CutPrefix(path.Dir(file), "/etc/postgresql/"); isCluster {
		return "postgresql@" + strings.Replace(cluster, "/", "-", 1) + ".service"
	}
	return path.Base(file)
}
