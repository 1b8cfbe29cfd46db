// Package complex is MLIR's complex dialect.
package complex

import "github.com/ksc/ksc/ir"

// Dialect is the complex dialect.
var Dialect = ir.Define(&ir.Dialect{Name: "complex"})
