package nests

import "github.com/ksc/ksc/passes"

// ReshapeForCaches is [Reshape] for caches so small that small arrays are worth the trouble.
func ReshapeForCaches(first, second int64, remarks *passes.Remarks) *passes.Pass {
	return reshaping.pass(passes.AVX512, caches{first, second}, remarks)
}
