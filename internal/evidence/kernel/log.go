package kernel

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"guardian/gen"
	"guardian/internal/evidence/process"
	"guardian/internal/lazy"
	"guardian/internal/redact"
)

// AddLog adds what the journal's entries hold from the kernel.
func AddLog(k *gen.Kernel, entries []gen.JournalEntry) {
	var kill killReport
	for _, e := range entries {
		// Any program can take the name, and none can hide its process. An audit record has that of the process which it is about.
		fromKernel := e.Identifier == "kernel" && e.PID == nil
		if denial, is := parseDenial(e); is && (fromKernel || e.Identifier == "audit") {
			k.Denials = append(k.Denials, denial)
		}
		if !fromKernel {
			continue
		}
		if finished := kill.add(e); finished != nil {
			k.Kills = append(k.Kills, *finished)
			kill = killReport{}
		}
		if device := failedDevice(e.Message); device != "" {
			k.DiskErrors = append(k.DiskErrors, gen.KernelDiskErrors{Time: e.Time, Device: device, Message: e.Message})
		}
		for i, table := range k.Tables {
			if words := fullTable[table.Name]; words != "" && strings.Contains(e.Message, words) {
				k.Tables[i].RefusedAt = &e.Time
			}
		}
	}
}

// fullTable is what the kernel logs when it cannot add to a table.
var fullTable = map[gen.KernelTableName]string{
	gen.KernelTableNameConntrack: "table full, dropping packet", gen.KernelTableNameFiles: "VFS: file-max limit",
}

var diskError = lazy.Regexp(`(?:I/O|medium|target) error(?:, dev| on dev(?:ice)?) ([\w-]+)|` +
	`^(?:EXT[234]-fs|BTRFS) (?:error|critical) \(device ([\w-]+)|` +
	`^XFS \(([\w-]+)\): .*(?:I/O [Ee]rror|[Cc]orruption|[Ss]hut(?:ting)? down)`)

// failedDevice returns the device that a kernel message reports an error of, or "".
func failedDevice(message string) string {
	if !strings.Contains(message, "rror") && !strings.Contains(message, "FS ") {
		return ""
	}
	if match := diskError().FindStringSubmatch(message); match != nil {
		return cmp.Or(match[1:]...)
	}
	return ""
}

// A killReport gathers the lines that the kernel writes before it kills a process for memory.
type killReport struct {
	kill       gen.MemoryKill
	residentAt int // the column of the table of tasks that has their memory
	tasks      []gen.MemoryKillLargest
}

var (
	killedLine = lazy.Regexp(`(?i)(cgroup )?out of memory.*: Kill(?:ed)? process (\d+) \((.{1,32}?)\)(?:.*anon-rss:(\d+)kB)?`)
	limitLine  = lazy.Regexp(`^memory: usage \d+kB, limit (\d+)kB`)
)

// add takes one line, and gives the kill once that is its last.
func (r *killReport) add(e gen.JournalEntry) *gen.MemoryKill {
	const kibibyte = 1024
	switch message := e.Message; {
	case strings.Contains(message, "invoked oom-killer"):
		*r = killReport{}
	case strings.HasPrefix(message, "["):
		r.addTask(message)
	case strings.HasPrefix(message, "memory: usage"):
		if match := limitLine().FindStringSubmatch(message); match != nil {
			r.kill.LimitBytes = integer(match[1]) * kibibyte
		}
	case strings.HasPrefix(message, "oom-kill:"):
		_, cgroup, _ := strings.Cut(message, "task_memcg=")
		cgroup, _, _ = strings.Cut(cgroup, ",task=")
		r.kill.Owner = process.OwnerOf(cgroup)
	case strings.Contains(message, "ut of memory"):
		match := killedLine().FindStringSubmatch(message)
		if match == nil {
			return nil
		}
		k := &r.kill
		k.Time = e.Time
		k.PID = integer(match[2])
		k.Process = redact.Line(match[3])
		k.HeldBytes = integer(match[4]) * kibibyte
		k.RanOut = gen.MemoryKillRanOutHost
		if match[1] != "" {
			k.RanOut = gen.MemoryKillRanOutLimit
		}
		if others := slices.DeleteFunc(r.tasks, func(t gen.MemoryKillLargest) bool { return t.PID == k.PID }); len(others) > 0 {
			k.Largest = new(slices.MaxFunc(others, func(a, b gen.MemoryKillLargest) int { return cmp.Compare(a.Bytes, b.Bytes) }))
		}
		return k
	}
	return nil
}

// addTask reads the heading or a row of the table of tasks, whose columns differ between kernels.
func (r *killReport) addTask(line string) {
	const pageBytes = 4096
	pid, rest, _ := strings.Cut(line[1:], "]")
	columns := strings.Fields(rest)
	pid = strings.TrimSpace(pid)
	if pid == "pid" {
		r.residentAt = slices.Index(columns, "rss")
	} else if r.residentAt > 0 && len(columns) > r.residentAt {
		name := redact.Line(columns[len(columns)-1])
		r.tasks = append(r.tasks, gen.MemoryKillLargest{PID: integer(pid), Process: name, Bytes: integer(columns[r.residentAt]) * pageBytes})
	}
}

func integer(text string) int64 {
	n, _ := strconv.ParseInt(text, 10, 64)
	return n
}

var (
	auditField = lazy.Regexp(`(\w+)=(?:"([^"]*)"|(\S+))`)
	avcDenied  = lazy.Regexp(`avc: +denied +\{ ([^}]*) \}`)
)

// parseDenial reads an audit record of AppArmor or SELinux. One from SELinux's permissive mode refused nothing.
func parseDenial(e gen.JournalEntry) (d gen.Denial, _ bool) {
	if !strings.Contains(e.Message, `apparmor="DENIED"`) && !strings.Contains(e.Message, "avc:") {
		return d, false
	}
	fields := map[string]string{}
	for _, match := range auditField().FindAllStringSubmatch(e.Message, -1) {
		fields[match[1]] = cmp.Or(fields[match[1]], match[2], match[3])
	}
	d = gen.Denial{Time: e.Time, PID: integer(fields["pid"]), Process: fields["comm"]}
	d.Object = cmp.Or(fields["path"], fields["name"], fields["capname"], fields["family"], fields["tclass"])
	if port := cmp.Or(fields["dest"], fields["src"]); port != "" {
		d.Object = "port " + port
	}
	if fields["apparmor"] == "DENIED" {
		d.Module = gen.DenialModuleApparmor
		d.Profile = fields["profile"]
		d.Operation = fields["operation"]
		return d, true
	}
	match := avcDenied().FindStringSubmatch(e.Message)
	if match == nil || fields["permissive"] == "1" {
		return d, false
	}
	const typeAt = 2 // in user:role:type:level
	d.Module = gen.DenialModuleSelinux
	d.Operation = match[1]
	d.Profile = fields["scontext"]
	if parts := strings.Split(d.Profile, ":"); len(parts) > typeAt {
		d.Profile = parts[typeAt]
	}
	return d, true
}
