// Package vectors lowers the vector dialect to ops on vectors of one dimension.
package vectors

import "github.com/ksc/ksc/passes"

// Named returns the passes that a pipeline can name.
func Named() []*passes.Pass { return nil }
