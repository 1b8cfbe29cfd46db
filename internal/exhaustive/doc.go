// Package exhaustive has only tests. They run each integer op on every i8, or on the
// boundary values of an index, through folding, the interpreter and machine code.
package exhaustive
