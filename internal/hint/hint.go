// Package hint words the guardian commands that messages tell a person to run.
package hint

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
)

// Variable names the environment variable that holds what a person types to run a command on this Guardian's store. The packaged
// service sets it, and guardianctl passes it on.
const Variable = "GUARDIAN_COMMAND"

// Command returns a guardian command as a person has to type it. Command("approve", id) is "guardian approve ID", and under the
// packaged service "sudo guardianctl approve ID".
func Command(words ...string) string {
	program := cmp.Or(strings.TrimSpace(os.Getenv(Variable)), "guardian")
	return strings.Join(append([]string{program}, words...), " ")
}

// Quoted returns Command in backticks, for use in a sentence.
func Quoted(words ...string) string { return "`" + Command(words...) + "`" }

// ServiceCommand returns a command for the packaged service's store. It is empty unless the package is installed and this process
// runs outside its service, with a store of its own.
func ServiceCommand(words ...string) string {
	self, err := os.Executable()
	if err != nil || os.Getenv(Variable) != "" {
		return ""
	}
	if _, err := os.Stat(filepath.Join(filepath.Dir(self), "guardianctl")); err != nil {
		return ""
	}
	return "sudo guardianctl " + strings.Join(words, " ")
}
