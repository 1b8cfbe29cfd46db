// Package ffi is the dialect of calls into C and C++ libraries, and of the data that those share.
package ffi

import "github.com/ksc/ksc/ir"

// Dialect is the ffi dialect.
var Dialect = ir.Define(&ir.Dialect{
	Name:      "ffi",
	ParseType: parseType,
})
