package firewall

import (
	"cmp"
	"slices"
	"strings"

	"guardian/gen"
	"guardian/internal/lazy"
	"guardian/internal/pick"
)

// This file parses one rule in nft's own syntax. A word that it does not know becomes a condition of unknown outcome.

var (
	// nftNeutralStatement matches a statement that decides nothing, with its arguments.
	nftNeutralStatement = lazy.Regexp(`^(counter( name \S+| packets \d+ bytes \d+)?|comment ("[^"]*"|\S+)|` +
		`log( prefix ("[^"]*"|\S+)| (level|group|snaplen|flags) \S+)*|limit rate \d\S*( \w+/\w+)?( burst \d+ \w+)?) `)
	// nftExpression is the left side of a comparison.
	nftExpression = lazy.Regexp(`^(fib \w+ type|ct original \S+|(ip6?|tcp|udp|th|meta|ct|icmp|icmpv6|igmp|rt) \S+|[io]if(name)?|pkttype) `)
)

// servicePorts are the names that people write for ports. Any other name is left undecided.
var servicePorts = map[string]string{
	"ssh": "22", "smtp": "25", "domain": "53", "http": "80", "ntp": "123", "https": "443", "submission": "587", "imaps": "993",
	"mysql": "3306", "postgresql": "5432", "redis": "6379",
}

// rulesOf parses the words of one rule. It returns none for a rule that decides nothing, and one for each entry of a map of
// verdicts.
func (s *nftScript) rulesOf(table string, words []string) []gen.FirewallRule {
	const longestStatement = 12 // words, of those that the patterns find
	var conditions []gen.FirewallCondition
	unknown := condition(gen.PacketFieldUnknown, false)
	isJoined := slices.Contains(words, ".")
	for len(words) > 0 {
		start := strings.Join(pick.AtMost(words, longestStatement), " ") + " "
		neutral := nftNeutralStatement().FindString(start)
		name := strings.TrimSpace(nftExpression().FindString(start))
		switch {
		case nftVerdicts[words[0]] != "":
			return []gen.FirewallRule{verdictRule(conditions, words)}
		case words[0] == "vmap":
			return []gen.FirewallRule{{Conditions: append(conditions, unknown), Verdict: gen.FirewallRuleVerdictUnknown}}
		case strings.HasPrefix(start, "limit rate over "), strings.HasPrefix(start, "ct count over "):
			return nil // it holds only for a client that is over the limit
		case neutral != "":
			words = words[min(len(words), len(nftToken().FindAllString(neutral, -1))):]
		case name == "" || isJoined:
			_, words = operand(words)
			conditions = append(conditions, unknown)
		default:
			op, rest := operator(words[min(len(words), len(strings.Fields(name))):])
			var elements [][]string
			elements, words = s.elements(table, rest)
			name = fullName(name)
			if op == "vmap" {
				return s.mapRules(name, conditions, elements)
			}
			conditions = append(conditions, s.compare(name, op, elements)...)
		}
	}
	return nil
}

func verdictRule(conditions []gen.FirewallCondition, words []string) gen.FirewallRule {
	rule := gen.FirewallRule{Conditions: conditions, Verdict: cmp.Or(nftVerdicts[words[0]], gen.FirewallRuleVerdictUnknown)}
	if len(words) > 1 {
		rule.Target = words[1]
	}
	return rule
}

// fullName spells an expression as nft's JSON does.
func fullName(name string) string {
	switch words := strings.Fields(name); {
	case len(words) == 1:
		return "meta " + name
	case words[0] == "fib":
		return "fib type " + words[1]
	}
	return name
}

func operator(words []string) (op string, rest []string) {
	if len(words) == 0 || !slices.Contains(strings.Fields("== != eq ne < > <= >= lt gt le ge & and set vmap"), words[0]) {
		return "==", words
	}
	return cmp.Or(map[string]string{"eq": "==", "ne": "!="}[words[0]], words[0]), words[1:]
}

// operand takes one value: a word, words with commas between them, or a set in braces.
func operand(words []string) (value, rest []string) {
	depth := 0
	for i, word := range words {
		switch word {
		case "{":
			depth++
		case "}":
			depth--
		}
		if depth <= 0 && word != "," && (i+1 == len(words) || words[i+1] != ",") {
			return words[:i+1], words[i+1:]
		}
	}
	return words, nil
}

// elements takes an operand apart, and gives the words of each element.
func (s *nftScript) elements(table string, words []string) (elements [][]string, rest []string) {
	value, rest := operand(words)
	if set, isNamed := s.sets[table+" "+pick.Last(value)]; isNamed {
		value = set
	}
	elements = [][]string{nil}
	for _, word := range value {
		if word == "," {
			elements = append(elements, nil)
		} else if word != "{" && word != "}" {
			elements[len(elements)-1] = append(elements[len(elements)-1], unquote(word))
		}
	}
	return pick.Where(elements, func(words []string) bool { return words != nil }), rest
}

func (s *nftScript) compare(name, op string, elements [][]string) []gen.FirewallCondition {
	var values []string
	for _, words := range elements {
		value := words[0]
		if len(words) > 2 && words[1] == "-" {
			value += "-" + words[2]
		}
		if strings.HasPrefix(value, "@") || strings.HasPrefix(value, "$") { // it is defined nowhere in the files
			op = "unknown"
		}
		if nftFields[name] == gen.PacketFieldPort {
			value = cmp.Or(servicePorts[value], value)
		}
		values = append(values, value)
	}
	return s.family.compare(name, op, values)
}

// mapRules reads elements such as "22 : accept" and "lo: jump inside".
func (s *nftScript) mapRules(name string, conditions []gen.FirewallCondition, elements [][]string) (rules []gen.FirewallRule) {
	for _, words := range elements {
		key, verdict, _ := strings.Cut(strings.Join(words, " "), ": ")
		matches := s.compare(name, "==", [][]string{strings.Split(strings.TrimSpace(key), " ")})
		if verdict == "" {
			matches = []gen.FirewallCondition{condition(gen.PacketFieldUnknown, false)}
		}
		rules = append(rules, verdictRule(slices.Concat(conditions, matches), strings.Split(verdict, " ")))
	}
	return rules
}
