package firewall

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/pick"
)

// An nftObject is a table, a chain, a set, a map or a rule in the output of nft --json.
type nftObject struct {
	Family string           `json:"family"`
	Table  string           `json:"table"`
	Name   string           `json:"name"`
	Chain  string           `json:"chain"`
	Type   jsontext.Value   `json:"type"`
	Flags  jsontext.Value   `json:"flags"`
	Hook   string           `json:"hook"`
	Policy string           `json:"policy"`
	Handle int64            `json:"handle"`
	Elem   []jsontext.Value `json:"elem"`
	Expr   []jsontext.Value `json:"expr"`
}

// An nftTable has what its rules may refer to.
type nftTable struct {
	family  family // that is being read
	dormant bool
	sets    map[string][]jsontext.Value // and maps, by @name
	chains  map[string]int
}

func parseNftables(f family, text []byte) (chains []gen.FirewallChain, _ error) {
	var listing struct {
		Nftables []struct {
			Table *nftObject `json:"table"`
			Chain *nftObject `json:"chain"`
			Set   *nftObject `json:"set"`
			Map   *nftObject `json:"map"`
			Rule  *nftObject `json:"rule"`
		} `json:"nftables"`
	}
	if err := json.Unmarshal(text, &listing, jsontext.AllowInvalidUTF8(true)); err != nil {
		return nil, fmt.Errorf("reading nft's listing: %w", err)
	}
	tables := map[string]*nftTable{}
	var rules []*nftObject // after all else, since a rule may come before a set that it names
	for _, item := range listing.Nftables {
		o := cmp.Or(item.Table, item.Chain, item.Set, item.Map, item.Rule)
		if o == nil || (o.Family != string(f) && o.Family != "inet") {
			continue
		}
		name := o.Family + " " + cmp.Or(o.Table, o.Name)
		switch table := tables[name]; {
		case item.Table != nil:
			tables[name] = &nftTable{
				family: f, dormant: bytes.Contains(o.Flags, []byte("dormant")),
				sets: map[string][]jsontext.Value{}, chains: map[string]int{},
			}
		case table == nil || table.dormant:
		case item.Chain != nil:
			table.chains[o.Name] = len(chains)
			chains = append(chains, nftChain(name, o))
		case item.Rule != nil:
			rules = append(rules, o)
		default:
			table.sets["@"+o.Name] = o.Elem
		}
	}
	for _, o := range rules {
		table := tables[o.Family+" "+cmp.Or(o.Table, o.Name)]
		if i, declared := table.chains[o.Chain]; declared {
			chains[i].Rules = append(chains[i].Rules, table.rules(o)...)
		}
	}
	return chains, nil
}

func nftChain(table string, o *nftObject) gen.FirewallChain {
	chain := gen.FirewallChain{Table: table, Name: o.Name, Hook: gen.FirewallChainHookNone, Drops: o.Policy == "drop"}
	if hook := gen.FirewallChainHook(o.Hook); slices.Contains(gen.FirewallChainHookValues, hook) && textOf(o.Type) != "nat" {
		chain.Hook = hook
	}
	return chain
}

// single gives the name and the value of an object with one member, which is how nft writes every statement and expression.
func single(object jsontext.Value) (name string, value jsontext.Value) {
	var members map[string]jsontext.Value
	if json.Unmarshal(object, &members, jsontext.AllowInvalidUTF8(true)) == nil {
		for name, value := range members {
			return name, value
		}
	}
	return "", nil
}

// textOf gives a string's text, or any other value as it is written.
func textOf(value jsontext.Value) string {
	if text, err := jsontext.AppendUnquote(nil, value); err == nil {
		return string(text)
	}
	return string(value)
}

// listOf returns the items of an array, or any other value as a list of one.
func listOf(value jsontext.Value) (items []jsontext.Value) {
	if value.Kind() != '[' || json.Unmarshal(value, &items, jsontext.AllowInvalidUTF8(true)) != nil {
		return []jsontext.Value{value}
	}
	return items
}

