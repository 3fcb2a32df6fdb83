package renewal

import (
	"cmp"
	"context"
	"path"
	"regexp"
	"strings"
	"time"

	"gopkg.in/ini.v1"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/document"
	"guardian/internal/evidence"
	"guardian/internal/lazy"
	"guardian/internal/pick"
	"guardian/internal/stamp"
)

const (
	certbotHome = "/etc/letsencrypt"
	certbotLog  = "/var/log/letsencrypt/letsencrypt.log"
)

// readCertbot adds certbot's renewal configs. It also looks beside every certificate in a directory live/NAME, as a
// container's certbot keeps them.
func (r *reader) readCertbot(ctx context.Context) {
	homes := []string{certbotHome}
	for _, c := range r.Certificates {
		if live := path.Dir(path.Dir(c.Source)); path.Base(live) == "live" {
			homes = append(homes, path.Dir(live))
		}
	}
	jobs := r.jobsThat(runsCertbot().MatchString)
	for _, home := range pick.Distinct(homes) {
		configs := r.configs(ctx, home+"/renewal", "/*.conf")
		var attempts map[string]*gen.RenewalAttempt
		var logErr error
		if home == certbotHome && configs != nil {
			attempts, logErr = r.readCertbotLogs(ctx)
		}
		renewers, _ := evidence.Each(ctx, configs, limit.RenewalReadsAtOnce, func(ctx context.Context, config string) (gen.Renewer, error) {
			name := strings.TrimSuffix(path.Base(config), ".conf")
			renewer := gen.Renewer{
				Tool: gen.RenewalToolCertbot, Config: config, Paths: []string{home + "/live/" + name, home + "/archive/" + name},
				Jobs: jobs, Container: r.containerOf("certbot", home), Last: attempts[name], LogGap: evidence.GapIf(logErr),
			}
			text, err := r.Files.Text(ctx, r.Root+config)
			if err == nil {
				renewer.ByHand, err = needsPerson(text)
			}
			renewer.Gap = evidence.GapIf(err)
			return renewer, nil
		})
		r.found.Renewers = append(r.found.Renewers, renewers...)
	}
}

// needsPerson reports whether a renewal config can be carried out only by hand.
func needsPerson(text string) (bool, error) {
	file, err := ini.LoadSources(ini.LoadOptions{SkipUnrecognizableLines: true}, []byte(text))
	if err != nil || !file.Section("renewalparams").HasKey("authenticator") {
		return false, &document.Error{Problem: "is no renewal config"}
	}
	value := func(key string) string { return strings.ToLower(file.Section("renewalparams").Key(key).String()) }
	return value("autorenew") == "false" || (value("authenticator") == "manual" && value("manual_auth_hook") == ""), nil
}

// readCertbotLogs reads the latest logs, since certbot may start a new one for each run. A host on which it never ran has none.
func (r *reader) readCertbotLogs(ctx context.Context) (map[string]*gen.RenewalAttempt, error) {
	attempts := map[string]*gen.RenewalAttempt{}
	zone := cmp.Or(r.Files.Target.Login(ctx).Zone, time.UTC)
	for _, ending := range []string{".3", ".2", ".1", ""} {
		text, err := r.Files.Tail(ctx, r.Root+certbotLog+ending, limit.CertbotLogBytes)
		if err != nil && !evidence.IsAbsent(err) {
			return nil, err
		}
		parseCertbotLog(text, zone, attempts)
	}
	return attempts, nil
}

var (
	logRecord  = lazy.Regexp(`^(\d{4}-\d\d-\d\d \d\d:\d\d:\d\d,\d{3}):[A-Z]+:[\w.]+:(.*)`)
	processing = lazy.Regexp(`Processing \S*/renewal/(\S+)\.conf`)
	written    = lazy.Regexp(`^Writing certificate to \S*/(?:archive|live)/([^/\s]+)/`)
	failures   = []func() *regexp.Regexp{
		lazy.Regexp(`^Failed to renew certificate (\S+) with error: (.*)`),
		lazy.Regexp(`^Attempting to renew cert \((\S+)\) from \S+ produced an unexpected error: (.*)`),
		lazy.Regexp(`^Renewal configuration file \S*/([^/\s]+)\.conf (.*)`),
	}
)

// parseCertbotLog notes the latest attempt for each certificate's name. A dry run is no attempt.
func parseCertbotLog(text string, zone *time.Location, attempts map[string]*gen.RenewalAttempt) {
	current := "" // the certificate that the log is about
	dryRun := false
	for line := range strings.Lines(text) {
		record := logRecord().FindStringSubmatch(strings.TrimSpace(line))
		if record == nil {
			continue
		}
		at, err := time.ParseInLocation("2006-01-02 15:04:05,000", record[1], zone)
		message := record[2]
		if strings.HasPrefix(message, "Arguments: ") {
			current = ""
			dryRun = strings.Contains(message, "--dry-run")
		}
		if dryRun || err != nil {
			continue
		}
		attempt := &gen.RenewalAttempt{At: stamp.At(at)}
		if name := processing().FindStringSubmatch(message); name != nil {
			current = name[1]
		} else if name := written().FindStringSubmatch(message); name != nil {
			attempt.Outcome = gen.RenewalOutcomeRenewed
			attempts[name[1]] = attempt
		} else if strings.Contains(message, "not yet due for renewal") && current != "" {
			attempt.Outcome = gen.RenewalOutcomeNotDue
			attempts[current] = attempt
		}
		for _, pattern := range failures {
			if failure := pattern().FindStringSubmatch(message); failure != nil {
				attempt.Outcome = gen.RenewalOutcomeFailed
				attempt.Error = &failure[2]
				attempts[failure[1]] = attempt
			}
		}
	}
}
