// Package renewal reads what certbot and acme.sh have on file for their certificates, and finds the jobs that run them.
package renewal

import (
	"context"
	"path"
	"slices"
	"strings"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/evidence"
	"guardian/internal/lazy"
	"guardian/internal/pick"
)

// Known holds what has already been read of the host, which tells Read where to look.
type Known struct {
	Files        *evidence.Files
	Certificates []gen.Certificate
	Jobs         []gen.ScheduledJob // not yet redacted
	Containers   []gen.Container
	Root         string // of a tree of files that stands for the host
}

var (
	runsCertbot = lazy.Regexp(`(?s)\b(certbot|letsencrypt)(-auto)?\b.*\b(renew|certonly)\b`)
	runsAcmeSh  = lazy.Regexp(`(?s)acme\.sh\b.*--(cron|renew)`)
	runsAnother = lazy.Regexp(`\b(lego|dehydrated|getssl|uacme|acmetool|acme[-_]tiny)\b`)
	comment     = lazy.Regexp(`(?m)^\s*#.*`)
)

type reader struct {
	Known
	found gen.Renewals
	runs  map[string]string // what each job runs, by its name
}

// Read returns how each certificate is renewed. It leaves the sites to the caller. The errors that it quotes are not yet redacted.
func Read(ctx context.Context, known Known) gen.Renewals {
	r := &reader{Known: known, runs: map[string]string{}}
	texts, _ := evidence.Each(ctx, known.Jobs, limit.RenewalReadsAtOnce, func(ctx context.Context, job gen.ScheduledJob) (string, error) {
		return job.Command + r.scriptsOf(ctx, job), nil
	})
	for i, job := range known.Jobs {
		r.runs[job.Name] = texts[i]
	}
	r.readCertbot(ctx)
	r.readAcmeSh(ctx)
	r.found.OtherJob = pick.Last(r.jobsThat(runsAnother().MatchString))
	return r.found
}

// scriptsOf gives the text of the scripts that one of the operator's jobs names. One that cannot be read adds nothing.
func (r *reader) scriptsOf(ctx context.Context, job gen.ScheduledJob) (text string) {
	if job.Packaged {
		return ""
	}
	command, _, _ := strings.Cut(job.Command, ">")
	words := strings.FieldsFunc(command, func(c rune) bool { return strings.ContainsRune(" \t;&|\"'()", c) })
	isScript := func(word string) bool { return path.IsAbs(word) && path.Base(word) != "acme.sh" }
	for _, name := range pick.AtMost(pick.Where(words, isScript), limit.RenewalScriptsPerJob) {
		head, _ := r.Files.Head(ctx, r.Root+name, limit.RenewalScriptBytes)
		if strings.HasPrefix(string(head), "#!") || path.Ext(name) == ".sh" {
			text += "\n" + comment().ReplaceAllString(string(head), "")
		}
	}
	return text
}

// jobsThat names the jobs whose command or script matches. It leaves out a package's cron job that gives way to its timer.
func (r *reader) jobsThat(runs func(string) bool) (names []string) {
	for _, job := range r.Jobs {
		givesWay := job.Disabled && job.Service == ""
		if !givesWay && runs(r.runs[job.Name]) {
			names = append(names, job.Name)
		}
	}
	return names
}

// containerOf finds a running container of a tool that has a path mounted.
func (r *reader) containerOf(image, dir string) string {
	return pick.First(r.Containers, func(c gen.Container) bool {
		mounts := slices.ContainsFunc(c.Mounts, func(m gen.ContainerMounts) bool { return strings.HasPrefix(dir+"/", m.Source+"/") })
		return c.State == "running" && strings.Contains(c.Image, image) && mounts
	}).Name
}

// configs lists the files that match, and notes a directory that could not be listed whole.
func (r *reader) configs(ctx context.Context, dir, pattern string) []string {
	files, err := r.Files.Glob(ctx, r.Root+dir+pattern)
	if err != nil {
		r.found.Omissions = append(r.found.Omissions, gen.Omission{What: dir, Gap: evidence.GapOf(err)})
	} else if len(files) > limit.RenewalConfigs {
		r.found.Omissions = append(r.found.Omissions, gen.Omission{What: dir, Gap: gen.GapTooLarge})
	}
	return pick.Each(pick.AtMost(files, limit.RenewalConfigs), func(file string) string { return strings.TrimPrefix(file, r.Root) })
}
