// Package structured transforms and lowers the linalg dialect.
package structured

import "github.com/ksc/ksc/passes"

// Named returns the passes that a pipeline can name.
func Named() []*passes.Pass { return nil }
