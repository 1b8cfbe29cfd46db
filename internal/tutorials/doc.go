// Package tutorials has only tests: that the examples work in a module of their own.
package tutorials
