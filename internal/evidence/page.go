package evidence

import (
	"strings"

	"guardian/gen/limit"
)

// PageBytes bounds the log text in one result. MCP clients refuse a much longer one, or cut out its middle.
const PageBytes = limit.LogPageBytes

// ShownBytes returns about how many bytes a line takes in a JSON list.
func ShownBytes(line string) int {
	return len(`"",`) + len(line) + strings.Count(line, `"`) + strings.Count(line, `\`) + strings.Count(line, "\n")
}
