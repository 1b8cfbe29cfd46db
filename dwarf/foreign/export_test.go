package foreign

import (
	"maps"
	"slices"
)

// GlibcFunctions returns the names of those whose prototypes are built in.
func GlibcFunctions() []string { return slices.Sorted(maps.Keys(glibcFunctions())) }
