// Command bench measures Guardian beside other servers and beside the commands of a real host. Run it with make bench.
// Its arguments name the parts to run.
package main

import (
	"log"
	"os"
	"slices"

	"guardian/tools/lab/host"
)

// parts are the benchmarks. Those that change the host run only in the lab, and the others only outside it.
var parts = []struct {
	name  string
	inLab bool
	run   func()
}{
	{"start", false, besideOtherServers},
	{"history", false, aYearOfHistory},
	{"proxy", false, throughTheProxy},
	{"idle", true, besideNodeExporter},
	{"streams", true, manyStreams},
	{"polls", true, manyPolls},
	{"commands", true, besideCommands},
	{"scale", true, atScale},
	{"remote", true, overSSH},
	{"fleet", true, manyTargets},
	{"prometheus", true, throughPrometheus},
	{"requests", true, aLargeAccessLog},
}

func main() {
	if len(os.Args) == 3 && os.Args[1] == delayFlag {
		delayingProxy(os.Args[2])
	}
	// This part needs a lab to itself, so it runs only when it is named alone.
	if host.Inside() && slices.Equal(os.Args[1:], []string{"stack"}) {
		wholeStacks()
		return
	}
	for _, part := range parts {
		if part.inLab == host.Inside() && (len(os.Args) == 1 || slices.Contains(os.Args, part.name)) {
			part.run()
		}
	}
}

// must ends the program at an error. For a call that returns only an error, the value is a 0.
func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}
