package firewall

import (
	"path"
	"slices"
	"strings"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/document"
	"guardian/internal/lazy"
	"guardian/internal/pick"
)

// This file parses a file for nft -f. nft itself cannot check one without the right to change the rules.

var errScript = &document.Error{Problem: "the nftables file has a command that Guardian cannot follow"}

var nftToken = lazy.Regexp(`#[^\n]*|"[^"\n]*"|\\\r?\n|[\n;{},]|[^\s;{},"#\\]+`)

type nftScript struct {
	family   family
	read     func(pattern string) ([]string, error)
	includes int
	tokens   []string // those that are left, the next one last
	filledIn int      // how many have been put there

	variables map[string][]string
	sets      map[string][]string // by table and @name
	chains    []gen.FirewallChain
	rules     []scriptRule // they are read last, since a rule may come before a set that it names
}

type scriptRule struct {
	chain int
	words []string
}

// parseNftScript gives the chains of a family in a file. read gives the text of each file that a pattern matches.
func parseNftScript(f family, name string, read func(pattern string) ([]string, error)) ([]gen.FirewallChain, error) {
	s := &nftScript{family: f, read: read, variables: map[string][]string{}, sets: map[string][]string{}}
	if err := s.include(name); err != nil {
		return nil, err
	}
	if err := s.block(s.command); err != nil {
		return nil, err
	}
	if len(s.tokens) > 0 {
		return nil, errScript
	}
	for _, rule := range s.rules {
		chain := &s.chains[rule.chain]
		chain.Rules = append(chain.Rules, s.rulesOf(chain.Table, rule.words)...)
	}
	return pick.Where(s.chains, func(c gen.FirewallChain) bool {
		return strings.HasPrefix(c.Table, "inet ") || strings.HasPrefix(c.Table, string(f)+" ")
	}), nil
}

// include puts the tokens of some files before those that are left.
func (s *nftScript) include(pattern string) error {
	s.includes++
	if s.includes > limit.NftScriptIncludes {
		return document.ErrTooLarge
	}
	if !path.IsAbs(pattern) {
		pattern = "/etc/" + pattern
	}
	texts, err := s.read(pattern)
	if err != nil {
		return err
	}
	tokens := nftToken().FindAllString(strings.Join(texts, "\n")+"\n", -1)
	return s.push(slices.DeleteFunc(tokens, func(token string) bool { return token[0] == '#' || token[0] == '\\' }))
}

func (s *nftScript) push(tokens []string) error {
	s.filledIn += len(tokens)
	if s.filledIn > limit.NftScriptWords {
		return document.ErrTooLarge
	}
	for _, token := range slices.Backward(tokens) {
		s.tokens = append(s.tokens, token)
	}
	return nil
}

// blockHeads are the statements whose braces hold more statements. Any others hold the elements of a set.
var blockHeads = strings.Fields("table chain set map flowtable")

// statement takes the words up to a statement's end, or up to the brace that opens its block.
func (s *nftScript) statement() (words []string, _ error) {
	for depth := 0; len(s.tokens) > 0 && (depth > 0 || pick.Last(s.tokens) != "}"); {
		token := pick.Last(s.tokens)
		s.tokens = s.tokens[:len(s.tokens)-1]
		value, isVariable := s.variables[token]
		switch {
		case isVariable:
			if err := s.push(value); err != nil {
				return nil, err
			}
			continue
		case token == "\n" || token == ";":
			if depth == 0 {
				return words, nil
			}
			continue
		case token == "add" && words == nil && s.isNext("table", "chain", "rule", "set"):
			continue
		case token == "{" && words != nil && slices.Contains(blockHeads, words[0]):
			return append(words, token), nil
		case token == "{":
			depth++
		case token == "}":
			depth--
		}
		words = append(words, token)
	}
	return words, nil
}

func (s *nftScript) isNext(tokens ...string) bool {
	return slices.Contains(tokens, pick.Last(s.tokens))
}

