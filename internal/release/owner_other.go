//go:build !unix

package release

import (
	"io/fs"
	"os"
)

// keepOwner has nothing to do where a new file takes its access list from its directory.
func keepOwner(*os.File, fs.FileInfo) {}
