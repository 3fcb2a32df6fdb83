package process

import (
	"strings"
	"testing"
)

const mappings = `7f00-7f01 r-xp 00028000 fd:01 1 /usr/lib/x86_64-linux-gnu/libssl.so.3 (deleted)
7f01-7f02 r--p 00000000 fd:01 2 /usr/lib/locale/locale-archive (deleted)
7f02-7f03 rwxs 00000000 00:01 3 /memfd:jit (deleted)
7f03-7f04 r-xp 00000000 fd:01 4 /tmp/libnetty.so (deleted)
7f04-7f05 r-xp 00000000 fd:01 5 /usr/lib64/libc.so.6;65f1a2b3 (deleted)
7f05-7f06 r-xp 00000000 fd:01 6 /usr/lib64/libm.so.6
`

func FuzzMappings(f *testing.F) {
	if found := strings.Join(replacedIn(mappings), " "); found != "libssl.so.3 libc.so.6" {
		f.Fatalf("only the deleted code of packages counts, and not %q", found)
	}
	f.Add(mappings)
	f.Fuzz(func(t *testing.T, text string) {
		if len(replacedIn(text)) > strings.Count(text, "(deleted)") {
			t.Fatal("a file that is still there counts as replaced")
		}
	})
}
