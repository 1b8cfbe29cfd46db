// Package passes runs transformations over IR. Its sub-packages hold the transformations.
//
// A [Pass] changes one function at a time, and a [Manager] runs a pipeline of them, with different
// functions on different cores. So a pass keeps its state in the [Runner] that it makes for each goroutine, and
// touches nothing outside its function: it asks for a new symbol with [ir.Op.Request], or sets [Pass.OnModule].
//
// To compile a program there is no need to list passes. The driver, package ksc, has its own
// pipeline, and places those of an extension by [Pass.Lowers] and [Pass.Creates].
//
// pass.go defines a pass and a pipeline, and manager.go runs them. The shortest whole pass to learn from
// is cse.go in package scalar.
package passes
