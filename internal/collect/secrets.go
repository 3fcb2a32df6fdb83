package collect

import (
	"context"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/evidence"
	"guardian/internal/evidence/docker"
	"guardian/internal/evidence/setup"
	"guardian/internal/evidence/systemd"
	"guardian/internal/guard"
	"guardian/internal/pick"
	"guardian/internal/redact"
	"guardian/internal/target"
	"guardian/internal/topology"
)

// Secrets are the values that must not show in a host's text. A workload's secret turns up in other logs than its own: in
// the proxy's, in the database's, and in the journal of whatever runs it.
type Secrets struct {
	Shared  []string // hidden in all text
	Partial bool     // a source of workloads did not answer in time

	own    map[gen.Subject][]string
	readAt time.Time
}

// In gives the values to hide in the text of a workload. A site's answer may be any workload's own.
func (s *Secrets) In(textOf gen.Subject) []string {
	if textOf.Type == gen.SubjectTypeSite {
		return slices.Concat(slices.Concat(slices.Collect(maps.Values(s.own))...), s.Shared)
	}
	return slices.Concat(s.own[textOf], s.Shared)
}

// Knows tells whether a workload's settings were read.
func (s *Secrets) Knows(workload gen.Subject) bool {
	_, found := s.own[workload]
	return found
}

// knownSecrets are the secrets that a process keeps between calls. Nothing of them is stored.
type knownSecrets struct {
	reading sync.Mutex
	latest  *Secrets

	mu   sync.Mutex
	seen notes[string, struct{}] // so that a secret stays hidden after it has been replaced, or its container removed
}

// remember adds secrets to those that were seen lately, and returns them all.
func (k *knownSecrets) remember(secrets []string, now time.Time) []string {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.seen.forget(now, limit.MapMemoryTime)
	for _, secret := range secrets {
		k.seen.put(secret, struct{}{}, now)
	}
	return slices.Collect(maps.Keys(k.seen))
}

// A SecretsQuery says how fresh the secrets must be, and how long they may take.
type SecretsQuery struct {
	Logged  time.Time     // when the text was written, by the host's clock
	Asked   time.Time     // when the call began, by the same clock
	Timeout time.Duration // for the sources, and again for the workloads' files
}

// Secrets reads the secrets of every workload, unless that was done since the text was written.
func (c *Collector) Secrets(ctx context.Context, q SecretsQuery) *Secrets {
	c.secrets.reading.Lock()
	defer c.secrets.reading.Unlock()
	if s := c.secrets.latest; s != nil && !s.readAt.After(c.Now()) {
		if !s.readAt.Before(q.Asked) || (!s.Partial && s.readAt.After(q.Logged.Add(limit.SecretsClockError))) {
			return s
		}
	}
	began := c.Now()
	ctx, end := target.BatchReads(guard.Unrecorded(ctx), c.Files.Target)
	defer end()
	l := &loader{Collector: c}
	inTime := cancelAfter(ctx, q.Timeout, l.findWorkloads)
	inTime = cancelAfter(ctx, q.Timeout, l.readSettings) && inTime

	s := l.pickSecrets()
	s.readAt = began
	s.Partial = s.Partial || !inTime
	if ctx.Err() == nil { // a caller that has left must not leave the others with less
		c.secrets.latest = s
	}
	return s
}

// cancelAfter runs work, and reports whether it ended in time. It ends slow work by cancelling it, which does not count
// against a source. A hung Docker must not take the journal with it.
func cancelAfter(ctx context.Context, timeout time.Duration, work func(context.Context)) (inTime bool) {
	ctx, giveUp := context.WithCancel(ctx)
	defer giveUp()
	defer time.AfterFunc(timeout, giveUp).Stop()
	work(ctx)
	return ctx.Err() == nil
}

