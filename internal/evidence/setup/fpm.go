package setup

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"guardian/gen"
	"guardian/internal/lazy"
)

// imagePrefix is where PHP's official image has it installed.
const imagePrefix = "/usr/local"

// An fpmConfig is the settings of PHP-FPM by section. A pool may be spread over several files.
type fpmConfig struct {
	prefix    string
	variables variables
	order     []string
	sections  map[string]settings
}

// readFPM records the pools, listeners and logs of PHP-FPM.
func (r *reader) readFPM() {
	c := r.serverCall()
	files := r.openFirst(r.fpmConfigFiles(c)...)
	if files == nil {
		if !r.launch.isUnit() && r.setup.Omissions == nil && c.flags("-y --fpm-config") == nil { // the config is in a stopped image
			r.addListens(gen.Address{Port: 9000, Wire: gen.WireFastcgi, Source: sourceDefault})
		}
		return
	}
	config := &fpmConfig{prefix: "/usr", variables: c.variables, sections: map[string]settings{}}
	logPrefix := "/var"
	if strings.HasPrefix(files[0].path, imagePrefix+"/") {
		config.prefix = imagePrefix
		logPrefix = imagePrefix + "/var"
	}
	if prefix := c.flag("-p --prefix").value; prefix != "" {
		config.prefix = prefix
		logPrefix = prefix
	}
	r.readFPMFiles(files, "global", config)
	if log := config.sections["global"].or("error_log", "log/php-fpm.log").value; log != "syslog" {
		r.addLogs(within(logPrefix, log))
	}
	for _, name := range config.order {
		if name != "global" {
			r.addPool(name, config.sections[name], config.prefix)
		}
	}
}

// fpmConfigFiles returns the places of the master config, the most certain first.
func (r *reader) fpmConfigFiles(c call) []string {
	for _, title := range slices.Concat(r.launch.Titles, r.launch.Command) {
		if rest, found := strings.CutPrefix(title, "php-fpm: master process ("); found {
			name, _, _ := strings.Cut(rest, ")")
			return []string{name}
		}
	}
	if name := c.flag("-y --fpm-config").value; name != "" {
		return []string{within(c.directory, name)}
	}
	usual := []string{imagePrefix + "/etc/php-fpm.conf", "/etc/php-fpm.conf"}
	if version := firstGroup(phpVersion(), path.Base(c.path)+" "+r.launch.Name); version != "" {
		return append([]string{"/etc/php/" + version + "/fpm/php-fpm.conf", "/etc/php" + version + "/php-fpm.conf"}, usual...)
	}
	return usual
}

var phpVersion = lazy.Regexp(`php(?:-fpm)?(\d[\d.]*)`)

// readFPMFiles adds files and what they include to a config. Each file starts in the given section.
func (r *reader) readFPMFiles(files []file, section string, config *fpmConfig) {
	for _, f := range files {
		for _, e := range f.entries(section, ";") {
			e.value = config.variables.with("pool=" + e.section).expand(e.value)
			if e.name == "include" {
				r.readFPMFiles(r.openMatches(within(config.prefix, e.value)), e.section, config)
				continue
			}
			if config.sections[e.section] == nil {
				config.sections[e.section] = settings{}
				config.order = append(config.order, e.section)
			}
			config.sections[e.section][e.name] = e.setting
		}
	}
}

// addPool records one pool, with its listener and its error log.
func (r *reader) addPool(name string, pool settings, prefix string) {
	prefix = cmp.Or(within(prefix, pool["prefix"].value), prefix)
	listen, valid := parseListen(pool["listen"], prefix)
	if valid {
		listen.Wire = gen.WireFastcgi
		r.addListens(listen)
	} else {
		listen = gen.Address{Source: listen.Source}
	}
	r.setup.Pools = append(r.setup.Pools, gen.Pool{
		Name: name, Listen: listen, User: pool["user"].value, MaxChildren: pool["pm.max_children"].number(),
	})
	if log := cmp.Or(pool["php_admin_value[error_log]"], pool["php_value[error_log]"]).value; log != "syslog" {
		r.addLogs(within(prefix, log))
	}
}
