package rules

import (
	"fmt"
	"path"
	"slices"
	"time"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/lazy"
	"guardian/internal/next"
	"guardian/internal/pick"
	"guardian/internal/topology"
)

// What may go to free a disk. It is a short list of what is known not to be data: anything else is for a person to judge.

const (
	// logFile is the name of a text log. Databases have logs too, named like 000123.log, log.1, aria_log.0001 or mysql-bin.000001.
	logFile = `/([^/]*[a-z][^/]*\.(log|out|err)|(access|error)_log|syslog|messages)`
	// rotation is what logrotate and its like add to that.
	rotation = `[.-][\d-]+(\.(gz|xz|bz2|zst))?`
)

var (
	liveLog    = lazy.Regexp(`(?i)` + logFile + `$`)
	rotatedLog = lazy.Regexp(`(?i)` + logFile + rotation + `$`)
	// containerLog is what Docker or Podman keeps of a container's output.
	containerLog = lazy.Regexp(`containers/[0-9a-f]+/([0-9a-f]+-json|userdata/ctr)\.log$`)

	logDirectory     = lazy.Regexp(`/logs?(/|$)`)
	scratchDirectory = lazy.Regexp(`/(cache|tmp|temp|sessions)(/|$)`)
	// keptDirectory has the name of one of those, and is shared by many programs or holds records that must stay.
	keptDirectory = lazy.Regexp(`^(/var)?/(log|cache|tmp)$|^/var/log/(journal|audit|mysql)(/|$)|^/var/cache/bind(/|$)`)
)

// worthFreeing reports whether some bytes or inodes are enough of a disk's to be worth a fix.
func worthFreeing(freed, of int64) bool { return 100*freed > limit.WorthFreeingPercent*of }

// spaceRemedy returns the remedy that clears a large log, or else the old files of a disposable directory.
func spaceRemedy(g *topology.Graph, f *Finding) Remedy {
	m := pick.First(g.Disks.Mounts, func(m gen.Mount) bool { return m.Path == f.Subject.Name && m.Largest != nil })
	largest := pick.OrZero(m.Largest)
	log := pick.First(largest.Files, func(file gen.SizedPath) bool { return isLog(g, file.Path) })
	frees := func(dir gen.SizedPath) bool { return worthFreeing(pick.OrZero(dir.OldBytes), m.UsedBytes) }
	if f.Kind == gen.FindingKindInodesFull {
		frees = func(dir gen.SizedPath) bool { return worthFreeing(pick.OrZero(dir.OldFiles), m.Inodes) }
	} else if worthFreeing(log.Bytes, m.UsedBytes) {
		return logCleanup(log.Path)
	}
	dir := deepest(largest.Directories, func(dir gen.SizedPath) bool { return frees(dir) && isDisposable(g, dir.Path, largest.Files) })
	if dir.Path == "" {
		return Remedy{}
	}
	const days = int(limit.DiskOldFileAge / (24 * time.Hour))
	call := next.Call(gen.FilesCleanName, gen.NextStepArguments{Path: &dir.Path, OlderThan: new(fmt.Sprintf("%dd", days))})
	find := *next.Command("sudo find", dir.Path).Command
	return remedyOf(call, next.Command(fmt.Sprintf("%s -xdev -type f -mtime +%d -delete", find, days-1))) // find rounds an age down
}

// logCleanup returns the remedy that empties a log which is still written to, or deletes one that has been rotated.
func logCleanup(name string) Remedy {
	if rotatedLog().MatchString(name) {
		return remedyOf(next.Call(gen.FilesCleanName, gen.NextStepArguments{Path: &name}), next.Command("sudo rm", name))
	}
	call := next.Call(gen.FilesCleanName, gen.NextStepArguments{Path: &name, Truncate: new(true)})
	return remedyOf(call, next.Command("sudo truncate -c -s 0", name))
}

func isLog(g *topology.Graph, name string) bool {
	isNamed := liveLog().MatchString(name) || rotatedLog().MatchString(name)
	isAudit := topology.IsUnder(name, "/var/log/audit")
	return containerLog().MatchString(name) || (isNamed && !isAudit && (topology.IsUnder(name, "/var/log") || !nearDatabase(g, name)))
}

// isDisposable reports whether a directory holds only logs or scratch files. One of logs must have no large file that is something else.
func isDisposable(g *topology.Graph, dir string, large []gen.SizedPath) bool {
	holdsData := slices.ContainsFunc(large, func(file gen.SizedPath) bool { return topology.IsUnder(file.Path, dir) && !isLog(g, file.Path) })
	isNamed := scratchDirectory().MatchString(dir) || (logDirectory().MatchString(dir) && !holdsData)
	return isNamed && !keptDirectory().MatchString(dir) && !nearDatabase(g, dir)
}

// nearDatabase reports whether a path is among a database's files, or holds them.
func nearDatabase(g *topology.Graph, name string) bool {
	return slices.ContainsFunc(pick.Where(g.Workloads, (*topology.Workload).IsDatabase), func(db *topology.Workload) bool {
		return slices.ContainsFunc(db.DataOnHost(), func(data string) bool {
			return path.Dir(data) != data && (topology.IsUnder(name, data) || topology.IsUnder(data, name))
		})
	})
}
