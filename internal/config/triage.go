package config

import (
	"fmt"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"guardian/gen"
	"guardian/internal/document"
	"guardian/internal/unitname"
)

// Triage is what triage looks at, with absolute paths.
type Triage struct {
	Logs         map[string][]string // by unit
	Files        []string            // patterns of more files that host_read may show
	Certificates []Certificate
	Backups      []Backup
	Probe        bool
	SkipSites    []string // patterns of names
	Quiet        gen.Quiet
}

// A Certificate is a file, perhaps with its key, or an endpoint.
type Certificate struct{ File, Key, Endpoint string }

// A Backup is a path that must have been written lately.
type Backup struct {
	Path   string
	MaxAge time.Duration
}

func (l *loader) triage(stored gen.TriageSettings) Triage {
	t := Triage{Logs: map[string][]string{}, Probe: stored.Probe && stored.Ping, SkipSites: stored.SkipSites, Quiet: stored.Quiet}
	t.Files = stored.Files
	path := func(stored *string) string { return l.path("", "", stored) }
	for _, log := range stored.Logs {
		unit := unitname.Full(log.Unit)
		t.Logs[unit] = append(t.Logs[unit], path(&log.File))
	}
	for _, c := range stored.Certificates {
		certificate := Certificate{File: path(c.File), Key: path(c.Key)}
		if c.Endpoint != nil {
			certificate.Endpoint = *c.Endpoint
		}
		t.Certificates = append(t.Certificates, certificate)
	}
	for _, b := range stored.Backups {
		t.Backups = append(t.Backups, Backup{path(&b.Path), ParseDuration(b.MaxAge)})
	}
	return t
}

// checkTriage checks what the schema cannot state about the settings of triage.
func checkTriage(doc *document.Document, top jsontext.Pointer, t gen.TriageSettings) error {
	at := func(list string, i int) jsontext.Pointer {
		return top + jsontext.Pointer(fmt.Sprint("/triage/", list, "/", i))
	}
	for i, c := range t.Certificates {
		if !exactlyOne(c.File, c.Endpoint) || (c.Key != nil && c.File == nil) {
			return doc.Errorf(at("certificates", i), "needs a file, perhaps with its key, or an endpoint")
		}
	}
	const tooWide = "needs a kind or a subject"
	for i, f := range t.Ignore {
		if f.Kind == nil && f.Subject == nil {
			return doc.Errorf(at("ignore", i), tooWide)
		}
	}
	for i, s := range t.Silences {
		if s.Kind == nil && s.Subject == nil {
			return doc.Errorf(at("silences", i), tooWide)
		}
	}
	return nil
}
