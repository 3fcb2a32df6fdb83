package renewal

import (
	"context"
	"path"
	"strconv"
	"strings"
	"time"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/evidence"
	"guardian/internal/lazy"
	"guardian/internal/pick"
	"guardian/internal/stamp"
)

var (
	homeFlag    = lazy.Regexp(`--(?:config-home|cert-home|home)[ =]["']?(/[^\s"']+)`)
	acmeSetting = lazy.Regexp(`(?m)^(Le_\w+)=['"]?([^'"\r\n]*)`)
)

// readAcmeSh looks in root's home, and in those that the jobs name. acme.sh keeps no log unless it is told to, so its dates have to do.
func (r *reader) readAcmeSh(ctx context.Context) {
	homes := []string{"/root/.acme.sh"}
	jobs := r.jobsThat(runsAcmeSh().MatchString)
	for _, job := range jobs {
		for _, flag := range homeFlag().FindAllStringSubmatch(r.runs[job], -1) {
			homes = append(homes, path.Clean(flag[1]))
		}
	}
	for _, home := range pick.Distinct(homes) {
		configs := pick.Where(r.configs(ctx, home, "/*/*.conf"), func(config string) bool {
			return strings.TrimSuffix(path.Base(path.Dir(config)), "_ecc")+".conf" == path.Base(config)
		})
		renewers, _ := evidence.Each(ctx, configs, limit.RenewalReadsAtOnce, func(ctx context.Context, config string) (gen.Renewer, error) {
			text, err := r.Files.Text(ctx, r.Root+config)
			renewer := parseAcmeConfig(text)
			renewer.Config = config
			renewer.Gap = evidence.GapIf(err)
			renewer.Paths = append(renewer.Paths, path.Dir(config))
			renewer.Jobs = jobs
			renewer.Container = r.containerOf("acme.sh", home)
			return renewer, nil
		})
		r.found.Renewers = append(r.found.Renewers, renewers...)
	}
}

// parseAcmeConfig reads the file that acme.sh keeps for one certificate.
func parseAcmeConfig(text string) gen.Renewer {
	renewer := gen.Renewer{Tool: gen.RenewalToolAcmeSh}
	for _, setting := range acmeSetting().FindAllStringSubmatch(text, -1) {
		value := strings.TrimSpace(setting[2])
		seconds, _ := strconv.ParseUint(value, 10, 32)
		moment := stamp.IfSet(time.Unix(int64(seconds), 0))
		switch key := setting[1]; {
		case (key == "Le_RealCertPath" || key == "Le_RealFullChainPath") && path.IsAbs(value):
			renewer.Paths = append(renewer.Paths, path.Clean(value))
		case key == "Le_Webroot":
			renewer.ByHand = value == "dns" // with no provider, a person adds the records
		case key == "Le_NextRenewTime":
			renewer.DueAt = moment
		case key == "Le_CertCreateTime" && moment != nil:
			renewer.Last = &gen.RenewalAttempt{At: *moment, Outcome: gen.RenewalOutcomeRenewed}
		}
	}
	return renewer
}
