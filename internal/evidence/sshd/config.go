// Package sshd reads whom sshd's config lets in, and counts the logins in its log.
package sshd

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/document"
	"guardian/internal/evidence"
	"guardian/internal/lazy"
	"guardian/internal/pick"
	"guardian/internal/redact"
)

// A setting is a keyword's arguments, and the file and line that give them.
type setting struct {
	words  []string
	source string
}

// A block is the settings under one Match line, or with no condition those before any.
type block struct {
	condition string
	settings  map[string]setting
}

type configReader struct {
	ctx    context.Context
	view   evidence.View
	files  int
	blocks []*block
}

// ReadConfig gives the ways in for everyone, and then for each Match block that changes them. command is that of the running sshd, if any.
func ReadConfig(ctx context.Context, view evidence.View, command []string) ([]gen.SSHAccess, error) {
	r := &configReader{ctx: ctx, view: view}
	global := r.open("")
	name := "/etc/ssh/sshd_config"
	for i, word := range command {
		value := word[min(2, len(word)):]
		if value == "" && i+1 < len(command) {
			value = command[i+1]
		}
		if strings.HasPrefix(word, "-f") {
			name = value
		} else if strings.HasPrefix(word, "-o") {
			keyword, words := split(value)
			global.set(keyword, setting{words, "sshd's command line"})
		}
	}
	if err := r.read(name, global); err != nil {
		return nil, err
	}
	all := []gen.SSHAccess{r.access(global)}
	for _, b := range r.blocks[1:] {
		access := r.access(b)
		if !mayHoldForRoot(b.condition) {
			access.Root, access.RootSource = gen.SSHAccessRootNever, nil
		}
		if passwordsDiffer(access, all[0]) || (access.Root != all[0].Root && mayHoldForRoot(b.condition)) {
			access.Match = new(redact.Shorten(redact.Line(b.condition), limit.SSHMatchBytes))
			all = append(all, access)
		}
	}
	return all, nil
}

func (r *configReader) open(condition string) *block {
	r.blocks = append(r.blocks, &block{condition, map[string]setting{}})
	return pick.Last(r.blocks)
}

// read adds a file's settings to a block. A Match in the file ends with the file.
func (r *configReader) read(name string, outer *block) error {
	r.files++
	if r.files > limit.SshdConfigFiles {
		return document.ErrTooLarge
	}
	text, err := r.view.Text(r.ctx, name)
	if err != nil {
		return err
	}
	current := outer
	for i, line := range strings.Split(text, "\n") {
		if !wellFormed().MatchString(line) { // sshd would refuse the file, and go on with what it had loaded
			return &document.Error{Problem: "a line of sshd's config does not start with a keyword"}
		}
		switch keyword, words := split(line); keyword {
		case "match":
			conditions := pick.Where([]string{outer.condition, strings.Join(words, " ")}, func(c string) bool {
				return c != "" && !strings.EqualFold(c, "all")
			})
			current = r.open(cmp.Or(strings.Join(conditions, " "), "all"))
		case "include":
			if err := r.include(words, current); err != nil {
				return err
			}
		default:
			current.set(keyword, setting{words, fmt.Sprintf("%s:%d", redact.Line(name), i+1)})
		}
	}
	return nil
}

func (r *configReader) include(patterns []string, into *block) error {
	for _, pattern := range patterns {
		if !path.IsAbs(pattern) {
			pattern = "/etc/ssh/" + pattern
		}
		names, err := r.view.Glob(r.ctx, pattern)
		if err != nil {
			return err
		}
		for _, name := range pick.Where(names, func(name string) bool { return path.Base(name)[0] != '.' || path.Base(pattern)[0] == '.' }) {
			if err := r.read(name, into); err != nil {
				return err
			}
		}
	}
	return nil
}

var (
	wellFormed = lazy.Regexp(`^\s*(#|$|\w+[\s=])`)
	argument   = lazy.Regexp(`"[^"]*"|'[^']*'|\S+`)
)

// split gives a line's keyword in lower case, and its arguments.
func split(line string) (keyword string, words []string) {
	line = strings.TrimSpace(line)
	end := strings.IndexAny(line, " \t=")
	if end < 0 || line[0] == '#' {
		return "", nil
	}
	for _, word := range argument().FindAllString(strings.TrimLeft(line[end:], " \t="), -1) {
		if word[0] == '#' {
			break
		}
		words = append(words, strings.Trim(word, `"'`))
	}
	return strings.ToLower(line[:end]), words
}

// set keeps the first value of a keyword, as sshd does. Only the lists of users grow.
func (b *block) set(keyword string, s setting) {
	if keyword == "challengeresponseauthentication" { // its name before OpenSSH 8.7
		keyword = "kbdinteractiveauthentication"
	}
	if first, isSet := b.settings[keyword]; !isSet && s.words != nil {
		b.settings[keyword] = s
	} else if isSet && (keyword == "allowusers" || keyword == "denyusers") {
		b.settings[keyword] = setting{append(first.words, s.words...), first.source}
	}
}

// get returns a keyword's value, or its default, for a client that only one block is about. The first Match that holds and
// sets it wins over the global one.
func (r *configReader) get(of *block, keyword, standard string) setting {
	for _, b := range r.blocks[1:] {
		if s, isSet := b.settings[keyword]; isSet && (b.condition == of.condition || b.condition == "all") {
			return s
		}
	}
	if s, isSet := r.blocks[0].settings[keyword]; isSet {
		return s
	}
	return setting{words: []string{standard}}
}

func (s setting) is(values ...string) bool {
	return slices.Contains(values, strings.ToLower(s.words[0]))
}

func (s setting) place() *string {
	if s.source == "" {
		return nil
	}
	return &s.source
}
