// Package tutorials has only tests: that the examples work in a module of their own,
// and that the Go in the manual is theirs.
package tutorials
