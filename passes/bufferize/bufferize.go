// Package bufferize turns tensors into buffers, and frees those.
package bufferize

import "github.com/ksc/ksc/passes"

// Named returns the passes that a pipeline can name.
func Named() []*passes.Pass { return nil }
