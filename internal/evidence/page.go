package evidence

import "strings"

// ShownBytes returns about how many bytes a line takes in a JSON list.
func ShownBytes(line string) int {
	return len(`"",`) + len(line) + strings.Count(line, `"`) + strings.Count(line, `\`) + strings.Count(line, "\n")
}
