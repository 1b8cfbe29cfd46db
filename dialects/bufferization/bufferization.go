// Package bufferization is MLIR's bufferization dialect.
package bufferization

import "github.com/ksc/ksc/ir"

// Dialect is the bufferization dialect.
var Dialect = ir.Define(&ir.Dialect{Name: "bufferization"})