// findWorkloads is the start of a survey, without the logs and the network.
func (l *loader) findWorkloads(ctx context.Context) {
	processes := evidence.Start(ctx, l.Processes.Read)
	sockets := evidence.Start(ctx, l.Sockets.Read)
	units := evidence.Start(ctx, func(ctx context.Context) []systemd.Surveyed {
		return l.surveyUnits(ctx, func() recentLog { return recentLog{} })
	})
	containers, err := l.Runtime.WholeSurvey(ctx)
	l.scene.Containers.Gap = evidence.GapIf(err)
	l.scene.Containers.Containers = pick.Each(containers, func(c docker.Surveyed) gen.Container { return c.Container })
	l.table = processes()
	l.sockets = sockets()
	NameContainers(l.scene.Containers.Containers, ProcessOwners(l.table))
	l.addWorkloads(units(), containers)
}

// readSettings reads all that may hold a secret. It needs the map to find the .env file of a PHP site.
func (l *loader) readSettings(ctx context.Context) {
	l.describeAll(ctx)
	l.addPrograms(ctx)
	l.addLoose(ctx)
	sites := l.graph().Sites
	eachWorkload(ctx, l.workloads, gen.StackOmissionsKindConfig, func(ctx context.Context, m *mappedWorkload) {
		m.readSecretFiles(ctx, sites)
	})
}

// readSecretFiles adds the values in a workload's .env files, those of its sites among them, and in its files of secrets.
func (m *mappedWorkload) readSecretFiles(ctx context.Context, sites []*topology.Site) {
	if !m.described {
		return
	}
	if m.Engine == "" || m.Engine == gen.EngineWeb {
		m.variables = setup.Secrets(ctx, m.view, m.launch)
	}
	var directories []string
	for _, site := range sites {
		for _, route := range site.Routes {
			if pick.OrZero(scriptRunner(route)).Subject == m.Subject {
				directories = append(directories, route.Root, path.Dir(route.Root))
			}
		}
	}
	for _, directory := range pick.Distinct(directories) {
		m.variables = append(m.variables, setup.Secrets(ctx, m.view, setup.Launch{Directory: directory})...)
	}
	for _, file := range m.secretFiles(ctx) {
		text, err := m.view.Text(ctx, file)
		if err == nil && len(text) <= limit.SecretFileBytes { // what cannot be read is hidden only by its shape
			m.variables = append(m.variables, "SECRET="+text)
		}
	}
}

// secretFiles returns the files that a variable such as DB_PASSWORD_FILE names, Compose's secrets, and systemd's credentials.
func (m *mappedWorkload) secretFiles(ctx context.Context) (files []string) {
	for _, assignment := range slices.Concat(m.launch.Environment, m.variables) {
		name, value, _ := strings.Cut(assignment, "=")
		switch {
		case !path.IsAbs(value):
		case redact.IsSecretFile(name):
			files = append(files, value)
		case name == "CREDENTIALS_DIRECTORY":
			credentials, _ := m.view.Glob(ctx, path.Join(value, "*"))
			files = append(files, credentials...)
		}
	}
	for _, bind := range m.view.Binds {
		if strings.HasPrefix(bind.Destination, "/run/secrets/") {
			files = append(files, bind.Destination)
		}
	}
	return pick.AtMost(pick.Distinct(files), limit.SecretFilesPerWorkload)
}

// pickSecrets picks the secrets out of what has been read of the workloads. It does no I/O.
func (l *loader) pickSecrets() *Secrets {
	s := &Secrets{own: map[gen.Subject][]string{}, Partial: isTemporary(l.scene.Services.Gap) || isTemporary(l.scene.Containers.Gap)}
	var shared []string
	for _, m := range l.workloads {
		launch := m.launch
		if !m.described && m.container == nil {
			continue
		}
		if !m.described {
			launch = setup.Launch{Command: m.container.Command, Environment: m.container.Environment}
		}
		environment := pick.Distinct(slices.Concat(launch.Environment, m.variables))
		written := redact.ConfigSecrets(strings.Join(m.configs, "\n"))
		s.own[m.Subject] = redact.Secrets(environment, launch.Command)
		shared = slices.Concat(shared, redact.SharedSecrets(environment, launch.Command), written)
	}
	s.Shared = l.secrets.remember(shared, l.Now())
	return s
}

// isTemporary reports whether a gap is one that the next read may not have.
func isTemporary(gap *gen.Gap) bool {
	return gap != nil && slices.Contains([]gen.Gap{gen.GapTimedOut, gen.GapCancelled, gen.GapCircuitOpen, gen.GapUnreachable}, *gap)
}
