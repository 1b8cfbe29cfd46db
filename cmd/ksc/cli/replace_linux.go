package cli

import (
	"os"

	"golang.org/x/sys/unix"
)

// replaceFile renames a file in one step. To rename it over another would make ext4 start to write
// it to the disk first, which takes longer than compiling most programs.
func replaceFile(target, with string) error {
	if unix.Renameat2(unix.AT_FDCWD, with, unix.AT_FDCWD, target, unix.RENAME_EXCHANGE) == nil {
		return os.Remove(with)
	}
	return os.Rename(with, target)
}
