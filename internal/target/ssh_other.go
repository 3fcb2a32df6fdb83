//go:build !unix

package target

import "os/exec"

// canShare tells whether ssh has ControlMaster.
const canShare = false

var tempParents = []string{""}

func detach(*exec.Cmd) {}
