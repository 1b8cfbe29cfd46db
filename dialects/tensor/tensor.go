// Package tensor is MLIR's tensor dialect.
package tensor

import "github.com/ksc/ksc/ir"

// Dialect is the tensor dialect.
var Dialect = ir.Define(&ir.Dialect{Name: "tensor"})