// nftArguments has the members of every statement and expression that is read.
type nftArguments struct {
	Op       string         `json:"op"`
	Left     jsontext.Value `json:"left"`
	Right    jsontext.Value `json:"right"`
	Key      jsontext.Value `json:"key"`
	Data     jsontext.Value `json:"data"`
	Val      jsontext.Value `json:"val"`
	Flags    jsontext.Value `json:"flags"`
	Target   string         `json:"target"`
	Protocol string         `json:"protocol"`
	Field    string         `json:"field"`
	Result   string         `json:"result"`
	Dir      string         `json:"dir"`
	Addr     string         `json:"addr"`
	Len      int            `json:"len"`
}

// argumentsOf decodes a statement's arguments, and leaves empty those that it does not have.
func argumentsOf(value jsontext.Value) (a nftArguments) {
	_ = json.Unmarshal(value, &a, jsontext.AllowInvalidUTF8(true))
	return a
}

var nftVerdicts = map[string]gen.FirewallRuleVerdict{
	"accept": gen.FirewallRuleVerdictAccept, "drop": gen.FirewallRuleVerdictDrop, "reject": gen.FirewallRuleVerdictDrop,
	"return": gen.FirewallRuleVerdictReturn, "jump": gen.FirewallRuleVerdictJump, "goto": gen.FirewallRuleVerdictGoto,
	"queue": gen.FirewallRuleVerdictUnknown, "synproxy": gen.FirewallRuleVerdictUnknown, "xt": gen.FirewallRuleVerdictUnknown,
}

// rules converts one rule of nft's. It returns none for a rule that decides nothing, and one for each entry of a map of verdicts.
func (t *nftTable) rules(o *nftObject) (rules []gen.FirewallRule) {
	var conditions []gen.FirewallCondition
	add := func(statement jsontext.Value, more ...gen.FirewallCondition) {
		if name, value := single(statement); nftVerdicts[name] != "" {
			rule := gen.FirewallRule{Conditions: slices.Concat(conditions, more), Verdict: nftVerdicts[name], Target: argumentsOf(value).Target}
			rule.Text = fmt.Sprintf("handle %d: %s%s", o.Handle, inWords(rule.Conditions), name)
			rules = append(rules, rule)
		}
	}
	for _, statement := range o.Expr {
		switch name, value := single(statement); name {
		case "match":
			a := argumentsOf(value)
			conditions = append(conditions, t.match(a.Op, a.Left, a.Right)...)
		case "vmap":
			a := argumentsOf(value)
			for _, entry := range t.elements(a.Data) {
				pair := listOf(entry)
				add(pick.Last(pair), t.match("==", a.Key, pick.First(pair, func(jsontext.Value) bool { return true }))...)
			}
		case "limit", "ct count", "set", "meter", "quota":
			if bytes.Contains(value, []byte(`"inv"`)) { // it holds only for a client that is over the limit
				conditions = append(conditions, condition(gen.PacketFieldNever, false))
			}
		default:
			add(statement)
		}
	}
	return rules
}

// inWords describes conditions briefly, since a set may have thousands of values.
func inWords(conditions []gen.FirewallCondition) (words string) {
	hasPort := slices.ContainsFunc(conditions, func(c gen.FirewallCondition) bool { return c.Field == gen.PacketFieldPort })
	for _, c := range conditions {
		if c.Values == nil || (hasPort && c.Field == gen.PacketFieldProtocol) {
			continue
		}
		values := strings.Join(pick.AtMost(c.Values, limit.NamesInSentence), ",")
		if len(c.Values) > limit.NamesInSentence {
			values += ",..."
		}
		if c.Negated {
			values = "not " + values
		}
		words += string(c.Field) + " " + values + " "
	}
	return words
}

// elements returns those of a set that is named or written out, or else the value itself.
func (t *nftTable) elements(value jsontext.Value) []jsontext.Value {
	if set, isNamed := t.sets[textOf(value)]; isNamed {
		return set
	}
	if name, inner := single(value); name == "set" || name == "|" {
		return listOf(inner)
	}
	return listOf(value)
}

