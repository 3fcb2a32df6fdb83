package apache

import (
	"cmp"
	"slices"
	"strings"

	"guardian/gen"
	"guardian/internal/evidence/proxy"
)

// inherited are the directives of the main server that hold in a virtual host too, as far as they matter here.
var inherited = []string{
	"documentroot", "directoryindex", "errorlog", "proxypass", "proxypassmatch", "proxypreservehost", "proxy", "sethandler", "addhandler",
	"location", "locationmatch", "directory", "files", "filesmatch", "sslverifyclient", "redirect", "redirectmatch", "redirectpermanent",
}

// readSites records each virtual host, and then the main server on the addresses that none of them takes.
func (r *reader) readSites(main proxy.Directive) {
	r.User = main.Find("user").Arg(0)
	if strings.Contains(r.User, "$") {
		r.User = ""
	}
	r.AddErrorLog(proxy.LogFile(r.serverRoot, main.Find("errorlog").Arg(0)))
	listens := r.listens(main)
	unclaimed := slices.Clone(listens)
	hosts := slices.DeleteFunc(slices.Clone(main.Block), func(d proxy.Directive) bool { return d.Name != "virtualhost" })
	main.Block = slices.DeleteFunc(main.Block, func(d proxy.Directive) bool { return d.Name == "virtualhost" })
	shared := slices.DeleteFunc(slices.Clone(main.Block), func(d proxy.Directive) bool { return !slices.Contains(inherited, d.Name) })
	outer := r.site(main, nil)

	for _, host := range hosts {
		addresses := r.hostAddresses(host, listens)
		unclaimed = slices.DeleteFunc(unclaimed, func(listen gen.Address) bool { return slices.Contains(addresses, listen) })
		host.Block = slices.Concat(shared, host.Block)
		site := r.site(host, addresses)
		if !host.Has("customlog") && !host.Has("transferlog") {
			site.AccessLog = outer.AccessLog
		}
		if site.Certificates == nil && speaksTLS(host) {
			site.Certificates = outer.Certificates
		}
		site.Routes = r.routes(host)
		site.RequestLogs = r.requestLogs(main, host)
		r.AddSite(site)
	}
	if len(unclaimed) > 0 {
		site := r.site(main, unclaimed)
		site.Routes = r.routes(main)
		site.RequestLogs = r.requestLogs(main, main)
		r.AddSite(site)
	}
}

// site reads all of a server but its routes.
func (r *reader) site(server proxy.Directive, addresses []gen.Address) gen.Site {
	site := gen.Site{ErrorLog: proxy.LogFile(r.serverRoot, server.Find("errorlog").Arg(0)), Source: server.Source()}
	for _, address := range addresses {
		address.Wire = listenWire(server)
		site.Listens = append(site.Listens, address)
	}
	var certificates, keys, aliases []string
	for _, d := range server.Block {
		switch d.Name {
		case "serveralias":
			aliases = append(aliases, d.Args...)
		case "customlog", "transferlog":
			site.AccessLog = cmp.Or(site.AccessLog, proxy.LogFile(r.serverRoot, d.Arg(0)))
		case "sslcertificatefile":
			certificates = append(certificates, proxy.FixedPath(r.serverRoot, d.Arg(0)))
		case "sslcertificatekeyfile":
			keys = append(keys, proxy.FixedPath(r.serverRoot, d.Arg(0)))
		}
	}
	site.Certificates = proxy.KeyPairs(certificates, keys)
	_, name := proxy.SplitURL(server.Find("servername").Arg(0))
	name, _, _ = strings.Cut(name, ":")
	site.Names = proxy.MapWords(append([]string{name}, aliases...), siteName)
	return site
}

// siteName turns an alias with wildcards inside it into a pattern. It returns "" for a name that says nothing.
func siteName(name string) string {
	switch {
	case name == "*", name == "_default_", strings.Contains(name, "$"):
		return ""
	case strings.ContainsAny(strings.TrimPrefix(name, "*."), "*?"):
		return "~^" + strings.NewReplacer(".", `\.`, "*", ".*", "?", ".").Replace(strings.ToLower(name)) + "$"
	}
	return name
}

func isOn(server proxy.Directive, name string) bool {
	return strings.EqualFold(server.Find(name).Arg(0), "on")
}

// speaksTLS reports whether a server has SSLEngine on, or is a virtual host on port 443 with a certificate, where mod_ssl turns
// itself on.
func speaksTLS(server proxy.Directive) bool {
	isImplied := !server.Has("sslengine") && server.Has("sslcertificatefile") && strings.HasSuffix(server.Arg(0), ":443")
	return isOn(server, "sslengine") || isImplied
}

func listenWire(server proxy.Directive) gen.Wire {
	switch {
	case isOn(server, "remoteipproxyprotocol"):
		return gen.WireProxyProtocol
	case speaksTLS(server):
		return gen.WireHTTPS
	}
	return gen.WireHTTP
}

// listens returns the addresses of the Listen directives.
func (r *reader) listens(main proxy.Directive) (listens []gen.Address) {
	for _, d := range main.Block {
		if d.Name != "listen" {
			continue
		}
		address, valid := proxy.ParseListen(d.Arg(0), 0)
		if !valid {
			r.OmitListen(d.Source())
			continue
		}
		address.Source = d.Source()
		listens = append(listens, address)
	}
	return listens
}

// hostAddresses returns the listeners that reach a virtual host. It has none if Apache does not listen on its port.
func (r *reader) hostAddresses(host proxy.Directive, listens []gen.Address) (addresses []gen.Address) {
	for _, written := range host.Args {
		written = strings.TrimSuffix(strings.Replace(written, "_default_", "*", 1), ":*")
		_, hasPort := proxy.ParseListen(written, 0)
		wanted, valid := proxy.ParseListen(written, 80)
		if !valid {
			r.OmitListen(host.Source())
			continue
		}
		if listens == nil {
			wanted.Source = host.Source()
			addresses = append(addresses, wanted)
		}
		for _, listen := range listens {
			if listen.Host == "" {
				listen.Host = wanted.Host
			}
			if (!hasPort || listen.Port == wanted.Port) && (wanted.Host == "" || listen.Host == wanted.Host) {
				addresses = append(addresses, listen)
			}
		}
	}
	return addresses
}
