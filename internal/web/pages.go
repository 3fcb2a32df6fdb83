package web

import (
	"embed"
	"net/http"
	"path"

	"guardian/gen"
)

//go:embed pages
var pages embed.FS

// mediaTypes are named here, since package mime would read the host's tables into memory.
var mediaTypes = map[string]string{
	".html": "text/html",
	".css":  "text/css",
	".js":   "text/javascript",
	".svg":  "image/svg+xml",
	".txt":  "text/plain",
}

func page(w http.ResponseWriter, name string) error {
	content, err := pages.ReadFile("pages/" + name)
	if err != nil {
		return refuse(http.StatusNotFound, "there is no such file")
	}
	w.Header().Set("Content-Type", mediaTypes[path.Ext(name)]+"; charset=utf-8")
	_, _ = w.Write(content)
	return nil
}

func asset(w http.ResponseWriter, r *http.Request) error {
	if err := checkQuery(r, nil); err != nil {
		return err
	}
	return page(w, r.PathValue("name"))
}

// Dashboard serves the dashboard's page, which holds no data and fetches everything with the reader's token.
func (*Server) Dashboard(w http.ResponseWriter, _ *http.Request) error { return page(w, "index.html") }

// Docs serves a page that renders the OpenAPI document.
func (*Server) Docs(w http.ResponseWriter, _ *http.Request) error { return page(w, "docs.html") }

// OpenAPI serves the OpenAPI document. It is the same on every server, and so tells nothing of this one's policy.
func (*Server) OpenAPI(w http.ResponseWriter, _ *http.Request) error {
	document, err := gen.HTTPSchemas.ReadFile(gen.OpenAPIFile)
	if err == nil {
		w.Header().Set("Content-Type", "application/json")
		_, _ = w.Write(document)
	}
	return err
}
