package traefik

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"go.yaml.in/yaml/v4"

	"guardian/gen/limit"
)

// A setting is a node of Traefik's config. Flags, variables, labels, YAML and TOML all spell the same tree, with keys in any case.
// The methods that only read take a nil setting as an absent one.
type setting struct {
	name     string // as it is written
	value    string
	source   string
	children []*setting // the items of a list are named by their positions
	byName   map[string]*setting
}

// at returns the setting under some keys, or nil.
func (s *setting) at(keys ...string) *setting {
	for _, key := range keys {
		if s == nil {
			return nil
		}
		s = s.byName[strings.ToLower(key)]
	}
	return s
}

// text returns the value under some keys, or "".
func (s *setting) text(keys ...string) string {
	if found := s.at(keys...); found != nil {
		return found.value
	}
	return ""
}

// all returns the settings directly under some keys.
func (s *setting) all(keys ...string) []*setting {
	if found := s.at(keys...); found != nil {
		return found.children
	}
	return nil
}

// list returns the items of a list, or of a value with commas.
func (s *setting) list(keys ...string) []string {
	items := strings.Fields(strings.ReplaceAll(s.text(keys...), ",", " "))
	for _, item := range s.all(keys...) {
		items = append(items, item.value)
	}
	return items
}

// isOn reports whether a setting is there and not false. An empty section turns its feature on.
func (s *setting) isOn(keys ...string) bool {
	return s.at(keys...) != nil && !s.isOff(keys...)
}

func (s *setting) isOff(keys ...string) bool {
	return strings.EqualFold(s.text(keys...), "false")
}

// child returns the setting under a key, and adds it if it is new.
func (s *setting) child(name, source string) *setting {
	if known := s.at(name); known != nil {
		return known
	}
	added := &setting{name: name, source: source}
	if s.byName == nil {
		s.byName = map[string]*setting{}
	}
	s.byName[strings.ToLower(name)] = added
	s.children = append(s.children, added)
	return added
}

// set stores a value under a key such as http.routers.shop.rule or tls.domains[0].main.
func (s *setting) set(key, value, source string) {
	for _, part := range strings.SplitN(strings.NewReplacer("[", ".", "]", "").Replace(key), ".", limit.TraefikKeyParts) {
		s = s.child(part, source)
	}
	s.value = value
}

// decode adds the settings of a YAML or TOML file.
func (s *setting) decode(name, text string) error {
	var document any
	var err error
	if path.Ext(name) == ".toml" {
		err = toml.Unmarshal([]byte(text), &document)
	} else {
		err = yaml.Unmarshal([]byte(text), &document)
	}
	s.merge(document, name)
	return err
}

// merge adds a decoded value. The items of a list go after those that an earlier file gave.
func (s *setting) merge(decoded any, source string) {
	switch value := decoded.(type) {
	case nil:
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			s.child(key, source).merge(value[key], source)
		}
	case map[any]any:
		named := map[string]any{}
		for key, inner := range value {
			named[fmt.Sprint(key)] = inner
		}
		s.merge(named, source)
	case []any:
		for _, item := range value {
			s.child(strconv.Itoa(len(s.children)), source).merge(item, source)
		}
	default:
		s.value = cmp.Or(s.value, fmt.Sprint(value))
	}
}
