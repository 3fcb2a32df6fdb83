package program

import (
	"context"
	"net"
	"path"
	"slices"
	"strconv"
	"strings"

	"guardian/gen"
	"guardian/internal/evidence"
)

// A directive is its words, and whether it opens a block. One with no words closes a block.
type directive struct {
	words []string
	opens bool
}

// parseNginx refuses nothing: a config that nginx cannot load still says where the log is.
func parseNginx(text string) (directives []directive) {
	var words []string
	for i := 0; i < len(text); i++ {
		switch c := text[i]; c {
		case ' ', '\t', '\r', '\n':
		case '#':
			comment, _, _ := strings.Cut(text[i:], "\n")
			i += len(comment)
		case ';', '{':
			if words != nil {
				directives, words = append(directives, directive{words, c == '{'}), nil
			}
		case '}':
			directives, words = append(directives, directive{}), nil
		case '"', '\'':
			end := wordEnd(text, i+1, string(c))
			words, i = append(words, text[i+1:end]), end
		default:
			end := wordEnd(text, i, " \t\r\n;{")
			words, i = append(words, text[i:end]), end-1
		}
	}
	return directives
}

// wordEnd passes over an escaped character, and the brace of ${name}.
func wordEnd(text string, i int, stops string) int {
	for ; i < len(text) && !strings.Contains(stops, text[i:i+1]); i++ {
		if text[i] == '\\' || strings.HasPrefix(text[i:], "${") {
			i++
		}
	}
	return min(i, len(text))
}

const mostNginxFiles = 500

type nginx struct {
	Setup
	files  *evidence.Files
	dir    string
	read   int
	blocks []*block
	groups map[string][]string // the servers of each upstream block
	passes []string
}

type block struct {
	words              []string
	certificates, keys []string
}

func describeNginx(ctx context.Context, files *evidence.Files, config string) Setup {
	n := &nginx{files: files, dir: path.Dir(config), blocks: []*block{{}}, groups: map[string][]string{}}
	n.include(ctx, config)
	if n.Logs == nil {
		n.Logs = []string{"/var/log/nginx/error.log"}
	}
	var addresses []string
	for _, pass := range n.passes {
		if servers, isGroup := n.groups[pass]; isGroup {
			addresses = append(addresses, servers...)
		} else {
			addresses = append(addresses, pass)
		}
	}
	slices.Sort(addresses)
	for _, address := range slices.Compact(addresses) {
		n.addUpstream(ctx, address)
	}
	return n.Setup
}

func (n *nginx) include(ctx context.Context, pattern string) {
	paths := []string{n.absolute(pattern)}
	if strings.ContainsAny(pattern, "*?[") {
		paths, _ = n.files.Glob(ctx, paths[0])
	}
	for _, file := range paths {
		// A snippet is included in many places, so only the count stops one that includes itself.
		if n.read >= mostNginxFiles || path.Base(file) == "mime.types" {
			continue
		}
		n.read++
		text, _ := n.files.Text(ctx, file)
		for _, d := range parseNginx(text) {
			n.follow(ctx, d)
		}
	}
}

func (n *nginx) absolute(file string) string {
	if path.IsAbs(file) {
		return file
	}
	return path.Join(n.dir, file)
}

func (n *nginx) follow(ctx context.Context, d directive) {
	inside := n.blocks[len(n.blocks)-1]
	switch {
	case d.opens:
		n.blocks = append(n.blocks, &block{words: d.words})
	case d.words == nil && len(n.blocks) > 1:
		n.blocks = n.blocks[:len(n.blocks)-1]
		for i, certificate := range inside.certificates {
			pair := Pair{Certificate: certificate}
			if len(inside.keys) == len(inside.certificates) {
				pair.Key = inside.keys[i]
			}
			n.Certificates = append(n.Certificates, pair)
		}
	case len(d.words) < 2:
	case d.words[0] == "include":
		n.include(ctx, d.words[1])
	default:
		n.set(inside, d.words[0], d.words[1], d.words[2:])
	}
}

func (n *nginx) set(inside *block, name, value string, flags []string) {
	_, address, hasScheme := strings.Cut(value, "://")
	if !hasScheme {
		address = value
	}
	switch {
	case strings.HasSuffix(name, "_pass"):
		if !strings.HasPrefix(address, "unix:") {
			address, _, _ = strings.Cut(address, "/")
		}
		n.passes = append(n.passes, address)
	case strings.Contains(value, "$"):
	case name == "error_log" && path.IsAbs(value) && !strings.HasPrefix(value, "/dev/") && !slices.Contains(n.Logs, value):
		n.Logs = append(n.Logs, value)
	case name == "ssl_certificate":
		inside.certificates = append(inside.certificates, n.absolute(value))
	case name == "ssl_certificate_key":
		inside.keys = append(inside.keys, n.absolute(value))
	case name == "listen":
		if port, err := strconv.ParseInt(value[strings.LastIndexByte(value, ':')+1:], 10, 64); err == nil {
			n.Ports = append(n.Ports, port)
		}
	case name == "server" && len(inside.words) == 2 && !slices.Contains(flags, "down") && !slices.Contains(flags, "backup"):
		n.groups[inside.words[1]] = append(n.groups[inside.words[1]], value)
	}
}

// addUpstream keeps an address on this host. Whether another host listens cannot be seen from here.
func (n *nginx) addUpstream(ctx context.Context, address string) {
	if socket, isUnix := strings.CutPrefix(address, "unix:"); isUnix && !strings.Contains(address, "$") {
		socket, _, _ = strings.Cut(socket, ":")
		file, err := n.files.Stat(ctx, socket)
		if err == nil || evidence.GapOf(err) == gen.GapMissing {
			n.Upstreams = append(n.Upstreams, gen.Upstream{Socket: &socket, SocketMadeAt: evidence.TimestampIf(file.Modified)})
		}
		return
	}
	address, _, _ = strings.Cut(address, "$")
	host, port, _ := net.SplitHostPort(address)
	if number, err := strconv.ParseInt(port, 10, 64); err == nil && (host == "localhost" || net.ParseIP(host).IsLoopback()) {
		n.Upstreams = append(n.Upstreams, gen.Upstream{Port: &number})
	}
}
