// Package scale measures how the compiler's time and memory grow with its input, for
// programs of many shapes. It has only tests and benchmarks.
package scale
