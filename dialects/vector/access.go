package vector

import "github.com/ksc/ksc/ir"

// Access is an op that reads or writes lanes in a memref or a tensor.
type Access interface {
	Base() *ir.Value
}

// StartOf returns the indices of the element from which the lanes of an access are counted.
func StartOf(a Access) []ir.Use {
	if scattered, ok := a.(interface{ Offsets() []ir.Use }); ok {
		return scattered.Offsets()
	}
	return a.(interface{ Indices() []ir.Use }).Indices()
}
