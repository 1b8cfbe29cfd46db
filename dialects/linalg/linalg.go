// Package linalg is MLIR's linalg dialect.
package linalg

import "github.com/ksc/ksc/ir"

// Dialect is the linalg dialect.
var Dialect = ir.Define(&ir.Dialect{Name: "linalg"})
