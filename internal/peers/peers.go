// Package peers measures ksc's Go library against what a Go programmer might use instead. It is a
// module of its own, so that ksc does not depend on them.
package peers

import "unsafe"

// cgocall is the least that a call into C costs.
//
//go:linkname cgocall runtime.cgocall
//go:noescape
func cgocall(fn, arg unsafe.Pointer) int32
