// Package endtoend holds tests of the whole compiler: they take programs from source text to a
// running process, and compare what happens with the interpreter, with C or with MLIR's tools.
package endtoend