// block hands each statement to do, up to the closing brace or the end.
func (s *nftScript) block(do func(words []string) error) error {
	for len(s.tokens) > 0 {
		if s.isNext("}") {
			s.tokens = s.tokens[:len(s.tokens)-1]
			return nil
		}
		words, err := s.statement()
		switch {
		case len(words) == 0:
		case len(words) == 2 && words[0] == "include":
			err = s.include(unquote(words[1]))
		case len(words) > 3 && (words[0] == "define" || words[0] == "redefine"):
			s.variables["$"+words[1]] = words[3:]
		default:
			err = do(words)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// inside reads a statement's block, if it has one.
func (s *nftScript) inside(words []string, do func(words []string) error) error {
	if pick.Last(words) != "{" {
		return nil
	}
	return s.block(do)
}

// command carries out a statement that is in no block.
func (s *nftScript) command(words []string) error {
	verb, rest := words[0], words[1:]
	if len(rest) > 0 && (verb == "flush" || verb == "delete" || verb == "destroy") {
		verb, rest = verb+" "+rest[0], rest[1:]
	}
	if len(rest) == 0 || !slices.Contains(strings.Fields("ip ip6 inet arp bridge netdev"), rest[0]) {
		rest = slices.Concat([]string{"ip"}, rest)
	}
	table := strings.Join(pick.AtMost(rest, 2), " ")
	switch {
	case verb == "flush ruleset", verb == "flush table", verb == "delete table", verb == "destroy table":
		if slices.ContainsFunc(s.chains, func(c gen.FirewallChain) bool { return c.Table == table || verb == "flush ruleset" }) {
			return errScript // it would undo what has been read
		}
		return nil
	case verb == "table":
		return s.inside(words, func(words []string) error { return s.member(table, words) })
	case (verb == "chain" || verb == "set") && len(rest) > 2:
		return s.member(table, slices.Concat([]string{verb}, rest[2:]))
	case verb == "rule" && len(rest) > 3:
		s.rules = append(s.rules, scriptRule{s.chain(table, rest[2]), rest[3:]})
		return nil
	}
	return errScript
}

// member reads a statement of a table.
func (s *nftScript) member(table string, words []string) error {
	switch {
	case slices.Contains(words, "dormant"):
		return errScript
	case len(words) > 1 && words[0] == "chain":
		chain := s.chain(table, words[1])
		return s.inside(words, func(words []string) error {
			s.addToChain(chain, words)
			return nil
		})
	case len(words) > 1 && (words[0] == "set" || words[0] == "map"):
		name := table + " @" + words[1]
		s.sets[name] = []string{"{", "}"}
		return s.inside(words, func(words []string) error {
			if len(words) > 2 && words[0] == "elements" {
				s.sets[name] = words[2:]
			}
			return nil
		})
	}
	return s.inside(words, func([]string) error { return nil })
}

// chain gives the index of a chain, which it adds if it is new.
func (s *nftScript) chain(table, name string) int {
	if i := slices.IndexFunc(s.chains, func(c gen.FirewallChain) bool { return c.Table == table && c.Name == name }); i >= 0 {
		return i
	}
	s.chains = append(s.chains, gen.FirewallChain{Table: table, Name: name, Hook: gen.FirewallChainHookNone})
	return len(s.chains) - 1
}

func (s *nftScript) addToChain(chain int, words []string) {
	switch {
	case words[0] == "type" && len(words) > 3:
		if hook := gen.FirewallChainHook(words[3]); slices.Contains(gen.FirewallChainHookValues, hook) && words[1] != "nat" {
			s.chains[chain].Hook = hook
		}
	case words[0] == "policy":
		s.chains[chain].Drops = pick.Last(words) == "drop"
	default:
		s.rules = append(s.rules, scriptRule{chain, words})
	}
}

func unquote(word string) string { return strings.Trim(word, `"`) }
