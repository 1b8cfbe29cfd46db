//go:build !linux

package heap

// populate does nothing, because only Linux takes such advice.
func populate(_, _ uintptr) {}
