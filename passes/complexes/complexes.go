// Package complexes lowers the complex dialect to arithmetic on its parts.
package complexes

import "github.com/ksc/ksc/passes"

// Named returns the passes that a pipeline can name.
func Named() []*passes.Pass { return nil }
