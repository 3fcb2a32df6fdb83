package toolset

import (
	"context"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/classify"
	"guardian/internal/redact"
)

func (m hostTools) HostDatabases(ctx context.Context, in gen.HostDatabasesInput) (gen.HostDatabasesResult, error) {
	return sharedCall(ctx, m.Sources, gen.HostDatabasesName, in, m.judgeDatabases)
}

func (m hostTools) judgeDatabases(ctx context.Context, in gen.HostDatabasesInput) (gen.HostDatabasesResult, error) {
	return classify.HostDatabases(m.Databases(ctx, in.Database), in, m.thresholds), nil
}

// Databases reads the host's database servers, or only the one with a name. Their text is redacted.
func (s Sources) Databases(ctx context.Context, name *string) gen.Databases {
	found, look := s.Live.collector.Databases(ctx, name)
	screen := s.hostTools().triageScreen(ctx, look)
	for i := range found.Servers {
		screen.cleanServer(&found.Servers[i])
	}
	return found
}

// cleanServer redacts and shortens what a server and its clients have said. The deny list withholds their statements.
func (s triageScreen) cleanServer(server *gen.DatabaseServer) {
	cleaned := map[string]string{"": ""} // the sessions of a pool say the same things
	clean := func(text string) string {
		if _, known := cleaned[text]; !known {
			cleaned[text] = redact.Shorten(s.Clean(server.Subject, text), limit.DatabaseTextLength)
		}
		return cleaned[text]
	}
	server.Reply.Said = clean(server.Reply.Said)
	if server.Report == nil {
		return
	}
	withheld := s.Withholds(server.Subject)
	for i := range server.Report.Sessions {
		session := &server.Report.Sessions[i]
		if withheld {
			session.Statement, session.Application = "", ""
		}
		session.Statement, session.Application = clean(session.Statement), clean(session.Application)
	}
}
