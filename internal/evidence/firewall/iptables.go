package firewall

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"guardian/gen"
	"guardian/internal/lazy"
	"guardian/internal/pick"
)

var iptablesHooks = map[string]gen.FirewallChainHook{
	"INPUT": gen.FirewallChainHookInput, "FORWARD": gen.FirewallChainHookForward, "OUTPUT": gen.FirewallChainHookOutput,
}

// parseIptables reads what iptables-save writes and iptables-restore takes. It names the tables after a program.
func parseIptables(program, text string) (chains []gen.FirewallChain) {
	table := ""
	indexes := map[string]map[string]int{"": {}} // into chains, by table and name
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(counters().ReplaceAllString(line, ""))
		words := pick.Each(quotedOrBare().FindAllString(line, -1), func(word string) string { return cmp.Or(shortOptions[word], word) })
		if strings.HasPrefix(line, "*") {
			table = line[1:]
			if indexes[table] == nil {
				indexes[table] = map[string]int{}
			}
		}
		if len(words) < 2 {
			continue
		}
		index := indexes[table]
		declare := func(name, policy string) {
			chain := gen.FirewallChain{Table: program + " " + table, Name: name, Hook: gen.FirewallChainHookNone, Drops: policy == "DROP"}
			if hook, isBuiltIn := iptablesHooks[name]; isBuiltIn && table != "nat" {
				chain.Hook = hook
			}
			if i, again := index[name]; again {
				chains[i].Drops = chain.Drops
			} else {
				index[name] = len(chains)
				chains = append(chains, chain)
			}
		}
		switch {
		case line[0] == ':':
			declare(words[0][1:], words[1])
		case words[0] == "-N", words[0] == "-P":
			declare(words[1], pick.Last(words))
		case words[0] == "-A", words[0] == "-I":
			if _, declared := index[words[1]]; !declared { // a file may leave out the built-in ones
				declare(words[1], "")
			}
			addIptablesRule(&chains[index[words[1]]], line, words, index)
		}
	}
	return chains
}

// addIptablesRule carries out an -A or an -I.
func addIptablesRule(chain *gen.FirewallChain, line string, words []string, chains map[string]int) {
	at := len(chain.Rules)
	options := words[2:]
	if words[0] == "-I" {
		at = 0
		if len(options) > 0 {
			if number, err := strconv.Atoi(options[0]); err == nil {
				at = min(max(number, 1)-1, len(chain.Rules))
				options = options[1:]
			}
		}
	}
	if rule := iptablesRule(options, chains); rule.Verdict != "" {
		rule.Text = line
		chain.Rules = slices.Insert(chain.Rules, at, rule)
	}
}

// shortOptions are how iptables-save spells what a person may write in a file.
var shortOptions = map[string]string{
	"--append": "-A", "--insert": "-I", "--new-chain": "-N", "--policy": "-P", "--jump": "-j", "--goto": "-g", "--match": "-m",
	"--protocol": "-p", "--source": "-s", "--src": "-s", "--destination": "-d", "--dst": "-d", "--in-interface": "-i", "--out-interface": "-o",
	"--destination-port": "--dport", "--destination-ports": "--dports",
}

var counters = lazy.Regexp(`^\[\d+:\d+\]`)

var quotedOrBare = lazy.Regexp(`"(?:\\.|[^"\\])*"|\S+`)

var iptablesVerdicts = map[string]gen.FirewallRuleVerdict{
	"ACCEPT": gen.FirewallRuleVerdictAccept, "DROP": gen.FirewallRuleVerdictDrop, "REJECT": gen.FirewallRuleVerdictDrop,
	"RETURN": gen.FirewallRuleVerdictReturn, "QUEUE": gen.FirewallRuleVerdictUnknown, "NFQUEUE": gen.FirewallRuleVerdictUnknown,
	"SYNPROXY": gen.FirewallRuleVerdictUnknown,
}

// iptablesRule parses a rule's options. A rule that only counts, logs or marks gets no verdict.
func iptablesRule(words []string, chains map[string]int) (rule gen.FirewallRule) {
	for len(words) > 0 {
		negated := words[0] == "!" && len(words) > 1
		if negated {
			words = words[1:]
		}
		option := words[0]
		end := slices.IndexFunc(words[1:], func(word string) bool { return word[0] == '-' || word == "!" })
		if end < 0 {
			end = len(words) - 1
		}
		operands := words[1 : end+1]
		words = words[end+1:]
		if option != "-j" && option != "-g" {
			rule.Conditions = append(rule.Conditions, iptablesConditions(option, operands, negated)...)
			continue
		}
		to := pick.Last(operands)
		switch _, isChain := chains[to]; {
		case isChain && option == "-g":
			rule.Verdict, rule.Target = gen.FirewallRuleVerdictGoto, to
		case isChain:
			rule.Verdict, rule.Target = gen.FirewallRuleVerdictJump, to
		default:
			rule.Verdict = iptablesVerdicts[to]
		}
		break // the rest is for the target
	}
	return rule
}

var iptablesFields = map[string]gen.PacketField{
	"-p": gen.PacketFieldProtocol, "-s": gen.PacketFieldSource, "--src-range": gen.PacketFieldSource,
	"-d": gen.PacketFieldDestination, "--dst-range": gen.PacketFieldDestination,
	"--dport": gen.PacketFieldPort, "--dports": gen.PacketFieldPort,
	"-i": gen.PacketFieldIn, "-o": gen.PacketFieldOut, "--state": gen.PacketFieldState, "--ctstate": gen.PacketFieldState,
	"--dst-type": gen.PacketFieldDestinationType, "--ctorigdstport": gen.PacketFieldOriginalPort,
}

var (
	// These hold only for a client that is over a rate limit, for a fragment, or for a packet with a routing header.
	iptablesNever = strings.Fields("-f --update --rcheck --connlimit-above --hashlimit-above --rt-type")
	// These hold for an ordinary client, or are settings of another option.
	iptablesAlways = strings.Fields(`-m --comment --limit --limit-burst --set --name --mask --rsource --rdest --rttl --seconds
		--hitcount --reap --connlimit-upto --connlimit-mask --connlimit-saddr --connlimit-daddr`)
)

func iptablesConditions(option string, operands []string, negated bool) []gen.FirewallCondition {
	field, isKnown := iptablesFields[option]
	values := strings.Split(pick.Last(operands), ",")
	switch {
	case field == gen.PacketFieldIn || field == gen.PacketFieldOut:
		values = []string{strings.Replace(values[0], "+", "*", 1)}
	case field == gen.PacketFieldPort || field == gen.PacketFieldOriginalPort:
		values = pick.Each(values, func(value string) string { return strings.Replace(value, ":", "-", 1) })
	case isKnown:
		values = pick.Each(values, strings.ToLower)
	case option == "--syn", option == "--ctdir":
		return []gen.FirewallCondition{condition(gen.PacketFieldNever, negated == strings.EqualFold(values[0], "reply"))}
	case option == "--tcp-flags" && len(operands) == 2:
		return []gen.FirewallCondition{flagsCondition(strings.Split(operands[0], ","), values, negated)}
	case slices.Contains(iptablesNever, option):
		field, values = gen.PacketFieldNever, nil
	case slices.Contains(iptablesAlways, option), strings.HasPrefix(option, "--hashlimit"):
		return nil
	default:
		field, values = gen.PacketFieldUnknown, nil
	}
	return []gen.FirewallCondition{condition(field, negated, values...)}
}
