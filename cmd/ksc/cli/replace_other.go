//go:build !linux

package cli

import "os"

// replaceFile renames a file in one step.
func replaceFile(target, with string) error { return os.Rename(with, target) }
