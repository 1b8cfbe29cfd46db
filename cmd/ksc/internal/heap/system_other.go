//go:build !linux

package heap

import "math"

func addressSpace() int64 { return math.MaxInt64 }

// populate does nothing, because only Linux takes such advice.
func populate(_, _ uintptr) {}

func populateLarge(_, _, _ uintptr) {}
