// Command bench measures Guardian beside other servers and beside the commands of a real host. Run it with make bench.
// Its arguments name the parts to run.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"slices"

	"guardian/tools/lab/host"
)

// A part is one benchmark. Those that change the host run only in the lab, and the others only outside it.
type part struct {
	name  string
	inLab bool
	run   func()
}

var parts = []part{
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
	{"stack", true, wholeStacks},
}

func main() {
	if len(os.Args) == 3 && os.Args[1] == delayFlag {
		delayingProxy(os.Args[2])
	}
	listing := flag.Bool("lab-parts", false, "print the names of the parts that need a lab, and run none")
	flag.Parse()
	for _, p := range partsNamed(flag.Args()) {
		switch {
		case *listing && p.inLab:
			fmt.Println(p.name)
		case !*listing && p.inLab == host.Inside():
			p.run()
		}
	}
}

// partsNamed returns the parts with these names, or all of them if there is no name. An unknown name ends the program.
func partsNamed(names []string) []part {
	if len(names) == 0 {
		return parts
	}
	var named []part
	for _, name := range names {
		i := slices.IndexFunc(parts, func(p part) bool { return p.name == name })
		if i < 0 {
			log.Fatalf("no benchmark is named %q", name)
		}
		named = append(named, parts[i])
	}
	return named
}

// must ends the program at an error. For a call that returns only an error, the value is a 0.
func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}
