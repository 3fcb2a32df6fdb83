package document

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v4"
)

// ParseYAML reads one YAML document as JSON, keeping the order of its keys. An empty document is an empty object.
func ParseYAML(raw []byte) (*Document, error) {
	text, err := ToUTF8(raw)
	if err != nil {
		return nil, err
	}
	root, err := onlyDocument(text)
	if err != nil {
		return nil, err
	}
	c := converter{doc: &Document{positions: map[jsontext.Pointer]Position{"": positionOf(root)}, fromYAML: true}}
	c.doc.JSON, err = c.convert(root, "", 0)
	if err != nil {
		return nil, err
	}
	return c.doc, nil
}

// onlyDocument parses YAML that must hold at most one document that is not empty.
func onlyDocument(text []byte) (*yaml.Node, error) {
	var root *yaml.Node
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	for {
		var next yaml.Node
		var syntax *yaml.LoadError
		switch err := decoder.Decode(&next); {
		case errors.Is(err, io.EOF) && root == nil:
			return &yaml.Node{Kind: yaml.MappingNode, Line: 1, Column: 1}, nil
		case errors.Is(err, io.EOF):
			return root, nil
		case errors.As(err, &syntax):
			at := Position{syntax.Mark.Line, syntax.Mark.Column}
			return nil, cmp.Or[error](characterFault(text, at), &Error{Position: at, Problem: "not valid YAML: " + syntax.Message})
		case err != nil:
			return nil, &Error{Problem: "not valid YAML: " + err.Error()}
		case len(next.Content) == 0 || next.Content[0].ShortTag() == "!!null":
		case root != nil:
			return nil, &Error{Position: positionOf(&next), Problem: "a second YAML document starts here; a file holds one"}
		default:
			root = next.Content[0]
		}
	}
}

func positionOf(node *yaml.Node) Position { return Position{node.Line, node.Column} }

// A converter turns YAML nodes into JSON, and counts how much it has produced.
type converter struct {
	doc           *Document
	values, bytes int
}

// visit returns the node, or the one that it is an alias of. It fails once the document has grown too large or too deep.
func (c *converter) visit(node *yaml.Node, depth int) (*yaml.Node, error) {
	if node.Kind == yaml.AliasNode {
		node = node.Alias
	}
	c.values++
	c.bytes += len(node.Value)
	for _, child := range node.Content { // keys and merges cost too, and are never visited themselves
		c.bytes += 1 + len(child.Value)
	}
	if c.values > MaxYAMLValues || c.bytes > MaxYAMLBytes {
		problem := fmt.Sprintf("expands to more than %d values or %d bytes", MaxYAMLValues, MaxYAMLBytes)
		return nil, &Error{Position: positionOf(node), Problem: problem}
	}
	if depth >= MaxDepth && node.Kind != yaml.ScalarNode {
		return nil, tooDeep(positionOf(node))
	}
	return node, nil
}

func (c *converter) convert(node *yaml.Node, at jsontext.Pointer, depth int) (jsontext.Value, error) {
	node, err := c.visit(node, depth)
	if err != nil {
		return nil, err
	}
	if node.Kind == yaml.ScalarNode {
		return c.scalar(node, at)
	}
	members, err := c.members(node, at, depth)
	if err != nil {
		return nil, err
	}
	parts := make([][]byte, len(members))
	for i, m := range members {
		child := at.AppendToken(m.key)
		c.doc.positions[child] = m.at
		if parts[i], err = c.convert(m.value, child, depth+1); err != nil {
			return nil, err
		}
		if node.Kind == yaml.MappingNode {
			key, _ := jsontext.AppendQuote(nil, m.key) // a stray byte is reported, and also replaced
			parts[i] = slices.Concat(key, []byte(":"), parts[i])
		}
	}
	if node.Kind == yaml.MappingNode {
		return fmt.Appendf(nil, "{%s}", bytes.Join(parts, []byte(","))), nil
	}
	return fmt.Appendf(nil, "[%s]", bytes.Join(parts, []byte(","))), nil
}

// A member is a list's item or a mapping's entry.
type member struct {
	key   string
	at    Position
	value *yaml.Node
}

// members lists a list's items, or a mapping's own keys followed by those it takes in with <<.
func (c *converter) members(node *yaml.Node, at jsontext.Pointer, depth int) ([]member, error) {
	var members []member
	if node.Kind == yaml.SequenceNode {
		for i, item := range node.Content {
			members = append(members, member{strconv.Itoa(i), positionOf(item), item})
		}
		return members, nil
	}
	var merged []*yaml.Node
	seen := map[string]bool{}
	for pair := range slices.Chunk(node.Content, 2) {
		key, value := pair[0], pair[1]
		switch {
		case key.Kind != yaml.ScalarNode:
			return nil, &Error{Position: positionOf(key), Field: fieldName(at), Problem: "a key must be plain text"}
		case key.ShortTag() == "!!merge" && value.Kind == yaml.SequenceNode:
			merged = append(merged, value.Content...)
		case key.ShortTag() == "!!merge":
			merged = append(merged, value)
		case seen[key.Value]:
			return nil, &Error{Position: positionOf(key), Field: fieldName(at.AppendToken(key.Value)), Problem: "duplicate key"}
		default:
			seen[key.Value] = true
			members = append(members, member{key.Value, positionOf(key), value})
		}
	}
	for _, other := range merged {
		inherited, err := c.inherit(other, at, depth+1)
		if err != nil {
			return nil, err
		}
		for _, m := range inherited {
			if !seen[m.key] {
				seen[m.key] = true
				members = append(members, m)
			}
		}
	}
	return members, nil
}

// inherit returns the members of a mapping that is merged in with <<.
func (c *converter) inherit(from *yaml.Node, at jsontext.Pointer, depth int) ([]member, error) {
	from, err := c.visit(from, depth)
	if err != nil {
		return nil, err
	}
	if from.Kind != yaml.MappingNode {
		return nil, &Error{Position: positionOf(from), Field: fieldName(at), Problem: "<< takes a mapping"}
	}
	return c.members(from, at, depth)
}

// scalar converts a single value. Everything but a null, a boolean or a number stays the text that was typed, dates included.
func (c *converter) scalar(node *yaml.Node, at jsontext.Pointer) (jsontext.Value, error) {
	var value any = node.Value
	switch node.ShortTag() {
	case "!!null", "!!bool", "!!int", "!!float":
		value = nil
		if err := node.Decode(&value); err != nil {
			return nil, c.doc.Errorf(at, "is not a valid %s", node.ShortTag())
		}
	}
	text, err := json.Marshal(value, lenientText)
	if err != nil {
		return nil, c.doc.Errorf(at, "must be a finite number")
	}
	return text, nil
}