// values spells elements as a condition has them.
func (t *nftTable) values(value jsontext.Value) (values []string) {
	for _, element := range t.elements(value) {
		name, inner := single(element)
		if name == "elem" {
			element = argumentsOf(inner).Val
			name, inner = single(element)
		}
		switch name {
		case "prefix":
			values = append(values, fmt.Sprintf("%s/%d", argumentsOf(inner).Addr, argumentsOf(inner).Len))
		case "range":
			values = append(values, strings.Join(pick.Each(listOf(inner), textOf), "-"))
		case "|":
			values = append(values, pick.Each(listOf(inner), textOf)...)
		default:
			values = append(values, textOf(element))
		}
	}
	return values
}

var nftFields = map[string]gen.PacketField{
	"tcp dport": gen.PacketFieldPort, "th dport": gen.PacketFieldPort,
	"ip saddr": gen.PacketFieldSource, "ip daddr": gen.PacketFieldDestination,
	"ip protocol": gen.PacketFieldProtocol, "meta l4proto": gen.PacketFieldProtocol,
	"meta iifname": gen.PacketFieldIn, "meta iif": gen.PacketFieldIn,
	"meta oifname": gen.PacketFieldOut, "meta oif": gen.PacketFieldOut, "ct state": gen.PacketFieldState, "ct status": gen.PacketFieldState,
	"fib type daddr": gen.PacketFieldDestinationType, "ct original proto-dst": gen.PacketFieldOriginalPort, "udp dport": gen.PacketFieldPort,
	"ip6 saddr": gen.PacketFieldSource, "ip6 daddr": gen.PacketFieldDestination, "ip6 nexthdr": gen.PacketFieldProtocol,
}

// nameOf names an expression as nft's own syntax does.
func nameOf(expression jsontext.Value) string {
	name, value := single(expression)
	a := argumentsOf(value)
	switch name {
	case "payload":
		return a.Protocol + " " + a.Field
	case "fib":
		return "fib " + a.Result + " " + strings.Join(pick.Each(listOf(a.Flags), textOf), " ")
	case "&":
		return nameOf(pick.First(listOf(value), func(jsontext.Value) bool { return true })) + " &"
	}
	return strings.Join(strings.Fields(name+" "+a.Dir+" "+textOf(a.Key)), " ")
}

func (t *nftTable) match(op string, left, right jsontext.Value) []gen.FirewallCondition {
	name, values := nameOf(left), t.values(right)
	if name == "tcp flags &" && (op == "==" || op == "in" || op == "!=") {
		_, operands := single(left)
		return []gen.FirewallCondition{isProtocol("tcp"), flagsCondition(t.values(pick.Last(listOf(operands))), values, op == "!=")}
	}
	return t.family.compare(name, op, values)
}

func isProtocol(name string) gen.FirewallCondition {
	return condition(gen.PacketFieldProtocol, false, name)
}

// otherProtocols are the headers that neither TCP nor UDP has.
var otherProtocols = strings.Fields("icmp icmpv6 udplite sctp dccp esp ah igmp")

// compare gives the conditions under which an expression, as nft's syntax names it, has one of some values.
func (f family) compare(name, op string, values []string) []gen.FirewallCondition {
	header, _, _ := strings.Cut(name, " ")
	negated := op == "!="
	c := condition(gen.PacketFieldUnknown, false)
	switch {
	case header != string(f) && (header == string(ipv4) || header == string(ipv6)):
		c.Field = gen.PacketFieldNever
	case slices.Contains(otherProtocols, header), name == "rt type":
		c.Field = gen.PacketFieldNever
	case op != "==" && op != "in" && !negated:
	case nftFields[name] != "":
		c = condition(nftFields[name], negated, values...)
	case name == "meta nfproto":
		c = condition(gen.PacketFieldNever, slices.Contains(values, map[family]string{ipv4: "ipv4", ipv6: "ipv6"}[f]) != negated)
	case name == "meta protocol":
		c = condition(gen.PacketFieldNever, slices.Contains(values, string(f)) != negated)
	case name == "meta pkttype":
		c = condition(gen.PacketFieldNever, slices.Contains(values, "host") != negated)
	}
	if header == "tcp" || header == "udp" {
		return []gen.FirewallCondition{isProtocol(header), c}
	}
	return []gen.FirewallCondition{c}
}
